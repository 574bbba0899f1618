"""What a calibration found, as tables and as warnings."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2, rankdata

from tundish.dataset import Variable
from tundish.grouping import label_count
from tundish.inference.evidence import NUMBER, Evidence
from tundish.inference.noise import ASSUMED
from tundish.inference.posterior import Posterior, interval_of
from tundish.models.intervals import HALF_WIDTH
from tundish.wording import series

INSEPARABLE, AT_BOUND, UNDETERMINED = "inseparable", "at its bound", "undetermined"
UNINFORMED, NEAR = 0.7, 0.002  # shares of an unknown's range: an interval, and a distance from an end
STRETCHES, BEYOND_NOISE, NEGLIGIBLE = (
    8,
    2.0,
    0.003,
)  # of a curve; a ratio; and a share of the response's spread
NO_SKILL = 0.3  # of the response's spread: what is missed by more is no mere noise


class Findings(NamedTuple):
    values: pd.DataFrame  # calibration.csv
    correlations: pd.DataFrame
    fit: pd.DataFrame
    warnings: list[str]


def _label(variable: Variable) -> str:
    return variable.label or variable.name


def _systematic(evidence: Evidence, residuals: np.ndarray) -> tuple[float, float]:
    """The RMS of residuals along curves: of their means over stretches, and about a line in each."""
    means, squares, freedom = list[float](), 0.0, 0
    for curve in np.unique(evidence.curve):
        rows = np.flatnonzero(evidence.curve == curve)
        for own in np.array_split(rows, min(STRETCHES, max(len(rows) // 4, 1))):
            line = np.vander(evidence.at[own] - evidence.at[own].mean(), 2)
            squares += ((residuals[own] - line @ np.linalg.lstsq(line, residuals[own])[0]) ** 2).sum()
            means, freedom = [*means, residuals[own].mean()], freedom + max(len(own) - 2, 0)
    return float(np.sqrt(np.mean(np.square(means)))), float(np.sqrt(squares / freedom) if freedom else np.inf)


def _is_missed(evidence: Evidence, residuals: np.ndarray, model_error: np.ndarray) -> bool:
    size, model, spread = np.sqrt(np.mean(residuals**2)), np.sqrt(np.mean(model_error**2)), evidence.spread[0]
    if np.isfinite(evidence.noise).all():
        squares = residuals**2 / (evidence.noise**2 + model_error**2 + (1e-7 * spread) ** 2)
        return bool(squares.mean() > BEYOND_NOISE and chi2.sf(squares.sum(), len(squares)) < 1e-3)
    if (evidence.curve != NUMBER).all():
        systematic, rough = _systematic(evidence, residuals)
        if systematic > max(BEYOND_NOISE * np.hypot(rough, model), NEGLIGIBLE * spread):
            return True
        size = systematic
    return bool(size > max(NO_SKILL * spread, 3 * model))


def _fit_warnings(evidence: Evidence, found: Posterior, responses: Sequence[Variable]) -> Iterator[str]:
    residuals = evidence.values - found.predicted
    for k in np.unique(evidence.response):
        own = evidence.response == k
        # An assumed noise is all that there is to judge by.
        judged = (
            evidence.taking(own)._replace(noise=3 * found.scatter[own])
            if k in found.assumed
            else evidence.taking(own)
        )
        if _is_missed(judged, residuals[own], found.model_error[own]):
            missed = f"{np.sqrt(np.mean(residuals[own] ** 2)):.3g} {responses[k].unit}".strip()
            causes = (
                "noise and the surrogate's error explain" if found.model_error.any() else "noise explains"
            )
            yield (
                f"No setting fits {_label(responses[k])}: the best misses it by {missed} (RMS), which is "
                f"more than {causes}. The values make up for whatever the model lacks, so they need not be "
                "the true ones."
            )
    if found.assumed:
        names = series([_label(responses[k]) for k in found.assumed])
        yield (
            f"There are too few measurements of {names} to show their noise, so about {ASSUMED:.0%} was "
            "assumed. Give `calibrate.noise` for intervals that hold."
        )


def _verdicts(found: Posterior, ends: np.ndarray) -> np.ndarray:
    widths = ends[1] - ends[0]
    at_end = (np.minimum(found.best, 1 - found.best) < NEAR) & (widths < UNINFORMED)
    return np.select(
        [found.inseparable, at_end, widths > UNINFORMED], [INSEPARABLE, AT_BOUND, UNDETERMINED], ""
    )


def _unknown_warnings(names: Sequence[str], table: pd.DataFrame, correlations: np.ndarray) -> Iterator[str]:
    tied = set(np.flatnonzero(table["finding"] == INSEPARABLE).tolist())
    if len(tied) == 1:
        tied.add(int(np.argsort(-np.abs(correlations[min(tied)]), kind="stable")[:2].sum() - min(tied)))
    if tied:
        yield (
            f"The data cannot separate {series([names[k] for k in sorted(tied)])}: a change in one is made "
            "up for by another, and many combinations fit as well as the one given. Fix one of them, or "
            "measure something else."
        )
    for row in table.itertuples():
        if row.finding == AT_BOUND:
            end = min(row.lowest, row.highest, key=lambda bound: abs(bound - row.value))
            yield (
                f"{names[row.Index]} ends at its bound, {end:g}. The true value may lie beyond it, and then "
                "none of the intervals holds. Widen its range."
            )
    if idle := [names[k] for k in np.flatnonzero(table["finding"] == UNDETERMINED).tolist()]:
        yield f"The data say little about {series(idle)}: most of the range fits."


def findings_of(
    evidence: Evidence,
    found: Posterior,
    unknowns: Sequence[Variable],
    values_at: Callable[[np.ndarray], np.ndarray],
    responses: Sequence[Variable],
    experiments: np.ndarray,
) -> Findings:
    """`values_at` turns shares of the ranges into values. `experiments` is by point."""
    names, ends = [unknown.name for unknown in unknowns], interval_of(found.draws)
    shares = [
        found.best,
        0 * found.best,
        0 * found.best + 1,
        np.minimum(ends[0], found.best),
        np.maximum(ends[1], found.best),
    ]
    values = pd.DataFrame(
        values_at(np.array(shares)).T, columns=["value", "lowest", "highest", "low", "high"]
    )
    values = values.map(lambda value: float(f"{value:.9g}")).assign(finding=_verdicts(found, ends))
    values.insert(0, "constant", list(names))
    ranks = rankdata(found.draws, axis=0)
    moved = [label_count(column) > 1 for column in ranks.T]
    correlations = np.eye(len(names))
    correlations[np.ix_(moved, moved)] = np.corrcoef(ranks[:, moved].T)
    half = HALF_WIDTH * np.sqrt(found.scatter**2 + found.model_error**2 + found.doubt**2)
    fit = {
        "experiment": experiments,
        "response": np.array([response.name for response in responses])[evidence.response],
        "at": np.where(evidence.curve == NUMBER, np.nan, evidence.at),
        "measured": evidence.values,
        "predicted": found.predicted,
        "low": found.predicted - half,
        "high": found.predicted + half,
        "model_error": found.model_error,
    }
    pairs = [(names[a], names[b], correlations[a, b]) for a, b in combinations(range(len(names)), 2)]
    return Findings(
        values,
        pd.DataFrame(pairs, columns=["constant", "other", "correlation"]),
        pd.DataFrame(fit),
        [
            *_fit_warnings(evidence, found, responses),
            *_unknown_warnings([*map(_label, unknowns)], values, correlations),
        ],
    )
