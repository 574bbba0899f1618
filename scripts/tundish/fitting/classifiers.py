"""What an engineer would otherwise fit to an outcome: scikit-learn's classifiers."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tundish.common import costs
from tundish.fitting.baselines import Baseline, Predictor
from tundish.model.layout import TrainingRows
from tundish.model.scaling import fit_encoding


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
