"""Transforms of inputs and responses, fitted on training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tundish.data.catalogue import Catalogued

Range = tuple[float, float]


@dataclass(frozen=True)
class ByLevel:
    """A number for each level of one input."""

    column: int
    values: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.interp(x[:, self.column], np.arange(len(self.values), dtype=float), self.values)


@dataclass(frozen=True)
class Encoding:
    """Inputs to features: one for a number, one for each level of a category, and one for each property."""

    column: np.ndarray  # the input behind each feature
    level: np.ndarray  # the level that the feature indicates, or -1 for a number
    floor: np.ndarray  # above 0: take the logarithm, continued by its tangent below this value
    slope: np.ndarray
    offset: np.ndarray
    tables: list[ByLevel] = field(default_factory=list)
    # By feature, if there are tables: the one that it takes in place of its input, or -1.
    table_of: np.ndarray = field(default_factory=lambda: np.empty(0))

    def unscaled(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.column.astype(int)].astype(float, copy=False)
        if self.tables:
            looked_up, is_tabled = np.column_stack([table(x) for table in self.tables]), self.table_of >= 0
            values[:, is_tabled] = looked_up[:, self.table_of[is_tabled].astype(int)]
        if (indicated := self.level >= 0).any():
            values[:, indicated] = values[:, indicated] == self.level[indicated]
        if (logged := self.floor > 0).any():
            plain, floor = values[:, logged], self.floor[logged]
            above = np.maximum(plain, floor)
            values[:, logged] = np.log(above) + (plain - above) / floor
        return values

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.unscaled(x) * self.slope + self.offset


def _onto(low: np.ndarray, high: np.ndarray, target: Range) -> tuple[np.ndarray, np.ndarray]:
    """Slope and offset. What is constant goes to the middle, whatever value it later takes."""
    slope = np.divide(target[1] - target[0], high - low, out=np.zeros_like(low), where=high > low)
    return slope, (target[0] + target[1]) / 2 - slope * (low + high) / 2


def bulk_range(column: np.ndarray) -> Range:
    """The range without stray rows: a very few that lie farther from the rest than the rest spreads."""
    values = np.sort(column)
    trimmed = np.arange(1, max(1, len(values) // 50) + 1)
    least, most = values[trimmed % len(values)], values[-1 - trimmed % len(values)]
    # Few rows or few levels have no bulk.
    bulky = (len(values) >= 12) & (values.take(np.searchsorted(values, least, "right"), mode="clip") < most)
    with np.errstate(all="ignore"):
        below = bulky & (least - values[trimmed - 1] > most - least)
        above = bulky & (values[-trimmed] - most > most - least)
        # The tail of a column that spans decades is no stray.
        smallest = np.maximum(least, values[values > 0].min(initial=np.inf))
        above &= (least < 0) | ((values[-trimmed] / most) ** 2 > most / smallest)
    return float(least[below].max(initial=values[0])), float(most[above].min(initial=values[-1]))


def property_spans(table: np.ndarray, run: np.ndarray) -> np.ndarray:
    """By column, its range in the rows that were run, or the catalogue's own spread if that is more.

    Three steels differ a little in stiffness. Stretched to a whole range, that would be carried on wildly
    to an aluminium.
    """
    return np.maximum(np.ptp(table[run], axis=0), 2 * table.std(axis=0))


def _has_positive_property(levels: Sequence[int]) -> np.ndarray:
    return np.array([isinstance(count, Catalogued) and max(map(min, count.table)) > 0 for count in levels])


def can_log(x: np.ndarray, levels: Sequence[int]) -> np.ndarray:
    """The inputs that a logarithm does more to than scale: positive ones, and those that crowd toward 0."""
    low, high = x.min(axis=0), x.max(axis=0)
    positive = (low > 0) | ((low == 0) & (np.median(x, axis=0) < high / 4))
    numbers = (np.array(levels) == 0) & positive & ((x > low) & (x < high)).any(axis=0)
    return numbers | _has_positive_property(levels)


def _floor(values: np.ndarray) -> float:
    """Below this the logarithm goes on as a line, which gives 0 a place."""
    return values.min() / 4 or np.quantile(values[values > 0], 1 / 4)


def repeated_levels(column: np.ndarray) -> list[int]:
    """One row cannot tell a level's own effect from those of the other inputs."""
    return np.flatnonzero(np.bincount(column.astype(int)) > 1).tolist()


