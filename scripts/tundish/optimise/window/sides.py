"""Which inputs of a design may move, as the sides of a unit cube."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tundish.common.expressions import names_under
from tundish.doe.allowed import Allowed
from tundish.doe.axis import Axis
from tundish.explain.space import Space

_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
PARTS = 100  # a side's ends are rounded inward, to so many parts of it or up to ten times more


@dataclass(frozen=True)
class FreeInputs:
    """A category is held. Of inputs that a tie or an equality joins, the widest follows the others."""

    space: Space
    design: np.ndarray
    held: Collection[int]
    allowed: Allowed

    @cached_property
    def _equalities(self) -> Allowed:
        limits = self.allowed.wanted.limits.items()
        return self.allowed.only(name for name, limit in limits if limit.min == limit.max)

    @cached_property
    def followers(self) -> list[int]:
        axes, wanted, found = self.space.axes, self._equalities.wanted, list[int]()
        names = [each.name for each in self.allowed.inputs]
        joined = [
            [names.index(own) for own in names_under(wanted.expressions, [name]) if own in names]
            for name in wanted.limits
        ]
        # The runs of a design that keeps an equality show it as a tie too.
        for inputs in dict.fromkeys(tuple(sorted(own)) for own in (*joined, *self.space.tied())):
            able = [k for k in inputs if axes[k].is_continuous and k not in (*self.held, *found)]
            found += sorted(able, key=lambda k: axes[k].low - axes[k].high)[:1]
        return found

    @cached_property
    def free(self) -> list[int]:
        axes = enumerate(self.space.axes)
        others = (*self.held, *self.followers)
        return [
            k for k, axis in axes if k not in others and axis.low < axis.high and len(self._listed(k)) != 1
        ]

    def _listed(self, k: int) -> Sequence[float]:
        axis = self.space.axes[k]
        if axis.choices:
            return sorted({*axis.choices, self.design[k]})
        return range(int(axis.low), int(axis.high) + 1) if axis.whole else ()

    @property
    def steps(self) -> np.ndarray:
        return np.array([1 / (len(own) - 1) if (own := self._listed(k)) else 0 for k in self.free])

    @property
    def is_whole(self) -> np.ndarray:
        return np.array([self.space.axes[k].whole and not self.space.axes[k].choices for k in self.free])

    def allows(self, points: np.ndarray) -> np.ndarray:
        return self.allowed.keeps(self.settings(points))

    def _allowed_stretch(self, k: int) -> np.ndarray:
        """By the limits that rest on no other moving input. A band may be thin, so its ends are tried."""
        wanted, axis = self.allowed.wanted, self.space.axes[k]
        moving = {self.allowed.inputs[j].name for j in (*self.free, *self.followers)}
        alone = [self.allowed.inputs[k].name]
        limits = {
            name: limit
            for name, limit in wanted.limits.items()
            if [*names_under(wanted.expressions, [name]) & moving] == alone
        }
        if not limits or not axis.is_continuous:
            return np.array([0.0, 1])
        written = [float(own) for text in wanted.expressions.values() for own in _NUMBER.findall(text)]
        written += [own for limit in limits.values() for own in (limit.min, limit.max) if own is not None]
        values = np.unique(
            np.r_[axis.grid(2001), written, np.negative(written), self.design[k]].clip(axis.low, axis.high)
        )
        values = np.sort(np.r_[values, (values[1:] + values[:-1]) / 2])
        (x := np.tile(self.design, (len(values), 1)))[:, k] = values
        keeps = self.allowed.only(limits).keeps(x)
        if not keeps.any():
            return np.array([0.0, 1])
        stretches = np.cumsum(~keeps)
        own = values[
            keeps & (stretches == stretches[np.where(keeps, abs(values - self.design[k]), np.inf).argmin()])
        ]
        return self._ends(k).position(own[[0, -1]])

    @cached_property
    def bounds(self) -> np.ndarray:
        """The box that no window can leave."""
        return np.column_stack([*map(self._allowed_stretch, self.free)])

    @cached_property
    def centre(self) -> np.ndarray:
        return self.position(self.design)

    def _ends(self, k: int) -> Axis:
        return replace(
            self.space.axes[k],
            choices=(),
            whole=False,
            log=self.space.axes[k].log and not self.space.axes[k].whole,
        )

    def position(self, x: np.ndarray) -> np.ndarray:
        def on(k: int) -> float:
            if self.space.axes[k].choices:
                return np.interp(x[k], own := self._listed(k), np.linspace(0, 1, len(own)))
            return self._ends(k).position(x[[k]])[0]

        return np.array([*map(on, self.free)])

    def settings(self, points: np.ndarray) -> np.ndarray:
        """Between the allowed values of an input too."""
        x = np.tile(self.design, (len(points), 1))
        for k, column, centre in zip(self.free, points.T, self.centre, strict=True):
            if own := self._listed(k):
                places = column * (len(own) - 1)
                places = np.where(np.abs(places - places.round()) < 1e-6, places.round(), places)
                is_listed = self.space.axes[k].choices
                x[:, k] = np.interp(places, np.arange(len(own)), own) if is_listed else own[0] + places
            else:
                x[:, k] = np.where(np.abs(column - centre) < 1e-12, x[:, k], self._ends(k).at(column))
        return self.followed(x)

    def followed(self, x: np.ndarray) -> np.ndarray:
        if not self.followers:
            return x
        follows = np.isin(np.arange(len(self.design)), self.followers)
        x = self.space.settle(x, np.flatnonzero(~follows).tolist())
        return self._equalities.repaired(x, self.space.axes, follows) if self._equalities else x

    def rounded(self, k: int, low: float, high: float) -> tuple[float, float]:
        """Inward, to digits that an operator can set. The design and the range's ends stay as they are."""
        axis, design = self.space.axes[k], self.design[k]
        if not axis.is_continuous or not low < high:
            return (low, high) if low < high or low == design else (float(f"{low:.12g}"),) * 2

        def inward(end: float, way: int) -> float:
            for own in (design, axis.low, axis.high):
                if abs(end - own) <= 1e-9 * (high - low):
                    return float(own)
            decimals = -math.floor(math.log10((min(end, high - low) if axis.log else high - low) / PARTS))
            found = round(way * math.ceil(way * end * 10.0**decimals - 1e-6) / 10.0**decimals, decimals) + 0.0
            return float(design) if way * end < way * design < way * found else found

        return inward(low, 1), inward(high, -1)
