"""The effects that a design cannot tell apart."""

from typing import NamedTuple

import numpy as np

from tundish.doe.classical.experiment import DesignedRuns
from tundish.doe.classical.model import LinearModel, crossed_terms, main_parts, squares_of
from tundish.doe.classical.span import Subspace

_MOST_ALIASES, _MOST_SETTINGS = 6, 800
_WHOLLY = 0.99  # of a term's variation. Rounded levels keep it from 1


class Aliases(NamedTuple):
    """Names of terms, the closest first."""

    wholly: list[str]
    partly: list[str]

    def __str__(self) -> str:
        names = [*self.wholly, *(f"{name} (partly)" for name in self.partly)]
        more = [f"{len(names) - _MOST_ALIASES} more"] * (len(names) > _MOST_ALIASES)
        return ", ".join([*names[:_MOST_ALIASES], *more])


def aliases(experiment: DesignedRuns, model: LinearModel) -> dict[str, Aliases]:
    """By term: those outside the model whose effects it would also show. In part, only for a whole array."""
    if experiment.scattered or len(experiment.settings) > _MOST_SETTINGS:
        return {}
    axes, shown, pattern = experiment.axes, [*model.terms, *model.pooled], experiment.pattern
    parts = main_parts(experiment, "linear" if model.surface or (pattern and pattern.centred) else "levels")
    known = {term.inputs for term in shown if term.kind(axes) != "curvature"}
    others = [term for order in (1, 2) for term in crossed_terms(parts, order) if term.inputs not in known]
    others += [term for term in squares_of(experiment) if model.surface and term not in shown]
    spaces = {term: Subspace(experiment, [term]).basis[:, 1:] for term in (*shown, *others)}
    least = 1e-6 if pattern and pattern.complete and not model.surface else _WHOLLY
    found = {}
    for term in shown:
        shares = {o: np.sum((spaces[term].T @ spaces[o]) ** 2) / max(spaces[o].shape[1], 1) for o in others}
        ranked = sorted(shares.items(), key=lambda pair: -round(pair[1], 6))
        found[term.name(axes)] = Aliases(
            [other.name(axes) for other, share in ranked if share >= _WHOLLY],
            [other.name(axes) for other, share in ranked if least < share < _WHOLLY],
        )
    return found
