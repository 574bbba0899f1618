"""Joins a study's table to the model that its `physics` names."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tundish.config.keys.simulators import Physics
from tundish.data.dataset import Dataset
from tundish.fitting.hybrid import Calibrated
from tundish.model.station_rows import station_rows
from tundish.runs.functions.finding import load_model
from tundish.simulators import Model
from tundish.simulators.calibration import calibrate


class Physical:
    """`data` gives the names and levels only. A calibration sees just the rows that it is handed.

    Where there are curves, it is the model of those alone.
    """

    def __init__(self, physics: Physics, data: Dataset) -> None:
        data = station_rows(data).data
        texts = [variable.name for variable in data.inputs if variable.levels]
        self.model: Model = load_model(physics, data.input_names, data.response_names, texts)
        self.properties, self.inputs = physics.properties, data.inputs

    def _runs(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Categories as their text, and counts as whole numbers."""
        return {
            v.name: np.array(v.levels)[column.astype(int)]
            if v.levels
            else column.round().astype(int)
            if v.count
            else column
            for v, column in zip(self.inputs, x.T, strict=True)
        }

    def calibration(self, data: Dataset, left_out: np.ndarray | None = None) -> dict[str, Any]:
        """The fitted constants and what is known of their sensitivity, as plain values."""
        data = station_rows(data).data
        observed = {name: data.response(name) for name in data.response_names}
        found = calibrate(self.model, self._runs(data.x), observed, self.properties, left_out)
        return {
            "constants": found.constants,
            "bounds": {name: list(bounds) for name, bounds in found.bounds.items()},
            "properties": found.properties,
            "predicted": {name: found.predicted[name].tolist() for name in observed},
            "jacobian": np.stack([found.jacobian[name] for name in observed], axis=-1).tolist(),
            "prior_weight": found.prior_weight.tolist(),
            "response_weight": list(found.response_weight.values()),
        }

    def calibrated(self, data: Dataset, calibration: Mapping[str, Any] | None = None) -> Calibrated:
        """On these rows, unless their `calibration` is at hand."""
        data = station_rows(data).data
        found = calibration or self.calibration(data)
        last: dict[bytes, np.ndarray] = {}

        def simulate(x: np.ndarray) -> np.ndarray:
            """Each response asks in turn for the same runs."""
            if (key := x.tobytes()) not in last:
                results = self.model.simulate(self._runs(x), found["properties"])
                last.clear()
                last[key] = np.column_stack([results[name] for name in data.response_names])
            return last[key]

        residuals = data.y - np.column_stack([found["predicted"][name] for name in data.response_names])
        slopes, prior, weight = (
            np.array(found[key]) for key in ("jacobian", "prior_weight", "response_weight")
        )
        return Calibrated(simulate, residuals, slopes, prior, weight, data.response_names)
