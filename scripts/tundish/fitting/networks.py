"""Networks as terms: one by a given recipe, or an ensemble of regularised ones."""

from collections.abc import Sequence

import numpy as np

from tundish.common import costs
from tundish.common.rounding import on_grid
from tundish.fitting.trainers import regularised
from tundish.fitting.trainers.fit import Fit, fit_weights
from tundish.fitting.trainers.recipe import Recipe
from tundish.kernels.jit import call_compiled
from tundish.kernels.network import aligned_zeros, padded, problem_of, weight_count
from tundish.model.scaling import fit_encoding, fit_output
from tundish.model.terms import Network, Term


def network_of(weights: np.ndarray, hidden: int) -> Network:
    layer = weights[: -hidden - 1].reshape(hidden, -1)
    return Network(layer[:, :-1], layer[:, -1], weights[-hidden - 1 : -1], float(weights[-1]))


def fit_recipe(
    x: np.ndarray,
    y: np.ndarray,
    levels: Sequence[int],
    recipe: Recipe,
    random: np.random.Generator,
    start: np.ndarray | None = None,
) -> tuple[Term, Fit]:
    encoding, output = fit_encoding(x, levels, recipe.input_range), fit_output(y, recipe.target_range)
    fit = fit_weights(encoding(x), output.scaled(y), recipe, random, start)
    description = f"{recipe.trainer} network of {recipe.hidden} nodes"
    return Term(description, 1.0, encoding, network_of(fit.weights, recipe.hidden), output), fit


def fit_ensemble(
    features: np.ndarray, y: np.ndarray, hidden: int, members: int, random: np.random.Generator
) -> Network:
    """A mean of networks. They start small, in tanh's nearly linear range, and bend as needed."""
    (rows, inputs), features, y = features.shape, on_grid(features), on_grid(y)
    size = weight_count(inputs, hidden)
    epochs = int(min(costs.EPOCHS, max(costs.FEWEST_EPOCHS, costs.LARGEST_WORK // (rows * size**2))))
    layers = random.normal(0, 1, (members, hidden, inputs + 1)) * np.append(
        np.full(inputs, inputs**-0.5), 0.5
    )
    starts = [
        layers.reshape(members, -1),
        random.normal(0, 0.1, (members, hidden)),
        np.full(members, y.mean()),
    ]
    weights, here = padded(np.column_stack(starts), float), problem_of(features, y, hidden, float)
    there = here._replace(activations=aligned_zeros(here.activations.shape, float), errors=here.errors.copy())
    expected = np.clip(
        [call_compiled(regularised.train, w, here, there, epochs) for w in weights], 1e-30, 1e30
    )
    shares = (1 / expected) / (1 / expected).sum()  # on exact data, some members end far behind the others
    layer = weights[:, : size - hidden - 1].reshape(members * hidden, -1)
    outputs = (weights[:, size - hidden - 1 : size - 1] * shares[:, None]).ravel()
    return Network(layer[:, :-1], layer[:, -1], outputs, float(shares @ weights[:, size - 1]))
