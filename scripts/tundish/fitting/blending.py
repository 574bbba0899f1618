"""Weights for the candidates that finished the inner cross-validation, and what their blend held out."""

import numpy as np
from scipy.optimize import nnls

from tundish.fitting.candidates import Candidate
from tundish.fitting.inner import InnerFolds, witnesses
from tundish.model.intervals import HeldOutRows, Signs

LEAST_WEIGHT = 0.03  # lighter terms are dropped, which keeps the model small
SHRINKAGE = 4.0  # over the number of rows: how far the errors' covariance is drawn toward its diagonal


def blend_weights(errors: list[np.ndarray]) -> np.ndarray:
    """Weights, at least 0 and summing to 1, with the least error. Each scheme's errors count equally."""
    stacked = np.vstack([e / (np.linalg.norm(e, axis=0).min() or 1.0) for e in errors])
    sizes = np.maximum(np.linalg.norm(stacked, axis=0), 1e-12)
    ridge = np.sqrt(SHRINKAGE / min(len(e) for e in errors)) * np.eye(len(sizes))
    # Minimising |Ew|² + (Σw - 1)² over w ≥ 0 gives a multiple of the constrained optimum.
    system = np.vstack([stacked / sizes, ridge, sizes.min() / sizes])
    weights = nnls(system, np.append(np.zeros(len(system) - 1), 1.0))[0] / sizes
    weights[weights < min(LEAST_WEIGHT * weights.sum(), weights.max())] = 0
    return weights / weights.sum()


def voices(candidates: list[Candidate], errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Whose disagreement widens the intervals: the blend's members, and some unlike them."""
    sizes = np.maximum(np.linalg.norm(errors, axis=0), 1e-150)
    merit = witnesses(candidates, sizes) * (sizes.min() / sizes) ** 2
    return 0.25 * weights + 0.75 * merit / merit.sum()


def held_out_blend(trials: list[InnerFolds], own: InnerFolds) -> HeldOutRows:
    """The blend's held-out predictions, by weights that did not see the predicted rows' errors."""
    parts = own.fold if np.ptp(own.fold) else np.arange(len(own.fold)) % 2
    blended, disagreement = np.empty((2, len(parts)))
    for part in np.unique(parts):
        test = parts == part
        errors = [t.errors[~test] if t is own and np.ptp(parts) else t.errors for t in trials]
        weights = blend_weights(errors)
        blended[test] = own.predicted[test] @ weights
        squares = (own.predicted[test] - blended[test, None]) ** 2
        disagreement[test] = np.sqrt(squares @ voices(own.candidates, errors[-1], weights))
    return HeldOutRows(own.actual, Signs(blended, disagreement, own.distance, own.features), own.units)
