"""A solver's responses on grids, arrays and composite designs, with fresh rows between their levels."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import erfc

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
# These were in view too.
MIXED_CASES = {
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


def spaced(*axes):
    """A grid on these levels of each input."""
    return np.array(list(product(*((np.array(axis) - axis[0]) / np.ptp(axis) for axis in axes))))


_FOURS = np.array([[0, 2, 3, 1], [0, 3, 1, 2]])  # times 2 and times 3, in the field of four elements
L16 = np.array([[i, j, i ^ j, *(_FOURS[:, i] ^ j)] for i, j in product(range(4), repeat=2)]) / 3
_L27_OF_FIVE = array(3, (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (1, 1, 2))
_CHANNEL = (lambda a, b, c: (a * b) ** (5 / 3) / (a + 2 * b) ** (2 / 3) * c**0.5, [1, 0.2, 1], [6, 2, 9])
_CARBURISING = (lambda a, b, c: 0.2 + c * erfc(a / (0.5 * np.sqrt(b))), [0.2, 2, 0.6], [1.2, 12, 1.1])
_BRAYTON = (
    lambda a, b, c: c * b * (1 - a**-0.286) - 290 * (a**0.286 - 1) / c,
    [4, 1000, 0.78],
    [24, 1600, 0.92],
)
_CRACK = (lambda a, b: a * np.sqrt(np.pi * b / np.cos(np.pi * b / 100)), [50, 4], [200, 35])
_CATENARY = (lambda a, b: a * (np.cosh(b / (2 * a)) - 1), [40, 30], [200, 120])
_SLOPE = (
    lambda a, b, c, d: a / (18 * d * np.sin(b) * np.cos(b)) + np.tan(c) / np.tan(b),
    [2, 0.3, 0.4, 2],
    [20, 0.75, 0.7, 6],
)
_BOLT = (
    lambda a, b, c, d: a * (d / 2 * (1.5 + np.pi * b * d) / (np.pi * d - 1.5 * b) + 0.65 * c * d),
    [10, 0.08, 0.08, 8],
    [40, 0.25, 0.25, 16],
)
_ROCKET = (
    lambda a, b, c, d, e: 9.81 * (a * np.log(1 + b / (c + d)) - e),
    [250, 20, 2, 0.5, 60],
    [350, 60, 6, 4, 150],
)
_FILTER = (
    lambda a, b, c, d: -10 * np.log10((1 + a / d) ** 2 + (6.28e-3 * a * b * c) ** 2),
    [1, 10, 1, 10],
    [5, 47, 8, 50],
)
_FORGING = (
    lambda a, b, c: 80 * np.arcsinh((b * np.exp(36000 / a) / 1e12) ** 0.2) * (1 + 2 * c),
    [1150, 0.1, 0.05],
    [1450, 10, 0.4],
)
# These were run once before the method was fixed. A third entry is the noise.
TRIED_CASES = {
    "channel 4x4x3": (_CHANNEL, grid(4, 4, 3)),
    "carburising 5x4x3": (_CARBURISING, grid(5, 4, 3)),
    "Brayton 3x3x3": (_BRAYTON, grid(3, 3, 3)),
    "crack 3x7": (_CRACK, grid(3, 7)),
    "catenary, uneven 5x4": (_CATENARY, spaced([40, 60, 100, 150, 200], [30, 50, 80, 120])),
    "slope 3x4x3x3": (_SLOPE, grid(3, 4, 3, 3)),
    "rocket 3x3x3x3x3": (_ROCKET, grid(3, 3, 3, 3, 3)),
    "forging, uneven 4x5x3": (_FORGING, spaced([1150, 1250, 1350, 1450], [0.1, 0.5, 1, 5, 10], [5, 20, 40])),
    "noisy crack 5x5": (_CRACK, grid(5, 5), 0.03),
    "bolt L9": (_BOLT, L9),
    "filter L16": (_FILTER, L16[:, :4]),
    "slope L25": (_SLOPE, L25),
    "rocket L27": (_ROCKET, _L27_OF_FIVE),
    "noisy channel L16": (_CHANNEL, L16[:, :3], 0.05),
    "carburising, face-centred": (_CARBURISING, coded_design("face-centred composite, 3 factors")),
    "noisy Brayton, rotatable": (_BRAYTON, coded_design("rotatable composite, 3 factors"), 0.02),
}
_PUMP = (lambda a, b, c: np.sqrt((40 * a**2 - b) / (c + 2)), [0.8, 2, 1], [1.2, 15, 9])
_SECANT = (lambda a, b, c: a * (1 + b / np.cos(c * np.sqrt(a / 8e5))), [20, 0.1, 30], [90, 1, 100])
_ORIFICE = (lambda a, b: (0.6 + 0.03 * a**2.1) * a**2 * np.sqrt(b / (1 - a**4)), [0.25, 5], [0.75, 50])
_ANTOINE = (lambda a, b: b * np.exp(16.9 - 3800 / (a - 42) + 1.6 * (1 - b) ** 2), [300, 0.1], [360, 0.9])
_PELLET = (
    lambda a, b, c: 3 * c / a * (np.sqrt(b * c) / np.tanh(a * np.sqrt(b / c)) - c / a),
    [1, 1, 1],
    [4, 6, 3],
)
_GOODMAN = (lambda a, b, c, d: 1 / (a / (0.45 * c * d) + b / c), [40, 0, 500, 0.6], [160, 200, 900, 0.95])
_COST = (
    lambda a, b, c, d, e: (a * b / (1 - (1 + b) ** -c) + d) / e,
    [800, 0.03, 10, 10, 2],
    [1600, 0.1, 30, 50, 4],
)
# These were written after the method was fixed, and nothing was tuned on them.
LATER_CASES = {
    "pump 4x3x4": (_PUMP, grid(4, 3, 4)),
    "secant 5x3x6": (_SECANT, grid(5, 3, 6)),
    "orifice 7x4": (_ORIFICE, grid(7, 4)),
    "vapour, uneven 4x5": (_ANTOINE, spaced([300, 315, 335, 360], [0.1, 0.2, 0.4, 0.6, 0.9])),
    "catalyst 3x3x3": (_PELLET, grid(3, 3, 3)),
    "Goodman 4x4x3x3": (_GOODMAN, grid(4, 4, 3, 3)),
    "noisy orifice 4x3": (_ORIFICE, grid(4, 3), 0.02),
    "pump L9": (_PUMP, L9[:, :3]),
    "noisy Goodman L16": (_GOODMAN, L16[:, :4], 0.03),
    "secant L25": (_SECANT, L25[:, :3]),
    "cost L27": (_COST, _L27_OF_FIVE),
    "catalyst, rotatable": (_PELLET, coded_design("rotatable composite, 3 factors")),
}
