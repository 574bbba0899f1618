"""The edge between two kinds of run, such as those that failed and those that were solved.

A Gaussian process is above zero on the far side.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from tundish.common import costs, tuned
from tundish.fitting.gaussian_process import Covariance
from tundish.fitting.propagation import propagate
from tundish.kernels.evaluation import mean_and_learnt
from tundish.model.distances import nearest
from tundish.model.scaling import Encoding, fit_encoding, plain_and_log_encodings
from tundish.model.terms import CHUNK

SHARP, SPORADIC = 1e-9, 1.0  # the noise of a run's side: none, or so much that some runs fail by chance
# The straight part's variance over the curved part's, and the curved part's rate: from a plane to islands.
SHAPES = ((1000.0, 1.0), (10.0, 0.7), (1.0, 1.5))
LEAST_GAP, WIDEST_GAP = 0.3, 3**0.5  # a place that is anywhere in a gap is so many deviations from its ends


def conditioned(
    covariance: Covariance,
    features: np.ndarray,
    whitener: np.ndarray,
    whitened: np.ndarray,
    asked: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A process's mean at the `asked` features, and the variance that its runs leave there."""
    smooth, rates, trend, *_ = covariance
    linear = trend * np.column_stack([np.ones(len(features)), features / rates])
    mean, learnt = mean_and_learnt(asked * rates, features * rates, whitener, whitened, linear, smooth)
    return mean, 1 + trend * (1 + (asked * asked).sum(axis=1)) - learnt


def depth_at(covariance: Covariance, *arrays: np.ndarray) -> np.ndarray:
    """The mean in standard deviations. It takes what `conditioned` takes."""
    mean, left = conditioned(covariance, *arrays)
    return mean / np.sqrt(left.clip(1e-12))


@dataclass(frozen=True)
class Boundary:
    encoding: Encoding
    covariance: Covariance
    x: np.ndarray
    is_past: np.ndarray
    whitener: np.ndarray
    whitened: np.ndarray
    evidence: float  # the logarithm of the chance that runs fall on these sides

    def depth(self, x: np.ndarray) -> np.ndarray:
        """How far past the edge, in standard deviations of what is known of it. It is negative before it."""
        given = self.covariance, self.encoding(self.x), self.whitener, self.whitened
        starts = range(0, len(x) or 1, CHUNK)
        return np.concatenate([depth_at(*given, self.encoding(x[start : start + CHUNK])) for start in starts])

    @cached_property
    def gap(self) -> tuple[float, float]:
        """How far the doubt reaches before the edge and past it: to the depth of the closest run."""
        depth = self.depth(self.x) * np.where(self.is_past, 1, -1)
        closest = [depth[side & (depth > 0)].min(initial=np.inf) for side in (~self.is_past, self.is_past)]
        return tuple((0.999 * np.array(closest)).clip(LEAST_GAP, WIDEST_GAP))

    def expecting(self, x: np.ndarray) -> Boundary:
        """As if these runs had been made, and had fallen on their likelier sides."""
        is_past = np.append(self.is_past, self.depth(x) > 0)
        return _propagated(self.encoding, self.covariance, np.vstack([self.x, x]), is_past)


def _propagated(encoding: Encoding, covariance: Covariance, x: np.ndarray, is_past: np.ndarray) -> Boundary:
    prior, sides = covariance.between(features := encoding(x), features), np.where(is_past, 1.0, -1.0)
    sites = propagate(prior, covariance.noise * (1 + covariance.trend), np.zeros(len(x)), sides)
    return Boundary(encoding, covariance, x, is_past, sites.whitener, sites.whitened, sites.evidence)


def _shaped(
    encoding: Encoding, shape: tuple[float, float], noise: float, x: np.ndarray, is_past: np.ndarray
) -> Boundary:
    trend, rate = shape
    covariance = Covariance(False, np.full(len(encoding.column), rate), trend, noise)
    return _propagated(encoding, covariance, x, is_past)


def fit_boundary(x: np.ndarray, is_past: np.ndarray, levels: Sequence[int]) -> Boundary:
    """Of the shape under which the runs' sides are likeliest. Of many runs, it takes those near the edge."""
    if len(x) > costs.SEARCH_ROWS:
        points, ranks = fit_encoding(x, levels)(x), np.zeros(len(x))
        for side in (is_past, ~is_past):
            ranks[side] = nearest(points[side], points[~side]).argsort().argsort()
        ranks = np.minimum(ranks, np.random.default_rng(0).permutation(len(x)))
        kept = np.argsort(ranks, kind="stable")[: costs.SEARCH_ROWS]
        x, is_past = x[kept], is_past[kept]
    encodings = plain_and_log_encodings(x, levels)
    forms = [*product(encodings, SHAPES, [SHARP]), (encodings[0], SHAPES[1], SPORADIC)]
    return max((_shaped(*form, x, is_past) for form in forms), key=lambda boundary: boundary.evidence)


def with_idle_inputs_faded(edge: Boundary) -> Boundary:
    """Each input counts for less if that makes the runs' sides likelier. Then the shape is chosen again.

    Else a few failures among many inputs are put down to whichever of those happen to set them apart.
    """

    def faded(own: Boundary, k: int) -> Boundary:
        share = np.where(own.encoding.column == k, tuned.FADED, 1.0)
        encoding = replace(own.encoding, slope=own.encoding.slope * share, offset=own.encoding.offset * share)
        return _propagated(encoding, own.covariance, own.x, own.is_past)

    best, alone = edge, [faded(edge, k) for k in range(edge.x.shape[1])]
    gains = np.round([own.evidence - edge.evidence for own in alone], 3)  # or rounding would break ties
    for k in np.argsort(-gains, kind="stable")[: (gains > 0).sum()]:
        tried = alone[k] if best is edge else faded(best, k)
        best = tried if tried.evidence > best.evidence else best
    if best is edge:
        return edge
    shaped = (_shaped(best.encoding, shape, SHARP, edge.x, edge.is_past) for shape in SHAPES)
    best = max([best, *shaped], key=lambda boundary: boundary.evidence)
    return best if best.evidence > edge.evidence + np.log(tuned.FADING_ODDS) else edge
