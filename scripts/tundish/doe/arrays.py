"""Orthogonal arrays as matrices of level numbers, and the check that they are what they claim to be."""

from itertools import combinations

import numpy as np

from tundish.doe.layout import FULL, DesignShape
from tundish.errors import TundishError


def array_of(layout: DesignShape) -> np.ndarray:
    """All columns of the layout's array, with levels numbered from 0."""
    if layout.name == FULL:
        return np.indices(layout.counts).reshape(len(layout.counts), -1).T
    from pydoe import get_orthogonal_array  # takes a second, which other designs are spared

    return np.asarray(get_orthogonal_array(layout.name), dtype=int)


def unbalanced_pairs(columns: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of columns in which some two levels do not meet in proportion to their frequencies.

    Where levels are equally frequent this is the usual rule: every pair of levels occurs equally often.
    """
    codes = [np.unique(column, return_inverse=True)[1] for column in columns.T]
    found = []
    for (i, first), (j, second) in combinations(enumerate(codes), 2):
        met = np.zeros((first.max() + 1, second.max() + 1), int)
        np.add.at(met, (first, second), 1)
        if (met * len(columns) != np.outer(met.sum(axis=1), met.sum(axis=0))).any():
            found.append((i, j))
    return found


def check_balance(codes: np.ndarray, layout: DesignShape) -> None:
    """Refuse an array that is about to be used and is not orthogonal, as some published tables are not."""
    frequent = all(
        np.array_equal(np.sort(np.bincount(column)), np.sort(np.bincount(np.arange(layout.runs) % w % count)))
        for column, count, w in zip(codes.T, layout.counts, layout.widths, strict=True)
    )
    if not frequent or unbalanced_pairs(codes):
        raise TundishError(
            f"The installed pydoe's {layout.title} is not balanced. Update pydoe, or name another `array`."
        )
