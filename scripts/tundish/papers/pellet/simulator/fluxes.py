"""What crosses a face, outward and per m²: CO, CO2 and N2 in mol/s, then energy in W."""

import math

from tundish.kernels.elementary import exp, expm1, log
from tundish.kernels.jit import jit

from .mixture import Cell, in_series
from .parameters import HEAT_REFERENCE, Four, Furnace, Material
from .species import CO, CO2, GAS_CONSTANT, MOLAR_MASS, N2

STEFAN_BOLTZMANN = 5.67e-8  # W/m²/K⁴


@jit
def between(inner: Cell, outer: Cell, below: float, above: float, m: Material) -> Four:
    """Across a face with the two cells' centres `below` and `above` it, in metres (Eq. 2, 6-7)."""
    distance = below + above
    t = (above * inner.temperature + below * outer.temperature) / distance
    velocity = 0.5 * (inner.mobility + outer.mobility) * (inner.pressure - outer.pressure) / distance

    # Eq. 7's correction is each gas's mass fraction times one sum, so it acts as a velocity.
    ratio = t / HEAT_REFERENCE
    drift = 0.0
    for i in range(3):
        drift += m.diffusivity[i] * MOLAR_MASS[CO + i] * (outer.gas[i] - inner.gas[i])
    velocity += drift * ratio * math.sqrt(ratio * math.sqrt(ratio)) / (distance * m.initial_density)

    def gas(i: int) -> float:
        conductance = in_series(inner.diffusivity[i] / below, outer.diffusivity[i] / above)
        return _drift_diffusion(inner.gas[i], outer.gas[i], conductance, velocity)

    conductance = in_series(inner.conductivity / below, outer.conductivity / above)
    return _with_energy(gas(0), gas(1), gas(2), conductance * (inner.temperature - outer.temperature), t, m)


@jit
def to_furnace(cell: Cell, depth: float, m: Material, furnace: Furnace) -> Four:
    """Across the surface, which lies `depth` from the last cell's centre (Eq. 12-13, 17-18)."""
    t = surface_temperature(cell, depth, furnace)
    velocity = cell.mobility * (cell.pressure - furnace.pressure) / depth
    outside = furnace.pressure / (GAS_CONSTANT * t)

    def gas(i: int) -> float:
        diffusivity = cell.diffusivity[i]
        schmidt = furnace.kinematic_viscosity / diffusivity
        sherwood = 2.0 + 0.6 * math.sqrt(furnace.reynolds) * exp(log(schmidt) / 3.0)
        conductance = in_series(diffusivity / depth, sherwood * diffusivity / furnace.diameter)
        return _drift_diffusion(cell.gas[i], furnace.fractions[i] * outside, conductance, velocity)

    return _with_energy(gas(0), gas(1), gas(2), cell.conductivity / depth * (cell.temperature - t), t, m)


@jit
def surface_temperature(cell: Cell, depth: float, furnace: Furnace) -> float:
    """Where radiation from the furnace (Eq. 12) equals conduction to the last cell's centre."""
    conductance = cell.conductivity / depth
    radiance = furnace.emissivity * STEFAN_BOLTZMANN
    t = cell.temperature
    for _ in range(50):  # the imbalance is convex and increasing, so Newton's method converges
        imbalance = conductance * (t - cell.temperature) + radiance * (t**4 - furnace.temperature**4)
        step = imbalance / (conductance + 4.0 * radiance * t**3)
        t -= step
        if abs(step) < 1e-6:
            break
    return t


@jit
def _drift_diffusion(inner: float, outer: float, conductance: float, velocity: float) -> float:
    """Scharfetter and Gummel's flux: exact for steady flow with diffusion, so stable at any Péclet number."""
    peclet = velocity / conductance
    bernoulli = peclet / expm1(peclet) if abs(peclet) > 1e-12 else 1.0
    return velocity * inner + conductance * bernoulli * (inner - outer)


@jit
def _with_energy(co: float, co2: float, n2: float, conducted: float, t: float, m: Material) -> Four:
    """The gases take their enthalpy with them."""
    chemical = co * m.enthalpy[CO] + co2 * m.enthalpy[CO2] + n2 * m.enthalpy[N2]
    capacity = co * m.heat_capacity[CO] + co2 * m.heat_capacity[CO2] + n2 * m.heat_capacity[N2]
    return co, co2, n2, conducted + chemical + capacity * (t - HEAT_REFERENCE)
