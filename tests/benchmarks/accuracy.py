"""The recommended model on fresh rows: against a stock Gaussian process, and against what it reported."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from benchmarks.released import checkout, fits_by
from benchmarks.verdicts import Figure
from functions import SOURCES, dataset_of, plain_study
from stock import stock_gaussian_process
from trials import reported_scores
from tundish.fitting.building import build_surrogate
from tundish.model.layout import TrainingRows
from tundish.validation.scores import scores
from tundish.validation.structure.units import find_units

FRESH_ROWS = 2000
SMOOTH = ("borehole", "otl_circuit", "wing_weight", "yacht")


def _rows(name, count, seed, yacht):
    random = np.random.default_rng(seed)
    if name != "yacht":
        return *SOURCES[name].sample(random, count), *SOURCES[name].sample(random, FRESH_ROWS)
    table = random.permutation(np.loadtxt(yacht, delimiter=",", skiprows=1))
    return table[:count, :-1], table[:count, -1], table[count:, :-1], table[count:, -1]


def trial(name, count, seed, yacht, released):
    """The fresh rows are drawn like the others, so the row scheme is the one that speaks of them."""
    x, y, fresh_x, fresh_y = _rows(name, count, seed, yacht)
    data, study = dataset_of(x, y), plain_study(x.shape[1], seed)
    units = find_units(data, study)
    model = build_surrogate(data, units.layout, study)
    reported = reported_scores(data, units, "row", study, model)
    value, low, high = (part[:, 0] for part in model.evaluate(fresh_x)[:3])
    stock = stock_gaussian_process(
        TrainingRows(x, y, data.level_counts, units.layout), np.random.default_rng(seed)
    )
    ((_, before, bottom, top),) = fits_by(released, [(x, y, fresh_x, seed)])
    fresh, theirs, earlier = (
        scores(fresh_y, predicted)["rmse"] for predicted in (value, stock(fresh_x), before)
    )
    covered, width = (
        np.mean((low <= fresh_y) & (fresh_y <= high)),
        np.mean(high - low) / np.mean(top - bottom),
    )
    return fresh / theirs, reported["rmse"] / fresh, covered, reported["r2"], fresh / earlier, width


def figures(arguments):
    names = [name for name in (*SMOOTH, "noisy_friedman") if name != "yacht" or arguments.yacht]
    cases = [(name, 200 if (name, n) == ("yacht", 160) else n) for n, name in product((32, 64, 160), names)]
    ratios, changes = {}, []
    with checkout() as released, ProcessPoolExecutor(arguments.cores) as pool:
        pending = {
            case: [
                pool.submit(trial, *case, seed, arguments.yacht, released) for seed in range(arguments.seeds)
            ]
            for case in (*cases, ("pure_noise", 64))
            if arguments.only.search("{}, {} rows".format(*case))
        }
        for (name, count), trials in pending.items():
            ratio, honesty, coverage, r2, *change = np.median([one.result() for one in trials], axis=0)
            title, detail = (
                f"{name}, {count} rows",
                "RMSE {:.2f}, mean width {:.2f} of 0.1.0's".format(*change),
            )
            changes.append(change)
            if name == "pure_noise":
                yield Figure(f"{title}: reported R²", r2, most=0.1, detail=detail)
            else:
                ratios[name] = ratio  # the largest size comes last
                most = 1.1 if count > 64 else np.inf
                yield Figure(f"{title}: RMSE over the stock process's", ratio, most=most, detail=detail)
            yield Figure(f"{title}: reported RMSE over fresh", honesty, 1 / 1.5, 1.5)
            yield Figure(f"{title}: coverage", coverage, 0.85, 0.96)
    if used := [name for name in SMOOTH if name in ratios]:
        mean = np.exp(np.mean(np.log([ratios[name] for name in used])))
        yield Figure("geometric mean of the RMSE ratios", mean, most=0.4, detail=", ".join(used))
    for measure, change in zip(("RMSE", "mean width"), np.exp(np.log(changes).mean(axis=0)), strict=True):
        yield Figure(f"geometric mean of the {measure} over 0.1.0's", change, most=1.1)
