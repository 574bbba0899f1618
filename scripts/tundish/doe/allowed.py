"""The limits of `optimise` that rest on inputs alone, and the settings that keep them. No model is needed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np

from tundish.common.expressions import ROUNDING, evaluate, names_under
from tundish.config.keys.questions import InputLimits, Optimise
from tundish.data.dataset import Variable
from tundish.doe.axis import Axis, positions_on, settings_at, tidied_on

Placing = Callable[[np.ndarray], np.ndarray]  # from points of the unit cube
_STEPS, _NUDGE, _DAMPING = 25, 1e-6, 1e-10  # of Gauss-Newton
_ON_EDGE = 1e-9  # a limit that is met this narrowly is held while another is put right
_WALK = 40  # steps, before a sample counts as even
_MORE_DIGITS = (0, 1, 2, 4, 8)  # than an axis has, where fewer would break a limit


def names_behind(wanted: Optimise, only: Iterable[str] | None = None) -> set[str]:
    """Everything that the objectives and limits are worked out from, or `only` these quantities."""
    return names_under(wanted.expressions, [*wanted.objectives, *wanted.limits] if only is None else only)


def limits_of(wanted: Optimise | InputLimits) -> list[tuple[str, str, float]]:
    """Each limit's quantity, side and value."""
    sides = (
        (name, side, getattr(limit, side)) for name, limit in wanted.limits.items() for side in ("min", "max")
    )
    return [side for side in sides if side[2] is not None]


def excess(column: np.ndarray, side: str, limit: float) -> np.ndarray:
    """As a share of the limit. Above 0, it is broken. Sums such as 0.1 + 0.2 meet a limit of 0.3."""
    return (column - limit) * (1 if side == "max" else -1) / (abs(limit) or 1.0) - ROUNDING


