"""Permutations that keep an array balanced and spread its runs, among themselves and from earlier ones."""

import math
from collections.abc import Sequence

import numpy as np

from tundish.doe.layout import DesignShape

# A gain must exceed rounding error, or equally good arrangements would be ranked by the processor.
_GAIN = 1e-9
_RECENT = 320  # earlier runs that a new copy keeps away from
_LARGEST_SEARCHED = 2000  # runs in one hypercube; a larger one fills the space by its size


def _closeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The kernel of Hickernell's centred discrepancy, along one factor."""
    a, b = first[:, None], second[None, :]
    return 1 + (np.abs(a - 0.5) + np.abs(b - 0.5) - np.abs(a - b)) / 2


def _crowding(points: np.ndarray, others: np.ndarray, weights: np.ndarray, total: int) -> float:
    """The part of a design's squared centred discrepancy, times `total` squared, that `points` can change."""
    pairs = math.prod(_closeness(a, b) for a, b in zip(points.T, others.T, strict=True))
    off_centre = np.abs(points - 0.5)
    alone = np.prod(1 + (off_centre - off_centre**2) / 2, axis=1)
    return float(np.sum(pairs * weights) - 2 * total * alone.sum())


def placed(codes: np.ndarray, places: Sequence[np.ndarray]) -> np.ndarray:
    return np.column_stack([place[column] for place, column in zip(places, codes.T, strict=True)])


def _better(new: tuple[int, float], old: tuple[int, float]) -> bool:
    return new < (old[0], old[1] - _GAIN * (1 + abs(old[1])))


def _order(width: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """A column's levels in a random order, folded onto `count` levels."""
    if width == 5:  # `shift_array` needs an affine order, which every order of 2, 3 or 4 levels is
        return (rng.integers(1, 5) * np.arange(5) + rng.integers(5)) % 5 % count
    return rng.permutation(width) % count


def arrange_array(
    array: np.ndarray,
    layout: DesignShape,
    places: Sequence[np.ndarray],
    earlier: np.ndarray,
    avoid: set[bytes],
    rng: np.random.Generator,
) -> np.ndarray:
    """Level numbers, runs by factors: a descent over which column, in which level order, each factor gets.

    Repeated runs, and runs whose level numbers are in `avoid`, count first; the discrepancy second.
    """
    widths = array.max(axis=0) + 1
    free = {width: list(rng.permutation(np.flatnonzero(widths == width))) for width in sorted({*widths})}
    seats = [int(free[width].pop()) for width in layout.widths]
    orders = [_order(w, count, rng) for w, count in zip(layout.widths, layout.counts, strict=True)]
    moves = 400 if len(earlier) <= _RECENT else 40
    earlier = earlier[-_RECENT:]
    weights = np.repeat([1, 2], [layout.runs, len(earlier)])

    def tried(seats: list[int], orders: list[np.ndarray]) -> tuple[tuple[int, float], np.ndarray]:
        codes = np.column_stack([order[array[:, seat]] for seat, order in zip(seats, orders, strict=True)])
        points = placed(codes, places)
        repeats = layout.runs - len({row.tobytes() for row in codes} - avoid)
        return (repeats, _crowding(points, np.vstack([points, earlier]), weights, len(weights))), codes

    best, codes = tried(seats, orders)
    for _ in range(moves):
        new_seats, new_orders = list(seats), list(orders)
        i = int(rng.integers(len(seats)))
        if rng.random() < 0.5:
            seat = int(rng.choice(np.flatnonzero(widths == layout.widths[i])))
            if seat in seats:
                new_seats[seats.index(seat)] = seats[i]
            new_seats[i] = seat
        else:
            new_orders[i] = _order(layout.widths[i], layout.counts[i], rng)
        score, new_codes = tried(new_seats, new_orders)
        if _better(score, best):
            best, codes, seats, orders = score, new_codes, new_seats, new_orders
    return codes


def shift_array(
    first: np.ndarray, counts: Sequence[int], used: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The first array with its levels shifted so that it repeats the fewest `used` runs.

    Where few combinations exist, free permutations soon leave no room for a whole array. The shifts of a
    regular array are its cosets, which share no run and together hold every combination.
    """
    shifts = rng.permutation(np.indices(counts).reshape(len(counts), -1).T)[:, None, :]
    # Four levels add as in GF(4), which is how the tables were built.
    shifted = np.where(np.equal(counts, 4), first ^ shifts, (first + shifts) % counts)
    uses = np.zeros(counts, int)
    np.add.at(uses, tuple(used.T), 1)
    return shifted[uses[tuple(np.moveaxis(shifted, 2, 0))].sum(axis=1).argmin()]


def arrange_hypercube(
    layout: DesignShape, places: Sequence[np.ndarray], earlier: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Level numbers of a Latin hypercube, improved by swapping one factor's levels between two runs."""
    runs = layout.runs
    codes = np.column_stack([rng.permutation(runs) * count // runs for count in layout.counts])
    if runs > _LARGEST_SEARCHED or len(earlier) > _LARGEST_SEARCHED:
        return codes
    points = np.vstack([placed(codes, places), earlier])

    def score(pair: np.ndarray) -> tuple[int, float]:
        weights = np.full(len(points), 2)
        weights[pair] = 1
        repeats = int((points[pair, None] == points).all(axis=2).sum())
        return repeats, _crowding(points[pair], points, weights, len(points))

    for _ in range(2000):
        pair, i = rng.choice(runs, 2, replace=False), rng.integers(len(places))
        before = score(pair)
        points[pair, i] = points[pair[::-1], i]
        if _better(score(pair), before):
            codes[pair, i] = codes[pair[::-1], i]
        else:
            points[pair, i] = points[pair[::-1], i]
    return codes
