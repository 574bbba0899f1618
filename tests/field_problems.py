"""Fields whose truth is known, and how a model of them does on fresh runs."""

import meshlane
import numpy as np
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator

from tundish.api.folds import validated
from tundish.api.scores import scored
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.data.ingest.fields import fields_of, with_fields
from tundish.data.ingest.sources import RawRows
from tundish.data.snapshots import Shelved
from tundish.fitting.building import build_surrogate
from tundish.model.curves import Points
from tundish.validation.held_out import merged
from tundish.validation.skill import headline_scores
from tundish.validation.structure.units import find_units

PLATE = {"load": (50, 150), "radius": (0.6, 1.6), "centre": (-1.5, 1.5), "ratio": (-0.5, 0.8)}


def kirsch(points, load, radius, centre, ratio):
    """Von Mises' stress round a hole in a wide plate that is pulled along x, and `ratio` as hard along y."""
    x, y = points[:, 0] - centre, points[:, 1]
    a, angle = radius**2 / (x * x + y * y), 2 * np.arctan2(y, x)
    even, odd = load * (1 + ratio) / 2, load * (1 - ratio) / 2
    radial = even * (1 - a) + odd * (1 - 4 * a + 3 * a * a) * np.cos(angle)
    hoop = even * (1 + a) - odd * (1 + 3 * a * a) * np.cos(angle)
    shear = -odd * (1 + 2 * a - 3 * a * a) * np.sin(angle)
    return np.sqrt(radial**2 - radial * hoop + hoop**2 + 3 * shear**2)


def plate_mesh(radius, centre, rings=10, spokes=48):
    """Rings from the hole out to a 10 x 8 plate, and their quads. `spokes` is a multiple of 4."""
    share = np.arange(spokes) / spokes
    corners = np.array([(5, 4), (-5, 4), (-5, -4), (5, -4), (5, 4)])
    outer = np.column_stack([np.interp(4 * share, range(5), own) for own in corners.T])
    angles = 2 * np.pi * (share + 1 / 8)
    inner = np.column_stack([centre + radius * np.cos(angles), radius * np.sin(angles)])
    points = inner + np.linspace(0, 1, rings)[:, None, None] ** 1.6 * (outer - inner)
    grid = np.arange(rings * spokes).reshape(rings, spokes)
    turned = np.roll(grid, -1, axis=1)
    return points.reshape(-1, 2), np.stack([grid[:-1], grid[1:], turned[1:], turned[:-1]], axis=2).reshape(
        -1, 4
    )


def moved_plate(load, radius, centre, ratio):
    points, cells = plate_mesh(radius, centre)
    return {
        "points": points,
        "cells": cells,
        "S": kirsch(points, load, radius, centre, ratio),
        "area": 80 - np.pi * radius**2,
    }


def remeshed_plate(load, radius, centre, ratio):
    """Bare points, of another number and in another order each time."""
    random = np.random.default_rng(int(1e6 * load))
    points = random.permutation(
        plate_mesh(radius, centre, random.integers(14, 19), 4 * random.integers(14, 19))[0]
    )
    return {"points": points, "S": kirsch(points, load, radius, centre, ratio)}


def uniform(ranges, count, seed):
    low, high = np.array([*ranges.values()], float).T
    return low + (high - low) * np.random.default_rng(seed).random((count, len(ranges)))


def study_and_data(x, snapshots, features=(), seed=1):
    names, runs = [f"x{k}" for k in range(x.shape[1])], [str(k + 1) for k in range(len(x))]
    keys = {"table": "runs.csv", "inputs": names, "responses": ["S", *features], "over": "file"}
    study = load_config({"seed": seed, "studies": {"fields": keys}}).studies["fields"]
    given = {"S": [Shelved(lambda own=own: own) for own in snapshots]}
    rows = with_fields(study, RawRows("runs", runs, {}, {}, {}, "run", runs), given)
    numbers = [Scalar(Variable(name), rows.values[name]) for name in features]
    return study, Dataset(runs, [*map(Variable, names)], x, numbers + fields_of(study, rows, x)[0])


def fitted_and_scored(study, data, validate=True):
    units = find_units(data, study)
    model = build_surrogate(data, units.layout, study)
    if not validate:
        return model, None
    held_out = {name: merged(validated(study, data, units, name, baselines=False)) for name in units.schemes}
    return model, headline_scores(scored(data, units, held_out, model)["scores"])


def on_fresh_fields(model, x, snapshots, independently=False):
    """The RMSE, and the share of the points inside their intervals. A mesh of the run's own is compared
    where its nodes lie: `independently`, by scipy's linear interpolation."""
    field, squares, inside = model.fields[0], [], []
    for setting, (mesh, actual) in zip(x, snapshots, strict=True):
        if field.is_mapped and independently:
            sites, bands = field.mesh_at(setting).sites, np.transpose(field.whole(setting, model.domain)[:3])
            found = LinearNDInterpolator(sites, bands)(mesh.sites)
            value, low, high = np.where(
                np.isnan(found), NearestNDInterpolator(sites, bands)(mesh.sites), found
            ).T
        else:
            at = mesh.sites if field.is_mapped else np.arange(len(actual))
            value, low, high, _ = field.evaluate(
                Points(setting[None], np.zeros(len(at), int), at), model.domain
            )
        squares.append(np.mean((value - actual) ** 2))
        inside.append(np.mean((low <= actual) & (actual <= high)))
    return np.sqrt(np.mean(squares)), np.mean(inside)


def write_vtu(path, points, cells, on_cells=False, **arrays):
    data = (
        {"cell_data": {name: [own] for name, own in arrays.items()}} if on_cells else {"point_data": arrays}
    )
    grid = meshlane.Mesh(np.pad(points, [(0, 0), (0, 3 - points.shape[1])]), cells, **data)
    meshlane.vtu.write(str(path), grid, compression=None)
