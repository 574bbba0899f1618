"""A fitted polynomial: its coefficients in coded and in actual units, and where it is flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from tundish.doe.classical.fit import LeastSquares
from tundish.doe.classical.terms import CURVATURE, Effect, EffectFactor, is_beyond_second_order

INTERCEPT = "Intercept"
_CANCELLED = 1e-12  # of the parts that a coefficient is the sum of


def _columns(fit: LeastSquares) -> Iterator[tuple[Effect, tuple[str, ...]]]:
    yield Effect(()), ()
    for term in fit.terms:
        yield from ((term, levels) for levels in term.column_levels(fit.axes))


def _name(fit: LeastSquares, term: Effect, levels: tuple[str, ...], actual: bool = False) -> str:
    if term.parts and term.parts[0].basis == "centre":
        return CURVATURE
    names = (
        (f"ln({fit.axes[k].name})" if actual and fit.axes[k].log else fit.axes[k].name)
        + level
        + "^2" * (basis == "square")
        for (k, basis), level in zip(term.parts, levels, strict=True)
    )
    return ":".join(names) or INTERCEPT


def _expanded(fit: LeastSquares, part: EffectFactor) -> list[tuple[EffectFactor | None, float]]:
    """A coded part, as multiples of parts in actual units."""
    if part.basis not in ("linear", "square"):
        return [(part, 1.0)]
    (centre, step), linear = fit.axes[part.input].centre_and_step, EffectFactor(part.input, "linear")
    if part.basis == "linear":
        return [(linear, 1 / step), (None, -centre / step)]
    return [(part, step**-2), (linear, -2 * centre / step**2), (None, (centre / step) ** 2)]


def actual_coefficients(fit: LeastSquares) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float, {_name(fit, *column, True): 0.0 for column in _columns(fit)})
    rounding: dict[str, float] = defaultdict(float)
    for (term, levels), coefficient in zip(_columns(fit), fit.coefficients, strict=True):
        for choice in product(*(_expanded(fit, part) for part in term.parts)):
            kept = [(part, level) for (part, _), level in zip(choice, levels, strict=True) if part]
            lesser = Effect(tuple(part for part, _ in kept))
            name = _name(fit, lesser, tuple(level for _, level in kept), True)
            multiple = np.prod([own for _, own in choice])
            found[name] += coefficient * multiple
            rounding[name] += _CANCELLED * abs(coefficient * multiple)
    return {name: value if abs(value) > rounding[name] else 0.0 for name, value in found.items()}


def regression_table(fit: LeastSquares) -> pd.DataFrame:
    errors = fit.result.bse if fit.error else np.full(len(fit.coefficients), np.nan)
    t, actual = fit.coefficients / errors, actual_coefficients(fit)
    table = pd.DataFrame(
        {
            "term": [_name(fit, *column) for column in _columns(fit)],
            "coefficient": fit.coefficients,
            "se": errors,
            "t": t,
            "p": 2 * stdtr(fit.spare, -np.abs(t)),
            "actual_term": [_name(fit, *column, True) for column in _columns(fit)],
        }
    )
    # Written out in actual units, a product also has the lesser products within it.
    lesser = [name for name in actual if name not in {*table["actual_term"]}]
    if lesser:
        table = pd.concat([table, pd.DataFrame({"term": lesser, "actual_term": lesser, "coefficient": 0.0})])
    return table.assign(actual=table["actual_term"].map(actual)).reset_index(drop=True)


class Stationary(NamedTuple):
    x: np.ndarray  # by input; NaN for categories and blocks, which are averaged
    value: float
    nature: str  # maximum, minimum or saddle
    eigenvalues: np.ndarray  # in coded units, largest first
    margins: np.ndarray  # half the confidence interval of each
    inside: bool  # of the region that the runs span

    @property
    def may_be_a_ridge(self) -> bool:
        """Whether the error leaves its nature open. One sure bend of each sign makes a saddle."""
        signs = np.sign(self.eigenvalues) * ~(np.abs(self.eigenvalues) <= self.margins)
        return not signs.all() and not {-1, 1} <= {*signs}


def curved_numbers(fit: LeastSquares) -> list[int]:
    """The inputs that are numbers, if the equation has the square of each and the product of every two."""
    numbers = [term.inputs[0] for term in fit.terms if term.kind(fit.axes) == "linear"]
    return numbers if all(term in fit.places for term in _bending(numbers).values()) else []


def _bending(numbers: Sequence[int]) -> dict[tuple[int, int], Effect]:
    """The squares and products, by their place in the matrix of second derivatives."""
    linear = [EffectFactor(k, "linear") for k in numbers]
    squares = {(i, i): Effect((EffectFactor(k, "square"),)) for i, k in enumerate(numbers)}
    return squares | {(i, j): Effect((linear[i], linear[j])) for i, j in combinations(range(len(numbers)), 2)}


def stationary_point(fit: LeastSquares) -> Stationary | None:
    """None unless the equation is a whole one of second order in the numbers, and is curved every way."""
    if not (numbers := curved_numbers(fit)) or any(map(is_beyond_second_order, fit.terms)):
        return None
    # How each coefficient enters the matrix.
    shares = np.zeros((len(numbers), len(numbers), len(fit.coefficients)))
    for (i, j), term in _bending(numbers).items():
        shares[i, j, fit.places[term]] = shares[j, i, fit.places[term]] = 1 if i == j else 0.5
    bends = shares @ fit.coefficients
    eigenvalues, directions = (each[..., ::-1] for each in np.linalg.eigh(bends))
    if np.abs(eigenvalues).min() <= 1e-9 * np.ptp(fit.y):
        return None
    # Along a fixed direction, the bend is a weighted sum of the coefficients.
    margins = np.array([fit.margin(np.einsum("i,j,ijc->c", way, way, shares)) for way in directions.T])
    slopes = fit.coefficients[[fit.places[Effect((EffectFactor(k, "linear"),))][0] for k in numbers]]
    coded = np.linalg.solve(bends, -slopes / 2)
    runs = np.column_stack([fit.axes[k].coded(fit.x[:, k]) for k in numbers])
    inside = (runs.min(axis=0) <= coded).all() and (coded <= runs.max(axis=0)).all()
    inside &= np.linalg.norm(coded) <= np.linalg.norm(runs, axis=1).max()
    x = np.full(len(fit.axes), np.nan)
    with np.errstate(all="ignore"):
        x[numbers] = [fit.axes[k].actual(z) for k, z in zip(numbers, coded, strict=True)]
        value = float(fit(x[None])[0])
    nature = "maximum" if eigenvalues[0] < 0 else "minimum" if eigenvalues[-1] > 0 else "saddle"
    return Stationary(x, value, nature, eigenvalues, margins, bool(inside))
