"""What can be checked of results without rebuilding them: that they agree with each other."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.files import read_csv, read_runs_csv
from tundish.common.rounding import mere_rounding
from tundish.common.wording import counted
from tundish.errors import TundishError
from tundish.model.storage import load
from tundish.validation.scores import scores
from tundish.workflow.archive.comparison.models import column_differences
from tundish.workflow.archive.comparison.yardsticks import NOTHING, OF_DIGITS, varying_share
from tundish.workflow.archive.probes import PROBES

HOLDS, FAILS, UNCHECKED = "holds", "FAILS", "not checked"
KEY = ["response", "model", "scheme"]


class StoredCheck(NamedTuple):
    claim: str
    outcome: str
    detail: str


def _predictions(folder: Path) -> tuple[str, str]:
    """A search's optimum holds its runs' results, and nothing of this model's."""
    model = load(folder / "model.json")
    names = [PROBES, *["optimum.csv"] * (not (folder / "search.csv").exists())]
    for name in (name for name in names if (folder / name).is_file()):
        stored = read_runs_csv(folder / name, [each.name for each in model.inputs if each.levels])
        given = [each.name for each in (*model.inputs, *model.alongs) if each.name in stored]
        if len(stored) and (model.responses or model.curves):
            now = model.predict(stored[given]).drop(columns=given)
            columns = ({name: own[name].to_numpy() for name in own} for own in (stored, now))
            if first := next(column_differences(*columns), ""):
                return FAILS, f"in {name}, {first}"
            return HOLDS, f"{counted(len(stored), 'setting')} in {name}"
    return UNCHECKED, "the model opens, but the archive holds none of its predictions"


def _recomputed(stated: pd.Series, rows: pd.DataFrame) -> dict[str, float]:
    """The scores that follow from these rows alone. An error between levels has the model in it too."""
    actual, predicted, low, high, weight = (
        rows[name].to_numpy(float) for name in ("actual", "predicted", "low", "high", "weight")
    )
    found = {"n": len(rows), "held_out_rmse": scores(actual, predicted)["rmse"]}
    if not stated.get("between_levels", 0) > 0:
        found |= scores(actual, predicted, weight)
    if pd.notna(stated.get("log_loss")):  # an outcome has measures of its own
        return {"n": len(rows)}
    if pd.notna(stated.get("error_factor")):  # R² is then that of the logarithms
        found.pop("r2", None)
    if np.isfinite(low).all():
        misses = np.maximum(low - actual, actual - high)  # one by rounding alone may count either way
        least, most = np.mean(misses <= 0), np.mean(misses <= mere_rounding(actual))
        found["coverage"] = float(np.clip(stated["coverage"], least, most))
    return {name: value for name, value in found.items() if name in stated}


def _scores(folder: Path) -> tuple[str, str]:
    stated, held_out = (read_csv(folder / f"validation{end}.csv") for end in ("", "_predictions"))
    listed, checked, lines = dict(list(held_out.groupby(KEY))), 0, 0
    for _, row in stated.iterrows():
        rows = listed.pop(tuple(row[KEY]), None)
        if rows is None or ("bound" in rows and rows["bound"].notna().any()):
            continue
        size = rows["actual"].abs().max() * varying_share(rows["actual"].to_numpy(float))
        for name, value in (found := _recomputed(row, rows)).items():
            zero = NOTHING * (size if "rmse" in name else 1)
            if not np.isclose(row[name], value, OF_DIGITS, zero, equal_nan=True):
                what = f"{name} of {row['response']} ({row['model']})"
                return FAILS, f"{what} is given as {row[name]:.6g}, and comes out as {value:.6g}"
        checked, lines = checked + len(found), lines + 1
    for response, model, _ in listed:
        return FAILS, f"validation.csv lacks a line for {response} ({model})"
    if not lines:
        return UNCHECKED, "no response is a plain number"
    return (
        HOLDS,
        f"{counted(checked, 'score')}, in {lines} of {counted(len(stated), 'line')} of validation.csv",
    )


def _actual_values(folder: Path) -> tuple[str, str]:
    data = read_runs_csv(folder / "dataset.csv").set_index("run")
    held_out, count = read_csv(folder / "validation_predictions.csv"), 0
    for name, rows in held_out.groupby("response"):
        if name in data and data[name].dtype.kind in "fi":
            values, count = data[name].reindex(rows["run"]).to_numpy(float), count + len(rows)
            digits = OF_DIGITS * varying_share(values)
            for k in np.flatnonzero(~np.isclose(rows["actual"].to_numpy(float), values, digits, 0)):
                return FAILS, f"{name} of run {rows['run'].iloc[k]} is not that of dataset.csv"
    return (HOLDS, counted(count, "row")) if count else (UNCHECKED, "no response is a plain number")


_CHECKS: dict[str, Callable[[Path], tuple[str, str]]] = {
    "Its model gives the predictions that it stored": _predictions,
    "Its scores follow from its held-out predictions": _scores,
    "Those were scored against its dataset": _actual_values,
}


def stored_checks(folder: Path) -> Iterator[StoredCheck]:
    for claim, check in _CHECKS.items():
        try:
            yield StoredCheck(claim, *check(folder))
        except (TundishError, OSError, LookupError, ValueError, TypeError) as error:
            cause = str(error).replace(f"{folder}/", "")
            yield StoredCheck(claim, FAILS, f"a file is missing or damaged: {cause}")
