"""Which columns make up a design, and which have no part in its balance."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from tundish.common.grouping import group_means, setting_numbers
from tundish.data.ingest.restated import chance_of_fit
from tundish.data.worksheet.columns import Column, side_by_side
from tundish.doe.recognition import Pattern, recognise

_MOST_ROWS, _MOST_REPEATS, _MOST_LEVELS = 600, 6, 16
_MOST_TRIES = 600


class Balance(NamedTuple):
    pattern: Pattern
    factors: list[Column]


def _within(values: np.ndarray, settings: np.ndarray) -> np.ndarray:
    return values - group_means(values, settings)


def _is_whole(factors: list[Column], others: list[Column], ys: list[np.ndarray], few: list[Column]) -> bool:
    """A few columns of any table may be balanced by chance, or be crossed with inputs that vary freely."""
    settings = setting_numbers(side_by_side(factors)[0])
    repeats, spare = np.bincount(settings), [column for column in few if column not in factors]
    if len(spare) >= len(factors) and not all(column.text for column in spare):
        return False
    if any(not column.text and not column.follows(*factors) for column in spare) and np.ptp(repeats):
        return False
    if len(repeats) == len(settings):
        return True
    numbers = [column.values for column in others if not column.text]
    free = [values for values in numbers if _within(values, settings).var() > 0.2 * values.var()]
    if not free:
        return True
    scatter = np.column_stack([_within(values, settings) for values in free])
    return repeats.mean() <= _MOST_REPEATS and all(
        chance_of_fit(_within(y, settings), scatter, len(repeats) - 1)[0] > 0.001
        for y in ys
        if _within(y, settings).any()
    )


def find_balance(columns: list[Column], ys: list[np.ndarray]) -> Balance | None:
    """The most columns that are a design by themselves."""
    rows = len(columns[0].values) if columns else 0
    few = [c for c in columns if len(c.levels) <= min(max(rows * 0.56, 3), _MOST_LEVELS)]
    tries = _MOST_TRIES if rows <= _MOST_ROWS else 0
    for size in range(len(few), 1, -1):
        for chosen in map(list, combinations(few, size)):
            if (tries := tries - 1) < 0:
                return None
            pattern = recognise(*side_by_side(chosen))
            if pattern and _is_whole(chosen, [c for c in columns if c not in chosen], ys, few):
                return Balance(pattern, chosen)
    return None


def splits_a_surface(column: Column, balance: Balance) -> bool:
    """As the corners and the axial runs of a composite design are made apart, each with centre points."""
    x = side_by_side(balance.factors)[0]
    middle, half = (x.min(axis=0) + x.max(axis=0)) / 2, np.ptp(x, axis=0) / 2
    centred = all(
        (np.abs(x[column.values == v].mean(axis=0) - middle) < 0.05 * half).all() for v in column.levels
    )
    crossed = recognise(*side_by_side([*balance.factors, column]))
    return balance.pattern.kind == "surface" and centred and not crossed


def odd_row(column: Column, balance: Balance) -> int | None:
    """The one row but for which the column would be a factor of the design, as after a typing error."""
    x, text = side_by_side([*balance.factors, column])
    if len(column.levels) > min(len(x) / 2, 7) or len(x) > 100:
        return None
    counts = (column.values[:, None] == column.values).sum(axis=1)
    suspects = np.flatnonzero((counts == 1) | (counts == counts.max()))
    return next((int(row) for row in suspects if recognise(np.delete(x, row, axis=0), text)), None)
