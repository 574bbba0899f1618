"""The largest box of the unit cube about a point, within which no hazard is above 0.

It knows nothing of models. Sequential quadratic programming finds the box's shape from its worst points,
which are added as they are found. Shrinking and growing then make it safe, whether or not hazards are smooth.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.stats import qmc

# An optimum often has no room at all, as where it lies on a limit and at the end of a range. The box then
# steps back from it: by 1 / PULL of a range, if that makes it e times as large.
PULL = 20.0
FINEST = 2.0**-11  # of a range
NUDGE, SLACK = 1e-4, 1e-6  # of a range, for slopes; of a hazard's spread, by which the shape keeps clear
ROUNDS, SAMPLE, MANY, ALL_CORNERS = 10, 256, 2**14, 8
ALONG_A_SIDE = np.linspace(0, 1, 9)

Box = np.ndarray  # its low and its high corner


@dataclass
class BoxSearch:
    hazards: Callable[[np.ndarray], np.ndarray]  # point by hazard
    centre: np.ndarray  # the design
    steps: np.ndarray  # by axis, from one allowed value to the next; 0 if all are allowed
    within: Box
    is_whole: np.ndarray | bool = (
        False  # by axis: there is nothing between its steps. Else only the ends keep to them
    )
    allows: Callable[[np.ndarray], np.ndarray] | None = (
        None  # by point. It is quick, so many points are tried
    )
    probes: list[np.ndarray] = field(default_factory=list)  # places in a box, at which some box was worst
    unsafe: list[np.ndarray] = field(default_factory=list)  # points

    @cached_property
    def sample(self) -> np.ndarray:
        """Places in a box: at its corners, on its faces and inside it."""
        size = len(self.centre)
        inside, choice = np.hsplit(qmc.Sobol(2 * size, rng=np.random.default_rng(0)).random(SAMPLE), 2)
        corners = np.array([*product((0.0, 1.0), repeat=size)]) if size <= ALL_CORNERS else inside.round()
        return np.vstack([corners, np.where(choice < 0.7, inside.round(), inside), inside[: SAMPLE // 2]])

    @cached_property
    def spreads(self) -> np.ndarray:
        found = self.hazards(self.points(self.within, self.sample))
        return np.ptp(np.quantile(found, [0.1, 0.9], axis=0), axis=0).clip(1e-7, 1e7)

    def on_steps(
        self, points: np.ndarray, rounded: Callable[[np.ndarray], np.ndarray] = np.rint
    ) -> np.ndarray:
        steps = np.where(self.steps > 0, self.steps, 1)
        return np.where(self.steps > 0, rounded(points / steps) * steps, points)

    def kept_whole(self, points: np.ndarray) -> np.ndarray:
        return np.where(self.is_whole, self.on_steps(points), points)

    def points(self, boxes: Box, places: np.ndarray, stepped: bool = True) -> np.ndarray:
        """Box after box, a point for each place."""
        low, high = np.reshape(boxes, (-1, 2, 1, len(self.centre))).swapaxes(0, 1)
        found = (low * (1 - places) + high * places).reshape(-1, len(self.centre))
        return self.kept_whole(found) if stepped else found

    def at_probes(self, boxes: np.ndarray, stepped: bool = True) -> np.ndarray:
        """Box by probe by hazard."""
        found = self.hazards(self.points(boxes, np.array(self.probes), stepped))
        return found.reshape(len(boxes), len(self.probes), -1)

    def worst(self, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """By hazard, its worst place in the box and its value there. It climbs from the sample's worst."""
        places = np.vstack([*self.probes, self.sample])
        found = self.hazards(self.points(box, places))
        places, values, size = places[found.argmax(axis=0)], found.max(axis=0), len(self.centre)
        axes, own = np.eye(size, dtype=bool)[:, None], np.arange(len(places))
        for _ in range(size + 1):
            moves = np.where(
                axes, ALONG_A_SIDE[:, None], places[own, None, None]
            )  # hazard, axis, value, place
            found = self.hazards(self.points(box, moves.reshape(-1, size))).reshape(*moves.shape[:3], -1)
            found = found[np.arange(len(own)), :, :, own]
            gains = found.max(axis=2) > values[own, None]
            at_once = np.where(gains, ALONG_A_SIDE[found.argmax(axis=2)], places[own])
            best = moves.reshape(len(own), -1, size)[
                np.arange(len(own)), found.reshape(len(own), -1).argmax(axis=1)
            ]
            before = values[own]
            for tried in (best, at_once):
                there = self.hazards(self.points(box, tried))[np.arange(len(own)), own]
                is_worse = there > values[own]
                places[own[is_worse]], values[own[is_worse]] = tried[is_worse], there[is_worse]
            if not len(own := own[values[own] > before]):
                break
        return places, values

    def is_safe(self, box: Box) -> bool:
        """The places at which it is not become probes."""
        places, values = self.worst(box)
        for place in places[(values > 0) | (not self.probes)]:
            if not any(np.array_equal(place, own) for own in self.probes):
                self.probes.append(place)
        unsafe = self.points(box, places[values > 0])
        if self.allows and not len(unsafe):
            points = self.points(box, np.random.default_rng(0).random((MANY, len(self.centre))))
            unsafe = points[~self.allows(points)][:SAMPLE]
        self.unsafe.extend(unsafe)
        return not len(unsafe)

    def merit(self, boxes: np.ndarray) -> np.ndarray:
        low, high = np.moveaxis(boxes, -2, 0)
        apart = np.maximum(low - self.centre, self.centre - high).clip(0)
        return (np.log((high - low).clip(0) + np.maximum(self.steps, FINEST)) - PULL * apart).sum(axis=-1)

    def _shaped(self, start: Box, is_fixed: np.ndarray) -> Box | None:
        """The best box by the probes alone. Its variables are its corners, and how far it steps back."""
        size, room = len(self.centre), np.maximum(self.steps, FINEST)
        one, none = np.eye(size), np.zeros((size, size))
        linear = np.block([[-one, one, none], [-one, none, one], [none, one, one]])
        offsets = np.concatenate([0 * room, self.centre, -self.centre])

        def cost(own: np.ndarray) -> tuple[float, np.ndarray]:
            low, high, apart = np.split(own, 3)
            width = (high - low).clip(0) + room
            return apart.sum() - np.log(width).sum() / PULL, np.r_[
                1 / width, -1 / width, PULL + 0 * room
            ] / PULL

        def clearance(corners: np.ndarray) -> np.ndarray:
            found = self.at_probes(corners.reshape(-1, 2, size), False) / self.spreads
            return -np.arcsinh(found).reshape(len(found), -1) - SLACK

        def slopes(own: np.ndarray) -> np.ndarray:
            corners = own[: 2 * size]
            nudges = np.where(corners > 0.5, -NUDGE, NUDGE)
            here, *near = clearance(np.vstack([corners, corners + np.diag(nudges)]))
            return np.hstack([((near - here) / nudges[:, None]).T, np.zeros((len(here), size))])

        # A hazard that is 0 all over the box, as a kept equality is, has no slope to follow.
        counts = np.tile(self.spreads > 1e-7, len(self.probes))
        found = minimize(
            cost,
            np.r_[start.ravel(), np.maximum(start[0] - self.centre, self.centre - start[1]).clip(0)],
            jac=True,
            method="SLSQP",
            bounds=[*zip(*(np.where(is_fixed, start, end).ravel() for end in self.within), strict=True)]
            + [(0, 0 if step else 1) for step in self.steps],
            constraints=[
                {"type": "ineq", "fun": lambda own: linear @ own + offsets, "jac": lambda own: linear},
                {
                    "type": "ineq",
                    "fun": lambda own: clearance(own[: 2 * size])[0, counts],
                    "jac": lambda own: slopes(own)[counts],
                },
            ],
            options={"ftol": 1e-7, "maxiter": 50},
        )
        corners = found.x[: 2 * size]
        is_kept = clearance(corners)[0, counts].min(initial=0) > -1e-3
        return np.sort(corners.reshape(2, size), axis=0).clip(*self.within) if is_kept else None

    def inward(self, boxes: np.ndarray) -> np.ndarray:
        """Onto the allowed values."""
        low, high = np.moveaxis(boxes, -2, 0)
        low = self.on_steps(low, lambda own: np.ceil(own - 1e-6))
        return np.stack([low, self.on_steps(high, lambda own: np.floor(own + 1e-6))], axis=-2)

    def _shape(self, box: Box, is_fixed: np.ndarray) -> Box:
        self.is_safe(box)
        for _ in range(ROUNDS):
            known = len(self.probes)
            if (found := self._shaped(box, is_fixed)) is None:
                break
            if self.is_safe(box := found) or len(self.probes) == known:
                break
        return box

    def _holds(self, boxes: np.ndarray) -> np.ndarray:
        unsafe = np.reshape(self.unsafe, (-1, 1, len(self.centre)))
        encloses = ((boxes[:, 0] <= unsafe) & (unsafe <= boxes[:, 1])).all(axis=2).any(axis=0)
        return np.asarray((self.at_probes(boxes) <= 0).all(axis=(1, 2)) & ~encloses)

    def _shrunk(self, box: Box) -> Box | None:
        """One side or all of them, toward its point nearest the design, or else toward its safest point."""
        size, points = len(self.centre), np.vstack([self.centre.clip(*box), self.points(box, self.sample)])
        points = self.on_steps(points).clip(*box)
        danger = (self.hazards(points) / self.spreads).max(axis=1)
        shares = np.r_[1 - np.geomspace(1e-4, 0.5, 12), np.geomspace(0.4, 1e-3, 8), 0][:, None, None]
        boxes = np.vstack([own + shares * (box - own) for own in points[[0, danger.argmin()]]])
        alone = np.where(np.eye(2 * size, dtype=bool).reshape(-1, 1, 2, size), boxes[: len(shares)], box)
        boxes = self.inward(np.vstack([boxes, *alone]))
        boxes = boxes[self._holds(boxes) & (boxes[:, 0] <= boxes[:, 1]).all(axis=1)]
        return boxes[self.merit(boxes).round(9).argmax()] if len(boxes) else None

    def moved(self, box: Box, step: float) -> np.ndarray:
        """The box with each side in turn moved out: the low sides, and then the high ones."""
        size = len(self.centre)
        outward = np.r_[-np.ones(size), np.ones(size)] * np.tile(np.where(self.steps, self.steps, step), 2)
        return (box + np.diag(outward).reshape(-1, 2, size)).clip(0, 1)

    def _grown(self, box: Box) -> Box:
        step = 0.25
        while step >= FINEST:
            hull = np.array([np.minimum(box[0], self.centre), np.maximum(box[1], self.centre)])
            boxes = self.inward(np.array([hull, *self.moved(box, step)]).clip(*self.within))
            boxes = boxes[self._holds(boxes) & (self.merit(boxes) > self.merit(box) + 1e-9)]
            if not len(boxes):
                step /= 2
                continue
            at_once = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
            box = (
                at_once
                if len(boxes) > 1 and self._holds(at_once[None])[0]
                else boxes[self.merit(boxes).round(9).argmax()]
            )
        return box

    def _made_safe(self, shape: Box) -> Box | None:
        # What a shape misses the design or the cube's faces by is often only its slack.
        for exact in (*self.within, self.centre):
            shape = np.where(np.abs(shape - exact) < FINEST, exact, shape)
        box: Box | None = self.inward(shape)
        for attempt in range(3 * ROUNDS):
            assert box is not None
            if not self._holds(box[None])[0] and (box := self._shrunk(box)) is None:
                return None
            if self.is_safe(box := self._grown(box) if attempt < ROUNDS else box):
                return box
        return None

    def largest(self) -> Box | None:
        """None if no safe point was found."""
        shapes = [self._shape((self.centre + [[-0.05], [0.05]]).clip(*self.within), self.steps < 0)]
        if self.steps.any():  # the nearest allowed value may lie outward, if the other sides give way
            shapes.append(self._shape(self.on_steps(shapes[0]), self.steps > 0))
        boxes = np.array([box for box in map(self._made_safe, shapes) if box is not None])
        if not len(boxes):  # no slope led out of the unsafe part, so it grows from the nearest safe point
            points = self.on_steps(self.points(self.within, self.sample))
            points = points[(self.hazards(points) <= 0).all(axis=1)]
            nearest = points[np.argsort(np.abs(points - self.centre).sum(axis=1), kind="stable")[:1]]
            boxes = np.array(
                [box for own in nearest if (box := self._made_safe(np.array([own, own]))) is not None]
            )
        return boxes[self.merit(boxes).round(9).argmax()] if len(boxes) else None
