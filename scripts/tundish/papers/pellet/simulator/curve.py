"""One pellet from charging to the last time asked for."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tundish.errors import TundishError

from . import species as s
from .parameters import Pellet, describe
from .rosenbrock import integrate

CONDITION = ("c_o", "size_mm", "temperature_c")

# Below these sizes the tolerance is absolute: mol/m³ of each solid and gas, then J/m³.
SCALE = np.array([1e3, 1e3, 1e3, 1e3, 1e3, 1.0, 1.0, 1.0, 1e8])


class ReductionHistory(NamedTuple):
    pellet: Pellet
    faces: np.ndarray  # m
    states: np.ndarray  # times x shells x state
    released: np.ndarray  # times x state: what has left through the surface, per m³ of pellet

    @property
    def dom(self) -> np.ndarray:
        """Eq. 21 at each time."""
        # Not a matrix product, whose rounding may depend on the number of times.
        volumes = np.diff(self.faces * self.faces * self.faces)
        return metallisation((self.states * volumes[:, None]).sum(axis=1))


def metallisation(states: np.ndarray) -> np.ndarray:
    """The share of the iron that is metal. The clip removes overshoots of the size of the tolerance."""
    return np.clip(states[..., s.FE] / (states[..., : s.ENTHALPY] * s.IRON_ATOMS).sum(axis=-1), 0.0, 1.0)


def shell_faces(radius: float, cells: int) -> np.ndarray:
    """Shells are thinner toward the surface, where the furnace gas holds the reduction back."""
    x = np.arange(cells + 1) / cells
    return radius * (x + 0.9 * x * (1.0 - x))


def solve(condition: Mapping[str, float], times_min: Any, properties: Mapping[str, Any]) -> ReductionHistory:
    """The state at each time, in the order given."""
    c_o, size_mm, temperature_c = (float(condition[name]) for name in CONDITION)
    case = f"The pellet with c_o = {c_o:g}, size_mm = {size_mm:g}, temperature_c = {temperature_c:g}"
    minutes, order = np.unique(np.asarray(times_min, dtype=np.float64).ravel(), return_inverse=True)
    if fault := _fault(c_o, size_mm, temperature_c, minutes, properties):
        raise TundishError(f"{case} cannot be simulated: {fault}.")

    pellet, start = describe(c_o, size_mm, temperature_c, properties)
    faces = shell_faces(0.5e-3 * size_mm, int(properties["cells"]))
    state = np.zeros((len(faces), s.WIDTH))
    state[:-1] = start
    seconds = 60.0 * minutes
    history = np.full((len(seconds), *state.shape), np.nan)
    reached = integrate(state, seconds, float(properties["tolerance"]), SCALE, pellet, faces, history)
    if not np.isfinite(history).all():
        raise TundishError(
            f"{case} could not be integrated beyond {reached / 60.0:.3g} min. "
            "Check the simulator's properties, or try a smaller tolerance."
        )
    return ReductionHistory(pellet, faces, history[order, :-1], history[order, -1])


def _fault(
    c_o: float, size_mm: float, temperature_c: float, minutes: np.ndarray, properties: Mapping[str, Any]
) -> str | None:
    if not 0.0 <= c_o < math.inf:
        return "c_o must be a finite number, zero or more"
    if not 0.0 < size_mm < math.inf:
        return "size_mm must be a finite number above zero"
    if not -s.ZERO_CELSIUS < temperature_c < math.inf:
        return "temperature_c must be a finite number above absolute zero"
    for time in minutes:
        if not 0.0 <= time < math.inf:
            return f"time_min must be a finite number, zero or more, but is {time:g}"
    for name in ("furnace_gas", "initial_gas"):
        if properties[name]["co"] + properties[name]["co2"] > 1.0:
            return f"the fractions co and co2 of {name} add up to more than 1"
    return None
