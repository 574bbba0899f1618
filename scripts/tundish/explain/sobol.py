"""Sobol indices over the model's region. Inputs that are tied to one another count as one."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from tundish.explain.along import at_usual_places, usual_stations
from tundish.explain.space import Space
from tundish.model.curves import CurveModel
from tundish.model.fields import FieldModel
from tundish.model.surrogate import Surrogate

REPLICATES = 8  # independent scramblings, whose scatter gives the sampling error
CURVE_SAMPLES, STILL = 256, 0.01  # of a replicate; and a share of the curve's largest standard deviation


def sobol_replicates(
    function: Callable[[np.ndarray], np.ndarray],
    space: Space,
    random: np.random.Generator,
    samples: int = 1024,
) -> np.ndarray:
    """Replicate by (first order, total) by block of inputs; and by station, if `function` gives curves."""
    blocks, count = space.blocks, len(space.blocks)
    pool = space.sample(2 * samples, random) if count < len(space.axes) else None

    def settings(unit: np.ndarray) -> np.ndarray:
        x = np.empty((len(unit), len(space.axes)))
        for block, column in zip(blocks, unit.T, strict=True):
            if len(block) == 1 or pool is None:
                x[:, block[0]] = space.axes[block[0]].at(column)
            else:
                order = np.argsort(pool[:, block[0]], kind="stable")
                drawn = order[(column * (len(pool) - 1)).round().astype(int)]
                x[:, block] = pool[np.ix_(drawn, block)]
        return x

    def on_cube(unit: np.ndarray) -> np.ndarray:
        # A second, idle input and output keep scipy from squeezing away an axis of length one.
        return np.tile(function(settings(unit.T[:, :count])).T, (2, 1))

    uniform = [stats.uniform()] * max(count, 2)
    found = [
        stats.sobol_indices(func=on_cube, n=samples, dists=uniform, rng=random) for _ in range(REPLICATES)
    ]
    indices = np.array([(each.first_order, each.total_order) for each in found]).transpose(0, 1, 3, 2)
    stations = function(settings(np.zeros((1, count)))).shape[1:]
    return indices[:, :, :count, : indices.shape[-1] // 2].reshape(REPLICATES, 2, count, *stations)


def _by_place(
    model: CurveModel | FieldModel, space: Space, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The replicates, and the variance, at a curve's usual stations or a field's usual sites."""
    function = partial(at_usual_places, model)
    variances = function(space.sample(1024, random)).var(axis=0)
    # Where all runs agree, as at their start, there is only the model's own error to share out.
    moves = variances > STILL**2 * variances.max()
    return sobol_replicates(function, space, random, CURVE_SAMPLES) * moves, variances


def indices_along(model: Surrogate, space: Space, random: np.random.Generator) -> pd.DataFrame:
    """The content of sensitivity_along.csv."""
    tables = [pd.DataFrame()] * (not model.curves)
    for curve in model.curves:
        replicates, variances = _by_place(curve, space, random)
        indices = np.where(replicates.any(axis=(0, 1, 2)), replicates.mean(axis=0).clip(0, 1), np.nan)
        for name, block in zip(model.input_names, space.block_of, strict=True):
            key = {"response": curve.variable.name, "input": name, "at": usual_stations(curve)}
            shares = {"first_order": indices[:, block].min(axis=0), "total": indices[1, block]}
            tables.append(pd.DataFrame(key | shares | {"sd": np.sqrt(variances)}))
    return pd.concat(tables)


def _overall(
    model: Surrogate, space: Space, random: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each response's replicates and standard deviation. Stations and sites count by their variance."""
    for response in (each.explained for each in model.responses):
        replicates = sobol_replicates(response, space, random, 1024 if len(space.axes) <= 20 else 256)
        yield response.variable.name, replicates, float(response(space.sample(1024, random)).std())
    for each in model.wholes:
        replicates, variances = _by_place(each, space, random)
        weighted = replicates @ variances / max(variances.sum(), 1e-300)
        yield each.variable.name, weighted, float(np.sqrt(variances.mean()))


def sensitivity_table(
    model: Surrogate,
    space: Space,
    rmse: dict[str, float],
    random: np.random.Generator,
    unskilled: Collection[str] = (),
) -> pd.DataFrame:
    """The intervals hold the sampling error (90%) and the model's own.

    An index is the squared size of a projection of the response, so a model that errs by `rmse` moves its
    square root by at most about rmse over the response's standard deviation.

    Tied inputs each get their block's indices, with a range down to 0: any of them may be the one that acts.
    """
    tables, blocks, names = [], space.blocks, model.input_names
    block_of = space.block_of
    together = [" + ".join(names[k] for k in blocks[b]) if len(blocks[b]) > 1 else "" for b in block_of]
    alone, varied = np.array(together) == "", model.domain.low < model.domain.high
    for response, replicates, spread in _overall(model, space, random):
        sampling = stats.t.ppf(0.95, REPLICATES - 1) * stats.sem(replicates)
        indices = replicates.mean(axis=0).clip(0, 1)
        indices[0] = indices.min(axis=0)  # sampling error can put a first-order index above its total
        doubt = rmse[response] / max(spread, 1e-300)
        low = (np.sqrt((indices - sampling).clip(0)) - doubt).clip(0) ** 2
        high = (np.sqrt(indices + sampling) + doubt).clip(0, 1) ** 2
        indices, low, high = indices[:, block_of], low[:, block_of] * alone, high[:, block_of]
        if response in unskilled:
            indices[:, varied], low[:, varied], high[:, varied] = np.nan, 0, 1
        columns = {
            name + suffix: values[k]
            for suffix, values in (("", indices), ("_low", low), ("_high", high))
            for k, name in enumerate(("first_order", "total"))
        }
        tables.append(pd.DataFrame({"response": response, "input": names, **columns, "together": together}))
    return pd.concat(tables)
