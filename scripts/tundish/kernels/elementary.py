"""exp and log from sums and products alone, which round alike on every machine.

The C library's differ in the last bit between CPUs. A search magnifies that, and then stops elsewhere
along a flat valley.
"""

import math
from decimal import Decimal

import numpy as np

from tundish.kernels.jit import jit

_PARTS = 64  # of a doubling
_LN2 = float(Decimal(2).ln())
_HEAD = round(_LN2 * 2**32) / 2**32  # so short that its multiples are exact
_TAIL = float(Decimal(2).ln() - Decimal(_HEAD))
_ROOTS = np.array([float(2 ** (Decimal(k) / _PARTS)) for k in range(_PARTS)])
_DOUBLINGS = np.ldexp(1.0, np.arange(-1020, 1021))


@jit
def _factors(x: float) -> tuple[float, float]:
    """a and b, where exp(x) is a (1 + b)."""
    if not -700.0 < x < 700.0:
        return math.exp(x), 0.0
    k = math.floor(x * (_PARTS / _LN2) + 0.5)
    r = (x - k * (_HEAD / _PARTS)) - k * (_TAIL / _PARTS)
    square = r * r
    rest = r + square * ((0.5 + r * (1 / 6)) + square * ((1 / 24 + r * (1 / 120)) + square * (1 / 720)))
    return _ROOTS[k % _PARTS] * _DOUBLINGS[k // _PARTS + 1020], rest


@jit
def exp(x: float) -> float:
    whole, rest = _factors(x)
    return whole + whole * rest if rest else whole


@jit
def expm1(x: float) -> float:
    whole, rest = _factors(x)
    return (whole - 1.0) + whole * rest if rest else whole - 1.0


@jit
def log(x: float) -> float:
    if not 0.0 < x < math.inf:
        return math.log(x)
    fraction, doublings = math.frexp(x)
    if fraction < 0.7071:
        fraction, doublings = 2.0 * fraction, doublings - 1
    s = (fraction - 1.0) / (fraction + 1.0)
    square, series = s * s, 0.0
    for odd in range(21, 0, -2):
        series = series * square + 2.0 / odd
    return doublings * _HEAD + (s * series + doublings * _TAIL)
