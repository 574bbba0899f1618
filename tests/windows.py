"""Made-up processes with limits, and what their true functions say of a window."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp, ndtri_exp
from scipy.stats import norm, qmc

import tundish


@cache
def _spreads(function, ranges):
    x = qmc.scale(qmc.LatinHypercube(len(ranges), rng=0).random(2000), *np.transpose(ranges))
    return {name: own.std() for name, own in function(*x.T).items()}


class Process(NamedTuple):
    function: object
    ranges: dict
    objectives: dict
    limits: dict

    def results(self, x):
        return self.function(**dict(zip(self.ranges, np.transpose(x), strict=True)))

    def sample(self, count, seed, ends=None):
        low, high = np.transpose([*self.ranges.values()]) if ends is None else ends
        return low + (high - low) * qmc.LatinHypercube(len(low), rng=seed).random(count)

    def noise(self, share):
        """By response, a standard deviation that is this share of its own."""
        return {
            name: share * own for name, own in _spreads(self.function, tuple(self.ranges.values())).items()
        }

    def chance(self, x, share):
        """That a run at each setting meets every limit."""
        found, noise, chance = self.results(x), self.noise(share) if share else {}, 1.0
        for name, limit in self.limits.items():
            ends = (limit.get(side, far) - found[name] for side, far in (("min", -np.inf), ("max", np.inf)))
            low, high = (norm.cdf(end / noise[name]) if share else 1.0 * (end >= 0) for end in ends)
            chance = chance * (high - low)
        return chance

    def fitted(self, kind, seed, share=0.0, runs_per_input=12, **keys):
        """`kind` is table, simulator or search."""
        runs, aims = runs_per_input * len(self.ranges), {"objectives": self.objectives, "limits": self.limits}
        names = [*self.results(self.sample(2, 0))]
        if kind == "table":
            x, random = self.sample(runs, seed), np.random.default_rng(seed)
            noise = {name: random.normal(0, size, runs) for name, size in self.noise(share).items()}
            frame = pd.DataFrame(x.round(4), columns=[*self.ranges])
            frame = frame.assign(
                **{name: own + noise[name] for name, own in self.results(frame.to_numpy()).items()}
            )
            return tundish.fit(frame, names, seed=seed, optimise=aims, **keys)
        return tundish.fit(
            factors={name: {"range": list(own)} for name, own in self.ranges.items()},
            design={"method": "latin_hypercube", "runs": runs // 2 if kind == "search" else runs},
            simulator=self.function,
            responses=names,
            seed=seed,
            optimise=aims | ({"budget": runs} if kind == "search" else {}),
            **keys,
        )

    def lattice(self, ends):
        """Every corner, and points along every edge and face."""
        size = len(self.ranges)
        places = np.array([*product(np.linspace(0, 1, 9 if size < 4 else 5 if size < 5 else 3), repeat=size)])
        return ends[0] + (ends[1] - ends[0]) * places

    def slack(self, x, share, chance):
        """Above 0 where the limits hold that often."""
        found, scales = self.results(x), self.noise(share or 1)
        clear = [
            (found[name] - own) / scales[name] * (1 if side == "min" else -1)
            for name, limit in self.limits.items()
            for side, own in limit.items()
        ]
        if not share:
            return np.concatenate(clear)
        # As one limit's clearance would be that is broken as often as any of these.
        together = -ndtri_exp(logsumexp(norm.logsf(clear), axis=0).clip(max=np.log(0.5)))
        return np.minimum(together, np.min(clear, axis=0)) - norm.ppf(chance)

    def true_window(self, about, share, chance):
        """The largest box that holds this setting: the best of several starts, kept on a whole lattice."""
        low, high = np.transpose([*self.ranges.values()])

        def ends(own):
            return about + np.reshape(own, (2, -1)) * (np.array([low, high]) - about)

        def cost(own):
            return -np.log(np.ptp(ends(own), axis=0) / (high - low) + 1e-9).sum()

        kept = {"type": "ineq", "fun": lambda own: self.slack(self.lattice(ends(own)), share, chance)}
        starts = np.random.default_rng(0).uniform(0.01, 0.2, (6, 2 * len(low)))
        found = [
            minimize(cost, own, method="SLSQP", bounds=[(0, 1)] * len(own), constraints=kept).x
            for own in starts
        ]
        shrunk = (part * own for own in found for part in np.linspace(1, 0, 101))
        return ends(next(own for own in sorted(shrunk, key=cost) if kept["fun"](own).min() > -1e-5))

    def judged(self, window, share):
        """Its true chance at the worst setting and over all of it, and its sides over the true window's."""
        design, *ends = window[["design", "low", "high"]].to_numpy(float).T
        ends, chance = np.array(ends), window["chance"].iloc[0]
        chances = self.chance(self.sample(20000, 0, ends), share)
        worst = min(chances.min(), self.chance(self.lattice(ends), share).min())
        inward = design.clip(*ends) + np.linspace(0, 1, 101)[:, None] * (
            ends.mean(axis=0) - design.clip(*ends)
        )
        about = inward[(self.chance(inward, share) > chance).argmax()]
        true = np.ptp(self.true_window(about, share, chance), axis=0)
        with np.errstate(divide="ignore"):
            return worst, chances.mean(), np.exp(np.log(np.ptp(ends, axis=0) / true).mean())


