"""The measurements that a study was calibrated on, for the panel to draw beside its curves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tundish.calibration.findings import LEFT_OUT
from tundish.model.frames import input_matrix
from tundish.report.results import Results

MOST_POINTS, OF_ONE_RECORD = 20_000, 300


def _records(results: Results) -> Iterator[tuple[str, list[float | None], pd.DataFrame]]:
    """Each one's response, setting and points. An unknown input has no value."""
    data, wanted = results.data, results.study.calibrate
    if wanted:
        runs, fit = results.runs("work/confirm_runs.csv"), results.table("calibration_fit.csv", ["finding"])
        settings = np.where(np.isin(data.input_names, wanted.unknowns), None, input_matrix(runs, data.inputs))  # type: ignore[call-overload]
        by_run = dict(zip(runs["run"], settings.tolist(), strict=True))
        for (name, run), own in fit.groupby(["response", "run"], sort=False):
            yield str(name), by_run[run], own.assign(left_out=own["finding"] == LEFT_OUT)
        return
    for row, x in enumerate(data.x[:MOST_POINTS].tolist()):
        for curve in data.curves:
            at, measured = curve.traces[row]
            yield curve.variable.name, x, pd.DataFrame({"at": at, "measured": measured, "left_out": False})


def panel_measurements(results: Results) -> list[dict[str, Any]]:
    """A point is its station, if it has one, its value, and whether the calibration left it out."""
    records, found = list(_records(results)), []
    most = int(np.clip(MOST_POINTS // max(len(records), 1), 2, OF_ONE_RECORD))
    for name, x, own in records:
        own = own.iloc[np.unique(np.linspace(0, len(own) - 1, most).round().astype(int))]
        columns = own["at"].fillna(0.0), own["measured"], own["left_out"]
        found.append(
            {"response": name, "x": x, "points": [*zip(*(c.tolist() for c in columns), strict=True)]}
        )
    if results.study.physics:  # its constants were fitted to the table itself
        found += [
            {"response": scalar.variable.name, "x": x, "points": [(0.0, value, False)]}
            for scalar in results.data.scalars
            for x, value in zip(results.data.x[:MOST_POINTS].tolist(), scalar.plain.tolist(), strict=False)
            if np.isfinite(value)
        ]
    return found
