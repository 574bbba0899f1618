"""A Gaussian process behind results that may be bounds or outcomes, and that may be very few.

Its covariance is a constant, a slope and a bend for each feature, a Matérn 5/2 part with a rate for each
input, and noise. Each size has a log-normal prior. Few results cannot settle them, so a posterior has several
members, each the peak under priors that were moved at random.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from tundish.common import costs, tuned
from tundish.common.spans import Span
from tundish.fitting.propagation import Sites, past, propagate
from tundish.model.distances import correlation
from tundish.model.scaling import Encoding, Output

FARTHEST = 10.0  # standard deviations of the results, past which a logarithm is not undone
_PLAIN = Output(False, 1.0, 0.0, FARTHEST)


class Observed(NamedTuple):
    """One response's results. An outcome is a side of 0."""

    x: np.ndarray
    values: np.ndarray
    sides: np.ndarray  # see `propagate`

    @classmethod
    def of(cls, x: np.ndarray, span: Span) -> "Observed":
        sides = np.isinf(span.high).astype(int) - np.isinf(span.low)
        return cls(x, np.where(sides > 0, span.low, span.high), sides)

    def taking(self, rows: np.ndarray) -> "Observed":
        return Observed(*(part[rows] for part in self))


class Sizes(NamedTuple):
    """Standard deviations, but for the rates."""

    rates: np.ndarray  # by feature
    slopes: np.ndarray
    bends: np.ndarray
    curved: float
    noise: float
    constant: float

    def linear(self, features: np.ndarray) -> np.ndarray:
        """The terms of the trend: each feature, its square, and a constant."""
        squares = (features * features - 1 / 3) * self.bends
        return np.column_stack([features * self.slopes, squares, np.full(len(features), self.constant)])

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # By differences: at high rates, the rounding of inner products would exceed the least noise.
        curved = correlation(cdist(a * self.rates, b * self.rates, "sqeuclidean"), False)
        return self.curved**2 * curved + self.linear(a) @ self.linear(b).T


