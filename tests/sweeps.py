"""A solver's responses on grids, arrays and composite designs, with fresh rows between their levels."""

from itertools import product

import numpy as np
import pandas as pd

from designs_of_experiments import DESIGNS

# The function, and the ends of its ranges. These were in view while the method was designed.
SOLVERS = {
    "plate": (
        lambda a, b, c: a / b**2 * (3 - 3.1 * c + 3.7 * c**2 - 1.5 * c**3) * np.exp(-b / 30),
        [1, 4, 0.1],
        [3, 12, 0.7],
    ),
    "kinetic": (lambda a, b, c: c * (1 - np.exp(-4e5 * np.exp(-2e4 / a) * b)), [1250, 2, 0.7], [1550, 25, 1]),
    "fin": (lambda a, b, c: np.sqrt(a * b) * np.tanh(c * np.sqrt(a / b)), [10, 50, 0.5], [100, 400, 4]),
    "hoop": (lambda a, b, c: a * ((b + c) ** 2 + b**2) / ((b + c) ** 2 - b**2), [1, 20, 2], [5, 60, 12]),
}
SHAPES = (3, 3, 3), (4, 5, 4), (5, 5, 5)


def grid(*shape):
    return np.array(list(product(*(np.linspace(0, 1, count) for count in shape))))


def array(levels, *generators):
    """An orthogonal array for a prime number of levels."""
    return (
        np.array(list(product(range(levels), repeat=len(generators[0]))))
        @ np.transpose(generators)
        % levels
        / (levels - 1)
    )


def coded_design(name):
    runs = DESIGNS[name][0]
    return (runs - runs.min()) / np.ptp(runs)


def sweep(solver, design, seed=0, noise=0.0):
    """The runs and fresh rows. `design` spans 0 to 1, and `noise` is a share of the response's spread."""
    (function, low, high), random = solver, np.random.default_rng(seed)
    tables = [low + unit * np.subtract(high, low) for unit in (design, random.random((500, len(low))))]
    size = noise * function(*tables[1].T).std()
    return tuple(
        pd.DataFrame(x, columns=list("abcdef"[: len(low)])).assign(
            y=function(*x.T) + random.normal(0, size, len(x))
        )
        for x in tables
    )


CASES = {
    f"{name} {'x'.join(map(str, shape))}": (solver, grid(*shape))
    for name, solver in SOLVERS.items()
    for shape in SHAPES
}
L9, L25 = array(3, (1, 0), (0, 1), (1, 1), (1, 2)), array(5, (1, 0), (0, 1), (1, 1), (1, 2))
L27 = array(3, (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))
_BUCKLING = (lambda a, b, c: 1 / (1 / (a * b**2) + c**2 / (1.7e5 * b**4)), [200, 10, 300], [500, 25, 900])
_EXCHANGER = (
    lambda a, b, c: c * -np.expm1(-a * (1 - b)) / (1 - b * np.exp(-a * (1 - b))),
    [0.5, 0.1, 40],
    [4, 0.9, 120],
)
_FRICTION = (lambda a, b: (1.8 * np.log10((b / 3.7) ** 1.11 + 6.9 / a)) ** -2.0, [1e4, 1e-4], [1e5, 5e-3])
_RADIATOR = (
    lambda a, b, c: 5.67e-8 * b * (a**4 - 293**4) + c * (a - 293) ** 1.25,
    [400, 0.2, 1],
    [900, 0.9, 4],
)
_WELD = (lambda a, b, c, d: d + a / c * np.exp(-b * c / 16), [900, 2, 2, 20], [2000, 8, 6, 200])
_SPRING = (
    lambda a, b, c, d: 2.55 * a * b / c**3 * (1 + 0.75 / (b / c - 1) + 0.615 * c / b) + d,
    [100, 20, 3, -100],
    [400, 40, 5, 50],
)
# These were written after the method was fixed, and nothing was tuned on them.
LATER_CASES = {
    "buckling 3x3x3": (_BUCKLING, grid(3, 3, 3)),
    "buckling 4x3x5": (_BUCKLING, grid(4, 3, 5)),
    "exchanger 3x3x3": (_EXCHANGER, grid(3, 3, 3)),
    "exchanger 5x4x2": (_EXCHANGER, grid(5, 4, 2)),
    "friction 4x4": (_FRICTION, grid(4, 4)),
    "friction 6x6": (_FRICTION, grid(6, 6)),
    "radiator 3x3x3": (_RADIATOR, grid(3, 3, 3)),
    "weld 3x3x3x3": (_WELD, grid(3, 3, 3, 3)),
    "spring L9": (_SPRING, L9),
    "weld L25": (_WELD, L25),
    "spring L27": (_SPRING, L27),
    "radiator, face-centred": (_RADIATOR, coded_design("face-centred composite, 3 factors")),
}
