"""A study's fitted model: predictions, intervals and the extrapolation flag."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from tundish.dataset import Horizons, Variable, horizons_of
from tundish.errors import TundishError
from tundish.models.curves import CurveModel, Points
from tundish.models.domain import Domain
from tundish.models.response import Prediction, ResponseModel
from tundish.models.terms import CHUNK

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Surrogate:
    study: str
    inputs: list[Variable]
    responses: list[ResponseModel]  # those that are one number
    domain: Domain
    curves: list[CurveModel] = field(default_factory=list)

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    @property
    def response_names(self) -> list[str]:
        return [response.variable.name for response in self.responses]

    @property
    def horizons(self) -> Horizons:
        return horizons_of(response.variable for response in self.responses)

    @property
    def alongs(self) -> list[Variable]:
        """What its curves run along."""
        return list({curve.along.name: curve.along for curve in self.curves}.values())

    def evaluate(self, x: np.ndarray) -> Prediction:
        """`x` has a column for each input, with categorical ones as positions among their levels."""
        x = np.asfortranarray(x)  # numpy is far quicker down long columns than along short rows
        position = self.domain.locate(x)
        columns = [response.with_interval(x, position) for response in self.responses]
        value, low, high = np.reshape(columns, (len(columns), 3, len(x))).transpose(1, 2, 0)
        return Prediction(value, low, high, position.extrapolating)

    def _with_curves(self, x: np.ndarray, stations: dict[str, np.ndarray]) -> Prediction:
        found = [self.evaluate(x)] if self.responses else []
        for curve in self.curves:
            if curve.along.name in stations:
                found.append(curve.evaluate(Points.by_row(x, stations[curve.along.name]), self.domain))
        value, low, high, flags = map(np.column_stack, zip(*found, strict=True))
        return Prediction(value, low, high, flags.max(axis=1))

    def _over_blocks(self, x: np.ndarray, stations: dict[str, np.ndarray]) -> Prediction:
        """Where the rows name no block: the mean of the blocks, with an interval that holds each one's."""
        for k, variable in enumerate(self.inputs):
            if variable.block and np.isnan(x[:, k]).any():
                levels = range(len(variable.levels))
                each = [self._with_curves(np.where(np.isnan(x), level, x), stations) for level in levels]
                value, low, high, outside = map(np.array, zip(*each, strict=True))
                return Prediction(value.mean(axis=0), low.min(axis=0), high.max(axis=0), outside.min(axis=0))
        return self._with_curves(x, stations)

    def predicted_columns(
        self, x: np.ndarray, stations: dict[str, np.ndarray] | None = None
    ) -> dict[str, np.ndarray]:
        """A curve is among them if `stations` has a column for what it runs along."""
        stations = stations or {}
        names = self.response_names + [c.variable.name for c in self.curves if c.along.name in stations]
        if not names:
            along, name = self.curves[0].along.name, self.curves[0].variable.name
            raise TundishError(f"{name} is a curve along {along!r}, so each row needs a column of that name.")
        pieces = [
            self._over_blocks(x[rows], {name: column[rows] for name, column in stations.items()})
            for rows in (slice(start, start + CHUNK) for start in range(0, len(x) or 1, CHUNK))
        ]
        *numbers, extrapolating = map(np.concatenate, zip(*pieces, strict=True))
        return {
            f"{name}_{suffix}": values[:, k]
            for k, name in enumerate(names)
            for suffix, values in zip(("pred", "low", "high"), numbers, strict=True)
        } | {"extrapolating": extrapolating}

    def with_predictions(
        self, frame: pd.DataFrame, x: np.ndarray, stations: dict[str, np.ndarray] | None = None
    ) -> pd.DataFrame:
        result = frame.copy()
        for name, values in self.predicted_columns(x, stations).items():
            result[name] = values
        return result

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of `frame` with <response>_pred, _low and _high (a 90% interval), and `extrapolating`."""
        import pandas as pd  # training jobs use this module and are spared the import

        from tundish.models.frames import input_matrix, stations_in

        is_one_row = isinstance(frame, dict | pd.Series) and not any(map(np.ndim, dict(frame).values()))
        frame = pd.DataFrame([frame] if is_one_row else frame)
        return self.with_predictions(frame, input_matrix(frame, self.inputs), stations_in(frame, self.alongs))
