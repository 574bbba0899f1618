"""A least-squares fit by statsmodels, and its analysis of variance."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from tundish.common.grouping import centred_within, group_means, label_count, setting_numbers
from tundish.doe.classical.experiment import FactorAxis
from tundish.doe.classical.model import LinearModel
from tundish.doe.classical.terms import Effect, matrix_of

ERROR, LACK_OF_FIT, PURE_ERROR, TOTAL = "Error", "Lack of fit", "Pure error", "Total"
SIGNIFICANT, CONFIDENCE = 0.05, 0.95  # as such studies print them
_ROUNDING = 1e-20  # a share of the total sum of squares that is rounding error alone


class Stratum(NamedTuple):
    """What an ANOVA calls an error, and its two parts."""

    error: str
    misfit: str
    repeats: str


WHOLE = Stratum(ERROR, LACK_OF_FIT, PURE_ERROR)
BETWEEN_RUNS = Stratum("Error between runs", LACK_OF_FIT, "Repeated runs")
WITHIN_RUNS = Stratum("Residual within runs", "Lack of fit within runs", PURE_ERROR)
STRATA = (WHOLE, BETWEEN_RUNS, WITHIN_RUNS)


class LeastSquares:
    def __init__(
        self,
        terms: Sequence[Effect],
        axes: Sequence[FactorAxis],
        x: np.ndarray,
        y: np.ndarray,
        runs: np.ndarray | None = None,
    ) -> None:
        """With `runs`, which numbers the rows, each run has a mean of its own. Only differences hold then."""
        from statsmodels.regression.linear_model import OLS  # takes a second, which other tables are spared

        self.terms, self.axes, self.x, self.y, self.runs = list(terms), axes, x, y, runs
        self.mean = float(y.mean())  # taken out first, so that a large offset costs no digits
        centred, matrix, absorbed = y - self.mean, matrix_of(terms, axes, x), 0
        if runs is not None:
            centred, absorbed = centred - group_means(centred, runs), label_count(runs) - 1
            matrix[:, 1:] = centred_within(matrix, runs)[:, 1:]
        self.result = OLS(centred, matrix, hasconst=True).fit()
        self.total = float(np.sum((y - self.mean) ** 2))
        self.spare = round(self.result.df_resid) - absorbed
        self.error = self._cleaned(self.result.ssr) if self.spare else 0.0
        widths = [term.width(axes) for term in terms]
        places = np.split(np.arange(1, sum(widths) + 1), np.cumsum(widths))
        self.places = dict(zip(terms, places, strict=False))

    def _cleaned(self, squares: float) -> float:
        return float(squares) if squares > _ROUNDING * self.total else 0.0

    @property
    def coefficients(self) -> np.ndarray:
        found = self.result.params + self.mean * (np.arange(len(self.result.params)) == 0)
        rounding = np.sqrt(_ROUNDING * self.total / len(self.y))
        return np.where(np.abs(found) > rounding, found, 0.0)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return matrix_of(self.terms, self.axes, x) @ self.coefficients

    def margin(self, weights: np.ndarray) -> float:
        """Half the confidence interval of a weighted sum of the coefficients. NaN if there is no error."""
        if not self.spare:
            return np.nan
        variance = weights @ self.result.normalized_cov_params @ weights * self.error / self.spare
        return float(stdtrit(self.spare, (1 + CONFIDENCE) / 2) * np.sqrt(variance))

    def beats(self, simpler: "LeastSquares") -> bool:
        """Whether the terms that the other lacks are significant together."""
        gain = _row("", simpler.spare - self.spare, simpler.error - self.error, (self.spare, self.error))
        return bool(gain["p"] < SIGNIFICANT) if self.error else simpler.error > 0

    def squares(self, term: Effect) -> float:
        """What the fit would lose without the term."""
        places = self.places[term]
        effect, spread = self.result.params[places], self.result.normalized_cov_params[np.ix_(places, places)]
        return self._cleaned(effect @ np.linalg.pinv(spread) @ effect)

    @cached_property
    def leverage(self) -> np.ndarray:
        return np.sum(self.result.model.exog * self.result.model.pinv_wexog.T, axis=1)

    @property
    def standardised_residuals(self) -> np.ndarray:
        free = self.leverage < 1 - 1e-9
        if not self.error:
            return np.empty(0)
        return self.result.resid[free] / np.sqrt(self.result.mse_resid * (1 - self.leverage[free]))

    def summary(self) -> dict[str, float]:
        """A run that the model cannot do without leaves no predicted R²."""
        if not self.spare or not self.total:
            return {"s": np.nan, "r2": 1.0, "adjusted_r2": np.nan, "predicted_r2": np.nan}
        press = np.nan
        if self.leverage.max() < 1 - 1e-9:
            press = np.sum((self.result.resid / (1 - self.leverage)) ** 2)
        return {
            "s": np.sqrt(self.error / self.spare),
            "r2": self.result.rsquared,
            "adjusted_r2": self.result.rsquared_adj,
            "predicted_r2": 1 - press / self.total,
        }


def standing_out(fit: LeastSquares) -> list[Effect]:
    """The large effects of a saturated two-level design, by Lenth's method (Technometrics 31, 1989)."""
    if len(fit.terms) < 7 or any(len(places) > 1 for places in fit.places.values()):
        return []
    sizes = np.sqrt([fit.squares(term) for term in fit.terms])
    noise = 1.5 * np.median(sizes[sizes <= 3.75 * np.median(sizes)])
    return list(compress(fit.terms, sizes > noise * stdtrit(len(sizes) / 3, 0.975)))


