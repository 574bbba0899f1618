"""Operating windows against the true function: whether they hold, and how much of the true room they give."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks.verdicts import Figure
from windows import PROCESSES

# How the runs are had, and the noise as a share of each response's standard deviation.
SOURCES = {"simulator": 0.0, "search": 0.0, "table": 0.0, "noisy table": 0.05, "very noisy table": 0.15}
FEW_FOLDS = {"leave_one_out_up_to": 0, "folds": 3}  # they only decide whether a model is of any use


def trial(name, source, seed):
    process, share = PROCESSES[name], SOURCES[source]
    window = process.fitted(source.split()[-1], seed, share, validation=FEW_FOLDS).window
    if window.empty:
        return np.nan, np.nan, 0.0, False
    return *process.judged(window, share), window["design"].between(window["low"], window["high"]).all()


def figures(arguments):
    for source in SOURCES:
        for name in (name for name in PROCESSES if arguments.only.search(f"{name}, {source}")):
            with ProcessPoolExecutor(arguments.cores) as pool:
                worst, overall, sides, holds_design = np.array(
                    [*pool.map(partial(trial, name, source), range(arguments.seeds))]
                ).T
            detail = (
                f"at its worst setting {np.mean(worst >= 0.9):.2f}; least in all {np.nanmin(overall):.4f}"
            )
            yield Figure(
                f"{name}, {source}: seeds in which it holds", np.mean(overall >= 0.9), 0.9, detail=detail
            )
            detail = f"least {sides.min():.2f}; the design is inside in {holds_design.mean():.2f}"
            yield Figure(f"{name}, {source}: sides over the true ones", sides.mean(), 0.8, detail=detail)
