"""Which terms a design can estimate. The responses have no say."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from tundish.doe.classical.experiment import DesignedRuns, FactorAxis
from tundish.doe.classical.span import MOST_COLUMNS, NOTHING, Subspace, inflation
from tundish.doe.classical.terms import Effect, EffectFactor
from tundish.errors import TundishError

_MOST_TRIED = 800  # interactions
_HIGHEST_ORDER = 4
# Scattered runs balance nothing. With fewer for each coefficient, a polynomial follows its own misfit.
RUNS_A_COEFFICIENT = 5
_MOST_INFLATION = 5  # beyond it, a design with no name is no better than scattered runs
_LEAST_OWN = 0.1  # of the squares' variation, apart from the mean: less inflates a variance a hundredfold

Chosen = Sequence[Sequence[str]] | None  # the config's interactions, each by its inputs' names


@dataclass(frozen=True)
class LinearModel:
    terms: list[Effect]
    pooled: tuple[Effect, ...] = ()  # interactions that are shown, and serve as the error
    surface: bool = False  # the terms are those of a second-order equation


def _blocks(experiment: DesignedRuns) -> list[Effect]:
    return [Effect((EffectFactor(k, "levels"),)) for k in experiment.blocks]


def main_parts(experiment: DesignedRuns, basis: str) -> list[EffectFactor]:
    """Categories, and numbers with no more levels than the polynomial has coefficients, go by level."""
    most = {"levels": math.inf, "cubic": 4, "quadratic": 3, "linear": 0}[basis]
    axes = experiment.axes
    return [
        EffectFactor(k, basis if axes[k].numeric and len(axes[k].levels) > most else "levels")
        for k in experiment.factors
    ]


def crossed_terms(parts: Sequence[EffectFactor], order: int) -> Iterator[Effect]:
    if math.comb(len(parts), order) <= _MOST_TRIED:
        yield from map(Effect, combinations(parts, order))


def _singly(parts: Iterable[EffectFactor]) -> list[Effect]:
    return [Effect((part,)) for part in parts]


def _chosen_terms(
    axes: Sequence[FactorAxis], parts: Sequence[EffectFactor], chosen: Sequence[Sequence[str]]
) -> list[Effect]:
    return [Effect(tuple(part for part in parts if axes[part.input].name in names)) for names in chosen]


def _add_interactions(
    span: Subspace, parts: Sequence[EffectFactor], chosen: Chosen, order: int, overlap: float
) -> None:
    if chosen is not None:
        for names, term in zip(chosen, _chosen_terms(span.axes, parts, chosen), strict=True):
            if len(term.parts) < len(names) or not span.add(term):
                raise TundishError(
                    f"The design cannot tell the interaction of {' and '.join(names)} from the other terms. "
                    "Take it out of `anova.interactions`."
                )
        return
    for size in range(2, order + 1):
        for term in crossed_terms(parts, size):
            # An interaction comes only after all those within it.
            within = {*combinations(term.inputs, size - 1)} <= {known.inputs for known in span.terms}
            if within and span.has_room_for(term):
                span.add(term, overlap)


def _array_model(experiment: DesignedRuns, replicated: bool, rows: int, chosen: Chosen) -> LinearModel | None:
    pattern, axes = experiment.pattern, experiment.axes
    centred = bool(pattern and pattern.centred)
    parts = main_parts(experiment, "linear" if centred else "levels")
    span = Subspace(experiment, [*_blocks(experiment), *_singly(parts)])
    if not span.whole and not (pattern and pattern.complete):
        return None
    if centred:
        curved = [k for k in experiment.factors if len(axes[k].levels) == 3 and axes[k].numeric]
        span.add(Effect(tuple(EffectFactor(k, "centre") for k in curved)))
    plain = list(span.terms)
    # An interaction that is partly aliased, as in an L12 or L18, would change the main effects.
    exact = pattern is not None and pattern.complete and not experiment.blocks
    overlap = NOTHING if exact else 0.01 if pattern and pattern.complete else 0.4
    _add_interactions(span, parts, chosen, _HIGHEST_ORDER if replicated else 2, overlap)
    if rows > span.basis.shape[1] or chosen is not None:
        return LinearModel(span.terms)
    return LinearModel(plain, tuple(span.terms[len(plain) :]))


def squares_of(experiment: DesignedRuns) -> list[Effect]:
    axes = experiment.axes
    centred = experiment.pattern is not None and experiment.pattern.centred
    curved = [k for k in experiment.factors if axes[k].numeric and len(axes[k].levels) > 2 and not centred]
    return _singly(EffectFactor(k, "square") for k in curved)


def lacks_centre(experiment: DesignedRuns) -> bool:
    """Whether the runs of each block lie about equally far from the centre.

    A sum of the squares is then constant but for rounding, and cannot be told from the mean.
    """
    if experiment.scattered or len(squares := squares_of(experiment)) < 2:
        return False
    columns = np.hstack([term.columns(experiment.axes, experiment.settings) for term in squares])
    sizes, known = columns.std(axis=0) * len(columns) ** 0.5, Subspace(experiment, _blocks(experiment)).basis
    columns = (columns - known @ (known.T @ columns)) / sizes
    variances, sums = np.linalg.eigh(columns.T @ columns)
    weights = sums[:, 0] * np.sign(sums[:, 0].sum())
    # A difference of squares that is constant has another cause, which no centre run removes.
    return bool(variances[0] < _LEAST_OWN**2 and weights.min() > -_LEAST_OWN)


def _second_order(experiment: DesignedRuns) -> tuple[list[EffectFactor], list[Effect]]:
    parts, squares = main_parts(experiment, "linear"), squares_of(experiment)
    squares = squares[:-1] if lacks_centre(experiment) else squares
    return parts, [*_blocks(experiment), *_singly(parts), *squares]


def _surface_model(experiment: DesignedRuns, chosen: Chosen) -> LinearModel | None:
    parts, terms = _second_order(experiment)
    span = Subspace(experiment, terms)
    _add_interactions(span, parts, chosen, 2, 1.0)
    full = span.whole and (chosen is not None or len(span.terms) == len(terms) + math.comb(len(parts), 2))
    return LinearModel(span.terms, surface=True) if full or experiment.pattern else None


def _main_terms(experiment: DesignedRuns, basis: str) -> list[Effect]:
    return [*_blocks(experiment), *_singly(main_parts(experiment, basis))]


def _width(experiment: DesignedRuns, terms: Iterable[Effect]) -> int:
    """The number of coefficients, with the intercept."""
    return 1 + sum(term.width(experiment.axes) for term in terms)


def runs_for_slopes(experiment: DesignedRuns) -> int:
    """The fewest scattered runs that support any analysis."""
    return RUNS_A_COEFFICIENT * _width(experiment, _main_terms(experiment, "linear"))


def _scattered_model(experiment: DesignedRuns, chosen: Chosen) -> LinearModel:
    """The richest model that the runs can afford, or else slopes. Squares go first, and then products."""
    slopes = main_parts(experiment, "linear")
    most = min(len(experiment.settings) / RUNS_A_COEFFICIENT, MOST_COLUMNS)
    products = (
        [*crossed_terms(slopes, 2)] if chosen is None else _chosen_terms(experiment.axes, slopes, chosen)
    )
    curved = ("levels", "cubic", "quadratic")
    forms = [*product(curved, [True]), *product(curved, [chosen is not None]), ("linear", True)]
    for basis, crossed in forms:
        terms = _main_terms(experiment, basis)
        is_affordable = _width(experiment, terms + products * crossed) <= most
        if is_affordable and (span := Subspace(experiment, terms)).whole:
            break
    else:
        span, crossed = Subspace(experiment, _main_terms(experiment, "linear")), chosen is not None
    if crossed:
        _add_interactions(span, slopes, chosen, 2, 0.5)
    return LinearModel(span.terms)


def main_effects_model(experiment: DesignedRuns) -> LinearModel:
    """An effect per level where the runs tell them apart, else the highest polynomial that leaves error."""
    if experiment.scattered:
        return _scattered_model(experiment, [])
    for basis in ("levels", "cubic", "quadratic", "linear"):
        span = Subspace(experiment, _main_terms(experiment, basis))
        if span.whole and (basis == "levels" or span.spare >= len(span.x) / 4):
            break
    return LinearModel(span.terms)


def _damaged_model(experiment: DesignedRuns, chosen: Chosen) -> LinearModel:
    """For an array that has lost too many runs for an effect per level."""
    span = Subspace(experiment, (plain := main_effects_model(experiment)).terms)
    _add_interactions(span, main_parts(experiment, "linear"), chosen, 2, 0.5)
    return LinearModel(span.terms) if chosen is not None or span.spare >= len(span.x) / 2 else plain


def choose_model(experiment: DesignedRuns, replicated: bool, rows: int, chosen: Chosen) -> LinearModel:
    if pattern := experiment.pattern:
        if pattern.kind == "array":
            return _array_model(experiment, replicated, rows, chosen) or _damaged_model(experiment, chosen)
        return _surface_model(experiment, chosen) or _damaged_model(experiment, chosen)
    if not experiment.scattered:
        axes = (experiment.axes[k] for k in experiment.factors)
        curved = any(axis.numeric and len(axis.levels) > 2 for axis in axes)
        model = _surface_model(experiment, chosen) if curved else None
        model = model or _array_model(experiment, replicated, rows, chosen)
        if model and (chosen is not None or inflation(experiment, model.terms) <= _MOST_INFLATION):
            return model
    return _scattered_model(experiment, chosen)


def model_for(experiment: DesignedRuns, x: np.ndarray, chosen: Chosen) -> LinearModel:
    """`x` has a row for each observation."""
    # Centre points repeat one setting, and leave the higher interactions untested all the same.
    replicated = len(x) >= 1.75 * len(np.unique(x[:, experiment.factors], axis=0))
    return choose_model(experiment, replicated, len(x), chosen)


def equation_terms(experiment: DesignedRuns, model: LinearModel) -> list[Effect]:
    """A polynomial of up to second order in each number, with the model's curves and interactions."""
    if model.surface:
        return model.terms
    parts, terms = _second_order(experiment)
    straight = {t.inputs for t in model.terms if t.kind(experiment.axes) == "linear"}
    terms = [t for t in terms if t.kind(experiment.axes) != "square" or t.inputs not in straight]
    crossed = [term.inputs for term in model.terms if term.kind(experiment.axes) == "interaction"]
    # A pair that serves as the error by level still leaves some as a product of two slopes.
    wide = [term.inputs for term in model.pooled if term.width(experiment.axes) > 1]
    products = [Effect(tuple(part for part in parts if part.input in inputs)) for inputs in (*crossed, *wide)]
    curvature = [term for term in model.terms if term.kind(experiment.axes) == "curvature"]
    return Subspace(experiment, [*terms, *curvature, *products]).terms
