"""Sums and updates of whole arrays, whose length is a multiple of LANES."""

from typing import Any

import numpy as np

from tundish.kernels.jit import inlined, jit
from tundish.kernels.vectors import LANES, filled_like, fma, load_lanes, store, total


@jit
def aligned_vector(length: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line. numba's own start on half of one, which splits wide loads."""
    memory = np.zeros(length + LANES, dtype)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // memory.itemsize
    return memory[start : start + length]


@jit
def spare(like: np.ndarray) -> np.ndarray:
    return aligned_vector(len(like), like.dtype)


@inlined
def dot(a: np.ndarray, b: np.ndarray) -> float:
    sums = filled_like(load_lanes(a, 0), 0.0)
    for k in range(0, len(a), LANES):
        sums = fma(load_lanes(a, k), load_lanes(b, k), sums)
    return np.float64(total(sums))


@inlined
def combine(out: np.ndarray, p: float, a: np.ndarray, q: float, b: np.ndarray) -> None:
    """out = p a + q b. `out` may be either of them."""
    for k in range(0, len(out), LANES):
        store(out, k, fma(p, load_lanes(a, k), q * load_lanes(b, k)))


@inlined
def scale(out: np.ndarray, p: float, a: np.ndarray) -> None:
    """out = p a."""
    for k in range(0, len(out), LANES):
        store(out, k, p * load_lanes(a, k))


@inlined
def copy(out: np.ndarray, a: np.ndarray) -> None:
    for k in range(0, len(out), LANES):
        store(out, k, load_lanes(a, k))
