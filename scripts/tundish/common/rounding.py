"""Keeping the last bits of a number, which differ between machines, out of what follows from it."""

from typing import Any

import numpy as np

GRID = 2.0**-30  # far above the rounding of a number near 1, and far below anything that a fit resolves


def on_grid(values: Any, step: float = GRID) -> Any:
    """Of scaled numbers. Training magnifies a last bit, and so must start from the same ones everywhere."""
    return np.rint(values / step) * step


def tied(values: Any, scale: float | None = None) -> Any:
    """A key for a stable sort or an argmax, under which numbers that only rounding parts are equal."""
    if scale is None:
        sizes = np.abs(np.asarray(values, float))
        scale = sizes[np.isfinite(sizes)].max(initial=0)
    return np.round(values / (GRID * (scale or 1.0)))


def to_digits(values: np.ndarray, digits: int = 10) -> np.ndarray:
    """In decimal, so that a number that the user typed stays as it is."""
    return np.reshape([float(f"{value:.{digits}g}") for value in values.ravel()], values.shape)
