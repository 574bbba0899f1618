"""Cheap and costly runs of one study, against SMT's MFK and the costly runs alone. Medians over the seeds.

In even seeds the fine runs are among the coarse ones, and in odd seeds they are not. Errors are fresh RMSEs
over the response's spread.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.stats import gmean
from smt.applications import MFK

import tundish
from benchmarks.verdicts import Figure
from tundish.api.folds import validated
from tundish.api.model import final_model
from tundish.api.scores import scored
from tundish.api.stages import FOLDS, MODEL
from tundish.validation.held_out import merged
from tundish.validation.skill import headline_scores
from two_levels import HUNTS, MISLEADING, MISLED, STANDARD, UNTUNED

PAIRS = STANDARD | UNTUNED | MISLEADING
SEARCHES = HUNTS | {"misleading": MISLED}
COSTS = np.arange(1, 601) / 10  # in fine runs
EXACT = 1e-3  # smaller errors count as this one, so that no ratio of two negligible ones rules the mean
FLOOR = 0.1  # the same for a search's gap, in per cent


@cache
def _fresh(name):
    x = PAIRS[name].sample(1000, 999)
    return pd.DataFrame(x, columns=PAIRS[name].names), PAIRS[name].fine(*x.T)


def _by_mfk(table, fresh):
    model = MFK(theta0=[1.0] * fresh.shape[1], print_global=False)
    for mesh, level in (("coarse", 0), ("fine", None)):
        runs = table[table["mesh"] == mesh]
        model.set_training_values(runs[[*fresh]].to_numpy(), runs["y"].to_numpy(), name=level)
    with warnings.catch_warnings(action="ignore"):
        model.train()
        return model.predict_values(fresh.to_numpy()).ravel()


def _reported(stages):
    """The headline error, without waiting for the baselines."""
    study, data, units = stages.study, stages.data, stages[FOLDS]
    held_out = {name: merged(validated(study, data, units, name, baselines=False)) for name in units.schemes}
    return headline_scores(scored(data, units, held_out, stages[MODEL])["scores"])["rmse"].item()


def _measured(name, seed):
    table, (fresh, truth) = PAIRS[name].table(seed, nested=seed % 2 == 0), _fresh(name)
    fitted = tundish.fit(table, ["y"], seed=seed, fidelity={"input": "mesh", "best": "fine"})
    ours = fitted.predict(fresh)
    stages = fitted._stages
    plain = final_model(stages.study, replace(stages.data, cheaper=None), stages[FOLDS])
    alone = plain.predict(fresh)["y_pred"]
    found = {"ours": ours["y_pred"], "alone": alone, "peer": _by_mfk(table, fresh)}
    errors = {key: np.sqrt(np.mean((own - truth) ** 2)) / truth.std() for key, own in found.items()}
    inside = np.mean((ours["y_low"] <= truth) & (truth <= ours["y_high"]))
    return errors | {"reported": _reported(stages) / truth.std(), "inside": inside}


def _of_model(arguments, pool):
    cases = {}
    for name in filter(arguments.only.search, PAIRS):
        found = cases[name] = pd.DataFrame(pool.map(partial(_measured, name), range(arguments.seeds)))
        ours, alone, peer, reported, _ = found.median()
        worst = max(found["ours"] / found["alone"])
        detail = f"{ours:.2g}; alone {alone:.2g}; MFK {peer:.2g}; worst seed {worst:.2f}"
        yield Figure(f"{name}: error over the fine runs' alone", ours / alone, most=1.1, detail=detail)
        ratio, detail = np.median(found["reported"] / found["ours"]), f"{found['inside'].mean():.0%} inside"
        yield Figure(f"{name}: reported over fresh error", ratio, least=1 / 1.5, most=1.5, detail=detail)
    for title, group in {"all": STANDARD | UNTUNED, "untuned": UNTUNED, "misleading": MISLEADING}.items():
        if not (found := [cases[name] for name in group if name in cases]):
            continue
        inside = 100 * pd.concat(found)["inside"].mean()
        yield Figure(f"{title}: fresh points inside the intervals, %", inside, least=85, most=96)
        ours, peer = (np.array([own[key].median() for own in found]) for key in ("ours", "peer"))
        ratio, detail = gmean(ours.clip(EXACT) / peer.clip(EXACT)), f"{gmean(ours / peer):.2f} with no floor"
        most = 0.5 if title == "all" else np.inf
        yield Figure(f"{title}: error over MFK's, geometric mean", ratio, most=most, detail=detail)


def _gaps(name, seed):
    return [SEARCHES[name].gaps(SEARCHES[name].searched(seed, levels), COSTS) for levels in (False, True)]


def _of_search(arguments, pool):
    """What it costs to come within a tenth of the gap at which the search on fine runs ends."""
    ratios = []
    for name in (name for name in SEARCHES if arguments.only.search(f"search of {name}")):
        alone, both = np.median([*pool.map(partial(_gaps, name), range(arguments.seeds))], axis=0)
        gap = max(1.1 * alone[-1], FLOOR)
        theirs, ours = (COSTS[own <= gap].min(initial=np.inf) for own in (alone, both))
        ratios += [ours / theirs] * (name in HUNTS)
        detail = f"{ours:g} and {theirs:g} fine runs for a gap of {gap:.2f}%; it ends at {both[-1]:.2f}%"
        yield Figure(f"search of {name}: cost over that on fine runs", ours / theirs, detail=detail)
    if ratios:
        yield Figure("search: cost over that on fine runs, geometric mean", gmean(ratios), most=0.5)


def figures(arguments):
    with ProcessPoolExecutor(arguments.cores) as pool:
        yield from _of_model(arguments, pool)
        yield from _of_search(arguments, pool)
