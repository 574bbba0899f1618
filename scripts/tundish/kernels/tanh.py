"""A tanh that vectorises and is the same on every CPU.

Lambert's continued fraction gives tanh(x / 2^k) as a ratio of polynomials, and k uses of
tanh 2y = 2 tanh y / (1 + tanh² y) bring it back to x, all with a single division.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload
from numpy.polynomial import Polynomial

from tundish.kernels.jit import FLAGS
from tundish.kernels.vectors import clip, fma


class Approximation(NamedTuple):
    depth: int  # terms of the continued fraction
    doublings: int
    limit: float  # tanh is flat beyond this, to within the error
    error: float  # the tested bound on the absolute error


_INLINED: Any = FLAGS | {"forceinline": True}
SCHEMES = {32: Approximation(5, 1, 7.0, 3e-6), 64: Approximation(9, 2, 19.0, 1e-15)}


def _fraction(scheme: Approximation) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Coefficients, highest first, of p and q in tanh(x / 2^k) = x p(x²) / q(x²)."""
    step = 0.5**scheme.doublings
    square = Polynomial([0, step**2])
    upper, lower = Polynomial([0.0]), Polynomial([1.0])
    for term in range(scheme.depth, 0, -1):
        upper, lower = lower, (2 * term - 1) * lower + square * upper
    p, q = step * upper.trim().coef[::-1].astype(float), lower.trim().coef[::-1]
    return tuple(map(float, p / p[0])), tuple(map(float, q / p[0]))  # p starts with 1, which saves a product


def tanh(x: Any) -> Any:
    return np.tanh(x)


@overload(tanh, strict=False, jit_options=_INLINED)
def _tanh_of_vector(x: Any) -> Any:
    scheme = SCHEMES[x.dtype.bitwidth]
    (p, q), limit, doublings = _fraction(scheme), scheme.limit, scheme.doublings
    terms = len(p)

    def evaluate(x: Any) -> Any:
        x = clip(x, -limit, limit)
        square = x * x
        upper, lower = square + p[1], fma(q[0], square, q[1])
        for k in range(2, terms):
            upper, lower = fma(upper, square, p[k]), fma(lower, square, q[k])
        upper = upper * x
        for _ in range(doublings):
            upper, lower = (upper + upper) * lower, fma(upper, upper, lower * lower)
        return upper / lower

    return evaluate
