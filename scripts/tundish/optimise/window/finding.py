"""One design's window: its sides, what stops each, and the settings that would test it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from tundish.optimise.window.boxes import FINEST, Box, BoxSearch
from tundish.optimise.window.risk import Margins
from tundish.optimise.window.sides import FreeInputs
from tundish.optimise.window.words import END_OF_RANGE, FOLLOWS, HELD

TIGHTENINGS = 4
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
        """In the box: where each hazard is worst, and then a sample."""
        return np.vstack([self.search.worst(self.reported)[0], self.search.sample])

    @cached_property
    def settings(self) -> np.ndarray:
        return self.sides.settings(self.search.points(self.reported, self._places))

    def _alone(self) -> np.ndarray:
        """How far each input can go with the others at the design, or as near to it as the window comes."""
        size, nearest = len(self.sides.free), self.sides.centre.clip(*self.reported)
        inside, outside = self.reported.copy(), np.array([np.zeros(size), np.ones(size)])
        for _ in range(3):
            values = inside[..., None] + SCAN * (outside - inside)[..., None]  # end, axis, step
            points = np.where(np.eye(size, dtype=bool)[:, None], values[..., None], nearest).reshape(-1, size)
            points = self.search.on_steps(points)
            is_safe = (self.search.hazards(points) <= 0).all(axis=1).reshape(values.shape)
            last = (np.logical_and.accumulate(is_safe, axis=2).sum(axis=2, keepdims=True) - 1).clip(0)
            inside, outside = (
                np.take_along_axis(values, own, 2)[..., 0]
                for own in (last, (last + 1).clip(max=len(SCAN) - 1))
            )
        return self.sides.settings(self.search.on_steps(inside))

    def _stopped_by(self) -> np.ndarray:
        """End by free input."""
        widths = np.tile(self.box[1] - self.box[0], 2)
        found = []
        for side, width in enumerate(widths):
            moved = self.search.moved(self.box, 0.02 * width + 2 * FINEST)[side]
            hazards = self.search.hazards(self.search.points(moved, self._places)).max(axis=0)
            is_stopped = hazards.max() > 0 and self.box.flat[side] not in (0, 1)
            at_end = min(self.box.flat[side], 1 - self.box.flat[side]) < FINEST and not is_stopped
            cause = self.risk.causes[(hazards / self.search.spreads).argmax()]
            found.append(
                END_OF_RANGE if at_end and round(self.box.flat[side]) == side // len(self.box[0]) else cause
            )
        return np.reshape(found, (2, -1))

    def rows(self) -> list[dict[str, Any]]:
        """By input."""
        sides, alone, stopped, rows = self.sides, self._alone(), self._stopped_by(), []
        for k, design in enumerate(sides.design):
            ends, lone, causes = np.array([design] * 2), (np.nan, np.nan), np.array([HELD] * 2)
            if k in sides.free:
                ends, causes = self.ends[:, k], stopped[:, sides.free.index(k)]
                low, high = sides.rounded(k, *alone[:, k])
                lone = min(low, ends[0]), max(high, ends[1])
            elif k in sides.followers:
                taken = self.settings[:, k]
                ends, causes = (
                    sides.space.axes[k].tidy(np.array([taken.min(), taken.max()])),
                    np.array([FOLLOWS] * 2),
                )
            names = "design", "low", "high", "low_set_by", "high_set_by", "alone_low", "alone_high"
            rows.append(dict(zip(names, (design, *ends, *causes, *lone), strict=True)))
        return rows

    def check_settings(self, count: int) -> np.ndarray:
        """Those at which a limit is likeliest to break: one for each limit, and then the next corners."""
        outlook = self.risk.outlook(self.settings)
        mean, _, worse = outlook.columns(np.flatnonzero(outlook.worse.any(axis=0)))
        if not mean.size:
            return self.settings[:0]
        nearness = (mean / worse.clip(1e-12)).round(6)
        own = nearness.argmax(axis=0)[np.argsort(-nearness.max(axis=0), kind="stable")]
        corners = np.flatnonzero(np.isin(self._places, (0, 1)).all(axis=1))
        x = self.settings[[*own, *corners[np.argsort(-nearness[corners].max(axis=1), kind="stable")]]]
        free = np.isin(np.arange(x.shape[1]), self.sides.free)
        tidy = np.column_stack(
            [axis.tidy(column) for axis, column in zip(self.sides.space.axes, x.T, strict=True)]
        )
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
    within = np.outer([0.0, 1], np.ones(len(sides.free))) if within is None else within
    probes: list[np.ndarray] = []
    for _ in range(TIGHTENINGS):
        search = BoxSearch(partial(_hazards, sides, risk), sides.centre, sides.steps, within, probes)
        if (box := search.largest()) is None:
            return None
        window = Window(sides, risk, search, box)
        if (excess := risk.of_breaking(window.settings).sum(axis=1).max() / (1 - chance)) <= 1 + 1e-6:
            return window
        risk = replace(risk, margin=risk.margin + round(np.log10(excess), 2) + 0.02)
    return None
