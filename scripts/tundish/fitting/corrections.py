"""How a few costly runs follow from a cheap level's prediction, by a sample of Gaussian processes.

    y = (1 + b) cheap(x) + a line in x + a curved part in x and cheap(x) + noise

So few runs cannot settle the sizes of these parts, and the likeliest sizes would fit them too well. The sizes
are therefore drawn from their posterior by annealing (Neal, 2001), which also gives each form's evidence. The
forms are with and without logarithms, which make the sum a product, and with and without the cheap level.
"""

from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtr, softmax

from tundish.model.layout import TrainingRows
from tundish.model.scaling import Encoding, Output, can_log, fit_encoding, fit_output
from tundish.model.terms import GaussianProcess, Term, correlation

DRAWS, STAGES, MOVES = 32, 20, 3  # of each form
MOST_ROWS = 48  # that the sizes are drawn from
KEPT = 12  # draws that are stored
BEHIND = 12.0  # in the logarithm of the evidence: a form is then given up
# The logarithms of the variances are even between these. The costly runs span -1..1.
GAIN, LINE, CURVED, NOISE = np.log([[1e-4, 1], [1e-8, 1], [1e-8, 30], [1e-10, 0.3]])
LEVEL = 4.0  # the variance of the constant
RATE, SHARED, OWN = -0.3, 0.9, 0.9  # a rate's logarithm: its centre, and how all and each one scatter


class Use(StrEnum):
    """Of the cheap level's prediction."""

    NONE = "without the cheaper level"
    START = "on what the cheaper level misses"
    INPUT = "with the cheaper level as an input"


class DrawnSizes(NamedTuple):
    """By draw."""

    rates: np.ndarray  # and by feature
    slopes: np.ndarray  # the same: the variance of the line's
    curved: np.ndarray
    noise: np.ndarray
    smooth: np.ndarray


