"""What the figures of an analysis show."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tundish.common.rounding import largest_first
from tundish.data.dataset import Variable
from tundish.doe.classical.analysis import Analysis
from tundish.doe.classical.experiment import FactorAxis
from tundish.doe.classical.fit import LeastSquares
from tundish.doe.classical.levels import GRID, pair_means
from tundish.plots.classical import MainEffect

MOST_PAIRS, MOST_MAPS = 6, 3
MOST_SWING = 2  # see `swing`. It is 1 for even levels, 1.4 for 1, 2 and 5, and 3.4 for 0.5, 5 and 45


def swing(axis: FactorAxis) -> float:
    """A parabola's largest standard error between the levels, over its largest at them."""
    at, between = (np.vander(axis.coded(values), 3) for values in (axis.levels, axis.grid(GRID)))
    weights = np.linalg.pinv(at)
    return float(np.linalg.norm(between @ weights, axis=1).max() / np.linalg.norm(at @ weights, axis=1).max())


def uneven_inputs(fit: LeastSquares) -> list[int]:
    """Those along which the equation bends, through levels too uneven to hold it in between."""
    bent = {k for term in fit.terms for k, basis in term.parts if basis in ("square", "quadratic", "cubic")}
    return [k for k in sorted(bent) if swing(fit.axes[k]) > MOST_SWING]


def middle_of(axis: FactorAxis) -> float:
    """Its middle level. Two levels have none, but the line between them holds."""
    if not axis.numeric or len(axis.levels) < 2:
        return np.nan
    return axis.actual(0) if len(axis.levels) == 2 else float(axis.levels[(len(axis.levels) - 1) // 2])


def effects_of(analysis: Analysis, column: str) -> Iterator[MainEffect]:
    fit = analysis.fit
    uneven = uneven_inputs(fit)
    for k in analysis.experiment.factors:
        axis = fit.axes[k]
        rows = analysis.levels[analysis.levels["factor"] == axis.name]
        places = [level if axis.numeric else axis.variable.levels.index(level) for level in rows["level"]]
        curve = analysis.curves.get(k) if column == "mean" and k not in uneven else None
        margins = (rows["mean_high"] - rows["mean"]).to_numpy() if column == "mean" else None
        values = rows[column].to_numpy()
        yield MainEffect(axis.variable, np.array(places, float), values, curve, axis.scale, margins)


def interactions_of(analysis: Analysis) -> Iterator[tuple[Variable, Variable, pd.DataFrame]]:
    """The strongest pairs."""
    fit = analysis.unpooled
    pairs = [term for term in fit.terms if len(term.parts) == 2 and term.kind(fit.axes) == "interaction"]
    for term in largest_first(pairs, fit.squares)[:MOST_PAIRS]:
        first, second = (fit.axes[k] for k in term.inputs)
        yield first.variable, second.variable, pair_means(fit, term, analysis.model.surface)


def normal_scores(count: int) -> np.ndarray:
    """Blom's plotting positions."""
    return ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))


def map_pairs(analysis: Analysis) -> Sequence[tuple[int, int]]:
    """Of the numbers that matter most, and along which the equation holds."""
    fit = analysis.equation
    uneven = uneven_inputs(fit)
    numbers = [k for k in analysis.experiment.factors if fit.axes[k].numeric and k not in uneven]
    weight = {k: sum(fit.squares(term) for term in fit.terms if k in term.inputs) for k in numbers}
    return list(combinations(sorted(largest_first(numbers, weight.__getitem__)[:MOST_MAPS]), 2))


def map_grid(
    fit: LeastSquares, pair: tuple[int, int], held: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two axes, and every input at each point of their grid."""
    across, up = (fit.axes[k].grid(GRID) for k in pair)
    x = np.tile(held, (GRID * GRID, 1))
    x[:, pair] = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    return across, up, x
