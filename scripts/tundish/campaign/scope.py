"""The settings that a campaign may propose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from tundish.common import costs, tuned
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.doe.allowed import Allowed
from tundish.doe.axis import Axis, axis_of
from tundish.doe.factors import Factor, factors_of
from tundish.errors import TundishError
from tundish.explain.space import Space, space_within, wider
from tundish.model.domain import fit_domain
from tundish.model.layout import scattered
from tundish.model.scaling import Encoding, can_log, fit_encoding

DIGITS = 3  # of an input's range. Nobody sets a furnace more finely


def distinct(x: np.ndarray) -> np.ndarray:
    """In the order in which they first come."""
    return x[np.sort(np.unique(x + 0.0, axis=0, return_index=True)[1])]


@dataclass(frozen=True)
class Scope:
    inputs: Sequence[Variable]  # with the levels that were never tried
    space: Space
    allowed: Allowed

    @property
    def level_counts(self) -> list[int]:
        return [variable.level_count for variable in self.inputs]

    @cached_property
    def is_listed(self) -> bool:
        """There are so few settings that a `sample` holds them all."""
        return math.prod(len(axis.choices) or math.inf for axis in self.space.axes) <= costs.LISTED_SETTINGS

    def holding(self, columns: Sequence[int], setting: np.ndarray) -> "Scope":
        axes = [
            replace(a, choices=(setting[k],)) if k in columns else a for k, a in enumerate(self.space.axes)
        ]
        return replace(self, space=replace(self.space, axes=tuple(axes)))

    def _kept(self, x: np.ndarray) -> np.ndarray:
        """Without `factors`, most of the rows' box may be settings that nobody would run."""
        x = distinct(x[self.allowed.keeps(x)] if self.allowed and len(x) else x)
        if self.space.domain and len(x):
            is_supported = ~wider(self.space.domain).locate(x).extrapolating
            return x[is_supported] if is_supported.any() else x
        return x

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        """About so many, spread over the region and its bounds. `count` is a power of two."""
        if self.is_listed:
            return self._kept(random.permutation([*product(*(axis.choices for axis in self.space.axes))]))
        unit = self.space.unit_sample(count, random)
        unit[::2] = (1.3 * unit[::2] - 0.15).clip(0, 1)
        if self.allowed:
            return self._kept(self.space.allowed_sample(unit, self.allowed, random))
        return self._kept(self.space.tidy_at(unit))

    def even(self, random: np.random.Generator) -> np.ndarray:
        """Settings over which to take a mean."""
        x = self.space.sample(costs.TELLING_POINTS, random)
        x = self.space.allowed_sample(self.space.position(x), self.allowed, random) if self.allowed else x
        return kept if len(kept := self._kept(x)) else self.sample(costs.TELLING_POINTS, random)

    def nearest(self, unit: np.ndarray) -> np.ndarray:
        """The settings at these points of the cube, moved to keep the limits. Some may be lost."""
        if not self.allowed:
            return self._kept(self.space.tidy_at(unit))
        axes = self.space.axes
        x = self.space.at(self.allowed.moved(unit, self.space.at, [axis.is_continuous for axis in axes]))
        return self._kept(self.allowed.tidy(x, axes, self.space.tidy(x)))

    def around(self, x: np.ndarray, reach: float, count: int, random: np.random.Generator) -> np.ndarray:
        """Each differs from one of `x` in some inputs, by about this share of their ranges."""
        unit = self.space.position(x)[random.integers(len(x), size=count)]
        changes = random.random(unit.shape) < random.uniform(1 / unit.shape[1], 1, (count, 1))
        jumps = random.random(unit.shape) < 1 / unit.shape[1]
        moved = (unit + changes * reach * random.normal(size=unit.shape)).clip(0, 1)
        is_stepped = [bool(axis.choices) or axis.whole for axis in self.space.axes]
        return self.nearest(np.where(jumps & is_stepped, random.random(unit.shape), moved))

    def covers(self, x: np.ndarray) -> np.ndarray:
        """By run, whether it could be proposed, but for the little by which a setting is missed."""
        there = self.space.at(self.space.position(x))
        is_near = self._differences(x, there) <= tuned.SAME_SETTING
        return np.asarray(is_near.all(axis=1))

    def _differences(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """By input, as a share of its range. Two levels are a whole range apart."""
        found = [
            a[..., k] != b[..., k]
            if variable.levels
            else abs(axis.scaled(a[..., k]) - axis.scaled(b[..., k]))
            for k, (variable, axis) in enumerate(zip(self.inputs, self.space.axes, strict=True))
        ]
        return np.stack(found, axis=-1).astype(float)

    def distances(self, x: np.ndarray, setting: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.norm(self._differences(x, setting), axis=1))

    def encodings(self, runs: np.ndarray) -> list[Encoding]:
        """Over the region and the runs: on the factors' own scales, and with logarithms where they can be."""
        ends = [axis.at(np.linspace(0, 1, 1 + 2 * max(2, *self.level_counts))) for axis in self.space.axes]
        x, own = np.vstack([np.column_stack(ends), runs]), np.array([axis.log for axis in self.space.axes])
        logged = can_log(x, self.level_counts) & (x.min(axis=0) > 0)
        forms = [own & logged, logged][: 1 + (logged & ~own).any()]
        return [fit_encoding(x, self.level_counts, log=log) for log in forms]


def _planned(variable: Variable, factor: Factor) -> Axis:
    axis = axis_of(factor, variable.count, DIGITS)
    if not variable.levels:
        return axis
    return Axis(
        0, len(variable.levels) - 1, choices=tuple(map(float, map(variable.levels.index, factor.levels)))
    )


def _with_new_block(variable: Variable) -> Variable:
    """Runs that are still to come are made on another day, or of another batch."""
    numbers = [int(level) for level in variable.levels if level.isdecimal()]
    new = (
        str(max(numbers) + 1)
        if len(numbers) == len(variable.levels) > 0
        else f"new {len(variable.levels) + 1}"
    )
    return replace(variable, levels=(*variable.levels, new))


def scope_of(study: Study, data: Dataset) -> Scope:
    """The whole of `factors`. Without them, the region of the runs so far."""
    inputs = [replace(v, levels=(*v.levels, *data.untried.get(v.name, ()))) for v in data.inputs]
    listed = study.optimise.catalogue | study.optimise.for_each if study.optimise else {}
    if study.factors:
        space = Space(tuple(map(_planned, inputs, factors_of(study))))
        inputs = [_with_new_block(v) if v.block else v for v in inputs]
        listed = listed | {v.name: [v.levels[-1]] for v in inputs if v.block}
    elif len(distinct(data.x)) > 1:
        domain = fit_domain(data.x, data.level_counts, scattered(data.x), [v.count for v in data.inputs])
        axes = space_within(domain, data.inputs, study).axes
        space = Space(tuple(replace(axis, digits=DIGITS) for axis in axes), domain)
    else:
        raise TundishError(
            f"{study.table} has too few results to show where runs may lie. Give each input's `range` or "
            "`levels` under `factors`."
        )
    return Scope(inputs, space.restricted(inputs, listed), Allowed(inputs, study.input_limits))
