"""Readings in the order in which they were taken: which way they go, and what stands at each station."""

import numpy as np

# How far an axis may go back, as a share of its range: always; if no response moves meanwhile; as noise.
INVISIBLE, HARMLESS, NOISY = 0.002, 0.01, 0.05
LEAST_WOBBLES = 4  # fewer steps back, each on its own, do not show that the axis is noisy
JUMP = 1e-9  # of a curve's length: how far apart the values at a repeated station are set
MEDIAN_SIZE = 0.6745  # of a normal variable, in standard deviations


def direction(at: np.ndarray) -> int:
    """1 or -1: the way in which the axis first gets well clear of its start."""
    away = at - at[0]
    return -1 if away[np.argmax(np.abs(away) >= 2 * NOISY * np.ptp(at))] < 0 else 1


def is_monotonic(at: np.ndarray) -> bool:
    return bool((at[1:] >= at[:-1]).all() or (at[1:] <= at[:-1]).all())


def path_length(values: np.ndarray) -> float:
    return float(np.abs(np.diff(values[~np.isnan(values)])).sum())


def retreat(at: np.ndarray) -> np.ndarray:
    """By reading, how far the axis is behind the farthest station so far."""
    onward = direction(at) * at
    return np.maximum.accumulate(onward) - onward


def _jitter(at: np.ndarray) -> float:
    """How far noise takes the axis back. It bends sharply at each step back, which a true return does not."""
    steps = np.diff(direction(at) * at)
    back = steps[1:] < 0
    if np.count_nonzero(back & (steps[:-1] >= 0)) < LEAST_WOBBLES:
        return 0.0
    return 5 * float(np.median(np.abs(np.diff(steps)[back])))  # about 11 standard deviations


def _as_swept(at: np.ndarray) -> np.ndarray:
    """Its logarithm, if it goes in even ratios. A whole decade is then no small share of it."""
    if not 0 < 10 * at.min() < at.max():
        return at
    least, most = np.quantile(np.abs(np.diff(np.log(at))), [0.25, 0.75])
    return np.log(at) if most < 1.5 * least else at


def _moves(values: np.ndarray, rows: slice) -> bool:
    known, part = values[~np.isnan(values)], values[rows][~np.isnan(values[rows])]
    return bool(len(part) and np.ptp(part) > HARMLESS * np.ptp(known) + _widest(len(part)) * _noise(known))


def unloads(at: np.ndarray, values: np.ndarray) -> bool:
    """Whether the response moves far, and one way, at the axis's steps back. Noise does not make it."""
    known = ~np.isnan(values)
    moves = np.diff(values[known])[direction(at) * np.diff(at[known]) < 0]
    if len(moves) < LEAST_WOBBLES:
        return False
    return bool(np.quantile(moves * np.sign(moves.sum()), 0.25) > NOISY * np.ptp(values[known]))


