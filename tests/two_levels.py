"""Functions with a cheap and a costly level, for the tests and the benchmark of `fidelity`.

The standard ones are as in van Rijn and Schmitt's collection (2020) and Surjanovic and Bingham's library.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import qmc

import shipped
from problems import PROBLEMS
from tundish.api.keys import plain_keys, study_of
from tundish.api.stages import Stages
from tundish.papers.ladle import simulator as ladle


class Pair(NamedTuple):
    fine: Callable  # of a column for each input
    coarse: Callable
    ranges: list
    runs: tuple  # coarse and fine

    @property
    def names(self):
        return [f"x{k}" for k in range(len(self.ranges))]

    def sample(self, count, seed):
        unit = qmc.LatinHypercube(len(self.ranges), rng=np.random.default_rng(seed)).random(count)
        return qmc.scale(unit, *np.array(self.ranges, float).T)

    def settings(self, seed, nested=True):
        """The fine runs are spread among the coarse ones, or are a sample of their own."""
        coarse = self.sample(self.runs[0], [seed, 0])
        if not nested:
            return coarse, self.sample(self.runs[1], [seed, 1])
        unit, chosen = coarse / np.ptp(self.ranges, axis=1), [0]
        while len(chosen) < self.runs[1]:
            chosen.append(np.linalg.norm(unit[:, None] - unit[chosen], axis=2).min(axis=1).argmax())
        return coarse, coarse[chosen]

    def table(self, seed, nested=True):
        parts = zip(("coarse", "fine"), self.settings(seed, nested), (self.coarse, self.fine), strict=True)
        frames = [pd.DataFrame(x, columns=self.names).assign(mesh=mesh, y=f(*x.T)) for mesh, x, f in parts]
        return pd.concat(frames, ignore_index=True)


def forrester(x):
    return (6 * x - 2) ** 2 * np.sin(12 * x - 4)


def currin(a, b):
    rise = (2300 * a**3 + 1900 * a**2 + 2092 * a + 60) / (100 * a**3 + 500 * a**2 + 4 * a + 20)
    return (1 - np.exp(-1 / (2 * np.maximum(b, 1e-12)))) * rise


def coarse_currin(a, b):
    return sum(currin(a + i, np.maximum(b + j, 0)) for i in (-0.05, 0.05) for j in (-0.05, 0.05)) / 4


def park(a, b, c, d):
    return a / 2 * (np.sqrt(1 + (b + c**2) * d / a**2) - 1) + (a + 3 * d) * np.exp(1 + np.sin(c))


def coarse_park(a, b, c, d):
    return (1 + np.sin(a) / 10) * park(a, b, c, d) - 2 * a + b**2 + c**2 + 0.5


def second_park(a, b, c, d):
    return 2 / 3 * np.exp(a + b) - d * np.sin(c) + c


def borehole(rw, r, tu, hu, tl, hl, length, kw, factor=2 * np.pi, offset=1.0):
    log = np.log(r / rw)
    return factor * tu * (hu - hl) / (log * (offset + 2 * length * tu / (log * rw**2 * kw) + tu / tl))


def branin(a, b):
    return (
        (b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2
        + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a)
        + 10
    )


def coarse_branin(a, b):
    return branin(0.7 * a, 0.7 * b) - 15.75 * b + 20 * (0.9 + a) ** 2 - 50


def hartmann(*x, steep=np.exp, heights=(1.0, 1.2, 3.0, 3.2)):
    rates = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = 1e-4 * np.array(
        [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
         [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]]
    )  # fmt: skip
    squares = (rates * (np.column_stack(x)[:, None] - centres) ** 2).sum(axis=2)
    return -(2.58 + steep(-squares) @ heights) / 1.94


def coarse_hartmann(*x):
    return hartmann(*x, steep=lambda t: (np.exp(-4 / 9) * (1 + (t + 4) / 9)) ** 9, heights=(0.5, 0.5, 2, 4))


def linings(columns, coarse):
    """The coarse ladle has 7 elements and 9 time steps, where the fine one has 49 and 240."""
    study = shipped.study("ladle")
    properties = deepcopy(study.simulator.properties)
    if coarse:
        for layer, elements in zip(properties["layers"].values(), (3, 1, 1, 1, 1), strict=True):
            layer["elements"] = elements
        for phase in properties["cycle"].values():
            phase["steps"] = 3
    return ladle.simulate(dict(zip(study.factors, columns, strict=True)), properties)


def lining(response, coarse):
    return lambda *columns: linings(columns, coarse)[response]


BOREHOLE = [
    (0.05, 0.15),
    (100, 50000),
    (63070, 115600),
    (990, 1110),
    (63.1, 116),
    (700, 820),
    (1120, 1680),
    (9855, 12045),
]
LINING = [factor.range for factor in shipped.study("ladle").factors.values()]
# The method was developed on these, ...
STANDARD = {
    "forrester": Pair(forrester, lambda x: forrester(x) / 2 + 10 * (x - 0.5) - 5, [(0, 1)], (20, 6)),
    "currin": Pair(currin, coarse_currin, [(0, 1)] * 2, (40, 8)),
    "park": Pair(park, coarse_park, [(1e-4, 1), *[(0, 1)] * 3], (60, 10)),
    "borehole": Pair(borehole, lambda *x: borehole(*x, 5, 1.5), BOREHOLE, (80, 12)),
    **{
        f"ladle {name}": Pair(lining(name, False), lining(name, True), LINING, (80, 12))
        for name in ladle.RESPONSES
    },
}
# ... and its model not on these.
UNTUNED = {
    "second park": Pair(second_park, lambda *x: 1.2 * second_park(*x) - 1, [(0, 1)] * 4, (60, 10)),
    "branin": Pair(lambda a, b: branin(a, b) - 22.5 * b, coarse_branin, [(-5, 10), (0, 15)], (40, 8)),
    "hartmann": Pair(hartmann, coarse_hartmann, [(0.1, 1)] * 6, (80, 12)),
    "perdikaris": Pair(
        lambda x: (x - 2**0.5) * np.sin(8 * np.pi * x) ** 2,
        lambda x: np.sin(8 * np.pi * x),
        [(0, 1)],
        (50, 14),
    ),
}
MISLEADING = {
    "unrelated": STANDARD["park"]._replace(coarse=lambda a, b, c, d: 8 + 4 * np.sin(5 * b) + 3 * a * (1 - c)),
    "noise": STANDARD["currin"]._replace(coarse=lambda a, b: 7 + 3 * np.sin(1e4 * a + 3e4 * b * b)),
    "wiggles": STANDARD["borehole"]._replace(
        coarse=lambda *x: borehole(*x) + 40 * np.sin(150 * x[0] + x[3] / 15)
    ),
    "wrong in one half": STANDARD["park"]._replace(
        coarse=lambda a, b, c, d: park(a, b, c, np.minimum(d, 1 - d))
    ),
}


class Hunt(NamedTuple):
    """A search. With both levels, a coarse run costs a tenth of a fine one."""

    simulate: Callable  # from a row of inputs, and whether it is coarse, to the responses
    ranges: list
    optimise: dict
    best: float
    scale: float  # of the gap
    alone: tuple  # the design's runs and the budget, with fine runs only
    both: tuple  # the design's coarse and fine runs, and the budget

    def searched(self, seed, levels):
        """search.csv, with each run's `cost`. With `levels`, over both."""
        names = [f"x{k}" for k in range(len(self.ranges))]

        def simulate(mesh="fine", **inputs):
            return self.simulate([np.array([inputs[name]]) for name in names], mesh == "coarse")

        keys = {
            "factors": {name: {"range": list(ends)} for name, ends in zip(names, self.ranges, strict=True)},
            "design": {"method": "latin_hypercube", "runs": (self.both if levels else self.alone)[0]},
            "responses": list(
                simulate(**{name: ends[0] for name, ends in zip(names, self.ranges, strict=True)})
            ),
            "simulator": simulate,
            "optimise": self.optimise | {"budget": (self.both if levels else self.alone)[-1]},
        }
        if levels:
            keys["fidelity"] = {
                "input": "mesh",
                "best": "fine",
                "cost": {"coarse": 1, "fine": 10},
                "runs": {"fine": self.both[1]},
            }
        objects = {}
        runs = Stages(study_of(plain_keys(keys, objects), objects, "mine", seed), objects)["search.csv"]
        return runs.assign(cost=np.where(runs["mesh"] == "coarse", 0.1, 1) if levels else 1)

    def gaps(self, runs, costs):
        """In per cent, by the time that so much has been spent."""
        found = runs[next(iter(self.optimise["objectives"]))].where(runs["allowed"] & runs["meets_limits"])
        best = [found[runs["cost"].cumsum() <= cost + 1e-9].min() for cost in costs]
        return np.nan_to_num(100 * (np.array(best) - self.best) / self.scale, nan=100).clip(max=100)