@dataclass(frozen=True)
class Member:
    """On its own scale, the results spread by about 1. `output` leads from there to the response."""

    encoding: Encoding
    output: Output
    sizes: Sizes
    rows: np.ndarray  # the positions of the results that it was fitted to
    features: np.ndarray
    sites: Sites

    def at(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of the true value."""
        asked = self.encoding(x)
        learnt = self.sizes.between(asked, self.features) @ self.sites.whitener.T
        prior = self.sizes.curved**2 + (self.sizes.linear(asked) ** 2).sum(axis=1)
        return learnt @ self.sites.whitened, (prior - (learnt**2).sum(axis=1)).clip(1e-12)

    def covariance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Of the true values."""
        asked = [self.encoding(x) for x in (a, b)]
        first, second = (self.sizes.between(own, self.features) @ self.sites.whitener.T for own in asked)
        return np.asarray(self.sizes.between(*asked) - first @ second.T)


Law = tuple[tuple[float, float], ...]  # see `tuned.NUMBER_SIZES`


class _Likelihood:
    """Of the logarithms of: each input's rate, each input's slope, the curved part and the noise."""

    def __init__(
        self, every: Observed, rows: np.ndarray, encoding: Encoding, output: Output, law: Law
    ) -> None:
        self.rows, results = rows, every.taking(rows)
        self.results, self.encoding, self.features = results, encoding, encoding(results.x)
        self.output, self.values = output, output.scaled(results.values)
        self.inputs = results.x.shape[1]
        self.owner = encoding.column.astype(int)
        # Two levels are then as far apart as two values of a number usually are.
        self.reach = np.where(encoding.level < 0, 1.0, tuned.LEVEL_DISTANCE)
        (*each, (self.constant, shared)), counts = law, [self.inputs, self.inputs, 1, 1]
        medians, self.scatter = np.repeat(each, counts, axis=0).T
        signal = shared * np.repeat([0, 1, 1, 0], counts)  # the slopes and the curved part grow together
        self.root = np.linalg.cholesky(np.diag(self.scatter**2) + np.outer(signal, signal))
        self.whitener = np.linalg.inv(self.root)
        self.centre = np.log(medians) - np.repeat([np.log(self.inputs) / 2, 0], [2 * self.inputs, 2])
        self.sites: Sites | None = None

    def sizes(self, logs: np.ndarray) -> Sizes:
        rates, slopes = np.exp(logs[:-2]).reshape(2, -1)[:, self.owner] * self.reach
        curved, noise = np.exp(logs[-2:])
        return Sizes(
            rates, slopes, slopes * tuned.BEND * (self.encoding.level < 0), curved, noise, self.constant
        )

    def member(self, logs: np.ndarray) -> Member:
        sizes = self.sizes(logs)
        prior = sizes.between(self.features, self.features)
        self.sites = propagate(prior, sizes.noise**2, self.values, self.results.sides, self.sites)
        return Member(self.encoding, self.output, sizes, self.rows, self.features, self.sites)

    def merit(self, logs: np.ndarray) -> float:
        """The logarithm of the posterior, in the response's own unit, so that scales can be compared."""
        known = self.results.values[self.results.sides == 0]
        stretch = np.log(self.output.scale * (known if self.output.log else np.ones(len(known)))).sum()
        return -self.misfit(logs, self.centre)[0] - stretch

    def misfit(self, logs: np.ndarray, centre: np.ndarray) -> tuple[float, np.ndarray]:
        member = self.member(logs)
        sizes, whitener = member.sizes, member.sites.whitener
        heights, points = whitener.T @ member.sites.whitened, self.features * sizes.rates
        gain = np.outer(heights, heights) - whitener.T @ whitener  # twice the slope by each covariance
        r = np.sqrt(5) * cdist(points, points)
        decayed = gain * np.exp(-r) * sizes.curved**2
        steep = decayed * (1 + r) * 5 / 3
        by_rate = (points * (steep @ points)).sum(axis=0) - steep.sum(axis=0) @ points**2
        linear = sizes.linear(self.features)[:, :-1]
        by_slope = (linear * (gain @ linear)).sum(axis=0).reshape(2, -1).sum(axis=0)
        by_input = [np.bincount(self.owner, own) for own in (by_rate, by_slope)]
        by_size = (decayed * (1 + r + r * r / 3)).sum(), gain.trace() * sizes.noise**2
        off = self.whitener @ (logs - centre)
        return off @ off / 2 - member.sites.evidence, off @ self.whitener - np.concatenate(
            [*by_input, by_size]
        )

    def peak(self, centre: np.ndarray, start: np.ndarray) -> np.ndarray:
        bounds = np.column_stack([self.centre - 6, self.centre + 5])
        bounds[self.scatter < 0.01] = self.centre[self.scatter < 0.01, None]
        options = {"maxfun": costs.LATENT_EVALUATIONS, "ftol": 1e-4}
        return minimize(self.misfit, start, (centre,), "L-BFGS-B", True, bounds=bounds, options=options).x


def _past_bounds(values: np.ndarray, sides: np.ndarray, spread: float) -> tuple[float, float]:
    """The spread and the mean of the normal law that these results were cut from. Bounds hide part of it."""
    mean = float(values.mean())
    for _ in range(costs.LATENT_EVALUATIONS if sides.any() and len({*values[sides == 0]}) > 1 else 0):
        whole, doubt = past(np.full(len(values), mean), spread, values, sides)
        mean, spread = float(whole.mean()), float(np.sqrt(whole.var() + np.mean(doubt**2)))
    return spread, mean


def _outputs(results: Observed) -> list[Output]:
    def standard(log: bool) -> Output:
        values = np.log(results.values) if log else results.values
        spread = values.std() if np.ptp(values) else 1.0 if log else abs(values[0]) / 4 or 1.0
        return Output(log, *_past_bounds(values, results.sides, float(spread)), FARTHEST)

    return [standard(log) for log in (False, True)[: 1 + bool(results.values.min() > 0)]]


def _members(
    results: Observed,
    forms: Sequence[tuple[Encoding, Output]],
    law: Law,
    count: int,
    random: np.random.Generator,
) -> list[Member]:
    """Each form gets a share of the members by its likelihood. The first is the likeliest of all."""
    rows = random.permutation(len(results.x))[: costs.LATENT_ROWS]
    some = np.sort(rows[: costs.LATENT_SEARCH_ROWS])
    count = count if len(some) == len(rows) else 1  # so many results settle the sizes
    tried = [_Likelihood(results, some, *form, law) for form in forms]
    peaks = [each.peak(each.centre, each.centre) for each in tried]
    merits = np.array([each.merit(peak) for each, peak in zip(tried, peaks, strict=True)])
    order = np.argsort(-merits, kind="stable")
    shares = np.cumsum(np.exp(merits[order] - merits.max()))
    members, moves = [], random.normal(size=(count, len(peaks[0])))
    for place, k in enumerate(order[np.searchsorted(shares, shares[-1] * np.arange(count) / count)]):
        own, logs = tried[k], peaks[k]
        if place:  # in opposite pairs
            logs = own.peak(own.centre + (-1) ** place * own.root @ moves[(place - 1) // 2], logs)
        if len(rows) > len(some):
            own = _Likelihood(results, np.sort(rows), forms[k][0], forms[k][1], law)
        members.append(own.member(logs))
    return members


def prior_member(encoding: Encoding) -> Member:
    """A number of which there is no result."""
    nothing = Observed(np.empty((0, int(encoding.column.max()) + 1)), none := np.empty(0), none)
    likelihood = _Likelihood(nothing, np.arange(0), encoding, _PLAIN, tuned.NUMBER_SIZES)
    sites = Sites(none, none, np.empty((0, 0)), none, 0.0, none, none)
    return Member(
        encoding, _PLAIN, likelihood.sizes(likelihood.centre), np.arange(0), likelihood.features, sites
    )


def number_members(
    results: Observed, encodings: Sequence[Encoding], count: int, random: np.random.Generator
) -> list[Member]:
    """Of a positive response, some may be on the scale of its logarithm."""
    forms = list(product(encodings, _outputs(results)))
    return _members(results, forms, tuned.NUMBER_SIZES, count, random)


def outcome_members(
    x: np.ndarray,
    happened: np.ndarray,
    encodings: Sequence[Encoding],
    count: int,
    random: np.random.Generator,
) -> list[Member]:
    """Each one's value is the probit of the chance."""
    results = Observed(x, np.zeros(len(x)), np.where(happened, 1, -1))
    return _members(results, [(each, _PLAIN) for each in encodings], tuned.OUTCOME_SIZES, count, random)
