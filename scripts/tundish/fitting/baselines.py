"""What an engineer would otherwise fit, for validation.csv to set beside the recommended model."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tundish.common import costs
from tundish.fitting.gaussian_process import likeliest_covariance, posterior_mean
from tundish.fitting.networks import fit_recipe
from tundish.fitting.trainers.recipe import Recipe
from tundish.kernels.network import weight_count
from tundish.model import polynomials
from tundish.model.layout import TrainingRows
from tundish.model.scaling import fit_encoding, fit_output

Predictor = Callable[[np.ndarray], np.ndarray]
Baseline = Callable[[TrainingRows, np.random.Generator], Predictor]

FITNET = Recipe("trainlm", 10, early_stopping=0.15)  # MATLAB's defaults, with its test share trained on too


def response_surface(rows: TrainingRows, _: np.random.Generator, degree: int) -> Predictor:
    encoding = fit_encoding(rows.x, rows.levels)
    surface = polynomials.fit_least_squares(encoding(rows.x), rows.y, degree)
    return lambda x: surface(encoding(x))


def fitnet(rows: TrainingRows, random: np.random.Generator) -> Predictor:
    return fit_recipe(rows.x, rows.y, rows.levels, FITNET, random)[0]


def plain_gaussian_process(rows: TrainingRows, random: np.random.Generator) -> Predictor:
    """The one of textbooks and of scikit-learn, on standardised inputs."""
    encoding = fit_encoding(rows.x, rows.levels)
    features = encoding(rows.x)
    centre, spread = features.mean(axis=0), np.where(np.ptp(features, axis=0), features.std(axis=0), 1)
    features = (features - centre) / spread
    covariance = likeliest_covariance(features, fit_output(rows.y).scaled(rows.y), random)
    process = posterior_mean(features, rows.y, covariance)
    return lambda x: process((encoding(x) - centre) / spread)


def baselines_for(rows: int, features: int) -> dict[str, Baseline]:
    """Those that a table of this size can afford."""
    chosen: dict[str, Baseline] = {"linear": partial(response_surface, degree=1)}
    if polynomials.affordable(features, 2):
        chosen["quadratic"] = partial(response_surface, degree=2)
    if rows <= costs.LARGE:
        chosen["gaussian_process"] = plain_gaussian_process
    if rows <= costs.LARGE or weight_count(features, FITNET.hidden) <= costs.MOST_WEIGHTS:
        chosen["fitnet"] = fitnet
    return chosen
