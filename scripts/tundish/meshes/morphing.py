"""Laying one mesh over the part of another run: corner on corner, edge on edge and hole on hole.

The two outlines are cut into patches at their creases, and these are paired. Corners and closed patches are
pinned. The other points of the outline slide on their patches, in rounds of ever less smoothing (Chui and
Rangarajan, 2003). A thin-plate spline carries the inside along.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tundish.meshes.interpolation import AT_ONCE, tree_of
from tundish.meshes.outline import Outline
from tundish.meshes.pairing import CREASES, Pairing

HANDLES, FEWEST_HANDLES, MOST_HANDLES = 240, 8, 800  # of the spline: wanted, on each patch, and in all
# By round, the size of the details that are followed, as a share of the part's. A ragged outline stops early.
STEPS, ROUGH_STEPS = np.append(np.geomspace(0.3, 0.005, 10), 0), 3
PROBES, FOLDED = 500, 0.005  # nodes that show whether a mesh folds, and the share of them that may
TRIED = 6  # simplices near a point, on which its closest place is sought


def _kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """That of least bending."""
    if a.shape[1] == 3:
        return -cdist(a, b)
    squares = cdist(a, b, "sqeuclidean")
    return squares * np.log(squares + 1e-300) / 2


class _Spline:
    """From places to their moves."""

    def __init__(self, handles: np.ndarray, moves: np.ndarray, slack: np.ndarray | float = 0.0) -> None:
        self.handles, linear = handles, np.column_stack([np.ones(len(handles)), handles])
        ridge = np.r_[slack + np.full(len(handles), 1e-10), np.full(linear.shape[1], -1e-10)]
        system = np.block([[_kernel(handles, handles), linear], [linear.T, np.zeros((linear.shape[1],) * 2)]])
        self.weights = np.linalg.solve(system + np.diag(ridge), np.pad(moves, [(0, linear.shape[1]), (0, 0)]))

    def moved(self, places: np.ndarray) -> np.ndarray:
        flat, (bumps, linear) = (
            places.reshape(-1, places.shape[-1]),
            np.split(self.weights, [len(self.handles)]),
        )
        parts = [_kernel(own, self.handles) @ bumps for own in np.array_split(flat, len(flat) // AT_ONCE + 1)]
        return places + (np.concatenate(parts) + linear[0] + flat @ linear[1:]).reshape(places.shape)


def _closest(corners: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The point of each simplex that is closest to its place."""
    if corners.shape[1] == 1:
        return corners[:, 0]
    edges = corners[:, 1:] - corners[:, :1]
    gram = edges @ edges.transpose(0, 2, 1)
    gram += (1e-12 * np.trace(gram, axis1=1, axis2=2) + 1e-200)[:, None, None] * np.eye(edges.shape[1])
    shares = np.linalg.solve(gram, edges @ (places - corners[:, 0])[..., None])
    found = corners[:, 0] + (shares * edges).sum(axis=1)
    if (off := (shares.min(axis=(1, 2)) < 0) | (shares.sum(axis=(1, 2)) > 1)).any():
        sides = [_closest(np.delete(corners[off], k, axis=1), places[off]) for k in range(corners.shape[1])]
        best = np.linalg.norm(sides - places[off], axis=2).argmin(axis=0)
        found[off] = np.array(sides)[best, np.arange(len(best))]
    return found


def _bearings(corners: np.ndarray) -> np.ndarray:
    """The direction of a line or the normal of a triangle, as its product with itself, which has no sign."""
    edges = corners[:, 1:] - corners[:, :1]
    if not edges.shape[1]:
        return np.empty((len(corners), 0))
    vectors = edges[:, 0] if edges.shape[1] == 1 else np.cross(edges[:, 0], edges[:, 1])
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-300)
    return (vectors[:, :, None] * vectors[:, None]).reshape(len(corners), -1)


