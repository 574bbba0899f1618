"""The values that each factor may take. The Snakefile imports this, so it stays free of numpy."""

import math
from dataclasses import dataclass
from typing import Any

from tundish.config.keys import Study
from tundish.config.keys.design import FactorSettings
from tundish.readers.table_cells import as_label


@dataclass(frozen=True)
class Factor:
    """Either `range` (with `scale`) or `levels` is set."""

    name: str
    range: tuple[float, float] | None = None
    scale: str = "linear"
    levels: tuple[Any, ...] = ()  # ascending numbers, or the texts of a categorical factor
    count: int | None = None  # levels in one array; None lets the array decide
    is_catalogue: bool = False  # its levels have properties, so a design need not hold them all

    @property
    def categorical(self) -> bool:
        return bool(self.levels) and isinstance(self.levels[0], str)

    def value_at(self, position: float) -> float:
        """The value at `position`, which runs from 0 to 1 over the range on the factor's scale."""
        assert self.range
        low, high = self.range
        if position in (0, 1):
            return high if position else low
        return low * (high / low) ** position if self.scale == "log" else low + position * (high - low)

    def position_of(self, value: float) -> float:
        assert self.range
        low, high = self.range
        if self.scale == "log":
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)


def factors_of(study: Study) -> list[Factor]:
    """In the config's order, without the level of `fidelity`. Empty if the study is not designed."""
    return [
        factor for factor in _every_factor(study) if not study.fidelity or factor.name != study.fidelity.input
    ]


def _every_factor(study: Study) -> list[Factor]:
    return [_factor(name, given, name in study.categorical) for name, given in study.factors.items()]


def categorical_factors(study: Study) -> list[str]:
    return [factor.name for factor in _every_factor(study) if factor.categorical]


def _factor(name: str, given: FactorSettings, coded: bool) -> Factor:
    if not isinstance(listed := given.levels, list):
        low, high = map(float, given.range or ())
        return Factor(name, (low, high), given.scale, count=listed)
    if coded or any(isinstance(level, str) for level in listed):
        levels = tuple(as_label(str(level)) for level in listed)
        return Factor(name, levels=levels, count=len(listed), is_catalogue=bool(given.table))
    return Factor(name, scale=given.scale, levels=tuple(sorted(listed)), count=len(listed))