@dataclass(frozen=True)
class Form:
    use: Use
    encoding: Encoding  # its last feature is the cheap prediction
    output: Output
    features: np.ndarray
    y: np.ndarray

    @property
    def start(self) -> float:
        """The slope on the last feature with which both levels change alike."""
        size = self.encoding.slope[-1] * self.output.scale
        return 1 / size if self.use == Use.START and size else 0.0

    @property
    def target(self) -> np.ndarray:
        left = self.output.scaled(self.y) - self.start * self.features[:, -1]
        return np.asarray(left - left.mean())

    @property
    def log_stretch(self) -> np.ndarray:
        """By row, what makes a density of the target one of the response."""
        return np.asarray(-np.log(self.output.scale * self.y ** (1 - self.output.power)))

    @property
    def parameters(self) -> int:
        return self.features.shape[1] + 6

    def sizes(self, draws: np.ndarray) -> DrawnSizes:
        """From draws that are standard normal before the runs are seen."""
        count, even = self.features.shape[1], ndtr(draws[:, :4])
        ends = np.array([GAIN, LINE, CURVED, NOISE])
        gain, line, curved, noise = np.exp(ends[:, 0] + even * np.ptp(ends, axis=1)).T
        rates = np.exp(RATE + SHARED * draws[:, [5]] + OWN * draws[:, 6:])
        # An input that bends the response much is likely to tilt it much too.
        slopes = line[:, None] * np.exp(2 * OWN * draws[:, 6:])
        rates[:, :-1] /= np.sqrt(count - 1)
        rates[:, -1] *= self.use == Use.INPUT
        slopes[:, -1] = gain * self.start**2 if self.use == Use.START else float(self.use == Use.INPUT)
        return DrawnSizes(
            rates, slopes, curved, noise + 1e-11 * (curved + slopes.sum(axis=1)), draws[:, 4] > 0
        )

    def covariances(self, draws: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        (rates, slopes, curved, noise, smooth), features = self.sizes(draws), self.features[rows]
        apart = (features.T[:, :, None] - features.T[:, None]) ** 2
        matrices = np.tensordot(rates**2, apart, 1)
        for kind in (False, True):
            matrices[smooth == kind] = correlation(matrices[smooth == kind], kind)
        matrices *= curved[:, None, None]
        matrices += LEVEL + (slopes[:, None] * features) @ features.T
        np.einsum("kii->ki", matrices)[...] += noise[:, None]
        return matrices

    def log_likelihoods(self, draws: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The target is one more row of the matrix, so that one factorisation also solves for it."""
        whole = np.full((len(draws), len(rows) + 1, len(rows) + 1), 1e30)
        whole[:, :-1, :-1], whole[:, -1, :-1] = self.covariances(draws, rows), self.target[rows]
        factors = np.linalg.cholesky(whole)
        spread = np.log(np.einsum("kii->ki", factors)[:, :-1]).sum(axis=1)
        return np.asarray(self.log_stretch[rows].sum() - spread - (factors[:, -1, :-1] ** 2).sum(axis=1) / 2)

    def term(self, draw: np.ndarray, weight: float) -> Term:
        rates, slopes, curved, _, smooth = (part[0] for part in self.sizes(draw[None]))
        heights = np.linalg.solve(self.covariances(draw[None])[0], self.target)
        trend = slopes * (heights @ self.features)
        trend[-1] += self.start
        centre = np.mean(self.output.scaled(self.y) - self.start * self.features[:, -1])
        constant = float(centre + LEVEL * heights.sum())
        shape = GaussianProcess(bool(smooth), rates, self.features * rates, curved * heights, trend, constant)
        scales = ", log inputs" * bool(self.encoding.floor[:-1].any()) + ", log response" * self.output.log
        return Term(f"Gaussian process {self.use}{scales}", weight, self.encoding, shape, self.output, weight)


def _forms(rows: TrainingRows, around: np.ndarray) -> list[Form]:
    """The rows and the points `around` them have the cheap prediction as their last input."""
    every, found = np.vstack([rows.x, around]), []
    loggable = can_log(every, rows.levels) & (every.min(axis=0) > 0)
    last = np.arange(len(loggable)) == len(loggable) - 1
    scales = [(1, loggable & False)]
    if rows.y.min() > 0:
        scales += [(0, last & loggable), *[(0, loggable)] * bool(loggable[:-1].any())]
    for (power, logged), use in product(scales, Use):
        if use == Use.START and not (power or logged[-1]):
            continue
        encoding = fit_encoding(every, rows.levels, log=logged)
        found.append(Form(use, encoding, fit_output(rows.y, power=power), encoding(rows.x), rows.y))
    return found


def _evenly(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Positions, each about as often as its weight asks."""
    steps = (np.arange(count) + random.random()) / count
    return np.searchsorted(np.cumsum(weights / weights.sum()), steps).clip(max=len(weights) - 1)


class _Annealing:
    def __init__(self, form: Form, rows: np.ndarray, random: np.random.Generator) -> None:
        self.form, self.rows, self.random, self.evidence, self.step = form, rows, random, 0.0, 0.7
        self.draws = random.normal(size=(8 * DRAWS, form.parameters))
        self.fits = form.log_likelihoods(self.draws, rows)

    def cool(self, before: float, now: float) -> None:
        """From one power of the likelihood to the next. Moves keep the prior (Cotter and others, 2013)."""
        logs, random = (now - before) * self.fits, self.random
        self.evidence += float(logsumexp(logs) - np.log(len(logs)))
        kept = _evenly(np.exp(logs - logs.max()), DRAWS, random)
        draws, fits = self.draws[kept], self.fits[kept]
        for _ in range(MOVES):
            steps = np.minimum(self.step * np.exp(random.normal(size=draws.shape)), 1)
            steps *= random.random(draws.shape) < 0.5
            moved = np.sqrt(1 - steps**2) * draws + steps * random.normal(size=draws.shape)
            found = self.form.log_likelihoods(moved, self.rows)
            taken = np.log(random.random(DRAWS)) < now * (found - fits)
            draws[taken], fits[taken] = moved[taken], found[taken]
            self.step = min(self.step * np.exp(taken.mean() - 0.3), 2)
        self.draws, self.fits = draws, fits


class Correction(NamedTuple):
    terms: list[Term]
    chance: float  # that the cheap level tells anything
    predicted: np.ndarray  # each row from the others, with the draws weighted as if it had not been seen
    disagreement: np.ndarray
    unaided: float  # the error without the cheap level: the held-out one, or the expected one if that is more


def _left_out(form: Form, draws: np.ndarray, settings: np.ndarray) -> tuple[np.ndarray, ...]:
    """By draw and row: its prediction from the other settings, the doubt of that, and the log density."""
    inverses = np.linalg.inv(form.covariances(draws))
    heights = inverses @ form.target
    misses, densities = np.empty((2, *heights.shape))
    for label in np.unique(settings):
        own = np.flatnonzero(settings == label)
        block = inverses[:, own[:, None], own]
        misses[:, own] = np.linalg.solve(block, heights[:, own, None])[..., 0]
        squares = (misses[:, own] * heights[:, own]).sum(axis=1)
        densities[:, own] = (np.linalg.slogdet(block)[1] - squares)[:, None] / 2 + form.log_stretch[own].sum()
    doubts = np.exp(-form.log_stretch) / np.sqrt(np.abs(np.einsum("kii->ki", inverses)))
    return form.output(form.output.scaled(form.y) - misses), doubts, densities


def fit_correction(rows: TrainingRows, around: np.ndarray, random: np.random.Generator) -> Correction:
    """The last input is the cheap prediction. The points `around` the rows show the ranges."""
    chosen = random.permutation(len(rows.y))[:MOST_ROWS]
    running = [_Annealing(form, chosen, random) for form in _forms(rows, around)]
    powers = np.linspace(0, 1, STAGES + 1) ** 2.5
    for before, now in zip(powers[:-1], powers[1:], strict=True):
        for each in running:
            each.cool(before, now)
        best = max(each.evidence for each in running)
        rival = max((each for each in running if each.form.use == Use.NONE), key=lambda each: each.evidence)
        running = [each for each in running if each.evidence > best - BEHIND or each is rival]
    logs = np.repeat([each.evidence - best for each in running], DRAWS)
    weights = softmax(logs)
    places, counts = np.unique(_evenly(weights, KEPT, random), return_counts=True)
    drawn = [(each.form, draw) for each in running for draw in each.draws]
    terms = [
        drawn[k][0].term(drawn[k][1], count / KEPT) for k, count in zip(places, counts.tolist(), strict=True)
    ]
    groups = rows.layout.groups if rows.layout.grouped else None
    units = rows.layout.settings if groups is None else groups
    held = (_left_out(each.form, each.draws, units) for each in running)
    members, doubts, densities = map(np.vstack, zip(*held, strict=True))
    unseen, aided = (
        logs[:, None] - densities,
        np.repeat([each.form.use != Use.NONE for each in running], DRAWS),
    )
    predicted, unaided = ((softmax(unseen[own], axis=0) * members[own]).sum(axis=0) for own in (..., ~aided))
    disagreement = np.sqrt((softmax(unseen, axis=0) * (members - predicted) ** 2).sum(axis=0))
    expected = (softmax(unseen[~aided], axis=0) * ((members - unaided) ** 2 + doubts**2)[~aided]).sum(axis=0)
    error = np.sqrt(max(np.mean((unaided - rows.y) ** 2), expected.mean()))
    return Correction(terms, float(weights @ aided), predicted, disagreement, float(error))
