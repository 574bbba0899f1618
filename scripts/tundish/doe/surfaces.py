"""The runs of response-surface designs, and centre points. No run lies outside a factor's range."""

from collections.abc import Iterator, Sequence
from itertools import product
from string import ascii_lowercase
from typing import Any

import numpy as np

from tundish.config.keys.design import Design
from tundish.doe.factors import Factor
from tundish.doe.layout import COMPOSITE, HALVED_FROM

_DIGITS = 4  # of the range


def _coded(count: int, design: Design) -> np.ndarray:
    from pydoe import bbdesign, ccdesign  # takes a second, which other designs are spared

    if design.method != COMPOSITE:
        return np.asarray(bbdesign(count, center=0))
    free = ascii_lowercase[: count - 1]
    half = " ".join([*free, free]) if count >= HALVED_FROM else None
    face = "faced" if design.axial == "faces" else "inscribed"
    return np.asarray(ccdesign(count, (0, 0), "rotatable", face, generators=half))


def _value(factor: Factor, coded: float) -> Any:
    if factor.levels:
        return factor.levels[round((coded + 1) / 2 * (len(factor.levels) - 1))]
    exact = factor.value_at((coded + 1) / 2)
    if abs(coded) == 1:
        return exact
    size = exact if factor.scale == "log" else factor.value_at(1) - factor.value_at(0)
    return round(exact, _DIGITS - 1 - int(np.floor(np.log10(size))) + 6 * (coded == 0)) + 0.0


def _runs(factors: Sequence[Factor], coded: np.ndarray) -> Iterator[dict[str, Any]]:
    """The coded runs of the numbers, at each combination of the categories."""
    numeric, named = ([f for f in factors if f.categorical == kind] for kind in (False, True))
    for levels, row in product(product(*(factor.levels for factor in named)), coded.tolist()):
        values = [*map(_value, numeric, row), *levels]
        yield {factor.name: value for factor, value in zip([*numeric, *named], values, strict=True)}


def surface_runs(factors: Sequence[Factor], design: Design) -> list[dict[str, Any]]:
    return list(_runs(factors, _coded(sum(not factor.categorical for factor in factors), design)))


def centre_runs(factors: Sequence[Factor]) -> list[dict[str, Any]]:
    return list(_runs(factors, np.zeros((1, sum(not factor.categorical for factor in factors)))))
