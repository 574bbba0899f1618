"""Constrained design problems with known optima, and the search on them in memory."""

import subprocess
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

import shipped
from tundish.api.stages import MADE, Stages
from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Variable, numbers
from tundish.doe.factors import factors_of
from tundish.doe.plan import plan_design
from tundish.optimise.search.state import State
from tundish.runs.functions.function import HeldFunction
from tundish.runs.solver.decks import write_decks
from tundish.runs.solver.plan import lay_out
from tundish.runs.solver.responses import read_responses
from workflows import ROOT


class Problem(NamedTuple):
    function: Callable  # from the inputs, by name, to the responses
    ranges: dict
    optimise: dict
    best: float
    start: int  # runs of the design
    budget: int

    def study(self, seed=1, **more):
        factors = {
            name: {"levels": ends} if isinstance(ends, tuple) else {"range": ends}
            for name, ends in self.ranges.items()
        }
        middle = {name: np.array(ends[:1]) for name, ends in self.ranges.items()}
        study = {
            "factors": factors,
            "design": {"method": "latin_hypercube", "runs": self.start},
            "responses": list(self.function(**middle)),
            "simulator": {"function": f"{__file__}:{self.function.__name__}"},
            "optimise": self.optimise | {"budget": self.budget or None},
        }
        return load_config({"seed": seed, "studies": {"mine": study | more}}).studies["mine"]


def responses_at(function, inputs, x):
    with np.errstate(all="ignore"):
        named = function(**{v.name: v.values(column) for v, column in zip(inputs, x.T, strict=True)})
    y = np.column_stack(list(named.values()))
    return np.where(np.isnan(y).any(axis=1, keepdims=True), np.nan, y)


def design_of(function, study):
    inputs = [Variable(f.name, levels=f.levels if f.categorical else ()) for f in factors_of(study)]
    runs = plan_design(study)
    x = np.column_stack(
        [runs[v.name].map(v.levels.index) if v.levels else runs[v.name] for v in inputs]
    ).astype(float)
    responses = list(map(Variable, study.responses))
    return Dataset(
        list(runs["run"]),
        inputs,
        x,
        numbers(responses, responses_at(function, inputs, x)),
        {"round": ["0"] * len(x), "purpose": ["design"] * len(x)},
    )


def searched(function, study):
    """The state at the end of the product's own search, with no model of the runs fitted."""

    def one_run(**inputs):
        with np.errstate(all="ignore"):
            return function(**{name: np.array([value]) for name, value in inputs.items()})

    stages = Stages(study, {study.simulator.function: HeldFunction(one_run, {})})
    return State(study, stages[MADE])


def lining(**layers):
    y = shipped.simulate_linings(np.column_stack(list(layers.values())))
    return dict(zip(shipped.study("ladle").responses, y.T, strict=True))


def bracket(**factors):
    """By CalculiX, from the example's deck."""
    with chdir(ROOT / "examples" / "bracket"), TemporaryDirectory() as scratch:
        solver, found = load_config(read_config("config.yaml")).studies["bracket"].solver, []
        rows = pd.DataFrame(factors).rename_axis("run").rename(index=str).reset_index().to_dict("records")
        for run in write_decks(solver, rows, Path(scratch, "decks")):
            lay_out(run, folder := Path(scratch, run.name))
            subprocess.run(["ccx", Path(solver.deck).stem], cwd=folder, check=True, capture_output=True)
            found.append(read_responses(solver, [folder]))
    return {name: np.array([run[name] for run in found]) for name in solver.responses}


def cantilever(t, h, load):
    """Thin webs cripple, and the tip's deflection stiffens as it grows."""
    bending, linear = 2400 * load / (t * h**2), 3657 * load / (t * h**3)
    return {
        "mass": 1.08e-3 * t * h,
        "stress": np.hypot(bending, 9 * load / t**3),
        "tip": linear / (1 + linear / 20),
    }


def welded_beam(h, weld, t, b):
    """Ragsdell and Phillips's, in the form of Coello (2000)."""
    direct, radius = 6000 / (2**0.5 * h * weld), np.hypot(weld, h + t) / 2
    twist = 6000 * (14 + weld / 2) * radius / (2**1.5 * h * weld * (weld**2 / 12 + (h + t) ** 2 / 4))
    return {
        "cost": 1.10471 * h**2 * weld + 0.04811 * t * b * (14 + weld),
        "shear": np.sqrt(direct**2 + direct * twist * weld / radius + twist**2),
        "bending": 504_000 / (b * t**2),
        "buckling": 4.013 * 30e6 * t * b**3 / 6 / 196 * (1 - t / 28 * np.sqrt(30 / 48)),
        "overhang": h - b,
    }


def spring(wire, coil, turns):
    """Arora's tension and compression spring."""
    return {
        "weight": (turns + 2) * coil * wire**2,
        "deflection": coil**3 * turns / (71785 * wire**4),
        "shear": (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4)) + 1 / (5108 * wire**2),
        "surge": 140.45 * wire / (coil**2 * turns),
    }


