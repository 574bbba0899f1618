"""One fit of one network to scaled rows, by any trainer."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from tundish.fitting.trainers.genetic import genetic_start
from tundish.fitting.trainers.recipe import TRAINERS, Recipe, Trainer
from tundish.fitting.trainers.stopping import REASONS, Watch
from tundish.kernels.jit import call_compiled
from tundish.kernels.network import padded, problem_of, weight_count


class Fit(NamedTuple):
    weights: np.ndarray  # float64, in the kernels' order, without padding
    epochs: int
    reason: str
    genetic_trace: np.ndarray | None


def nguyen_widrow(
    random: np.random.Generator, inputs: int, hidden: int, input_range: tuple[float, float]
) -> np.ndarray:
    """Weights that spread the nodes' active regions, -2..2 for tanh, over the inputs' range."""
    magnitude = 2 * 0.7 * hidden ** (1 / inputs)
    slopes = random.uniform(-1, 1, (hidden, inputs))
    slopes *= magnitude / np.sqrt((slopes**2).sum(axis=1, keepdims=True))
    biases = magnitude * (np.linspace(-1, 1, hidden) if hidden > 1 else 0) * np.sign(slopes[:, 0])
    low, high = input_range
    slopes *= 2 / (high - low)
    biases -= slopes.sum(axis=1) * (low + high) / 2
    return np.concatenate([np.column_stack([slopes, biases]).ravel(), random.uniform(-1, 1, hidden + 1)])


def _options(trainer: Trainer, given: Mapping[str, float]) -> Any:
    """Options that this trainer lacks have no effect, as in MATLAB."""
    return trainer.defaults._make(float(given.get(name, value)) for name, value in trainer.options.items())


def fit_weights(
    x: np.ndarray, y: np.ndarray, recipe: Recipe, random: np.random.Generator, start: np.ndarray | None = None
) -> Fit:
    trainer, train = (
        TRAINERS[recipe.trainer],
        import_module(f"tundish.fitting.trainers.{recipe.trainer}").train,
    )
    precision = recipe.precision if recipe.precision in trainer.precisions else "float64"
    watched = np.zeros(len(x), bool)
    if recipe.early_stopping:
        watched[random.permutation(len(x))[: int(round(recipe.early_stopping * len(x)))]] = True
    problem = problem_of(x[~watched], y[~watched], recipe.hidden, precision)

    trace = None
    if start is None and recipe.genetic is not None:
        start, trace = genetic_start(problem, random, **recipe.genetic)
    elif start is None and recipe.start:
        start = random.uniform(-recipe.start, recipe.start, weight_count(x.shape[1], recipe.hidden))
    elif start is None:
        start = nguyen_widrow(random, x.shape[1], recipe.hidden, recipe.input_range)
    weights = padded(start, precision)
    watched_rows = problem_of(x[watched], y[watched], recipe.hidden, precision) if watched.any() else None
    watch = Watch(watched_rows or problem._replace(rows=0), weights.copy(), np.array([np.inf, 0.0]))
    epochs, reason = call_compiled(train, weights, problem, watch, _options(trainer, recipe.options))
    kept = weights if trainer.regularises and not watched.any() else watch.best_weights
    return Fit(kept[: weight_count(x.shape[1], recipe.hidden)].astype(float), epochs, REASONS[reason], trace)
