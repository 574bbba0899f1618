"""The neighbourhood of a best run, with a model of its own."""

from dataclasses import replace

import numpy as np

from tundish.common import costs
from tundish.doe.axis import Axis
from tundish.explain.space import Space
from tundish.model.scaling import fit_encoding
from tundish.optimise.aims import names_behind
from tundish.optimise.improvement import Prospects
from tundish.optimise.search.levels import levelled_belief
from tundish.optimise.search.state import State

NEIGHBOURS = 4  # for each feature
NARROWEST = 0.01  # of an input's range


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
    if state.belief.noisy.any():  # a few runs cannot tell noise from shape
        return whole
    made, solved = state.made, np.flatnonzero(state.solved)
    centre = random.choice(state.best) if len(state.best) else state.closest(state.solved)
    points = fit_encoding(made.x, made.level_counts)(made.x)
    count = min(max(NEIGHBOURS * (points.shape[1] + 1), len(solved) // 3), costs.SEARCH_ROWS)
    near = solved[np.argsort(np.linalg.norm(points[solved] - points[centre], axis=1), kind="stable")[:count]]
    belief = levelled_belief(
        made.taking(np.isin(np.arange(len(points)), near)), names_behind(state.aims.wanted)
    )
    axes = map(_narrowed, state.space.axes, made.x[centre], made.x[near[: len(near) // 2 + 1]].T)
    return replace(whole, forecast=belief, space=Space(tuple(axes)), whole=whole.space)