class _Target(NamedTuple):
    """The other outline's simplices of one dimension, each with the number of our patch."""

    corners: np.ndarray
    patch: np.ndarray

    def nearest(self, corners: np.ndarray, patch: np.ndarray, step: float = 0.0) -> np.ndarray:
        """To the middle of each simplex, on its own patch. Within a `step`, a like bearing goes first."""
        ours, theirs = (
            np.column_stack([own.mean(axis=1), 1e3 * label, *[step * _bearings(own)] * bool(step)])
            for own, label in ((corners, patch), self)
        )
        tried = tree_of(theirs).query(ours, range(1, min(TRIED, len(theirs)) + 1))[1]
        axes, places = corners.shape[2], corners.mean(axis=1).repeat(tried.shape[1], axis=0)
        found = _closest(self.corners[tried.ravel()], places).reshape(*tried.shape, axes)
        gaps = np.concatenate([found, theirs[tried, axes:]], axis=2) - ours[:, None]
        return found[np.arange(len(found)), (gaps**2).sum(axis=2).argmin(axis=1)]


def _spread_out(points: np.ndarray, count: int) -> np.ndarray:
    """The positions of so many, each the farthest from those before it."""
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        gaps = np.minimum(gaps, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _root(covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


def _stretch(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The linear map that takes one covariance to the other, and turns nothing."""
    ours, theirs = (own + 1e-6 * np.trace(own) * np.eye(len(own)) for own in (ours, theirs))
    inverse = np.linalg.inv(root := _root(ours))
    return inverse @ _root(root @ theirs @ root) @ inverse


class _Handles(NamedTuple):
    """Simplices of our outline, whose middles the spline is fitted to."""

    corners: np.ndarray
    patch: np.ndarray
    target: _Target

    @property
    def places(self) -> np.ndarray:
        return self.corners.mean(axis=1)

    def taking(self, chosen: np.ndarray) -> "_Handles":
        return self._replace(corners=self.corners[chosen], patch=self.patch[chosen])


def _slid(sliding: list[_Handles], spline: _Spline, pins: np.ndarray, steps: np.ndarray) -> _Spline:
    """From a first guess. `pins` holds places and then their moves."""
    places = np.concatenate([pins[0], *(own.places for own in sliding)])
    is_free, power = np.arange(len(places)) >= len(pins[0]), 4 - places.shape[1]
    for step in steps:
        found = [own.target.nearest(spline.moved(own.corners), own.patch, step) for own in sliding]
        moves = np.concatenate([pins[0] + pins[1], *found]) - places
        spline = _Spline(places, moves, is_free * step**power)
    return spline


class _Tried(NamedTuple):
    folded: float  # the share of the nodes
    spline: _Spline
    crease: float
    targets: list[_Target]  # that the outline's nodes are then put on


class Morphing:
    """Of one mesh, whose nodes are scaled to a size of 1 while it works."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.nodes = outline, _scaled(outline)[0]
        self._handles: dict[float, list[np.ndarray]] = {}
        self._pairing = Pairing(outline)
        self._rim = np.unique(outline.skin)
        self._depth, self._below = tree_of(self.nodes[self._rim]).query(self.nodes)

    def _handles_at(self, crease: float) -> list[np.ndarray]:
        """For each dimension, positions among its simplices."""
        if crease not in self._handles:
            levels, found = self.outline.patches(crease), []
            for level in levels:
                middles, chosen = self.nodes[level.simplices].mean(axis=1), [np.empty(0, int)]
                for own in (np.flatnonzero(level.patch == k) for k in range(level.total)):
                    count = max(HANDLES * len(own) // len(middles) // (len(levels) - 1), FEWEST_HANDLES)
                    chosen.append(own[_spread_out(middles[own], count)])
                every = np.concatenate(chosen)
                found.append(every[:: len(every) * len(levels) // MOST_HANDLES + 1])
            self._handles[crease] = found
        return self._handles[crease]

    def _spline(
        self,
        other: Outline,
        crease: float,
        numbers: list[np.ndarray],
        targets: list[_Target],
        steps: np.ndarray,
    ) -> _Spline:
        ours, theirs = (Outline(own.mesh.moved_to(_scaled(own)[0])) for own in (self.outline, other))
        pins, sliding = [np.empty((2, 0, self.nodes.shape[1]))], []
        levels = (
            self.outline.patches(crease),
            other.patches(crease),
            self._handles_at(crease),
            numbers,
            targets,
        )
        for level, their_level, chosen, number, target in zip(*levels, strict=True):
            handles = _Handles(self.nodes[level.simplices[chosen]], level.patch[chosen], target)
            is_open = np.isin(handles.patch, level.borders[:, 0])
            sliding += [handles.taking(is_open)] * bool(is_open.any())
            centres, covariances = ours.moments(level)
            their_centres, their_covariances = (
                own[np.argsort(number)] for own in theirs.moments(their_level)
            )
            for k in np.unique(handles.patch[~is_open]):
                own = handles.taking(handles.patch == k)
                moves = (their_centres[k] - centres[k])[None]
                if size := np.sqrt(np.trace(covariances[k]).clip(0)) * (level.simplices.shape[1] > 1):
                    stretch = _stretch(covariances[k], their_covariances[k]) - np.eye(moves.shape[1])
                    guess = _Spline(own.places, moves + (own.places - centres[k]) @ stretch)
                    moves = _slid([own], guess, pins[0], size * steps).moved(own.places) - own.places
                pins.append(np.array([own.places, moves]))
        pinned = np.concatenate(pins, axis=1)
        return _slid(sliding, _Spline(*pinned), pinned, steps)

    def _tried(self, other: Outline, crease: float, numbers: list[np.ndarray]) -> _Tried:
        nodes = _scaled(other)[0]
        targets = [
            _Target(nodes[level.simplices], number[level.patch])
            for level, number in zip(other.patches(crease), numbers, strict=True)
        ]
        # Cell centres or random points have a ragged outline, whose details are only noise.
        is_ragged = crease == CREASES[-1] and (self.outline.mesh.guessed or other.mesh.guessed)
        spline = self._spline(other, crease, numbers, targets, STEPS[:ROUGH_STEPS] if is_ragged else STEPS)
        probes, axes = self.nodes[:: len(self.nodes) // PROBES + 1], self.nodes.shape[1]
        ends = spline.moved(probes[:, None] + 1e-4 * np.eye(axes + 1, axes))
        folded = float(np.mean(np.linalg.det(ends[:, :-1] - ends[:, -1:]) <= 0))
        return _Tried(folded, spline, crease, [] if is_ragged else targets)

    def onto(self, other: Outline, setting: np.ndarray) -> np.ndarray | None:
        """Our nodes, moved into the other part. None if the two have no outline in common.

        The slightest crease is taken under which the mesh does not fold, as it does if two outlines have
        as many bends by chance.
        """
        tried = []
        for crease, numbers in list(self._pairing.of(other, setting)):  # each learns from every run
            tried.append(self._tried(other, crease, numbers))
            if tried[-1].folded <= FOLDED:
                break
        if not tried:
            return None
        _, spline, crease, targets = min(tried, key=lambda each: each.folded)
        moved, (_, centre, size) = spline.moved(self.nodes), _scaled(other)
        misses = np.zeros(moved.shape)
        for level, target in zip(self.outline.patches(crease), targets, strict=False):
            own, first = np.unique(level.simplices, return_index=True)
            if len(own):
                patch = level.patch[first // level.simplices.shape[1]]
                misses[own] = target.nearest(moved[own, None], patch) - moved[own]
        # What the spline left between its handles fades inward, over a few times its own size.
        misses = misses[self._rim[self._below]]
        fading = np.exp(-self._depth / (3 * np.linalg.norm(misses, axis=1) + 1e-300))
        return centre + size * (moved + misses * fading[:, None])


def _scaled(outline: Outline) -> tuple[np.ndarray, np.ndarray, float]:
    """Its nodes about the middle of its box and over the box's diagonal; that middle; that diagonal."""
    rim = outline.nodes[outline.skin.ravel()]
    centre, size = (rim.min(axis=0) + rim.max(axis=0)) / 2, float(np.linalg.norm(np.ptp(rim, axis=0)))
    return (outline.nodes - centre) / size, centre, size