def vessel(shell, head, radius, length):
    """Sandgren's pressure vessel, with plates of any thickness. Its limits are margins that cross zero."""
    plates = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return {
        "cost": plates + 3.1661 * shell**2 * length + 19.84 * shell**2 * radius,
        "shell_short": 0.0193 * radius - shell,
        "head_short": 0.00954 * radius - head,
        "volume_short": 1_296_000 - np.pi * radius**2 * (length + 4 / 3 * radius),
    }


def himmelblau(a, b, c, d, e):
    """Problem g04 of the CEC 2006 set."""
    return {
        "f": 5.3578547 * c**2 + 0.8356891 * a * e + 37.293239 * a - 40792.141,
        "u": 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e,
        "v": 80.51249 + 0.0071317 * b * e + 0.0029955 * a * b + 0.0021813 * c**2,
        "w": 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d,
    }


def gramacy(a, b):
    """Gramacy and others' toy problem (2016), with three local optima."""
    return {
        "f": a + b,
        "wave": 1.5 - a - 2 * b - 0.5 * np.sin(2 * np.pi * (a**2 - 2 * b)),
        "circle": a**2 + b**2 - 1.5,
    }


def _aim(objective, expressions=None, **limits):
    return {"objectives": {objective: "minimise"}, "limits": limits, "expressions": expressions or {}}


NEGATIVE = {"max": 0}
BRACKET = Problem(
    bracket,
    {"t": [4, 12], "h": [30, 80], "taper": [0.3, 1], "material": ("STEEL", "ALU", "TI")},
    _aim("mass", stress={"max": 120}, tip={"max": 2.5}, frequency={"min": 45}, buckling={"min": 4}),
    0.332,
    16,
    36,
)
PROBLEMS = {
    "lining": Problem(
        lining,
        {name: factor.range for name, factor in shipped.study("ladle").factors.items()},
        _aim(
            "thickness",
            {"thickness": "A + B + C + J"},
            compressive_stress={"max": 500},
            end_temperature={"max": 150},
            tensile_stress={"max": 900},
        ),
        0.1125,
        32,
        64,
    ),
    "welded_beam": Problem(
        welded_beam,
        {"h": [0.125, 2], "weld": [0.1, 10], "t": [0.1, 10], "b": [0.1, 2]},
        _aim("cost", shear={"max": 13600}, bending={"max": 30000}, buckling={"min": 6000}, overhang=NEGATIVE),
        1.724852,
        12,
        40,
    ),
    "spring": Problem(
        spring,
        {"wire": [0.05, 0.2], "coil": [0.25, 1.3], "turns": [2, 15]},
        _aim("weight", deflection={"min": 1}, shear={"max": 1}, surge={"min": 1}),
        0.012665,
        10,
        34,
    ),
    "vessel": Problem(
        vessel,
        {"shell": [0.1, 6], "head": [0.1, 6], "radius": [10, 200], "length": [10, 200]},
        _aim("cost", shell_short=NEGATIVE, head_short=NEGATIVE, volume_short=NEGATIVE),
        5885.33,
        12,
        40,
    ),
    "himmelblau": Problem(
        himmelblau,
        {"a": [78, 102], "b": [33, 45], "c": [27, 45], "d": [27, 45], "e": [27, 45]},
        _aim("f", u={"min": 0, "max": 92}, v={"min": 90, "max": 110}, w={"min": 20, "max": 25}),
        -30665.539,
        12,
        32,
    ),
    "gramacy": Problem(
        gramacy, {"a": [0, 1], "b": [0, 1]}, _aim("f", wave=NEGATIVE, circle=NEGATIVE), 0.599788, 10, 34
    ),
}


def true_risk(function, study, x, name, draws=2_000_000):
    """By plain Monte Carlo, with numpy's own generators."""
    random, inputs = (
        np.random.default_rng(0),
        {name: np.full(draws, value) for name, value in zip(study.inputs, x, strict=True)},
    )
    for key, spread in study.scatter.items():
        size = spread.size * (inputs[key] if spread.relative else 1)
        if spread.shape == "gumbel":
            inputs[key] = inputs[key] + size * (random.gumbel(0, 1, draws) - np.euler_gamma) * 6**0.5 / np.pi
        elif spread.shape == "lognormal":
            square = np.log1p(spread.size**2)
            inputs[key] = inputs[key] * random.lognormal(-square / 2, square**0.5, draws)
        else:
            ends = {"uniform": (-1, 1), "triangular": (-1, 0, 1), "normal": (0, 1)}[spread.shape]
            inputs[key] = inputs[key] + size * getattr(random, spread.shape)(*ends, draws)
    values, limit = function(**inputs)[name], study.optimise.limits[name]
    return np.mean(
        (values > (np.inf if limit.max is None else limit.max))
        | (values < (-np.inf if limit.min is None else limit.min))
        | np.isnan(values)
    )
