"""The model's region as a unit cube, for sampling and for search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import qmc

from tundish.common import tuned
from tundish.common.grouping import joined
from tundish.config.keys import Study
from tundish.data.dataset import Variable
from tundish.doe.allowed import Allowed
from tundish.doe.axis import RESOLUTION, Axis, axis_of, positions_on, settings_at
from tundish.doe.factors import factors_of
from tundish.errors import TundishError, nearest_hint
from tundish.model.domain import Domain
from tundish.model.surrogate import Surrogate
from tundish.readers.table_cells import as_label

WIDER_REACH = 2.0
WALK = 12  # steps for each tied input, before a sample counts as even


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    domain: Domain | None = None  # its ties are kept

    @property
    def block_of(self) -> np.ndarray:
        """By input, the number of its block. Inputs that are tied to one another share one."""
        labels = places = np.arange(len(self.axes))
        for tied in self.tied():
            labels = joined(labels, np.where(np.isin(places, tied), -1, places))
        return np.unique(labels, return_inverse=True)[1]

    @property
    def blocks(self) -> list[list[int]]:
        return [np.flatnonzero(self.block_of == block).tolist() for block in np.unique(self.block_of)]

    def tied(self) -> list[list[int]]:
        return [tie.inputs(self.domain.encoding) for tie in self.domain.ties] if self.domain else []

    def settle(self, x: np.ndarray, held: Sequence[int] = ()) -> np.ndarray:
        """The nearest settings that keep the ties, with the `held` inputs as they are."""
        movable = np.array([not axis.choices and k not in held for k, axis in enumerate(self.axes)])
        return self.domain.settle(x, movable) if self.domain else x

    def at(self, unit: np.ndarray) -> np.ndarray:
        return self.settle(settings_at(self.axes, unit))

    def tidy(self, x: np.ndarray) -> np.ndarray:
        """Settings without idle digits, for people to run.

        Tied inputs are rounded one at a time, counts first, and those still to come make up the difference.
        """
        x, tied = x.copy(), {k for inputs in self.tied() for k in inputs}
        order = sorted(range(len(self.axes)), key=lambda k: not self.axes[k].whole)
        for place, k in enumerate(order):
            x[:, k] = self.axes[k].tidy(x[:, k])
            if k in tied:
                x = self.settle(x, order[: place + 1])
        # What the last one could not make up goes to whichever part has room for it.
        for k in (k for k in order[::-1] if k in tied and not self.axes[k].whole):
            x[:, k] = self.settle(x, [j for j in order if j != k])[:, k].round(self.axes[k].decimals + 3)
        return x

    def tidy_at(self, unit: np.ndarray) -> np.ndarray:
        return self.tidy(self.at(unit))

    def allowed_at(self, unit: np.ndarray, allowed: Allowed) -> np.ndarray:
        """`tidy_at`, on the surface that an equality leaves. Other limits may still be broken."""
        if not allowed.is_flat:
            return self.tidy_at(unit)
        x = self.at(allowed.moved(unit, self.at, [axis.is_continuous for axis in self.axes]))
        return allowed.tidy(x, self.axes, self.tidy(x))

    def allowed_sample(self, unit: np.ndarray, allowed: Allowed, random: np.random.Generator) -> np.ndarray:
        """Tidy settings that keep the limits, from a sample of the cube. There may be fewer, or none."""
        x = self.at(allowed.sample(unit, self.axes, random, self.at))
        return allowed.tidy(x, self.axes, self.tidy(x))

    def rounded(self, x: np.ndarray) -> np.ndarray:
        """One setting that may lie anywhere, without idle digits."""
        return np.array([round(value, axis.decimals) for axis, value in zip(self.axes, x, strict=True)])

    def holds(self, x: np.ndarray) -> np.ndarray:
        """By row, whether every value is allowed."""
        pairs = zip(self.axes, x.T, strict=True)
        held = [np.isin(v, a.choices) if a.choices else (a.low <= v) & (v <= a.high) for a, v in pairs]
        return np.all(held, axis=0)

    def position(self, x: np.ndarray) -> np.ndarray:
        return positions_on(self.axes, x)

    def unit_sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        """`count` is a power of two."""
        return qmc.Sobol(len(self.axes), rng=random).random(count)

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Even over the region. Settling alone would crowd tied inputs, so they then take a random walk."""
        unit = self.unit_sample(count, random)
        x = self.at(unit)
        for block in self.blocks:
            walking = [k for k in block if not self.axes[k].choices] if len(block) > 1 else []
            for _ in range(WALK * len(walking)):
                ends, elsewhere = [], unit.copy()
                for _ in range(2):
                    elsewhere[:, walking] = random.random((count, len(walking)))
                    ends.append(self.at(elsewhere))
                x += self._stride(x, ends[0] - ends[1], random)
        return self.tidy(x) if self.tied() else x

    def _stride(self, x: np.ndarray, direction: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """To an even draw from the chord of the region that runs through `x` along `direction`."""
        assert self.domain
        ties, encoding = self.domain.ties, self.domain.encoding
        weights = np.array([tie.weights for tie in ties]).T
        centre, slack = np.array([(tie.centre, tie.slack / tuned.TIE_MARGIN) for tie in ties]).T
        here = np.hstack([x, encoding(x) @ weights])
        rate = np.hstack([direction, (encoding(x + direction) - encoding(x)) @ weights])
        ends = np.array([[*self.domain.low, *(centre - slack)], [*self.domain.high, *(centre + slack)]])
        moving = np.abs(rate) > 1e-9 * (ends[1] - ends[0])
        reach = (ends[:, None] - here) / np.where(moving, rate, 1)
        back = np.where(moving, reach.min(axis=0), -1e9).max(axis=1).clip(max=0)
        forth = np.where(moving, reach.max(axis=0), 1e9).min(axis=1).clip(min=0)
        return (moving.any(axis=1) * random.uniform(back, forth))[:, None] * direction

    def restricted(self, inputs: Sequence[Variable], listed: Mapping[str, Sequence[Any]]) -> "Space":
        """The same, with some inputs kept to the listed values."""
        axes = list(self.axes)
        for name, values in listed.items():
            k = [variable.name for variable in inputs].index(name)
            axes[k] = replace(axes[k], choices=tuple(sorted(coded(inputs[k], value) for value in values)))
        return replace(self, axes=tuple(axes))


def coded(variable: Variable, value: Any, key: str = "optimise") -> float:
    """A value from the config's `key`, as a model takes it."""
    name, levels = variable.name, variable.levels
    if not levels and isinstance(value, str):
        raise TundishError(f"In `{key}`: {name!r} is a number, and cannot be {value!r}.")
    if levels and as_label(str(value)) not in levels:
        raise TundishError(f"In `{key}`: {name!r} has no level {value!r}. {nearest_hint(str(value), levels)}")
    return float(levels.index(as_label(str(value))) if levels else value)


def wider(domain: Domain) -> Domain:
    """A rare level, and a gap among the rows, are flagged for the very reason that they are worth a run."""
    return replace(domain, rarity=0 * domain.rarity, unlike=[], reach=WIDER_REACH * domain.reach)


def space_of(model: Surrogate, study: Study) -> Space:
    return space_within(model.domain, model.inputs, study)


def space_within(domain: Domain, inputs: Sequence[Variable], study: Study) -> Space:
    """The range of the data. A designed factor keeps its scale, and its levels if they are listed."""
    factors, axes = {factor.name: factor for factor in factors_of(study)}, []
    for variable, low, high in zip(inputs, domain.low, domain.high, strict=True):
        factor = factors.get(variable.name)
        if variable.levels:
            # Of a catalogue, the rows that may be run come first.
            offered = factor.levels if factor and variable.properties else variable.levels
            choices = tuple(map(float, range(len(offered))))
        elif low == high:
            choices = (float(low),)
        else:
            choices = tuple(float(level) for level in factor.levels if low <= level <= high) if factor else ()
        log = bool(factor and factor.scale == "log" and low > 0)
        axes.append(Axis(float(low), float(high), log, choices, variable.count))
    return Space(tuple(axes), domain)


def planned_space(inputs: Sequence[Variable], study: Study) -> Space:
    """The factors' whole ranges, wherever the runs so far lie. A search can make use of another digit."""
    pairs = zip(inputs, factors_of(study), strict=True)
    return Space(tuple(axis_of(factor, variable.count, RESOLUTION + 1) for variable, factor in pairs))
