"""Which face, edge and corner of another run's outline is which of ours."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tundish.meshes.outline import Outline, Patches

CREASES = (25.0, 40.0, 55.0, 70.0, 180.0)  # degrees. A bend of more is an edge or a corner
RIDGE = 1e-3  # for settings whose ranges count as 1


def _descriptions(outline: Outline, levels: list[Patches]) -> Iterator[np.ndarray]:
    """By patch: its place and extent in the part's box, and how many patches it meets."""
    rim = outline.nodes[outline.skin.ravel()]
    low, sides = rim.min(axis=0), np.ptp(rim, axis=0).clip(1e-9 * np.ptp(rim, axis=0).max())
    for above, own in zip([None, *levels], levels, strict=False):
        centres, covariances = outline.moments(own)
        extents = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2).clip(0))
        met = [own.borders[:, 0], above.borders[:, 1] if above else np.empty(0, int)]
        counts = (np.bincount(each, minlength=own.total) for each in met)
        yield np.column_stack([(centres - low) / sides, extents / sides, *counts])


def _totals(levels: list[Patches]) -> tuple[int, ...]:
    return tuple(level.total for level in levels)


class Pairing:
    """Four bolt holes that turn look alike at every quarter. So the runs that were paired before, which
    should be those nearer to ours, foretell each patch by a plane in the inputs."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        # By the numbers of patches: each run's setting, and how its patches differ from ours.
        self._seen: dict[tuple[int, ...], list[tuple[np.ndarray, list[np.ndarray]]]] = {}

    def _at(self, other: Outline, setting: np.ndarray, crease: float) -> list[np.ndarray] | None:
        own, theirs = self.outline.patches(crease), other.patches(crease)
        expected = usual = list(_descriptions(self.outline, own))
        if seen := self._seen.setdefault(_totals(own), []):
            x = np.array([known for known, _ in seen])
            mix = x @ np.linalg.solve(x.T @ x + RIDGE * np.eye(len(setting)), setting)
            changes = zip(*(each for _, each in seen), strict=True)
            expected = [a + np.tensordot(mix, np.array(b), 1) for a, b in zip(usual, changes, strict=True)]
        found = list(_descriptions(other, theirs))
        numbers = [
            linear_sum_assignment(cdist(*pair, "sqeuclidean"))[1]
            for pair in zip(found, expected, strict=True)
        ]
        for a, b, upper, lower in zip(own, theirs, numbers, numbers[1:], strict=False):
            if {*map(tuple, a.borders)} != {
                *zip(upper[b.borders[:, 0]], lower[b.borders[:, 1]], strict=True)
            }:
                return None
        seen.append((setting, [a[np.argsort(k)] - b for a, k, b in zip(found, numbers, usual, strict=True)]))
        return numbers

    def of(self, other: Outline, setting: np.ndarray) -> Iterator[tuple[float, list[np.ndarray]]]:
        """Each crease at which the patches meet in the same way; and for each dimension, ours by theirs."""
        is_guessed = self.outline.mesh.guessed or other.mesh.guessed
        tried = set()
        for crease in CREASES[2 * is_guessed :]:  # bare points make slight bends of their own
            totals = _totals(self.outline.patches(crease))
            if totals not in tried and totals == _totals(other.patches(crease)):
                tried.add(totals)
                if numbers := self._at(other, setting, crease):
                    yield crease, numbers
