"""Where each copy of an array puts its levels in a factor's range."""

import math

import numpy as np

from tundish.doe.factors import Factor

_GOLDEN = (math.sqrt(5) - 1) / 2
_ROUNDING = 0.002  # of the range: how far a level may move for the sake of fewer digits


def positions(factor: Factor, count: int, copy: int, inner: float = 1) -> np.ndarray:
    """The levels of copy 1, 2, ... on a scale of 0 to 1. The first copy spans the bounds.

    A later copy has one level in each of `count` equal cells. Its offset in the cell follows the golden
    ratio, which keeps splitting a largest gap and needs no knowledge of how many copies will follow.
    """
    if copy == 1 or factor.levels:
        return np.linspace(0, 1, count)
    return (1 - inner) / 2 + inner * (np.arange(count) + (copy - 1) * _GOLDEN % 1) / count


def tidy_levels(factor: Factor, places: np.ndarray, taken: set[float]) -> list[float]:
    """The values at `places`, each with the fewest digits that keep it near, in its cell, and new."""
    return [_tidy(factor, float(place), int(place * len(places)), len(places), taken) for place in places]


def _tidy(factor: Factor, place: float, cell: int, cells: int, taken: set[float]) -> float:
    exact = factor.value_at(place)
    if place in (0, 1):
        return exact
    for rounded in (0.0, *(float(f"{exact:.{digits}g}") for digits in range(1, 16))):
        if rounded in taken or (rounded <= 0 and factor.scale == "log"):
            continue
        moved = factor.position_of(rounded)
        if abs(moved - place) <= min(_ROUNDING, 0.1 / cells) and cell < moved * cells < cell + 1:
            return rounded
    return exact