def unpooling(model: LinearModel, fitted: Callable[[Sequence[Effect]], LeastSquares]) -> LinearModel:
    """With the pooled terms that stand out as terms of their own."""
    if not model.pooled:
        return model
    large = standing_out(fitted([*model.terms, *model.pooled]))
    pooled = tuple(term for term in model.pooled if term not in large) or model.pooled
    return LinearModel([*model.terms, *(term for term in model.pooled if term not in pooled)], pooled)


def _row(source: str, df: int, squares: float, against: tuple[int, float] = (0, 0)) -> dict[str, Any]:
    f = squares / df / (against[1] / against[0]) if df and all(against) else np.nan
    mean = squares / df if df and source != TOTAL else np.nan
    return {"source": source, "df": df, "ss": squares, "ms": mean, "f": f, "p": fdtrc(df, against[0], f)}


def _error_rows(fit: LeastSquares, names: Stratum) -> Iterator[dict[str, Any]]:
    yield _row(names.error, fit.spare, fit.error)
    setting = setting_numbers(fit.x if fit.runs is None else np.column_stack([fit.x, fit.runs]))
    pure = float(np.sum((fit.y - group_means(fit.y, setting)) ** 2))
    if 0 < (df := len(fit.y) - int(setting.max()) - 1) < fit.spare:
        yield _row(names.misfit, fit.spare - df, max(fit.error - pure, 0.0), (df, pure))
        yield _row(names.repeats, df, pure)


_NO_TERM = {"term": "", "pooled": False}


def anova_rows(fit: LeastSquares, pooled: Sequence[Effect], names: Stratum) -> pd.DataFrame:
    """`pooled` terms are not in the fit. They are listed with the share of its error that they make up."""
    whole = LeastSquares([*fit.terms, *pooled], fit.axes, fit.x, fit.y, fit.runs) if pooled else fit
    rows = []
    for term in whole.terms:
        source, against = (whole, (0, 0.0)) if term in pooled else (fit, (fit.spare, fit.error))
        row = _row(term.name(fit.axes), len(whole.places[term]), source.squares(term), against)
        rows.append(row | {"term": term.kind(fit.axes), "pooled": term in pooled})
    return pd.DataFrame([*rows, *(row | _NO_TERM for row in _error_rows(fit, names))])


def with_total(rows: pd.DataFrame, fit: LeastSquares) -> pd.DataFrame:
    """And with each row's share of it."""
    table = pd.DataFrame([*rows.to_dict("records"), _row(TOTAL, len(fit.y) - 1, fit.total) | _NO_TERM])
    table.insert(6, "contribution", table["ss"] / fit.total if fit.total else 0.0)
    return table


def anova_table(fit: LeastSquares, pooled: Sequence[Effect] = ()) -> pd.DataFrame:
    return with_total(anova_rows(fit, pooled, WHOLE), fit)


def accounted_for(table: pd.DataFrame) -> float:
    """The contributions of an ANOVA's terms and errors together: 1 if the terms are orthogonal."""
    is_term = table["term"] != ""
    is_error = ~is_term & table["source"].isin([stratum.error for stratum in STRATA])
    return float(table.loc[(is_term & ~table["pooled"]) | is_error, "contribution"].sum())
