"""The search against egobox's Egor, from the same design and with the same budget. Medians over the seeds."""

import shutil
from concurrent.futures import ProcessPoolExecutor

import egobox
import numpy as np
from scipy.stats import gmean

from benchmarks.verdicts import Figure
from problems import BRACKET, PROBLEMS, design_of, responses_at, searched
from tundish.optimise.search.state import State

FLOOR, NONE_FOUND = 0.1, 100.0  # gaps, in per cent
TOLERANCE = 1e-4  # Egor's own, by which its runs may break a limit


def _gap(problem, cost):
    return min(100 * (cost - problem.best) / abs(problem.best), NONE_FOUND)


def our_gap(problem, seed):
    state = searched(problem.function, problem.study(seed))
    return _gap(problem, state.costs[state.best].min(initial=np.inf)), len(state.made.runs)


def egors_gap(problem, seed):
    """With its defaults, which make one run at a time."""
    state = State(study := problem.study(seed), design_of(problem.function, study))
    found = [start := state.aims.badness(state.made.x, state.made.y)]

    def badness(x):
        found.append(state.aims.badness(x, responses_at(problem.function, state.made.inputs, x)))
        return found[-1]

    limits, ranges = state.overshoots.shape[1], [list(map(float, ends)) for ends in problem.ranges.values()]
    egor = egobox.Egor(ranges, n_cstr=limits, x_doe=state.made.x, y_doe=start, seed=seed)
    egor.minimize(badness, max_iters=problem.budget - problem.start)
    runs = np.vstack(found)[: problem.budget]
    return _gap(problem, runs[(runs[:, 1:] <= TOLERANCE).all(axis=1), 0].min(initial=np.inf))


def figures(arguments):
    seeds, ratios = range(arguments.seeds), []
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name, problem in (PROBLEMS | ({"bracket": BRACKET} if shutil.which("ccx") else {})).items():
            if not arguments.only.search(name):
                continue
            gaps, runs = np.array(list(pool.map(our_gap, [problem] * len(seeds), seeds))).T
            detail = f"worst {gaps.max():.2f}; {np.median(runs):.0f} of {problem.budget} runs"
            if problem is not BRACKET:
                theirs = np.median(list(pool.map(egors_gap, [problem] * len(seeds), seeds)))
                ratios.append(max(np.median(gaps), FLOOR) / max(theirs, FLOOR))
                detail += f"; Egor {theirs:.2f}"
            most = {"lining": 1.5, "bracket": 1}.get(name, np.inf)
            yield Figure(f"{name}: gap to the best known, %", np.median(gaps), most=most, detail=detail)
    if ratios:
        yield Figure("gap over Egor's, geometric mean", gmean(ratios), most=0.5)