def _newton_step(slopes: np.ndarray, over: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """The shortest that takes `over` to 0, without the axes that it would push off the cube."""
    step = np.zeros_like(unit)
    for _ in range(2):
        slopes = slopes * ~(((unit <= 0) & (step < 0)) | ((unit >= 1) & (step > 0)))[:, None]
        size = np.sqrt(np.einsum("rla,rla->rl", slopes, slopes))
        size[size == 0] = np.inf
        normals = slopes / size[..., None]
        gram = np.einsum("rla,rma->rlm", normals, normals) + _DAMPING * np.eye(over.shape[1])
        step = -np.einsum("rla,rl->ra", normals, np.linalg.solve(gram, (over / size)[..., None])[..., 0])
    return step


@dataclass(frozen=True)
class Allowed:
    """Settings are rows by `inputs`, with a category as its level's position. False if there is no limit."""

    inputs: Sequence[Variable]
    wanted: InputLimits

    @classmethod
    def of(cls, wanted: Optimise | None, inputs: Sequence[Variable]) -> "Allowed":
        return cls(inputs, wanted.on_inputs([each.name for each in inputs]) if wanted else InputLimits())

    def only(self, names: Iterable[str]) -> "Allowed":
        """With these of its limits."""
        limits = {name: self.wanted.limits[name] for name in names}
        needed = names_under(self.wanted.expressions, limits)
        expressions = {name: text for name, text in self.wanted.expressions.items() if name in needed}
        return Allowed(self.inputs, self.wanted.replacing(limits=limits, expressions=expressions))

    def __bool__(self) -> bool:
        return bool(self.wanted.limits)

    @cached_property
    def limited(self) -> np.ndarray:
        """By input, whether a limit rests on it."""
        names = names_under(self.wanted.expressions, self.wanted.limits)
        return np.array([each.name in names for each in self.inputs])

    @property
    def is_flat(self) -> bool:
        """An equality leaves the region no volume, so that no random setting lies in it."""
        return any(limit.min == limit.max for limit in self.wanted.limits.values())

    def overshoots(self, x: np.ndarray) -> np.ndarray:
        """Row by side of a limit. What cannot be worked out is far above 0."""
        values = {
            self.inputs[k].name: self.inputs[k].values(x[:, k]) for k in np.flatnonzero(self.limited).tolist()
        }
        for name, expression in self.wanted.expressions.items():
            values[name] = np.broadcast_to(evaluate(expression, values), len(x))
        found = [excess(evaluate(f"`{name}`", values), side, at) for name, side, at in limits_of(self.wanted)]
        return np.maximum(np.fmin(np.reshape(found, (len(found), len(x))).T, 1e30), -1e30)

    def keeps(self, x: np.ndarray) -> np.ndarray:
        """By row."""
        return np.asarray((self.overshoots(x) <= 0).all(axis=1))

    def moved(self, unit: np.ndarray, at: Placing, continuous: Sequence[bool] | np.ndarray) -> np.ndarray:
        """Points of the unit cube, each moved a short way along the `continuous` axes to keep the limits.

        Those that keep them stay. Some cannot get there, as at an excluded level, so ask `keeps` afterwards.
        """
        unit, rows = unit.copy(), np.arange(len(unit))
        free = np.flatnonzero(self.limited & continuous)
        for _ in range(_STEPS if len(free) else 0):
            over = self.overshoots(at(unit[rows]))
            breaks = (over > 0).any(axis=1)
            if not breaks.any():
                break
            rows, over = rows[breaks], over[breaks]
            here, slopes = unit[rows], np.empty((*over.shape, len(free)))
            for place, k in enumerate(free):
                near, nudge = here.copy(), np.where(here[:, k] > 0.5, -_NUDGE, _NUDGE)
                near[:, k] += nudge
                slopes[..., place] = (self.overshoots(at(near)) - over) / nudge[:, None]
            slopes *= (over > -_ON_EDGE)[..., None]
            there = (here[:, free] + _newton_step(slopes, over + ROUNDING, here[:, free])).clip(0, 1)
            unit[rows[:, None], free] = there
            if not len(rows := rows[(there != here[:, free]).any(axis=1)]):
                break
        return unit

    def sample(
        self, unit: np.ndarray, axes: Sequence[Axis], random: np.random.Generator, at: Placing | None = None
    ) -> np.ndarray:
        """An even sample of the cube, made into one of the allowed region. It may be smaller, or empty.

        Moving alone would crowd the region's edge. So the moved points then walk, by steps that are the
        differences between others, which suit the region's shape however thin it is.
        """
        at, continuous = at or partial(settings_at, axes), self._free(axes)
        start, unit = unit, self.moved(unit, at, continuous)
        kept = self.keeps(at(unit))
        unit, rows = unit[kept], np.flatnonzero((unit != start).any(axis=1)[kept])
        for _ in range(_WALK if len(rows) else 0):
            ends = unit[random.integers(len(unit), size=(2, len(rows)))]
            steps = (ends[0] - ends[1]) * continuous * random.random((len(rows), 1)) ** 2
            inside = (np.abs(unit[rows] + steps - 0.5) <= 0.5).all(axis=1)
            walking, there = rows[inside], (unit[rows] + steps)[inside]
            if self.is_flat:  # a step leaves a curved surface
                there = self.moved(there, at, continuous)
            kept = self.keeps(at(there))
            unit[walking[kept]] = there[kept]
        return unit

    def repaired(self, x: np.ndarray, axes: Sequence[Axis], free: np.ndarray) -> np.ndarray:
        unit, width = positions_on(axes, x), len(axes)

        def at(both: np.ndarray) -> np.ndarray:  # the held values ride along, so that they stay exact
            return np.where(free, settings_at(axes, both[:, :width]), both[:, width:])

        there = self.moved(start := np.hstack([unit, x]), at, free)
        return np.where(there[:, :width] == start[:, :width], x, at(there))

    def _free(self, axes: Sequence[Axis]) -> np.ndarray:
        return np.asarray(self.limited & [axis.is_continuous for axis in axes])

    def nearest(self, x: np.ndarray, axes: Sequence[Axis]) -> np.ndarray:
        """`moved` for settings. Those that it moves are made tidy, and may yet break a limit."""
        found = self.repaired(x, axes, self._free(axes))
        return self.tidy(found, axes, np.where(found == x, x, tidied_on(axes, found)))

    def tidy(self, x: np.ndarray, axes: Sequence[Axis], rounded: np.ndarray | None = None) -> np.ndarray:
        """Without idle digits, and allowed if `x` is. `rounded` is how they would be without limits.

        Where that breaks a limit, inputs are rounded one at a time, and those to come make up the difference.
        """
        rounded = tidied_on(axes, x) if rounded is None else rounded
        rows = np.flatnonzero(self.keeps(x) & ~self.keeps(rounded))
        free, found = self._free(axes), rounded.copy()
        found[rows] = np.where(self.limited, x[rows], rounded[rows])
        for k in np.flatnonzero(free).tolist():
            free[k], left = False, rows
            for more, shift in product(_MORE_DIGITS, (0, -0.5, 0.5)):
                if not len(left):
                    break
                tried, decimals = found[left], axes[k].decimals + more
                tried[:, k] = (tried[:, k] + shift * 10.0**-decimals).round(decimals) + 0.0
                tried[:, k] = tried[:, k].clip(axes[k].low, axes[k].high)
                tried = self.repaired(tried, axes, free)
                kept = self.keeps(tried)
                found[left[kept]], left = tried[kept], left[~kept]
        return found
