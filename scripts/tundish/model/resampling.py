"""Curves with their own steps, on common stations. None is continued past its ends."""

from collections.abc import Sequence

import numpy as np

from tundish.data.features import ROUNDING
from tundish.data.traces import Trace

LEAST_STATIONS, MOST_STATIONS = 192, 20_000
MOST_KNOTS = 2048


def common_stations(traces: Sequence[Trace]) -> np.ndarray:
    """All that the runs have, or as many as are as dense. Wide steps are divided."""
    distinct = list({trace.at.tobytes(): trace.at for trace in traces}.values())
    stations = np.unique(np.concatenate(distinct))
    most = int(np.clip(2 * max(map(len, distinct)), 2 * LEAST_STATIONS, MOST_STATIONS))
    if len(stations) > most:
        pooled, ends = np.sort(np.concatenate(distinct)), [at[[0, -1]] for at in distinct]
        stations = np.union1d(pooled[np.linspace(0, len(pooled) - 1, most).astype(int)], ends)
    parts = -(-LEAST_STATIONS // len(stations))
    places = np.arange(parts * (len(stations) - 1) + 1) / parts
    return np.interp(places, np.arange(len(stations)), stations)


def resampled(trace: Trace, stations: np.ndarray) -> np.ndarray:
    """By Akima's modified cubic, which does not ring at a jump. NaN outside the run."""
    if np.array_equal(trace.at, stations):
        return trace.values
    from scipy.interpolate import Akima1DInterpolator  # runs with equal steps are spared the import

    inside = stations.clip(trace.at[0], trace.at[-1])
    if len(trace.at) < 3:
        values = np.interp(inside, *trace)
    else:
        values = Akima1DInterpolator(*trace, method="makima")(inside)
    return np.where(np.abs(stations - inside) <= ROUNDING * np.ptp(stations), values, np.nan)


def between_steps(traces: Sequence[Trace], stations: np.ndarray, table: np.ndarray) -> np.ndarray:
    """By station, how far the resampled curves may be off: a share of their distance from straight lines."""
    squares = np.array([np.interp(stations, *trace) for trace in traces]) - table
    return np.sqrt(np.nansum(squares**2, axis=0) / np.isfinite(table).sum(axis=0).clip(1)) / 2


def knots(stations: np.ndarray, profiles: np.ndarray, tolerance: float) -> np.ndarray:
    """The positions of few stations, between which straight lines follow every profile closely enough."""
    chosen = np.unique(np.linspace(0, len(stations) - 1, 65).astype(int))
    while len(chosen) < MOST_KNOTS:
        misses = sum((np.interp(stations, stations[chosen], own[chosen]) - own) ** 2 for own in profiles)
        worst = np.maximum.reduceat(misses, chosen[:-1])
        if not len(split := np.flatnonzero(worst > tolerance**2)):
            break
        split = split[np.argsort(-worst[split], kind="stable")[: MOST_KNOTS - len(chosen)]]
        chosen = np.union1d(chosen, (chosen[split] + chosen[split + 1]) // 2)
    return chosen
