"""How a response moves with one input, and with its most strongly interacting pair."""

from itertools import combinations

import numpy as np
import pandas as pd

from tundish.common.rounding import largest_first, tied
from tundish.explain.space import Space
from tundish.model.response import Link, ResponseModel
from tundish.model.surrogate import Surrogate

GRID = 21
PAIR_CANDIDATES = 5


def _swept(
    response: ResponseModel, space: Space, background: np.ndarray, inputs: list[int], grid: np.ndarray
) -> np.ndarray:
    """Grid point by background row. Inputs that are tied to the swept ones follow them."""
    x = np.tile(background, (len(grid), 1))
    x[:, inputs] = np.repeat(grid, len(background), axis=0)
    return response(space.settle(x, inputs)).reshape(len(grid), -1)


def _mean(response: ResponseModel, values: np.ndarray) -> np.ndarray:
    """Of each row. Over decades it is the geometric one, which the largest values do not rule."""
    return np.exp(np.log(values).mean(axis=1)) if response.link == Link.LOG else values.mean(axis=1)


def effect_table(model: Surrogate, space: Space, random: np.random.Generator) -> pd.DataFrame:
    """The mean over all other inputs, and the range of the middle 80% of their settings."""
    background, tables = space.sample(256, random), []
    for response in model.responses:
        for k, axis in enumerate(space.axes):
            values = _swept(response, space, background, [k], (grid := axis.grid(GRID))[:, None])
            low, high = np.quantile(values, [0.1, 0.9], axis=1)
            key = {"response": response.variable.name, "input": model.input_names[k], "value": grid}
            tables.append(pd.DataFrame({**key, "mean": _mean(response, values), "low": low, "high": high}))
    return pd.concat(tables or [pd.DataFrame(columns=["response", "input", "value", "mean", "low", "high"])])


def _interaction(response: ResponseModel, a: np.ndarray, b: np.ndarray, pair: tuple[int, int]) -> float:
    """The share of variance that needs both inputs (Liu and Owen's superset importance)."""

    def taking(*inputs: int) -> np.ndarray:
        return response(np.where(np.isin(np.arange(a.shape[1]), inputs), b, a))

    mixed = taking() - taking(pair[0]) - taking(pair[1]) + taking(*pair)
    return float(np.mean(mixed**2) / 4 / max(taking().var(), 1e-300))


def contour_table(
    model: Surrogate, space: Space, sensitivity: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """For each response, its mean over a grid of the two numeric, untied inputs that interact most."""
    a, b = space.sample(1024, random), random.permutation(space.sample(1024, random))
    untied = [block[0] for block in space.blocks if len(block) == 1]
    numeric = [k for k in untied if not model.inputs[k].levels and space.axes[k].low < space.axes[k].high]
    rows = []
    for response in model.responses if len(numeric) > 1 else ():
        name = response.variable.name
        total = sensitivity.loc[sensitivity["response"] == name, "total"].to_numpy()
        if np.isnan(total).any():
            continue
        leading = largest_first(numeric, total.__getitem__)[:PAIR_CANDIDATES]
        shares = {pair: _interaction(response.explained, a, b, pair) for pair in combinations(leading, 2)}
        # Where nothing interacts, the two that matter most are shown.
        pair = [*shares][tied(np.maximum([*shares.values()], 1e-3)).argmax()]
        grid = np.stack(np.meshgrid(*(space.axes[k].grid(GRID) for k in pair)), axis=-1).reshape(-1, 2)
        means = _mean(response, _swept(response, space, a[:64], list(pair), grid))
        inputs = [model.input_names[k] for k in pair]
        rows += [(name, *inputs, shares[pair], *point, mean) for point, mean in zip(grid, means, strict=True)]
    return pd.DataFrame(rows, columns=["response", "x_input", "y_input", "interaction", "x", "y", "mean"])
