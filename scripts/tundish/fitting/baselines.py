"""What an engineer would otherwise fit, for validation.csv to set beside the recommended model."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tundish.common import costs
from tundish.fitting.networks import fit_recipe
from tundish.fitting.steady_search import steady_minimum
from tundish.fitting.trainers.recipe import Recipe
from tundish.kernels.network import weight_count
from tundish.model import polynomials
from tundish.model.layout import TrainingRows
from tundish.model.scaling import fit_encoding

Predictor = Callable[[np.ndarray], np.ndarray]
Baseline = Callable[[TrainingRows, np.random.Generator], Predictor]

FITNET = Recipe("trainlm", 10, early_stopping=0.15)  # MATLAB's defaults, with its test share trained on too


def response_surface(rows: TrainingRows, _: np.random.Generator, degree: int) -> Predictor:
    encoding = fit_encoding(rows.x, rows.levels)
    surface = polynomials.fit_least_squares(encoding(rows.x), rows.y, degree)
    return lambda x: surface(encoding(x))


def fitnet(rows: TrainingRows, random: np.random.Generator) -> Predictor:
    return fit_recipe(rows.x, rows.y, rows.levels, FITNET, random)[0]


def stock_gaussian_process(rows: TrainingRows, random: np.random.Generator) -> Predictor:
    """scikit-learn's, with Matérn 5/2, a length scale per input, white noise and standardised data."""
    encoding = fit_encoding(rows.x, rows.levels)
    scaler = StandardScaler().fit(encoding(rows.x))
    features = scaler.transform(encoding(rows.x))
    searched, processes = np.sort(random.permutation(len(features))[: costs.SEARCH_ROWS]), []
    # To be fair to it: the default floor of 1e-5 on the noise is too high for simulated data, and a single
    # start sometimes ends on a poor peak of the likelihood.
    for noise in (1.0, 1e-2):
        kernel = ConstantKernel() * Matern(np.ones(features.shape[1]), nu=2.5) + WhiteKernel(
            noise, (1e-10, 10)
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            process = GaussianProcessRegressor(kernel, optimizer=steady_minimum, normalize_y=True)
            processes.append(process.fit(features[searched], rows.y[searched]))
    process = max(processes, key=lambda fitted: fitted.log_marginal_likelihood_value_)
    if len(features) > costs.SEARCH_ROWS:
        jitter = 1e-12 * process.kernel_.diag(features[:1])[0] + 1e-10
        process = GaussianProcessRegressor(process.kernel_, alpha=jitter, optimizer=None, normalize_y=True)
        process.fit(features, rows.y)
    return lambda x: process.predict(scaler.transform(encoding(x)))


def _usual_share(rows: TrainingRows, _: np.random.Generator) -> Predictor:
    return lambda x: np.full(len(x), (rows.y.sum() + 1) / (len(rows.y) + 2))


def _classifier(rows: TrainingRows, random: np.random.Generator, make: Callable[[], Any]) -> Predictor:
    """On standardised inputs."""
    if not np.ptp(rows.y):
        return _usual_share(rows, random)
    encoding = fit_encoding(rows.x, rows.levels)
    fitted = make_pipeline(StandardScaler(), make()).fit(encoding(rows.x), rows.y)
    return lambda x: fitted.predict_proba(encoding(x))[:, 1]


def _stock_classifier(rows: TrainingRows, random: np.random.Generator) -> Predictor:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _classifier(rows, random, lambda: GaussianProcessClassifier(1.0 * RBF()))


def classifiers_for(rows: int) -> dict[str, Baseline]:
    chosen: dict[str, Baseline] = {"usual_share": _usual_share}
    chosen["logistic"] = partial(_classifier, make=LogisticRegression)
    return chosen | ({"process_classifier": _stock_classifier} if rows <= costs.SEARCH_ROWS else {})


def baselines_for(rows: int, features: int) -> dict[str, Baseline]:
    """Those that a table of this size can afford."""
    chosen: dict[str, Baseline] = {"linear": partial(response_surface, degree=1)}
    if polynomials.affordable(features, 2):
        chosen["quadratic"] = partial(response_surface, degree=2)
    if rows <= costs.LARGE:
        chosen["gaussian_process"] = stock_gaussian_process
    if rows <= costs.LARGE or weight_count(features, FITNET.hidden) <= costs.MOST_WEIGHTS:
        chosen["fitnet"] = fitnet
    return chosen
