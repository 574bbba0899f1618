"""Fits a simulator's few constants to a table by least squares, in the logarithms of positive ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares

from tundish.common.rounding import on_grid, to_digits
from tundish.errors import TundishError, nearest_hint
from tundish.simulators import Model

# The simulator sees the logarithms on this grid. Last bits of the optimiser's own, which differ between
# machines, would set off an adaptive integrator's jitter, and the search would stop elsewhere.
FINEST = 2.0**-20
STEP = on_grid(3e-3, FINEST)  # in a logarithm, for finite differences: well above that jitter
# A constant at either bound costs as much as one row that is missed by this many standard deviations of
# its response. That is too weak to move what the data determine, and keeps the rest off the bounds.
RIDGE = 0.2
# Several responses are weighed by how closely each can be fitted, which takes a few rounds to settle.
ROUNDS, SETTLED = 6, 0.05
CLOSEST = 1e-4  # of a response's spread: an exact fit would otherwise take all the weight


@dataclass(frozen=True)
class Calibration:
    """The minimum, within the bounds, of

        Σ response_weight · (predicted - observed)²  +  Σ prior_weight · (ln constant - ln start)²

    where `start` is the geometric mean of a constant's bounds. Constants come in the simulator's order. One
    that may be zero or negative takes the place of its logarithm itself, scaled to span two e-folds.
    """

    constants: dict[str, float]
    bounds: dict[str, tuple[float, float]]
    properties: dict[str, Any]  # those given, with the constants put in
    predicted: dict[str, np.ndarray]
    jacobian: dict[str, np.ndarray]  # rows x constants: d predicted / d ln constant
    prior_weight: np.ndarray
    # 1 for the first response; each goes as one over its variance about the fit.
    response_weight: dict[str, float]


class Scale(NamedTuple):
    """The constants' logarithms, or what takes their place."""

    positive: np.ndarray
    half: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def of(cls, bounds: Mapping[str, Sequence[float]]) -> "Scale":
        low, high = np.array(list(bounds.values()), dtype=np.float64).T
        positive, half = low > 0, (high - low) / 2
        return cls(positive, half, *(np.log(end, out=end / half, where=positive) for end in (low, high)))

    def values(self, scaled: np.ndarray) -> np.ndarray:
        return np.exp(scaled, out=scaled * self.half, where=self.positive)

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Of the way from the lower bound to the upper one."""
        scaled = np.log(values, out=values / self.half, where=self.positive)
        return (scaled - self.lower) / (self.upper - self.lower)

    def at(self, shares: np.ndarray) -> np.ndarray:
        return self.values(self.lower + shares * (self.upper - self.lower))


def calibrate(
    simulator: Model,
    runs: Mapping[str, np.ndarray],
    observed: Mapping[str, np.ndarray],
    properties: Mapping[str, Any],
    left_out: np.ndarray | None = None,
) -> Calibration:
    """Fits `simulator.CONSTANTS` to `observed`, but for the values `left_out` (responses x rows).

    The values that `properties` holds for those constants are ignored. They may have been fitted to rows
    that the caller has since held out.
    """
    targets = _targets(simulator, observed)
    bounds = getattr(simulator, "CONSTANTS", {})
    names, scale = list(bounds), Scale.of(bounds)
    lower, upper = scale.lower, scale.upper
    start = 0.5 * (lower + upper)
    used = np.ones(targets.shape, bool) if left_out is None else ~left_out
    spreads = np.array([own[k].std() or abs(own[k][0]) or 1.0 for own, k in zip(targets, used, strict=True)])
    weights = spreads[0] / spreads
    ridge = RIDGE * spreads[0] / (upper - start)

    def constants_at(shift: np.ndarray) -> dict[str, float]:
        values = to_digits(scale.values(start + on_grid(shift, FINEST)))
        return dict(zip(names, values.clip(*np.transpose(list(bounds.values()))).tolist(), strict=True))

    @lru_cache(maxsize=len(names) + 2)
    def predict(*shift: float) -> np.ndarray:
        result = simulator.simulate(runs, {**properties, **constants_at(np.array(shift))})
        return np.array([result[name] for name in observed])

    def slopes(shift: np.ndarray) -> np.ndarray:
        """Responses x rows x constants. Steps go toward the start, so they stay within the bounds."""
        steps = np.where(shift > 0.0, -STEP, STEP)
        here = predict(*shift)
        return np.stack([predict(*(shift + step)) - here for step in np.diag(steps)], axis=-1) / steps

    def residuals(shift: np.ndarray) -> np.ndarray:
        try:
            predicted = predict(*shift)
        except TundishError:
            if not shift.any():
                raise
            predicted = np.full_like(targets, np.inf)  # the optimiser answers with a shorter step
        return np.append((weights[:, None] * (predicted - targets))[used], ridge * shift)

    def jacobian(shift: np.ndarray) -> np.ndarray:
        return np.vstack([(weights[:, None, None] * slopes(shift))[used], np.diag(ridge)])

    # Working in the shift from the start makes the first trust region one e-fold wide, whatever the units.
    shift, limits = np.zeros(len(names)), (lower - start, upper - start)
    for rounds_left in reversed(range(ROUNDS)):
        fit = least_squares(residuals, shift, jacobian, bounds=limits, ftol=1e-3, xtol=1e-3)
        if not fit.success:
            raise TundishError(f"The calibration of {', '.join(names)} did not converge: {fit.message}")
        shift = fit.x
        squares = ((predict(*shift) - targets) ** 2 * used).sum(axis=1) / used.sum(axis=1)
        misfits = np.maximum(np.sqrt(squares) / spreads, CLOSEST)
        # The prior keeps its pull against the response that is fitted worst, whichever comes first.
        better = spreads[0] / spreads * misfits.max() / misfits
        if not rounds_left or np.allclose(better, weights, rtol=SETTLED, atol=0):
            break
        weights = better
    constants = constants_at(fit.x)
    return Calibration(
        constants=constants,
        bounds=bounds,
        properties={**properties, **constants},
        predicted=dict(zip(observed, predict(*fit.x), strict=True)),
        jacobian=dict(zip(observed, slopes(fit.x), strict=True)),
        prior_weight=(ridge / weights[0]) ** 2,
        response_weight=dict(zip(observed, ((weights / weights[0]) ** 2).tolist(), strict=True)),
    )


def _targets(simulator: Model, observed: Mapping[str, np.ndarray]) -> np.ndarray:
    """Responses x rows, once it is clear that there is something to fit."""
    if not getattr(simulator, "CONSTANTS", None):
        name = simulator.__name__.removesuffix(".simulator").rpartition(".")[2]
        raise TundishError(f"The simulator {name!r} has no constants to calibrate.")
    for name, values in observed.items():
        if name not in simulator.RESPONSES:
            hint = nearest_hint(name, simulator.RESPONSES)
            raise TundishError(f"Cannot calibrate on {name!r}: the simulator has no such response. {hint}")
        if not np.isfinite(values).all():
            raise TundishError(f"Cannot calibrate on {name!r}: some of its values are missing or not finite.")
    targets = np.array(list(observed.values()), dtype=np.float64)
    if targets.size == 0:
        raise TundishError("Cannot calibrate without any rows.")
    return targets
