"""The rates of the five reactions (Eq. 19-20), with or without equilibrium driving forces."""

import numpy as np

from tundish.kernels.elementary import exp
from tundish.kernels.jit import jit

from .mixture import Cell
from .parameters import RATE_REFERENCE, Kinetics
from .species import FE2O3, FE3O4, FEO, GAS_CONSTANT, ZERO_CELSIUS, C

STANDARD_PRESSURE = 101325.0  # Pa
WUSTITE_STABLE = 570.0 + ZERO_CELSIUS  # K

# Sharp corners in the rates would stall the integrator, so both are rounded.
_CHANGEOVER = 10.0  # K, between the two reductions of magnetite
_ONSET = 0.01  # mol/m³ above equilibrium, about 0.1% of the hot gas


@jit
def rates(state: np.ndarray, cell: Cell, k: Kinetics) -> tuple[float, float, float, float, float]:
    """In mol per m³ of pellet per second, in the order of `STOICHIOMETRY`."""
    t = cell.temperature
    co, co2 = cell.gas[0], cell.gas[1]

    def constant(j: int) -> float:
        return k.rate[j] * t / RATE_REFERENCE * exp(k.activation[j] * (1.0 / RATE_REFERENCE - 1.0 / t))

    def log_equilibrium(j: int) -> float:
        return k.equilibrium_a[j] + k.equilibrium_b[j] / t

    def drive(forward: float, backward: float, log_k: float) -> float:
        return _ramp(forward - backward * exp(-log_k)) if k.stop_at_equilibrium else forward

    magnetite = constant(1) * state[FE3O4]
    cold = 1.0 / (1.0 + exp((t - WUSTITE_STABLE) / _CHANGEOVER))
    log_k_cold = 0.25 * log_equilibrium(1) + 0.75 * log_equilibrium(2)  # per mol of CO
    co_squared = co * co * GAS_CONSTANT * t / STANDARD_PRESSURE
    return (
        constant(0) * state[FE2O3] * drive(co, co2, log_equilibrium(0)),
        cold * magnetite * drive(co, co2, log_k_cold),
        (1.0 - cold) * magnetite * drive(co, co2, log_equilibrium(1)),
        constant(2) * state[FEO] * drive(co, co2, log_equilibrium(2)),
        constant(3) * state[C] * drive(co2, co_squared, log_equilibrium(3)),
    )


@jit
def _ramp(excess: float) -> float:
    """max(excess, 0) with a rounded corner. Never negative: the paper rules out re-oxidation."""
    return excess**3 / (excess**2 + _ONSET**2) if excess > 0.0 else 0.0