def beam(t, h, span):
    return {"mass": t * h * span / 1000, "stress": 900 * span / (t * h**2), "sag": span**3 / (8 * t * h**3)}


def anneal(temp, soak, cooling):
    dose = np.exp((temp - 800) / 60) * soak / 30
    hardness = 210 + 90 * np.exp(-dose) + 12 * np.sqrt(cooling)
    return {"energy": temp * (soak + 20) / 1000, "hardness": hardness, "grain": 12 * np.sqrt(1 + 0.8 * dose)}


def weld(current, speed, gap, angle):
    heat = current / speed
    return {
        "depth": 0.09 * heat + 0.8 * gap - 0.002 * (angle - 10) ** 2,
        "spatter": 2 + ((current - 200) / 50) ** 2 + 1.5 * (gap - 0.8) ** 2 + 0.04 * angle,
        "warp": 0.02 * heat + 0.3 * gap,
    }


def mould(melt, wall, pressure, hold, rate, cool):
    shrink = 2.2 - 0.012 * pressure - 0.25 * np.log(hold) + 0.004 * (melt - 230) + 0.006 * (wall - 50)
    flash = np.exp((pressure - 70) / 30 + (melt - 230) / 50) * (0.7 + 0.006 * rate)
    return {"cycle": hold + cool + 200 / rate + 0.1 * wall, "shrink": shrink - 0.004 * cool, "flash": flash}


def bowl(a, b):
    return {"y": (a - 0.55) ** 2 + 2 * (b - 0.4) ** 2 + 0.8 * (a - 0.55) * (b - 0.4), "z": np.sin(2 * a) + b}


PROCESSES = {
    "beam": Process(
        beam,
        {"t": (4, 12), "h": (30, 80), "span": (100, 200)},
        {"mass": "minimise"},
        {"stress": {"max": 6}, "sag": {"max": 0.5}},
    ),
    "anneal": Process(
        anneal,
        {"temp": (720, 880), "soak": (10, 60), "cooling": (1, 10)},
        {"energy": "minimise"},
        {"hardness": {"max": 275}, "grain": {"max": 21}},
    ),
    "weld": Process(
        weld,
        {"current": (140, 280), "speed": (4, 9), "gap": (0.2, 1.6), "angle": (0, 30)},
        {"spatter": "minimise"},
        {"depth": {"min": 2.6, "max": 4.6}, "warp": {"max": 1.15}, "spatter": {"max": 4.2}},
    ),
    "mould": Process(
        mould,
        {
            "melt": (200, 260),
            "wall": (30, 70),
            "pressure": (40, 100),
            "hold": (2, 10),
            "rate": (20, 80),
            "cool": (10, 30),
        },
        {"shrink": {"target": 0.85}},
        {"shrink": {"min": 0.5, "max": 1.2}, "flash": {"max": 2.0}},
    ),
    "bowl": Process(
        bowl, {"a": (0, 1), "b": (0, 1)}, {"y": "minimise"}, {"y": {"max": 0.15}, "z": {"min": 0.9}}
    ),
}
