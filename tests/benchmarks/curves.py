"""Curves: fresh errors against principal components with stock Gaussian processes, and reported ones."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.decomposition import PCA

from benchmarks.verdicts import Figure
from families import FAMILIES, all_steps, on_fresh_curves, reported_error
from functions import plain_study
from stock import stock_gaussian_process
from tundish.fitting.building import build_surrogate
from tundish.model.layout import TrainingRows
from tundish.validation.structure.units import find_units

COMPARED = ("shell", "ringing", "front")
VARIANCE, MOST_COMPONENTS = 0.9999, 20


def peer_error(data, fresh):
    table, actual = (np.array([trace.values for trace in each.curves[0].traces]) for each in (data, fresh))
    pca, random = PCA(VARIANCE, svd_solver="full").fit(table), np.random.default_rng(0)
    predicted = np.tile(pca.mean_, (len(actual), 1))
    for scores, shape in list(zip(pca.transform(table).T, pca.components_, strict=True))[:MOST_COMPONENTS]:
        process = stock_gaussian_process(TrainingRows(data.x, scores, data.level_counts, None), random)
        predicted += np.outer(process(fresh.x), shape)
    return np.sqrt(np.mean((predicted - actual) ** 2))


def trial(name, seed):
    family = FAMILIES[name]
    data, fresh = family.dataset(family.design(seed), seed), family.fresh(seed)
    boundary = {"always_train": {"from": 1, "to": 32}} if name == "shell" else {}  # as the ladle study has it
    study = plain_study(len(data.inputs), seed, **boundary)
    units = find_units(data, study)
    model = build_surrogate(data, units.layout, study)
    error, inside = on_fresh_curves(model, fresh)
    peer = peer_error(data, fresh) if family.steps is all_steps else np.nan
    return error, inside, reported_error(data, units, study, model) / error, error / peer


def figures(arguments):
    seeds, ratios = range(1, arguments.seeds + 1), {}
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name in filter(arguments.only.search, FAMILIES):
            found = np.array(list(pool.map(trial, [name] * len(seeds), seeds)))
            error, inside, reported, ratios[name] = np.median(found, axis=0)
            spans = [f"{column.min():.3g} to {column.max():.3g}" for column in found.T]
            detail = f"{spans[0]}; {ratios[name]:.2g} of the peer's"
            yield Figure(f"{name}: fresh RMSE", error, most=2.5 if name == "shell" else np.inf, detail=detail)
            yield Figure(f"{name}: reported over fresh", reported, 1 / 1.5, 1.5, spans[2])
            yield Figure(f"{name}: fresh points inside", inside, 0.85, 0.96, spans[1])
    if ratios.keys() >= set(COMPARED):
        mean = np.exp(np.mean([np.log(ratios[name]) for name in COMPARED]))
        yield Figure("error over the peer's, geometric mean", mean, most=0.5, detail=", ".join(COMPARED))