def _features(x: np.ndarray, levels: Sequence[int], by_level: bool) -> list[tuple[int, int, ByLevel | None]]:
    """Each one's input, level and table."""
    found: list[tuple[int, int, ByLevel | None]] = []
    for k, count in enumerate(levels):
        if isinstance(count, Catalogued):
            found += [(k, level, None) for level in repeated_levels(x[:, k]) if by_level]
            found += [(k, -1, ByLevel(k, np.array(values))) for values in count.table]
        else:
            found += [(k, level, None) for level in (range(count) if count else [-1])]
    return found


def fit_encoding(
    x: np.ndarray,
    levels: Sequence[int],
    target: Range = (-1, 1),
    log: bool | np.ndarray = False,
    by_level: bool = True,
) -> Encoding:
    """`levels` counts each input's levels, 0 for a number. `log` holds for all, or is given by input.

    Unless `by_level`, a catalogue's levels differ only in their properties.
    """
    features, logged = _features(x, levels, by_level), log & can_log(x, levels)
    column, level = np.array([feature[:2] for feature in features]).T
    floor = np.array([_floor(x[:, k]) if logged[k] and not levels[k] else 0.0 for k in column])
    tables = {place: table for place, (_, _, table) in enumerate(features) if table}
    table_of = np.full(len(column) * bool(tables), -1)
    for number, (place, table) in enumerate(tables.items()):
        table_of[place], floor[place] = number, logged[table.column] * max(table.values.min(), 0) / 4
    values = Encoding(column, level, floor, floor, floor, [*tables.values()], table_of).unscaled(x)
    low, high = values.min(axis=0), values.max(axis=0)
    for place, table in tables.items():
        own = np.log(table.values) if floor[place] else table.values
        span = property_spans(own, x[:, table.column].astype(int)) * (high[place] > low[place])
        low[place], high[place] = (low[place] + high[place] + np.array([-span, span])) / 2
    return Encoding(column, level, floor, *_onto(low, high, target), [*tables.values()], table_of)


def plain_and_log_encodings(x: np.ndarray, levels: Sequence[int]) -> list[Encoding]:
    """The second only where a positive input has a logarithm."""
    logged = can_log(x, levels) & ((x.min(axis=0) > 0) | _has_positive_property(levels))
    return [fit_encoding(x, levels, log=log) for log in (False, logged)[: 1 + logged.any()]]


@dataclass(frozen=True)
class Output:
    """From a model's raw value to the response."""

    log: bool
    scale: float
    centre: float
    # Training responses span -1..1. Under a logarithm, a wild extrapolation is stopped before it overflows.
    ceiling: float
    root: bool = False

    @property
    def power(self) -> float:
        """Of the response, where 0 stands for its logarithm."""
        return 0.0 if self.log else 0.5 if self.root else 1.0

    def scaled(self, y: np.ndarray) -> np.ndarray:
        return ((np.log(y) if self.log else y**self.power) - self.centre) / (self.scale or 1.0)

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        if self.log:
            return np.exp(np.minimum(raw, self.ceiling) * self.scale + self.centre)
        value = raw * self.scale + self.centre
        return np.maximum(value, 0) ** 2 if self.root else value


def fit_output(y: np.ndarray, target: Range = (-1, 1), power: float = 1) -> Output:
    values = y**power if power else np.log(y)
    scale = float(np.ptp(values)) / (target[1] - target[0])
    ceiling = 1 + min(4.0, np.log(1e6) / (scale or 1.0))
    return Output(power == 0, scale, float(values.min()) - scale * target[0], ceiling, power == 0.5)
