"""Probabilities of breaking a limit, against Monte Carlo on the true function."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.verdicts import Figure
from functions import surrogate_of
from problems import PROBLEMS, Problem, cantilever, design_of, searched, true_risk
from tundish.explain.space import space_of
from tundish.optimise.knowledge import knowledge_of
from tundish.optimise.optimum import optimise
from tundish.optimise.reliability import Assessment

RISKS = (0.5, 0.1, 0.01, 0.001)
BEAM = Problem(
    cantilever,
    {"t": [4, 12], "h": [30, 80], "load": [600, 1400]},
    {"objectives": {"mass": "minimise"}, "limits": {"stress": {"max": 120}}, "for_each": {"load": [1000]}},
    np.nan,
    12,
    40,
)
BEAM_SCATTER = {"t": {"uniform": "3%"}, "load": {"normal": "10%"}}
WELD_SCATTER = {
    "h": {"normal": "3%"},
    "weld": {"uniform": 0.2},
    "t": {"triangular": "2%"},
    "b": {"lognormal": "1%"},
}
# The problem, its scatter, and the limit that gets the `probability`.
CASES = {
    "cantilever": (BEAM, BEAM_SCATTER, "stress"),
    "welded beam": (PROBLEMS["welded_beam"]._replace(budget=48), WELD_SCATTER, "shear"),
    "cantilever, no search": (BEAM._replace(start=40), BEAM_SCATTER, "stress"),
}


def trial(case, risk, seed):
    """At the optimum: the reported probability, its interval, and the true one."""
    problem, scatter, name = CASES[case]
    limits = problem.optimise["limits"]
    limits = limits | {name: limits[name] | {"probability": 1 - risk}}
    study = problem._replace(optimise=problem.optimise | {"limits": limits}).study(seed, scatter=scatter)
    if problem.start < problem.budget:
        state = searched(problem.function, study)
        known, found = state.knowledge, state.made.x[state.best]
    else:
        model = surrogate_of(data := design_of(problem.function, study), study)
        known = knowledge_of(model, data, study)
        found = optimise(model, space_of(model, study), data, study, np.random.default_rng(seed))[0][
            study.inputs
        ].to_numpy()
    if not len(found):
        return [np.nan] * 4
    rows = Assessment(known).limits(found[0], 2**20)
    return *next(row[1:4] for row in rows if row[0] == name), true_risk(
        problem.function, study, found[0], name
    )


def figures(arguments):
    seeds = range(arguments.seeds)
    with ProcessPoolExecutor(arguments.cores) as pool:
        for case in filter(arguments.only.search, CASES):
            for risk in RISKS:
                found = pool.map(trial, [case] * len(seeds), [risk] * len(seeds), seeds)
                reported, low, high, true = np.array(list(found)).T
                factor = np.nan_to_num(np.maximum(reported / true, true / reported), nan=np.inf)
                detail = f"worst {factor.max():.2f}; true {np.nanmin(true):.2g} to {np.nanmax(true):.2g}"
                detail += f"; high over low {np.nanmedian(high / low):.2f}"
                yield Figure(
                    f"{case}, {risk}: factor from the truth", np.median(factor), most=1.5, detail=detail
                )
                yield Figure(
                    f"{case}, {risk}: inside the interval", np.mean((low <= true) & (true <= high)), 0.8
                )
