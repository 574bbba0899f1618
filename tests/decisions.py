"""Problems on which a smooth, complete and exact view of the runs goes wrong, each with its truth."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from functions import surrogate_of
from problems import Problem, design_of, searched, true_risk
from tundish.explain.space import space_of
from tundish.optimise.knowledge import knowledge_of
from tundish.optimise.optimum import optimise
from tundish.optimise.reliability import Assessment
from tundish.optimise.search.answer import best_runs, optimum_table
from tundish.optimise.search.state import State


def noise(*inputs):
    """The same at the same setting, as a mesh's is."""
    seeds = (zlib.crc32(repr(row).encode()) for row in zip(*(v.tolist() for v in inputs), strict=True))
    return np.array([np.random.default_rng(seed).normal() for seed in seeds])


def buckling(t, h):
    return {"mass": t * h / 100, "stress": np.where(t < 6, np.nan, 2e4 / (t * h))}


def snapping(t, h):
    return {"mass": t * h / 100, "stress": 2e4 / (t * h) + 80 * (t < 6)}


def web(t, h):
    return {"mass": t * h / 100, "stress": 4e4 / (t * h)}


def noisy_web(t, h):
    return web(t, h) | {"stress": web(t, h)["stress"] + 6 * noise(t, h)}


def yielding(t, load):
    return {"mass": t, "sag": load / (100 * t) + np.maximum(load - 1050, 0) * 0.05}


def bar(d, load, strength):
    stress = load * 1000 / (np.pi * d * d / 4)
    return {"margin": strength - stress, "stretch": stress / 2100}


class Case(NamedTuple):
    problem: Problem  # a budget of 0 is no search
    scatter: dict
    truth: object = None  # where the runs are noisy


def aim(objective, fixed=None, **limits):
    return {"objectives": {objective: "minimise"}, "limits": limits, "for_each": fixed or {}}


THIN, MOSTLY = {"t": [4, 12], "h": [50, 80]}, {"max": 120, "probability": 0.99}
LOADED = {"t": [4, 12], "load": [600, 1000]}
SAGGING = aim("mass", {"load": [1000]}, sag={"max": 2, "probability": 0.99})
CASES = {
    "failed runs": Case(
        Problem(buckling, THIN, aim("mass", stress=MOSTLY), 3.225, 14, 30), {"t": {"normal": "3%"}}
    ),
    "failed runs, no search": Case(
        Problem(buckling, THIN, aim("mass", stress=MOSTLY), 3.225, 20, 0), {"t": {"normal": "3%"}}
    ),
    "jump": Case(Problem(snapping, THIN, aim("mass", stress=MOSTLY), 3.225, 12, 32), {"t": {"normal": "3%"}}),
    "noise": Case(
        Problem(noisy_web, {"t": [4, 12], "h": [30, 80]}, aim("mass", stress={"max": 120}), 10 / 3, 12, 36),
        {"t": {"normal": "1%"}},
        web,
    ),
    "past the range, no search": Case(
        Problem(yielding, LOADED, SAGGING, np.nan, 16, 0), {"load": {"normal": "10%"}}
    ),
    "past the range": Case(
        Problem(yielding, LOADED, SAGGING, 5.773, 16, 32),
        {"load": {"normal": "2.3%"}},
    ),
    "two limits, no search": Case(
        Problem(
            bar,
            {"d": [18, 24], "load": [60, 100], "strength": [260, 340]},
            aim("d", {"load": [80], "strength": [300]}, margin={"min": 0}, stretch={"max": 0.14}),
            18.61,
            24,
            0,
        ),
        {"d": {"normal": "1%"}, "load": {"gumbel": "15%"}, "strength": {"normal": "6%"}},
    ),
}


class Outcome(NamedTuple):
    gap: float  # of the true objective to the best, as a share
    is_confirmed: bool
    is_safe: bool  # it truly meets its limits, each at its `probability`
    is_inside: bool  # the true chances of breaking them are inside their intervals


def answer_to(case, seed):
    """The study, its optimum, and what is known."""
    function, study = case.problem.function, case.problem.study(seed, scatter=case.scatter)
    if study.searches:
        state = State(study, searched(function, study).made, every_response=True)
        return study, optimum_table(state, best_runs(state)[0]), state.knowledge
    made = design_of(function, study)
    solved = np.isfinite(made.y).all(axis=1)
    data = replace(made.taking(solved), marks={}, failed=made.x[~solved])
    model = surrogate_of(data, study)
    found, _ = optimise(model, space_of(model, study), data, study, np.random.default_rng(seed))
    verdicts = np.where(found["verdict_reason"] == "", "confirmed", "uncertain")
    return study, found.assign(verdict=verdicts), knowledge_of(model, data, study)


def outcome(case, seed):
    """None if there is no optimum."""
    (study, found, known), truth = answer_to(case, seed), case.truth or case.problem.function
    if found.empty:
        return None
    x, limits, safe, inside = found[study.inputs].to_numpy(float)[:1], study.optimise.limits, [], []
    true = np.column_stack(list(truth(*x.T).values()))
    cost, *overshoots = known.aims.badness(x, true)[0]
    for name, _, low, high, *_ in Assessment(known).limits(x[0], 2**18) if study.scatter else ():
        if name in limits:
            risk = true_risk(truth, study, x[0], name, draws := 400_000)
            slack = 3 * np.sqrt(risk / draws)  # of that Monte Carlo estimate
            inside.append(low - slack <= risk <= high + slack)
            safe.append(risk - slack <= known.aims.risks.get(name, 1))
    is_safe = all(safe) and np.all(np.array(overshoots) <= 0)
    gap = (cost - case.problem.best) / abs(case.problem.best)
    return Outcome(gap, found["verdict"][0] == "confirmed", is_safe, all(inside))