def _least(pair, best, scale, alone, both):
    def simulate(columns, coarse):
        return {"y": (pair.coarse if coarse else pair.fine)(*columns).item()}

    return Hunt(simulate, pair.ranges, {"objectives": {"y": "minimise"}}, best, scale, alone, both)


def _lining(columns, coarse):
    return {name: own.item() for name, own in linings(columns, coarse).items()}


THINNEST = PROBLEMS["lining"].optimise | {"expressions": {"thickness": "x0 + x1 + x2 + x9"}}
PEAK = Pair(lambda a, b: -currin(a, b), lambda a, b: -coarse_currin(a, b), [(0, 1)] * 2, ())
ASTRAY = UNTUNED["branin"]._replace(coarse=lambda a, b: 100 * np.sin(a / 2) * np.cos(b / 3) - 150)
HUNTS = {  # The search was developed on all but the first.
    "currin": _least(PEAK, -13.7987, 13.7987, (8, 24), (20, 4, 24)),
    "forrester": _least(STANDARD["forrester"], -6.02074, 6.02074, (8, 16), (12, 4, 16)),
    "branin": _least(UNTUNED["branin"], -333.916, 333.916, (8, 24), (20, 4, 24)),
    "hartmann": _least(UNTUNED["hartmann"], -3.04246, 3.04246, (18, 60), (60, 6, 50)),
    "lining": Hunt(_lining, LINING, THINNEST, 0.1125, 0.1125, (22, 50), (60, 6, 28)),
}
MISLED = _least(ASTRAY, -333.916, 333.916, (8, 24), (20, 4, 32))
