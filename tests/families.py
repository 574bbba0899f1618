"""Families of curves with known values, and datasets made of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from shipped import study
from trials import reported_scores
from tundish.data.dataset import Curve, Dataset, Variable
from tundish.data.traces import Trace
from tundish.doe.plan import plan_design
from tundish.model.curves import Points
from tundish.papers.ladle import simulator as ladle


def ringing(x, t):
    """A mass on a spring with a damper, under a step of force."""
    stiffness, mass, damping, force = x.T[..., None]
    natural, ratio = np.sqrt(stiffness / mass), damping / (2 * np.sqrt(stiffness * mass))
    root = np.sqrt(1 - ratio**2)
    return (
        force
        / stiffness
        * (1 - np.exp(-ratio * natural * t) * np.sin(natural * root * t + np.arccos(ratio)) / root)
    )


def front(x, position):
    """A reaction front that has travelled for a while."""
    speed, diffusivity, height, seconds = x.T[..., None]
    return height / (1 + np.exp((position - speed * seconds) / np.sqrt(diffusivity * seconds)))


def two_modes(x, t):
    """Two frequencies whose ratio changes, so that no stretch of time makes the runs alike."""
    first, ratio, damping, share = x.T[..., None]
    return np.exp(-damping * t) * (
        np.sin(first * t) + share * np.exp(-damping * t) * np.sin(ratio * first * t)
    )


def freezing(x, depth):
    """A kink that moves into a melt, with a different slope on each side."""
    rate, wall, superheat, length = x.T[..., None]
    solid, liquid = wall * (1 - depth / rate), superheat * -np.expm1((rate - depth) / length)
    return np.where(depth < rate, solid, liquid)


def resonance(x, frequency):
    stiffness, mass, damping = x.T[..., None]
    return 1 / np.hypot(stiffness - mass * frequency**2, damping * frequency)


def heating(x, t):
    """Two lumps in a row, heated through a film."""
    film, conductance, furnace = x.T[..., None]
    total, product = film + 2 * conductance, film * conductance
    fast, slow = (total / 2 + sign * np.sqrt(total**2 / 4 - product) for sign in (1, -1))
    return furnace - (furnace - 20) * (fast * np.exp(-slow * t) - slow * np.exp(-fast * t)) / (fast - slow)


def pulse(x, t):
    """A tracer that passes a probe."""
    speed, dispersion, amount = x.T[..., None]
    return amount / np.sqrt(dispersion * t) * np.exp(-((1 - speed * t) ** 2) / (4 * dispersion * t))


def shell(x, t):
    wanted = study("ladle")
    curves = ladle.simulate_curves(dict(zip(wanted.inputs, x.T, strict=True)), wanted.simulator.properties)
    return np.array([np.interp(t, *curve) for curve in curves["shell_temperature"]])


def all_steps(stations, x, random):
    return stations


def own_steps(stations, x, random):
    """As an adaptive solver takes them."""
    inner = np.sort(random.uniform(stations[0], stations[-1], random.integers(40, 80)))
    return np.concatenate([stations[:1], inner, stations[-1:]])


def cut_short(stations, x, random):
    return stations[: round(len(stations) * random.uniform(0.5, 1))]


def until_hot(stations, x, random):
    return stations[: max(int(np.searchsorted(heating(x[None], stations)[0], 600)), 2)]


def sparse(stations, x, random):
    return np.sort(random.choice(stations, 6, replace=False))


class Family(NamedTuple):
    function: Callable
    low: list
    high: list
    stations: np.ndarray
    runs: int
    steps: Callable = all_steps
    noise: float = 0.0

    def design(self, seed):
        if self.function is shell:
            return plan_design(study("ladle", seed))[study("ladle").inputs].to_numpy(float)
        return qmc.scale(qmc.LatinHypercube(len(self.low), rng=seed).random(self.runs), self.low, self.high)

    def dataset(self, x, seed=0):
        random = np.random.default_rng(seed)
        if self.steps is all_steps:
            pairs = [(self.stations, values) for values in self.function(x, self.stations)]
        else:
            steps = [self.steps(self.stations, row, random) for row in x]
            pairs = [(at, self.function(row[None], at)[0]) for row, at in zip(x, steps, strict=True)]
        traces = [Trace(at, values + self.noise * random.normal(size=len(at))) for at, values in pairs]
        inputs, curve = (
            [Variable(f"x{k + 1}") for k in range(x.shape[1])],
            Curve(Variable("y"), Variable("t"), traces),
        )
        return Dataset([str(run + 1) for run in range(len(x))], inputs, x, [curve])

    def fresh(self, seed, runs=200):
        return self.dataset(
            np.random.default_rng([seed, 1]).uniform(self.low, self.high, (runs, len(self.low))), seed + 1000
        )


def _shell_family():
    wanted = study("ladle")
    low, high = np.array([factor.range for factor in wanted.factors.values()]).T
    middle = dict(zip(wanted.inputs, (low + high) / 2, strict=True))
    return Family(
        shell,
        low,
        high,
        ladle.simulate_curves(middle, wanted.simulator.properties)["shell_temperature"][0][0],
        160,
    )


HEATING = Family(heating, [0.2, 0.5, 700], [2, 3, 1000], np.linspace(0, 12, 121), 30)
RINGING = Family(ringing, [20, 0.8, 0.3, 1], [60, 1.6, 1.5, 3], np.linspace(0, 5, 200), 60)
FAMILIES = {
    "shell": _shell_family(),
    "ringing": RINGING,
    "front": Family(front, [0.2, 1e-4, 1, 0.8], [0.6, 1e-3, 2, 1.4], np.linspace(0, 1, 200), 60),
    "two modes": Family(two_modes, [4, 2.5, 0.3, 0.1], [6, 3, 0.8, 0.5], np.linspace(0, 4, 200), 60),
    "freezing": Family(freezing, [0.15, -400, 20, 0.03], [0.7, -100, 120, 0.2], np.linspace(0, 1, 200), 60),
    "resonance": Family(resonance, [20, 0.8, 0.3], [60, 1.6, 1.0], np.linspace(1, 12, 300), 50),
    "pulse": Family(pulse, [0.7, 0.002, 1], [2, 0.01, 2], np.linspace(0.1, 2.2, 200), 40),
    "heating": HEATING,
    "own steps": HEATING._replace(steps=own_steps),
    "cut short": HEATING._replace(steps=cut_short),
    "until hot": HEATING._replace(steps=until_hot),
    "noisy": HEATING._replace(noise=3.0),
    "noisy ringing": RINGING._replace(noise=0.002),
    "few and sparse": HEATING._replace(steps=sparse, runs=12, noise=1.0),
}


def on_fresh_curves(model, fresh):
    """The RMSE and the share inside the intervals, within the model's ends. Each run counts alike."""
    (curve,), traces = model.curves, fresh.curves[0].traces
    counts, (at, actual) = np.array([len(trace.at) for trace in traces]), np.hstack(traces)
    owner = np.repeat(np.arange(len(traces)), counts)
    value, low, high, _ = curve.evaluate(Points(fresh.x, owner, at), model.domain)
    weights = (curve.past_ends(at) == 0) / counts[owner]
    inside = np.average((low <= actual) & (actual <= high), weights=weights)
    return np.sqrt(np.average((value - actual) ** 2, weights=weights)), inside


def reported_error(data, units, study, model):
    return reported_scores(data, units, units.headline, study, model)["rmse"]
