"""How like the levels that were run each level of a catalogue is, going by its properties."""

from typing import NamedTuple

import numpy as np

from tundish.data.catalogue import Catalogued
from tundish.model.scaling import property_spans

FEWEST_RUN = 3  # levels. Fewer say nothing of how a response follows the properties


class Likeness(NamedTuple):
    """By level."""

    rows: np.ndarray  # how many have it
    nearest: np.ndarray  # the level with rows that is most like it
    unlike: np.ndarray  # how much farther it is from that one than they are from one another; at least 0
    apart_in: np.ndarray  # the property in which it differs most from that one


def likeness(column: np.ndarray, count: Catalogued) -> Likeness:
    """A positive property counts by its ratios. One level far from the rest does not widen their reach."""
    rows, table = np.bincount(column.astype(int), minlength=count), np.array(count.table).T
    table, run = np.log(table, out=table.copy(), where=table.min(axis=0) > 0), np.flatnonzero(rows)
    points = table / property_spans(table, run).clip(1e-300)
    distances = np.column_stack([np.linalg.norm(points - points[level], axis=1) for level in run])
    nearest = np.where(rows > 0, np.arange(count), run[distances.argmin(axis=1)])
    if len(run) < FEWEST_RUN:
        unlike = 1.0 * (rows == 0)
    else:
        gaps = np.sort(np.sort(distances[run], axis=1)[:, 1])
        unlike = (distances.min(axis=1) - min(gaps[-1], 1.5 * gaps[-2])).clip(0)
    return Likeness(rows, nearest, unlike, np.abs(points - points[nearest]).argmax(axis=1))
