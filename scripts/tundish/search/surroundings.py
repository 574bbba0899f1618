"""The lie of the land in a search: where the solver fails, and the neighbourhood of a best run."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr

from tundish.analysis.aims import names_behind
from tundish.analysis.belief import fit_belief
from tundish.analysis.improvement import Prospects
from tundish.analysis.space import Axis, Space
from tundish.models.layout import SEARCH_ROWS
from tundish.models.scaling import fit_encoding
from tundish.search.state import State

STEEPNESS, WARINESS = 3.0, 8.0
NEIGHBOURS = 4  # for each feature
NARROWEST = 0.01  # of an input's range


def viability(state: State) -> Callable[[np.ndarray], np.ndarray]:
    """The logarithm of a weight: 1 on the solved side of the widest margin between solved and failed runs.

    It falls far faster than a probability, since gains are often largest just where the solver fails.
    """
    if state.solved.all():
        return lambda x: np.zeros(len(x))
    from sklearn.svm import SVC  # most searches are spared the import

    encoding = fit_encoding(state.made.x, state.made.level_counts)
    points = encoding(state.made.x)
    for kernel in ("linear", "poly", "rbf"):  # the plainest leaves the fewest ways round
        divide = SVC(C=1e4, kernel=kernel, degree=2, coef0=1, gamma=1 / points.shape[1]).fit(
            points, state.solved
        )
        if divide.score(points, state.solved) == 1:
            break
    return lambda x: WARINESS * log_ndtr(STEEPNESS * divide.decision_function(encoding(x)))


def _narrowed(axis: Axis, centre: float, near: np.ndarray) -> Axis:
    if axis.choices:
        within = tuple(choice for choice in axis.choices if choice in near)
        return replace(axis, choices=within or axis.choices)
    reach = max(np.abs(near - centre).max(), NARROWEST * (axis.high - axis.low))
    centre = min(max(centre, axis.low), axis.high)
    low, high = axis.tidy(np.array([centre - reach, centre + reach])).clip(axis.low, axis.high)
    return replace(axis, low=low, high=high) if low < high else axis


def surroundings(state: State, whole: Prospects, random: np.random.Generator) -> Prospects:
    """A model of the nearest runs alone. A kink or a steep wall far away would blur one of them all."""
    made, solved = state.made, np.flatnonzero(state.solved)
    closest = solved[state.overshoots[solved].clip(0).sum(axis=1).argmin()]
    centre = random.choice(state.best) if len(state.best) else closest
    points = fit_encoding(made.x, made.level_counts)(made.x)
    count = min(max(NEIGHBOURS * (points.shape[1] + 1), len(solved) // 3), SEARCH_ROWS)
    near = solved[np.argsort(np.linalg.norm(points[solved] - points[centre], axis=1), kind="stable")[:count]]
    belief = fit_belief(made.taking(np.isin(np.arange(len(points)), near)), names_behind(state.aims.wanted))
    axes = map(_narrowed, state.space.axes, made.x[centre], made.x[near[: len(near) // 2 + 1]].T)
    return replace(whole, forecast=belief, space=Space(tuple(axes)), whole=whole.space)
