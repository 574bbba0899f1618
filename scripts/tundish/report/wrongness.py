"""How a response's error is stated: as an amount, as a factor, or as the score of a chance."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tundish.common.wording import counted, number, percent
from tundish.data.dataset import Variable
from tundish.model.response import Link
from tundish.report.results import Results
from tundish.validation.points import USUAL_SHARE


@dataclass(frozen=True)
class AsAmount:
    """A `row` is one of validation.csv."""

    results: Results
    variable: Variable
    measure: ClassVar[str] = "held_out_rmse"  # the column by which models are compared
    unsuited: ClassVar[tuple[str, ...]] = ()  # columns that the report leaves empty
    guess: ClassVar[str] = "the mean"  # what a model without skill is no better than

    @property
    def axis(self) -> str:
        return "Held-out RMSE" + f" ({self.variable.unit})" * bool(self.variable.unit)

    def size(self, error: float, digits: int = 3) -> str:
        """Of an error that is `on_own_scale`."""
        return self.results.amount(self.variable.name, error, digits)

    def misses(self, rows: pd.DataFrame) -> pd.Series:
        """Of held-out predictions, signed."""
        return rows["actual"] - rows["predicted"]

    def _held(self, row: Any) -> str:
        output = self.results.data.outputs[self.results.outputs.index(self.variable)]
        held = (
            f"the points of {counted(row.n, f'held-out {output.kind}')}"
            if output.scored_points > 1
            else counted(row.n, "held-out row")
        )
        return f"The 90% prediction intervals contained {percent(row.coverage)} of {held}."

    def in_full(self, row: Any) -> str:
        relative = f"mean relative error {percent(row.mre)}, " if pd.notna(row.mre) else ""
        return (
            f"expect an error of {self.size(row.rmse)} (RMSE; {relative}R² {row.r2:.4f}). {self._held(row)}"
        )

    def _sizes(self, row: Any) -> tuple[str, str, str]:
        """To expect, as measured, and as a share."""
        share = f"mean relative error {percent(row.mre)}" * bool(row.mre < 1)
        return self.size(row.rmse, 2), self.size(row.held_out_rmse, 2), share

    def in_brief(self, row: Any) -> str:
        """What follows `off by about`."""
        expected, measured, share = self._sizes(row)
        remark = (
            f"no better than guessing {self.guess}" if self.variable.name in self.results.unskilled else share
        )
        remark = "; ".join(
            filter(None, [remark, f"{measured} as measured on held-out runs" * (measured != expected)])
        )
        return f"{expected} in {self.variable.display_name}" + f" ({remark})" * bool(remark)

    def as_measured(self, row: Any) -> tuple[str, str]:
        """For the methods paragraph: the measure's name, and its value."""
        return "a root-mean-square error of", self.size(row.held_out_rmse)


def _factor(factor: float, digits: int) -> str:
    """With as many digits as show how far it is from 1."""
    zeros = int(np.clip(-np.log10(max(factor - 1, 1e-9)), 0, 9))
    return f"a factor of {number(factor, digits + zeros)}"


class AsFactor(AsAmount):
    measure, unsuited = "held_out_factor", ("rmse", "held_out_rmse", "unit", "mre", "re_max")

    @property
    def axis(self) -> str:
        return "Held-out error, as a factor"

    def size(self, error: float, digits: int = 3) -> str:
        return _factor(np.exp(error), digits)

    def misses(self, rows: pd.DataFrame) -> pd.Series:
        return np.log(rows["actual"] / rows["predicted"].where(rows["predicted"] > 0, 1e-300))

    def in_full(self, row: Any) -> str:
        return (
            f"expect to be off by {_factor(row.error_factor, 3)}, up or down (from the RMSE of the "
            f"logarithm; R² {row.r2:.4f}). {self._held(row)}"
        )

    def _sizes(self, row: Any) -> tuple[str, str, str]:
        return _factor(row.error_factor, 2), _factor(row.held_out_factor, 2), ""

    def as_measured(self, row: Any) -> tuple[str, str]:
        return "a root-mean-square error in the logarithm that amounts to", _factor(row.held_out_factor, 3)


class AsChance(AsAmount):
    measure, unsuited, guess = "log_loss", (*AsFactor.unsuited, "r2"), "the overall rate"

    @property
    def axis(self) -> str:
        return "Held-out log loss"

    def _loss(self, row: Any) -> str:
        scores = self.results.table("validation.csv").set_index(["response", "scheme", "model"])
        usual = scores.loc[(self.variable.name, row.scheme, USUAL_SHARE), "log_loss"]
        return f"{number(row.log_loss, 2)} (against {number(usual, 2)} for the overall rate alone)"

    def in_full(self, row: Any) -> str:
        return (
            f"the {self.variable.measure} has a log loss of {self._loss(row)}, where less is better. "
            f"The outcome was predicted correctly in {percent(row.called_right)} of {row.n} held-out rows."
        )

    def in_brief(self, row: Any) -> str:
        """A whole sentence."""
        poor = f", which is no better than guessing {self.guess}" * (
            self.variable.name in self.results.unskilled
        )
        return (
            f"For {self.variable.display_name}, {percent(row.called_right)} of the held-out outcomes were "
            f"predicted correctly{poor}. The log loss, where less is better, is {self._loss(row)}."
        )

    def as_measured(self, row: Any) -> tuple[str, str]:
        return "a log loss of", self._loss(row)


_BY_LINK = {Link.PLAIN: AsAmount, Link.LOG: AsFactor, Link.CHANCE: AsChance}


def stated(results: Results, name: str) -> AsAmount:
    return _BY_LINK[results.links[name]](results, results.variables[name])
