"""How far a number may move before a reader would take something else from it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tundish.common.files import read_csv
from tundish.data.dataset import Dataset
from tundish.model.intervals import HALF_WIDTH

OF_ERROR = 0.1  # a prediction, of its stated error
OF_SCALE = 0.01  # an error figure, a share or a best setting, of its own scale
OF_DIGITS = 1e-6  # any other number, of itself
NOTHING = 1e-9  # of the largest number of its kind. Less than this is zero, whatever its digits
LEAST_VARYING = 1e-4  # with NOTHING, this leaves some hundred of a number's last bits

_PREDICTIONS = {
    "predicted",
    "low",
    "high",
    "error",
    "model_error",
    "nominal",
    "median",
    "q01",
    "q05",
    "q95",
    "q99",
}
_ERRORS = {"rmse", "held_out_rmse", "between_levels"}
_RELATIVE_ERRORS = {"mre", "re_max", "log_loss"}
_ERRORS_FROM_ONE = {"r2", "error_factor", "held_out_factor", "between_factor", "ratio"}
_SHARE = re.compile(r"(first_order|total)(_low|_high)?|weight|share|correlation|coverage")
_IN_RESPONSE_UNITS = {*_ERRORS, *_PREDICTIONS, "coefficient", "se", "s", "sd", "delta", "eigenvalue"}
_WITHOUT_UNIT = {*_RELATIVE_ERRORS, *_ERRORS_FROM_ONE, "b", "p", "probability", "contribution", "coded"}


class Move(NamedTuple):
    """A number that came out otherwise, by no more than it may."""

    claimed: float
    trusted: float
    is_zero: bool  # both are


def as_number(cell: str) -> float:
    """NaN for text."""
    try:
        return float(cell)
    except ValueError:
        return math.nan


def varying_share(values: np.ndarray) -> float:
    """Of their size. The rest is an offset, which a reader holds nothing against."""
    known = values[np.isfinite(values)]
    return min(float(np.ptp(known) / np.abs(known).max()) + LEAST_VARYING, 1.0) if known.any() else 1.0


@dataclass(frozen=True)
class Yardsticks:
    sizes: dict[str, float]  # by input or response, its largest value
    varying: dict[str, float]  # the same, see `varying_share`
    ranges: dict[str, float]  # by input
    errors: dict[tuple[str, str], float]  # by response and model, the headline RMSE
    factors: dict[tuple[str, str], float]  # the same, of a response whose error is a factor
    searched: bool  # then the optimum is a run that was made, and no estimate

    @classmethod
    def of(cls, folder: Path) -> "Yardsticks":
        sizes, varying, ranges, errors, factors, titles = {}, {}, {}, {}, {}, {}
        if (path := folder / "work/dataset.npz").is_file():
            data = Dataset.load(path)
            for name, column in zip(data.input_names, data.x.T, strict=True):
                sizes[name], varying[name] = float(np.abs(column).max()), varying_share(column)
                ranges[name] = float(np.ptp(column))
            titles = {output.variable.name: output.variable.title for output in data.outputs}
            for output in data.outputs:
                values = output.values if output in data.curves else output.means
                sizes[output.variable.name] = float(np.nanmax(np.abs(values), initial=0))
                varying[output.variable.name] = varying_share(np.ravel(output.values))
        if (path := folder / "validation.csv").is_file():
            for row in read_csv(path).query("headline").to_dict("records"):
                errors[key := (row["response"], row["model"])] = float(np.nan_to_num(row["rmse"]))
                if row.get("error_factor", 0) >= 1:
                    factors[key] = row["error_factor"]
        for name, title in titles.items():  # some tables name a response by its label and unit
            sizes.setdefault(title, sizes[name])
            varying.setdefault(title, varying[name])
            errors.setdefault((title, "recommended"), errors.get((name, "recommended"), 0.0))
        return cls(sizes, varying, ranges, errors, factors, (folder / "search.csv").exists())

    def _error(self, response: str, row: Mapping[str, str], value: float) -> float:
        """What a row's own interval states, or else the validation."""
        low, high = (as_number(row.get(f"{response}_{end}", row.get(end, ""))) for end in ("low", "high"))
        if math.isfinite(high - low):
            return (high - low) / (2 * HALF_WIDTH)
        key = response, row.get("model", "recommended")
        return abs(value) * math.log(self.factors[key]) if key in self.factors else self.errors.get(key, 0.0)

    def _term_size(self, term: str) -> float:
        """Of a regression's term such as A:B or A^2, in the inputs' own units."""
        parts = (part.partition("^") for part in term.split(":"))
        return math.prod((self.sizes.get(name) or 1.0) ** (1 + (power == "2")) for name, _, power in parts)

    def _varying(self, column: str, row: Mapping[str, str]) -> float:
        """Of the input or response in whose units the column is."""
        if response := row.get("response"):
            return self.varying.get(response, 1.0) if column in {*_IN_RESPONSE_UNITS, "actual"} else 1.0
        return self.varying.get(re.sub("_(pred|low|high|simulated)$", "", column), 1.0)

    def _strict(self, column: str, row: Mapping[str, str]) -> float:
        return OF_DIGITS * abs(float(row[column])) * self._varying(column, row)

    def zero(self, column: str, row: Mapping[str, str], largest: float) -> float:
        """`largest` is of that column, among the rows of the same response."""
        response = row.get("response")
        size = self.sizes.get(response or re.sub("_(pred|low|high)$", "", column), 0.0)
        if "constant" in row:  # each row has a unit of its own
            return 0.0
        if column == "actual" and "coefficient" in row:
            return NOTHING * size / self._term_size(row.get("actual_term") or row.get("term", ""))
        if response and (column in _WITHOUT_UNIT or _SHARE.fullmatch(column)):
            return NOTHING
        size = max(largest, size if not response or column in _IN_RESPONSE_UNITS else 0.0)
        return NOTHING * size * self._varying(column, row)

    def room(self, file: str, column: str, row: Mapping[str, str]) -> float:
        """For the number in this `column` of a trusted `row`. What is not known to be looser is strict."""
        value, response = float(row[column]), row.get("response")
        if Path(file).name == "window.csv" and column != "chance":
            return OF_SCALE * self.ranges.get(row["input"], 0.0)
        if Path(file).name == "optimum.csv":
            if self.searched:
                return self._strict(column, row)
            if column in self.ranges:
                return OF_SCALE * self.ranges[column]
            if (name := re.sub("_(pred|low|high)$", "", column)) in self.sizes:
                return OF_ERROR * self._error(name, row, value)
        elif response and (column in _PREDICTIONS or (column == "mean" and "nominal" in row)):
            return OF_ERROR * self._error(response, row, value)
        elif response and column in (*_ERRORS, *_RELATIVE_ERRORS, "sd"):
            return OF_SCALE * abs(value)
        elif response and column in _ERRORS_FROM_ONE:  # 1 - R² goes as the square of the error
            return OF_SCALE * abs(1 - value) * (2 if column == "r2" else 1)
        elif (response or "constant" in row) and _SHARE.fullmatch(column):
            return OF_SCALE
        elif column in ("value", "probability", "low", "high") and row.get("low") and row.get("high"):
            return OF_SCALE * min(abs(value), float(row["high"]) - float(row["low"])) + NOTHING * abs(value)
        return self._strict(column, row)
