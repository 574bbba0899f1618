"""One design's window: its sides, what stops each, and the settings that would test it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from tundish.doe.allowed import limits_of
from tundish.doe.axis import tidied_on
from tundish.optimise.window.boxes import FINEST, Box, BoxSearch
from tundish.optimise.window.risk import Margins
from tundish.optimise.window.sides import FreeInputs
from tundish.optimise.window.words import ANY_LEVEL, END_OF_RANGE, FOLLOWS, HELD, RANGES

TIGHTENINGS = 4
LEAST_DOUBT = 1e-3  # of how much a limited quantity varies in the window
SCAN = np.linspace(0, 1, 33)


@dataclass(frozen=True)
class Window:
    sides: FreeInputs
    risk: Margins
    search: BoxSearch
    box: Box

    @cached_property
    def ends(self) -> np.ndarray:
        """The lowest and the highest value of each input, as they are reported."""
        found = self.sides.settings(self.box)
        for k in self.sides.free:
            found[:, k] = self.sides.rounded(k, *found[:, k])
        return found

    @cached_property
    def reported(self) -> Box:
        return np.array([*map(self.sides.position, self.ends)])

    @cached_property
    def _places(self) -> np.ndarray:
        """In the box: a sample, then where each hazard is worst. Its corners come first, and so win ties."""
        return np.vstack([self.search.sample, self.search.worst(self.reported)[0]])

    @cached_property
    def settings(self) -> np.ndarray:
        return self.sides.settings(self.search.points(self.reported, self._places))

    def _alone(self) -> np.ndarray:
        """How far each input can go with the others at the design, or as near to it as the window comes."""
        size, nearest = len(self.sides.free), self.sides.centre.clip(*self.reported)
        inside, outside = self.reported.copy(), self.sides.bounds
        for _ in range(3):
            values = inside[..., None] + SCAN * (outside - inside)[..., None]  # end, axis, step
            points = np.where(np.eye(size, dtype=bool)[:, None], values[..., None], nearest).reshape(-1, size)
            points = self.search.kept_whole(points)
            is_safe = (self.search.hazards(points) <= 0).all(axis=1).reshape(values.shape)
            last = (np.logical_and.accumulate(is_safe, axis=2).sum(axis=2, keepdims=True) - 1).clip(0)
            inside, outside = (
                np.take_along_axis(values, own, 2)[..., 0]
                for own in (last, (last + 1).clip(max=len(SCAN) - 1))
            )
        return self.sides.settings(self.search.inward(inside))

    def _stopped_by(self, end: int, place: int) -> str:
        """Of the low or the high end of a free input."""
        k, side = self.sides.free[place], end * len(self.sides.free) + place
        width, axis = np.ptp(self.box[:, place]), self.sides.space.axes[k]
        if abs(self.box[end, place] - end) < FINEST:  # a design that keeps a limit ends there too
            name = self.sides.allowed.inputs[k].name
            limit = self.sides.allowed.wanted.limits.get(name)
            own = limit and (limit.min, limit.max)[end]
            is_near = own is not None and abs(own - self.ends[end, k]) < 0.05 * (axis.high - axis.low)
            return name if is_near else END_OF_RANGE
        moved = np.array(
            [self.search.moved(self.box, step)[side] for step in (1e-7, 0.02 * width + 2 * FINEST)]
        )
        hazards = self.search.hazards(self.search.points(moved, self._places)).max(axis=0)
        return self.risk.causes[(hazards / self.search.spreads).argmax()]

    def rows(self) -> list[dict[str, Any]]:
        """By input."""
        sides, alone, rows = self.sides, self._alone(), []
        for k, design in enumerate(sides.design):
            ends, lone, causes = np.array([design] * 2), (np.nan, np.nan), np.array([HELD] * 2)
            if k in sides.free:
                ends, causes = (
                    self.ends[:, k],
                    np.array([self._stopped_by(end, sides.free.index(k)) for end in (0, 1)]),
                )
                low, high = sides.rounded(k, *alone[:, k])
                lone = min(low, ends[0]), max(high, ends[1])
            elif sides.allowed.inputs[k].block:
                ends, causes = np.full(2, np.nan), np.array([ANY_LEVEL] * 2)
            elif k in sides.followers:
                taken = self.settings[:, k]
                ends, causes = (
                    sides.space.axes[k].tidy(np.array([taken.min(), taken.max()])),
                    np.array([FOLLOWS] * 2),
                )
            rows.append(dict(zip(RANGES, (design, *ends, *causes, *lone), strict=True)))
        return rows

    def objective_spans(self) -> dict[str, list[float]]:
        """The least and the most of each, as predicted. Nothing but the limits holds them back."""
        known = self.risk.known
        values = known.aims.quantities(self.settings, known.forecast(self.settings).value)
        inputs = [each.name for each in known.aims.inputs]
        found = {name: values.known(name) for name in known.aims.wanted.objectives if name not in inputs}
        return {
            name: [float(own.min()), float(own.max())]
            for name, own in found.items()
            if np.isfinite(own).all()
        }

    def check_settings(self, count: int) -> np.ndarray:
        """Those at which a limit is likeliest to break: one for each limit, and then the next corners."""
        settings = self.sides.settings(self.search.on_steps(self.search.points(self.reported, self._places)))
        aims = self.risk.known.aims
        modelled = [bool(aims.responses_behind([name])) for name, _, _ in limits_of(aims.wanted)]
        mean, _, worse = self.risk.outlook(settings).columns(np.flatnonzero(modelled))
        # Or an exact model's rounding would choose the value of an input that has no effect.
        nearness = (mean / np.maximum(worse, LEAST_DOUBT * np.ptp(mean, axis=0) + 1e-12)).round(3)
        own = nearness.argmax(axis=0)[np.argsort(-nearness.max(axis=0), kind="stable")]
        corners = np.flatnonzero(np.isin(self._places, (0, 1)).all(axis=1))
        x = settings[[*own, *corners[np.argsort(-nearness[corners].max(axis=1), kind="stable")]]]
        free = np.isin(np.arange(x.shape[1]), self.sides.free)
        tidy = tidied_on(self.sides.space.axes, x)
        at_ends = np.isclose(x[:, None], self.ends, 0, 1e-9 * np.ptp(self.ends, axis=0))
        x = np.where(
            free, np.select([*at_ends.swapaxes(0, 1)], self.ends, tidy.clip(*np.sort(self.ends, axis=0))), x
        )
        x = x[np.sort(np.unique(x[:, free], axis=0, return_index=True)[1])]
        return self.sides.followed(x[(x != self.sides.design)[:, free].any(axis=1)][:count])


def _hazards(sides: FreeInputs, risk: Margins, points: np.ndarray) -> np.ndarray:
    return risk.hazards(sides.settings(points))


def find_window(sides: FreeInputs, risk: Margins, chance: float, within: Box | None = None) -> Window | None:
    """Where several limits are near at one setting, their risks add up, so each is met by a wider margin."""
    within, probes = sides.bounds if within is None else within, list[np.ndarray]()
    for _ in range(TIGHTENINGS):
        hazards, allows = partial(_hazards, sides, risk), sides.allows if sides.allowed else None
        search = BoxSearch(hazards, sides.centre, sides.steps, within, sides.is_whole, allows, probes)
        if (box := search.largest()) is None:
            return None
        window = Window(sides, risk, search, box)
        if (excess := risk.of_breaking(window.settings) / (1 - chance)) <= 1 + 1e-6:
            return window
        risk = replace(risk, margin=risk.margin + round(np.log10(excess), 2) + 0.02)
    return None
