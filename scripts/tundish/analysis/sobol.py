"""Sobol indices over the model's region. Inputs that are tied to one another count as one."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from scipy import stats

from tundish.analysis.space import Space
from tundish.models.surrogate import Surrogate

REPLICATES = 8  # independent scramblings, whose scatter gives the sampling error


def sobol_replicates(
    function: Callable[[np.ndarray], np.ndarray],
    space: Space,
    random: np.random.Generator,
    samples: int = 1024,
) -> np.ndarray:
    """Replicate by (first order, total) by block of inputs."""
    blocks, count = space.blocks, len(space.blocks)
    pool = space.sample(2 * samples, random) if count < len(space.axes) else None

    def settings(unit: np.ndarray) -> np.ndarray:
        x = np.empty((len(unit), len(space.axes)))
        for block, column in zip(blocks, unit.T, strict=True):
            if len(block) == 1 or pool is None:
                x[:, block[0]] = space.axes[block[0]].at(column)
            else:
                drawn = np.argsort(pool[:, block[0]], kind="stable")[
                    (column * (len(pool) - 1)).round().astype(int)
                ]
                x[:, block] = pool[np.ix_(drawn, block)]
        return x

    def on_cube(unit: np.ndarray) -> np.ndarray:
        # A second, idle input and output keep scipy from squeezing away an axis of length one.
        return np.tile(function(settings(unit.T[:, :count])), (2, 1))

    uniform = [stats.uniform()] * max(count, 2)
    found = [
        stats.sobol_indices(func=on_cube, n=samples, dists=uniform, rng=random) for _ in range(REPLICATES)
    ]
    return np.array([(indices.first_order[0, :count], indices.total_order[0, :count]) for indices in found])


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
    block_of = np.array([next(b for b, block in enumerate(blocks) if k in block) for k in range(len(names))])
    together = [" + ".join(names[k] for k in blocks[b]) if len(blocks[b]) > 1 else "" for b in block_of]
    alone, varied = np.array(together) == "", model.domain.low < model.domain.high
    for response in model.responses:
        replicates = sobol_replicates(response, space, random, 1024 if len(space.axes) <= 20 else 256)
        sampling = stats.t.ppf(0.95, REPLICATES - 1) * stats.sem(replicates)
        indices = replicates.mean(axis=0).clip(0, 1)
        indices[0] = indices.min(axis=0)  # sampling error can put a first-order index above its total
        doubt = rmse[response.variable.name] / max(response(space.sample(1024, random)).std(), 1e-300)
        low = (np.sqrt((indices - sampling).clip(0)) - doubt).clip(0) ** 2
        high = (np.sqrt(indices + sampling) + doubt).clip(0, 1) ** 2
        indices, low, high = indices[:, block_of], low[:, block_of] * alone, high[:, block_of]
        if response.variable.name in unskilled:
            indices[:, varied], low[:, varied], high[:, varied] = np.nan, 0, 1
        columns = {
            name + suffix: values[k]
            for suffix, values in (("", indices), ("_low", low), ("_high", high))
            for k, name in enumerate(("first_order", "total"))
        }
        tables.append(
            pd.DataFrame(
                {"response": response.variable.name, "input": names, **columns, "together": together}
            )
        )
    return pd.concat(tables)
