"""As numpy's, whose checks would take most of the time in the many small fits of a cross-validation."""

import numpy as np


def mean(values: np.ndarray) -> float:
    return values.sum() / len(values)


def median(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Of values that are not NaN."""
    ordered, count = np.sort(values, axis), values.shape[axis]
    return (ordered.take((count - 1) // 2, axis) + ordered.take(count // 2, axis)) / 2