def spring_back(at: np.ndarray, *responses: np.ndarray) -> int:
    """How many last readings follow a fracture: a few, a little way back, in which a response collapses."""
    behind = retreat(at)
    front = int(np.flatnonzero(behind == 0)[-1])
    count = len(at) - 1 - front
    is_short = count <= max(min(3, len(at) // 10), NOISY * len(at))
    is_near = behind[front:].max() <= 2 * NOISY * np.ptp(at)
    collapses = any(abs(own[-1]) < abs(own[max(front - 1, 0) : front + 1]).max() / 2 for own in responses)
    return count if is_short and is_near and collapses else 0


def first_turn(at: np.ndarray, *responses: np.ndarray) -> int | None:
    """The reading after which the axis goes back by more than jitter."""
    if is_monotonic(at):
        return None
    at = _as_swept(at)
    behind, length = retreat(at), np.ptp(at)
    fronts = np.append(np.flatnonzero(behind == 0), len(at))
    depths = np.maximum.reduceat(behind, fronts[:-1])
    noise = 0.0 if any(unloads(at, own) for own in responses) else max(_jitter(at), 4 * _noise(at))
    allowed = min(max(noise, INVISIBLE * length), NOISY * length)
    for k in np.flatnonzero(depths > allowed):
        rows = slice(fronts[k], fronts[k + 1])
        if depths[k] > HARMLESS * length or not responses or any(_moves(own, rows) for own in responses):
            return int(fronts[k])
    return None


def settled(at: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On an axis that never falls. Jitter keeps the readings' order, unless sorted they are smoother."""
    order = np.argsort(at, kind="stable")
    is_jitter = (np.maximum.accumulate(at) - at).max() <= NOISY * np.ptp(at)
    if not is_jitter or path_length(values[order]) < path_length(values):
        return at[order], values[order]
    from scipy.optimize import isotonic_regression  # a clean axis is spared the import

    return isotonic_regression(at).x, values


def _widest(count: int | np.ndarray) -> np.ndarray:
    """In standard deviations, a range that so many noisy readings hardly ever pass."""
    return 2 + 2 * np.sqrt(2 * np.log(count))


def _noise(values: np.ndarray) -> float:
    """The standard deviation. Noise bends a curve one way and then the other; its own shape does not."""
    if len(values) < 10:
        return 0.0
    bends = np.diff(values, 2)
    noise = float(np.sqrt(max(-np.median(bends[1:] * bends[:-1]), 0) / 1.7))
    return noise if noise < NOISY * np.ptp(values) else 0.0  # more is a zigzag that was meant


def _is_scatter(at: np.ndarray, values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """By station, whether its readings are of one value. Without a sign of that, they are not."""
    counts, stations = last - first + 1, at[first]
    means = np.add.reduceat(values, first) / counts
    spreads = np.maximum.reduceat(values, first) - np.minimum.reduceat(values, first)
    found = spreads <= _widest(counts) * _noise(values)
    is_staircase = np.array_equal(values[last[:-1]], values[first[1:]])
    if np.count_nonzero(spreads) >= max(3, len(first) / 2) and not is_staircase:
        # Repeats are this curve's habit, and show their own scatter. A rounded axis hides part of a step.
        noise = np.median(np.abs(np.diff(values)[np.diff(at) == 0])) / (MEDIAN_SIZE * np.sqrt(2))
        steps = np.abs(np.diff(means))
        found |= spreads <= np.maximum(
            2 * _widest(counts) * noise, np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1]))
        )
    # A jump lasts. So if the curve heads for the mean from both sides, there was none.
    k = np.flatnonzero(~found[2:-2]) + 2
    heads_for_mean = np.ones(len(k), bool)
    for side, own in ((-1, values[first[k]]), (1, values[last[k]])):
        near, far = k + side, k + 2 * side
        slope = (means[near] - means[far]) / (stations[near] - stations[far])
        trend = means[near] + slope * (stations[k] - stations[near])
        heads_for_mean &= np.abs(trend - means[k]) < np.abs(trend - own)
    found[k] = heads_for_mean & (spreads[k] < 4 * NOISY * np.ptp(values))
    return found


def one_per_station(at: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scatter gives its mean. A jump or a hold keeps its ends and its extremes, set just apart."""
    last = np.flatnonzero(np.append(np.diff(at) > 0, True))
    first = np.append(0, last[:-1] + 1)
    owner, scatter = np.repeat(np.arange(len(last)), last - first + 1), _is_scatter(at, values, first, last)
    kept = np.zeros(len(at), bool)
    kept[last] = kept[first[~scatter]] = True
    for extreme in (np.minimum, np.maximum):
        level = extreme.reduceat(values, first)
        within = ~scatter & (level != values[first]) & (level != values[last])
        rows = np.flatnonzero(within[owner] & (values == level[owner]))
        kept[rows[np.unique(owner[rows], return_index=True)[1]]] = True
    # About the last reading, so that equal readings give exactly their value.
    offsets = np.add.reduceat(values - values[last][owner], first) / (last - first + 1)
    at, values, owner = at[kept], (values + (offsets * scatter)[owner])[kept], owner[kept]
    # The last value stays at the station. At the start the first does, so that the curve grows no longer.
    place = np.arange(len(at)) - np.where(owner, np.searchsorted(owner, owner, "right") - 1, 0)
    moved = at + place * np.maximum(JUMP * np.ptp(at), 4 * np.spacing(np.abs(at)))
    apart = moved < np.append(np.minimum.accumulate(moved[::-1])[-2::-1], np.inf)
    return (moved[apart], values[apart]) if owner[-1] else (at[-1:], values[-1:])
