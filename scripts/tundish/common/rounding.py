"""Keeping the last bits of a number, which differ between machines, out of what follows from it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

GRID = 2.0**-30  # far above the rounding of a number near 1, and far below anything that a fit resolves


def on_grid(values: Any, step: Any = GRID) -> Any:
    """Of scaled numbers. Training magnifies a last bit, and so must start from the same ones everywhere."""
    return np.rint(values / step) * step


def to_bits(values: np.ndarray, ranges: np.ndarray | float) -> np.ndarray:
    """On a grid that is as fine beside each value as `GRID` is beside 1, or beside its range if less."""
    sizes = np.minimum(np.abs(values), np.where(ranges, ranges, np.inf))
    return on_grid(values, np.ldexp(GRID, np.frexp(sizes)[1].clip(-900)))


def tied(values: Any, scale: float | None = None) -> Any:
    """A key for a stable sort or an argmax, under which numbers that only rounding parts are equal."""
    if scale is None:
        sizes = np.abs(np.asarray(values, float))
        scale = sizes[np.isfinite(sizes)].max(initial=0)
    return np.round(values / (GRID * (scale or 1.0)))


def mere_rounding(actual: np.ndarray) -> np.ndarray:
    """By value, the error up to which a prediction of it is exact. Positive ones may span decades."""
    return GRID * np.minimum(actual if actual.min() > 0 else np.full(len(actual), np.inf), np.ptp(actual))


def largest_first(items: Iterable[T], size: Callable[[T], float]) -> list[T]:
    """Those that only rounding parts keep their order."""
    listed = list(items)
    return [listed[k] for k in np.argsort(-tied(np.array([*map(size, listed)])), kind="stable")]


def to_digits(values: np.ndarray, digits: int = 10) -> np.ndarray:
    """In decimal, so that a number that the user typed stays as it is."""
    return np.reshape([float(f"{value:.{digits}g}") for value in values.ravel()], values.shape)
