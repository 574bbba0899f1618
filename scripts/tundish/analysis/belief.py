"""What is known of each response after few runs, and what would be known after some more.

Gaussian processes pass through the runs that were made, so unlike the recommended blend they grow sure of a
place as runs gather there. Each response gets the kernel and transforms under which its runs are likeliest.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from tundish.analysis.aims import Bands
from tundish.dataset import Dataset, Variable
from tundish.kernels.evaluation import mean_and_learnt
from tundish.models.gaussian_process import Covariance, find_peak
from tundish.models.intervals import HALF_WIDTH
from tundish.models.scaling import Encoding, can_log, fit_encoding
from tundish.models.terms import CHUNK
from tundish.spans import Span

PAST_HORIZON = (0.1, 1.0)  # the least and the most, as shares of a response's range
FARTHEST = 50.0  # from the runs' logarithms, before exp could overflow


class Warp(NamedTuple):
    """log(sign y + shift), or y itself if the sign is 0."""

    sign: float = 0.0
    shift: float = 0.0

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return np.log(self.sign * y + self.shift) if self.sign else y

    def undone(self, warped: np.ndarray) -> np.ndarray:
        return self.sign * (np.exp(warped.clip(max=FARTHEST)) - self.shift) if self.sign else warped


def _warps(y: np.ndarray) -> Iterator[Warp]:
    """A margin such as 1 - stress / strength is as skewed as the stress, but has no logarithm of its own."""
    yield Warp()
    if y.min() > 0 or y.max() < 0:
        yield Warp(float(np.sign(y[0])))
    sign = 1.0 if y.mean() > np.median(y) else -1.0
    least, bulk = np.min(sign * y), np.median(sign * y)
    if least <= 0 < bulk - least:
        yield from (Warp(sign, float(share * (bulk - least) - least)) for share in (0.3, 1.5))


@dataclass(frozen=True)
class Process:
    encoding: Encoding
    warp: Warp
    covariance: Covariance
    features: np.ndarray
    whitener: np.ndarray  # the inverse of the covariance's Cholesky factor
    centre: float
    whitened: np.ndarray  # the warped response about its centre, times the whitener
    variance: float

    def warped_at(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation."""
        asked, (smooth, rates, trend, noise) = self.encoding(x), self.covariance
        linear = trend * np.column_stack([np.ones(len(self.features)), self.features / rates])
        points = self.features * rates
        mean, learnt = mean_and_learnt(asked * rates, points, self.whitener, self.whitened, linear, smooth)
        left = (1 + trend * (1 + (asked * asked).sum(axis=1)) - learnt).clip(0) + noise
        return self.centre + mean, np.sqrt(self.variance * left)

    def bands(self, x: np.ndarray, boldness: float) -> np.ndarray:
        """The value, and the ends of its 90% interval."""
        mean, spread = self.warped_at(x)
        reach = boldness * HALF_WIDTH * spread * (self.warp.sign or 1.0)
        return self.warp.undone(np.array([mean, mean - reach, mean + reach]))

    def with_noise(self, noise: float) -> Process:
        """Only its doubt holds, and not its mean."""
        covariance = self.covariance._replace(noise=noise).well_conditioned()
        return replace(self, covariance=covariance, whitener=_whitener(covariance, self.features))

    def expecting(self, x: np.ndarray) -> Process:
        """As if these runs had been made, and had come out as predicted."""
        features = np.vstack([self.features, self.encoding(x)])
        whitener = _whitener(self.covariance, features)
        return replace(
            self, features=features, whitener=whitener, whitened=np.append(self.whitened, 0 * x[:, 0])
        )


def _whitener(covariance: Covariance, features: np.ndarray) -> np.ndarray:
    factor = cholesky(covariance.of_observed(features), lower=True)
    return solve_triangular(factor, np.eye(len(factor)), lower=True)


def _scored(
    x: np.ndarray, y: np.ndarray, encoding: Encoding, warp: Warp, smooth: bool
) -> tuple[float, Process]:
    """With minus the log likelihood of `y` itself, so that transforms can be compared."""
    features, warped, rows = encoding(x), warp(y), len(y)
    peak = find_peak(features, warped / (np.ptp(warped) or 1.0), smooth, np.random.default_rng(0))
    covariance = peak.covariance(smooth)
    covariance = covariance._replace(noise=max(covariance.noise, 1e-11 * (1 + covariance.trend) * rows))
    whitener = _whitener(covariance, features)
    whitened = whitener @ (warped - warped.mean())
    variance = max(float(whitened @ whitened) / rows, 1e-300)
    misfit = rows * np.log(variance) / 2 - np.log(whitener.diagonal()).sum() + covariance.rates.sum()
    # The hyperparameters were fitted to these very rows, which makes them look easier than new ones are.
    variance *= 1 + 2 * (features.shape[1] + 2) / rows
    process = Process(
        encoding, warp, covariance, features, whitener, float(warped.mean()), whitened, variance
    )
    return float(misfit + abs(warp.sign) * warped.sum()), process


def fit_process(x: np.ndarray, y: np.ndarray, levels: Sequence[int], plain: bool = False) -> Process:
    """With `plain`, a Matérn process without transforms."""
    logs = (False, True) if can_log(x, levels).any() and not plain else (False,)
    forms = product(
        [fit_encoding(x, levels, log=log) for log in logs],
        [Warp()] if plain else _warps(y),
        {False, not plain},
    )
    return min((_scored(x, y, *form) for form in forms), key=lambda scored: scored[0])[1]


@dataclass(frozen=True)
class Belief:
    processes: list[Process | None]  # by response; None for one that nothing is asked about
    boldness: float = 1.0

    def __call__(self, x: np.ndarray) -> Bands:
        bands = np.zeros((3, len(self.processes), len(x))).transpose(0, 2, 1)
        for (k, process), start in product(enumerate(self.processes), range(0, len(x), CHUNK)):
            if process:
                bands[:, start : start + CHUNK, k] = process.bands(x[start : start + CHUNK], self.boldness)
        return Bands(*bands)

    def expecting(self, x: np.ndarray) -> Belief:
        return Belief([process and process.expecting(x) for process in self.processes])

    def bolder(self, boldness: float) -> Belief:
        return replace(self, boldness=boldness)


def _process_of(data: Dataset, variable: Variable, y: np.ndarray) -> Process:
    """A bound stands well past its horizon. At it, half of a plateau would seem to fall short of it."""
    span = Span.of(y, variable.horizon)
    if (bounds := span.is_open).any():
        outward, step = np.where(np.isinf(span.high), 1, -1), np.ptp(y) or abs(y[0]) or 1.0
        past = np.full(len(y), PAST_HORIZON[0])
        if len(np.unique(y[~bounds])) > data.x.shape[1] + 1:  # as far as the other runs suggest
            guess = fit_process(data.x[~bounds], y[~bounds], data.level_counts).bands(data.x, 0)[0]
            past = (outward * (guess - y) / step).clip(*PAST_HORIZON)
        y = y + bounds * outward * past * step
    return fit_process(data.x, y, data.level_counts)


def fit_belief(data: Dataset, needed: Collection[str]) -> Belief:
    columns = zip(data.responses, data.y.T, strict=True)
    return Belief([_process_of(data, each, y) if each.name in needed else None for each, y in columns])
