"""Fields: fresh errors against SMT's PODI and against components with stock processes; remeshing; hot spots.

The model's priors were chosen on graetz, unsteady_heat, elastic_block and the moved arm. Nothing was
chosen on navier_stokes or the bracket.
"""

import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib.metadata import distribution

import numpy as np
from sklearn.decomposition import PCA

from benchmarks.verdicts import Figure
from field_problems import fitted_and_scored, on_fresh_fields, study_and_data, uniform
from parts import ARM, BRACKET, hole_radius, moved_arm, remeshed_arm, remeshed_bracket
from stock import stock_gaussian_process
from tundish.meshes.mesh import Mesh, Snapshot
from tundish.model.layout import TrainingRows

COMPARED = ("graetz", "unsteady_heat", "elastic_block", "moved arm")
SOLVED = {
    "moved arm": (moved_arm, ARM, 160),
    "remeshed arm": (remeshed_arm, ARM, 160),
    "remeshed bracket": (remeshed_bracket, BRACKET, 100),
}
PROBLEMS = (*COMPARED, "navier_stokes", "remeshed arm", "remeshed bracket")
SIZES, FRESH, VARIANCE, MOST_COMPONENTS = (20, 60), 140, 0.9999, 12


@cache
def runs_of(name):
    """The stored ones are smithers' (MIT). Their components or times stand side by side, as one field."""
    if name in SOLVED:
        solve, ranges, count = SOLVED[name]
        x = uniform(ranges, count, 0)
        return x, [solve(**dict(zip(ranges, row, strict=True))) for row in x]
    folder = distribution("smithers").locate_file(f"smithers/dataset/datasets/{name}")
    x, values = (np.load(folder / f"{part}.npy") for part in ("params", "snapshots"))
    values = values.reshape(len(x), -1)
    mesh = Mesh(np.column_stack([np.arange(values.shape[1]), np.zeros(values.shape[1])]))
    return x, [Snapshot(mesh, own) for own in values]


def peer_error(x, table, fresh_x, actual):
    from smt.applications import PODI

    pca, random = PCA(VARIANCE, svd_solver="full").fit(table), np.random.default_rng(0)
    stock = np.tile(pca.mean_, (len(actual), 1))
    for scores, shape in list(zip(pca.transform(table).T, pca.components_, strict=True))[:MOST_COMPONENTS]:
        process = stock_gaussian_process(TrainingRows(x, scores, [0] * x.shape[1], None), random)
        stock += np.outer(process(fresh_x), shape)
    with warnings.catch_warnings(action="ignore"):
        podi = PODI()
        podi.compute_pod(table.T, n_modes=min(pca.n_components_ + 1, MOST_COMPONENTS), seed=0)
        podi.set_interp_options("KRG", [{"n_start": 3}])
        podi.set_training_values(x)
        podi.train()
        return min(np.sqrt(np.mean((own - actual) ** 2)) for own in (stock, podi.predict_values(fresh_x).T))


def _split(name, size, seed):
    x, snapshots = runs_of(name)
    parts = np.split(np.random.default_rng(seed).permutation(len(x))[: size + FRESH], [size])
    return [(x[rows], [snapshots[k] for k in rows]) for rows in parts]


def trial(name, size, seed):
    (x, known), (fresh_x, fresh) = _split(name, size, seed)
    model, scores = fitted_and_scored(*study_and_data(x, known, seed=seed))
    error, inside = on_fresh_fields(model, fresh_x, fresh)
    tables = (
        None
        if model.fields[0].is_mapped
        else [np.array([own.values for own in part]) for part in (known, fresh)]
    )
    peer = peer_error(x, tables[0], fresh_x, tables[1]) if tables else np.nan
    return error, inside, scores["rmse"]["S"] / error, error / peer


def _is_on_hole(setting, place):
    return np.hypot(place[0] - setting[3], place[1]) < 1.1 * hole_radius(*setting[1:])


def hot_spots(size, seed):
    """The share on the right feature, and the peak's error over that of a model of it alone."""
    (x, known), (fresh_x, fresh) = _split("remeshed arm", size, seed)
    study, data = study_and_data(x, known, ["max(S)"], seed)
    model = fitted_and_scored(study, data, False)[0]
    alone = fitted_and_scored(study, type(data)(data.runs, data.inputs, x, data.scalars), False)[0]
    field, peaks = model.fields[0], np.array([own.values.max() for own in fresh])
    right = [
        _is_on_hole(setting, field.mesh_at(setting).nodes[field(setting[None]).argmax()])
        == _is_on_hole(setting, mesh.nodes[values.argmax()])
        for setting, (mesh, values) in zip(fresh_x, fresh, strict=True)
    ]
    ours, theirs = (np.linalg.norm(own.evaluate(fresh_x).value[:, 0] - peaks) for own in (model, alone))
    return np.mean(right), ours / theirs


def figures(arguments):
    seeds, errors, ratios = range(1, arguments.seeds + 1), {}, {}
    names = list(filter(arguments.only.search, PROBLEMS))
    for name in names:
        runs_of(name)  # once, before the pool forks
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name, size in ((name, size) for name in names for size in SIZES):
            found = np.array(list(pool.map(partial(trial, name, size), seeds)))
            errors[name, size], inside, reported, ratios[name, size] = np.median(found, axis=0)
            spans, case = [f"{own.min():.3g} to {own.max():.3g}" for own in found.T], f"{name}, {size} runs"
            yield Figure(
                f"{case}: fresh RMSE",
                errors[name, size],
                detail=f"{ratios[name, size]:.2g} of the better peer's",
            )
            yield Figure(f"{case}: reported over fresh", reported, 1 / 1.5, 1.5, spans[2])
            yield Figure(f"{case}: fresh points inside", inside, 0.85, 0.96, spans[1])
        for size in SIZES if "remeshed arm" in names else ():
            right, ratio = np.median(list(pool.map(partial(hot_spots, size), seeds)), axis=0)
            yield Figure(f"arm, {size} runs: hot spot on the right feature", right, least=0.9)
            yield Figure(f"arm, {size} runs: error of the peak, over one number's", ratio, most=1)
            if "moved arm" in names:
                ratio = errors["remeshed arm", size] / errors["moved arm", size]
                yield Figure(f"arm, {size} runs: error with remeshing, over moved", ratio, most=2)
    if {*names} >= {*COMPARED}:
        mean = np.exp(np.mean([np.log(ratios[name, size]) for name in COMPARED for size in SIZES]))
        yield Figure(
            "error over the better peer's, geometric mean", mean, most=0.5, detail=", ".join(COMPARED)
        )
