"""From the rows that a table has for one setting to its curves, each in its own order."""

import numpy as np

from tundish.errors import TundishError
from tundish.traces import ABSENT, Trace, as_number, trace_of

REPEATED = 0.6  # with fewer distinct stations than this share, a setting's rows are of repeated runs


def repeats_of(source: str, along: str, at: np.ndarray, rows: np.ndarray, named: bool) -> np.ndarray:
    """For rows with one setting, which repeat of the run each belongs to."""
    order = np.argsort(at, kind="stable")
    _, starts, inverse = np.unique(at[order], return_index=True, return_inverse=True)
    if 1 < len(starts) <= REPEATED * len(at) and not named:
        return (np.arange(len(at)) - starts[inverse])[np.argsort(order)]
    restarts = np.flatnonzero(np.diff(at) < 0) + 1
    parts = np.split(at, restarts)
    if len(restarts) and min(map(len, parts)) >= 4 and parts[1][0] < np.median(parts[0]) < parts[1][-1]:
        raise TundishError(
            f"{source}, row {rows[restarts[0]]:.0f}: {along} starts again, with the same inputs. If a new "
            "run starts there, tell the runs apart in a column `run`. If a new step does, give the total "
            f"{along}."
        )
    return np.zeros(len(at), int)


def trace_of_rows(source: str, along: str, at: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Trace:
    """A run without any station can still give one number."""
    if np.isnan(at).all():
        return as_number(known[0]) if len(known := values[~np.isnan(values)]) else ABSENT
    for row in rows[np.isnan(at) & ~np.isnan(values)][:1]:
        raise TundishError(
            f"{source}, row {row:.0f}, column {along!r}: this row has a result, but no {along}."
        )
    return trace_of(at, values)
