"""Many numbers a run as principal components, with processes that share a kernel for their scores.

The scores are taken as they are, and as an amplitude times a pattern. Runs that are left out weigh the two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.fitting.shared_process import LeftOut, RunFeatures, fit_shared
from tundish.model.expansion import Expansion, Treated

AT_ONCE = 2**21  # values of all runs together


def in_pieces(by_run: Sequence[np.ndarray]) -> Iterator[tuple[slice, np.ndarray]]:
    """Run by place, for some places at a time."""
    step = AT_ONCE // len(by_run) + 1
    for places in (slice(start, start + step) for start in range(0, by_run[0].size, step)):
        yield places, np.array([own.reshape(-1)[places] for own in by_run], float)


class _Components(NamedTuple):
    """The mean comes first, with a score of 1 in every run. The other shapes have a mean square of 1."""

    scores: np.ndarray  # run, component
    mixes: np.ndarray  # component, run: each shape as a sum of the runs
    metric: np.ndarray  # scores times this are lengths, in the unit of a root mean square

    @classmethod
    def of(cls, by_run: Sequence[np.ndarray]) -> "_Components":
        count = len(by_run)
        products = np.zeros((count + 1, count + 1))
        for _, values in in_pieces(by_run):
            rows = np.vstack([mean := values.mean(axis=0), values - mean])
            products += rows @ rows.T / by_run[0].size
        squares, vectors = (own[..., ::-1] for own in np.linalg.eigh(products[1:, 1:]))
        real = squares > max(
            1e-14 * squares[0], count * np.finfo(by_run[0].dtype).eps ** 2 / 10 * products[0, 0]
        )
        sizes, vectors = np.sqrt(squares[real]), vectors[:, real]
        vectors = (vectors - vectors.mean(axis=0)) * np.sign(
            vectors[np.abs(vectors).argmax(axis=0), np.arange(len(sizes))]
        )
        shared = products[0, 1:] @ vectors / sizes  # of the mean with each other shape
        metric = np.eye(len(sizes) + 1)
        metric[0] = np.r_[
            np.sqrt(max(products[0, 0] - shared @ shared, 1e-12 * products[0, 0], 1e-200)), shared
        ]
        mixes = np.vstack([np.full(count, 1 / count), (vectors / sizes).T])
        return cls(np.column_stack([np.ones(count), vectors * sizes]), mixes, metric)


def _treatments(
    runs: RunFeatures, lengths: np.ndarray, amplitudes: bool
) -> Iterator[tuple[Treated, LeftOut]]:
    pattern, left_out = fit_shared(runs, lengths)
    yield Treated(1.0, pattern, []), left_out
    if amplitudes and (sizes := np.linalg.norm(lengths, axis=1, keepdims=True)).min() > 1e-6 * sizes.max():
        (pattern, own), (amplitude, logs) = fit_shared(runs, lengths / sizes), fit_shared(runs, np.log(sizes))
        factor = np.exp(logs.scores)
        yield (
            Treated(1.0, pattern, [amplitude]),
            LeftOut(factor * own.scores, factor[:, 0] * np.hypot(own.doubt, logs.doubt)),
        )


def fit_expansion(
    by_run: Sequence[np.ndarray], choices: Sequence[RunFeatures], tested: np.ndarray, amplitudes: bool
) -> tuple[Expansion, LeftOut]:
    """Each of the `choices` is of the first so many runs, and the last is of all."""
    components = _Components.of(by_run)
    lengths, count = components.scores @ components.metric, len(tested)
    found = [each for runs in choices for each in _treatments(runs, lengths[: len(runs.units)], amplitudes)]
    errors = np.array(
        [((own.scores[:count] - lengths[:count])[tested] ** 2).sum() + 1e-300 for _, own in found]
    )
    weights = (errors.min() / errors) ** tuned.FIELD_PREFERENCE
    weights = np.where(weights < costs.LEAST_WEIGHT, 0, weights)
    weights /= weights.sum()
    # So many components that the rest is small beside the error.
    tails = (components.scores[:, ::-1] ** 2).mean(axis=0).cumsum()[::-1]
    kept = 1 + min(
        int((tails[1:] > tuned.MINOR_COMPONENT**2 * errors.min() / tested.sum()).sum()), costs.MOST_SHAPES
    )
    back, shapes = (
        np.linalg.inv(components.metric)[:, :kept],
        np.empty((kept, by_run[0].size), by_run[0].dtype),
    )
    for places, values in in_pieces(by_run):
        shapes[:, places] = components.mixes[:kept] @ values
    members, held, doubt = [], np.zeros((count, kept)), np.zeros(count)
    for weight, (member, own) in zip(weights, found, strict=True):
        if weight:
            pattern = replace(
                member.pattern.times(back), size=member.pattern.size, whitener=member.pattern.whitener
            )
            members.append(replace(member, weight=float(weight), pattern=pattern))
            held, doubt = held + weight * own.scores[:count] @ back, doubt + weight * own.doubt[:count]
    return Expansion(members, shapes), LeftOut(held, doubt + 1e-300)
