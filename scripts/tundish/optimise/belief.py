"""What is known of each response after few runs, and what would be known after some more.

Gaussian processes pass through the runs that were made, so unlike the recommended blend they grow sure of a
place as runs gather there. Each response gets the kernel and transforms under which its runs are likeliest.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from tundish.common.spans import Span
from tundish.data.dataset import Dataset, Variable
from tundish.fitting.gaussian_process import Covariance, find_peak
from tundish.model.intervals import HALF_WIDTH
from tundish.model.scaling import Encoding, fit_encoding, plain_and_log_encodings
from tundish.model.terms import CHUNK
from tundish.optimise.aims import Bands
from tundish.optimise.boundary import Boundary, conditioned, fit_boundary
from tundish.optimise.jumps import likeliest_jump

PAST_HORIZON = (0.1, 1.0)  # the least and the most, as shares of a response's range
FARTHEST = 50.0  # from the runs' logarithms, before exp could overflow
FOLLOWED = 0.01  # of a response's standard deviation: a smaller held-out error leaves no room for a jump
CLEARLY = np.log(20)
# A search ends where noise has flattered it most, so its doubt is wider. Tuned on a made-up problem.
CHOSEN = 1.45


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
    jump: Boundary | None = None  # the side of it is then one more input
    is_noisy: bool = False  # if so its noise is no part of the truth. Otherwise it stands for a misfit

    @property
    def noise_size(self) -> float:
        return float(np.sqrt(self.variance * self.covariance.noise))

    @property
    def held_out_error(self) -> float:
        """The warped response's RMSE, with each run left out in turn."""
        return float(np.sqrt(np.mean((self.whitened @ self.whitener / (self.whitener**2).sum(axis=0)) ** 2)))

    def left_of(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
        """The part of these results that it is a process of, and that part's share of their spread."""
        return y, 1.0

    def _encoded(self, x: np.ndarray, is_past: np.ndarray | None = None) -> np.ndarray:
        if self.jump:
            x = np.column_stack([x, self.jump.depth(x) > 0 if is_past is None else is_past])
        return self.encoding(x)

    def warped_at(self, x: np.ndarray, is_past: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation, by default on the likelier side of a jump."""
        asked = self._encoded(x, is_past)
        mean, left = conditioned(self.covariance, self.features, self.whitener, self.whitened, asked)
        left = left.clip(0) + self.covariance.noise * (not self.is_noisy)
        return self.centre + mean, np.sqrt(self.variance * left) * (CHOSEN if self.is_noisy else 1.0)

    def _interval(self, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
        reach = HALF_WIDTH * spread * (self.warp.sign or 1.0)
        return self.warp.undone(np.array([mean, mean - reach, mean + reach]))

    def bands(self, x: np.ndarray, boldness: float) -> np.ndarray:
        """The value, and the ends of its 90% interval. Where a jump may lie, that spans both of its sides."""
        depth = self.jump.depth(x) if self.jump else np.zeros(len(x))
        mean, spread = self.warped_at(x, depth > 0)
        bands = self._interval(mean, boldness * spread)
        if self.jump and (unsure := (-self.jump.gap[0] < depth) & (depth < self.jump.gap[1])).any():
            mean, spread = self.warped_at(x[unsure], depth[unsure] <= 0)
            _, low, high = self._interval(mean, boldness * spread)
            bands[1:, unsure] = np.minimum(bands[1, unsure], low), np.maximum(bands[2, unsure], high)
        return bands

    def lasting(self, x: np.ndarray) -> np.ndarray:
        """The bands that noise would leave, after one more run at each setting."""
        mean, spread = self.warped_at(x)
        return self._interval(mean, self.is_noisy * spread / np.hypot(spread / CHOSEN / self.noise_size, 1))

    def with_noise(self, noise: float) -> Process:
        """Only its doubt holds, and not its mean."""
        covariance = self.covariance._replace(noise=noise).well_conditioned()
        return replace(self, covariance=covariance, whitener=_whitener(covariance, self.features))

    def expecting(self, x: np.ndarray) -> Process:
        """As if these runs had been made, and had come out as predicted."""
        features = np.vstack([self.features, self._encoded(x)])
        return replace(
            self,
            features=features,
            whitener=_whitener(self.covariance, features),
            whitened=np.append(self.whitened, 0 * x[:, 0]),
            jump=self.jump and self.jump.expecting(x),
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


def _likeliest(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> tuple[float, Process]:
    forms = product(plain_and_log_encodings(x, levels), _warps(y), (False, True))
    return min((_scored(x, y, *form) for form in forms), key=lambda scored: scored[0])


def scored_process(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> tuple[float, Process]:
    """The likelier of the two kernels, without transforms, after minus its log likelihood."""
    both = (_scored(x, y, fit_encoding(x, levels), Warp(), smooth) for smooth in (False, True))
    return min(both, key=lambda scored: scored[0])


def plain_process(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> Process:
    """A Matérn one, without transforms."""
    return _scored(x, y, fit_encoding(x, levels), Warp(), False)[1]


def fit_process(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> Process:
    """With a jump if that makes the runs clearly likelier, the chance of their sides included."""
    misfit, process = _likeliest(x, y, levels)
    if process.held_out_error < FOLLOWED * process.warp(y).std() or not np.ptp(y):
        return process
    forms = product(plain_and_log_encodings(x, levels), _warps(y))
    if (is_past := likeliest_jump((encoding(x), warp(y)) for encoding, warp in forms)) is None:
        return process
    jump = fit_boundary(x, is_past, levels)
    left, stepped = _likeliest(np.column_stack([x, is_past]), y, [*levels, 0])
    is_clean = ((jump.depth(x) > 0) == is_past).all()
    return replace(stepped, jump=jump) if is_clean and misfit - left + jump.evidence > CLEARLY else process


@dataclass(frozen=True)
class Belief:
    processes: list[Process | None]  # by response; None for one that nothing is asked about
    boldness: float = 1.0

    def _gathered(self, x: np.ndarray, bands_of: Callable[[Process, np.ndarray], np.ndarray]) -> Bands:
        bands = np.zeros((3, len(self.processes), len(x))).transpose(0, 2, 1)
        for (k, process), start in product(enumerate(self.processes), range(0, len(x), CHUNK)):
            if process:
                bands[:, start : start + CHUNK, k] = bands_of(process, x[start : start + CHUNK])
        return Bands(*bands)

    def __call__(self, x: np.ndarray) -> Bands:
        return self._gathered(x, lambda process, some: process.bands(some, self.boldness))

    @property
    def noisy(self) -> np.ndarray:
        return np.array([bool(process and process.is_noisy) for process in self.processes], bool)

    def lasting(self, x: np.ndarray) -> Bands | None:
        return self._gathered(x, lambda process, some: process.lasting(some)) if self.noisy.any() else None

    def with_noise_in(self, noisy: Iterable[bool]) -> Belief:
        pairs = zip(self.processes, noisy, strict=True)
        return Belief([process and replace(process, is_noisy=bool(own)) for process, own in pairs])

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
