"""A cell's temperature, pressure and transport properties, from its state (Eq. 3-4, 8-10, 14-16)."""

import math
from typing import NamedTuple

import numpy as np

from tundish.kernels.elementary import exp, log
from tundish.kernels.jit import jit

from .parameters import HEAT_REFERENCE, Material, Three
from .species import CO, CO2, ENTHALPY, GAS_CONSTANT, MOLAR_MASS, N2

# Mean molecular speed of each gas at 1 K.
_SPEED = tuple(math.sqrt(8.0 * GAS_CONSTANT / (math.pi * mass)) for mass in MOLAR_MASS[CO:])


class Cell(NamedTuple):
    temperature: float  # K
    pressure: float  # Pa
    porosity: float
    conductivity: float  # W/m/K
    mobility: float  # permeability over viscosity, m²/Pa/s
    gas: Three  # mol per m³ of pore
    diffusivity: Three  # m²/s, through the pores


@jit
def mix(state: np.ndarray, m: Material) -> Cell:
    capacity, chemical = m.gangue_heat_capacity, 0.0
    for i in range(ENTHALPY):
        capacity += state[i] * m.heat_capacity[i]  # Eq. 3 and 15
        chemical += state[i] * m.enthalpy[i]
    temperature = HEAT_REFERENCE + (state[ENTHALPY] - chemical) / capacity

    volume, amount = m.gangue_volume, m.gangue_amount
    parallel, series = amount * m.gangue_conductivity, amount / m.gangue_conductivity
    for i in range(CO):
        volume += state[i] * m.molar_volume[i]  # Eq. 14
        amount += state[i]
        parallel += state[i] * m.conductivity[i]
        series += state[i] / m.conductivity[i]
    porosity = 1.0 - volume
    solid_conductivity = 0.5 * (parallel / amount + amount / series)  # Eq. 16

    # A gas's conductivity and viscosity grow as T^0.75, and its diffusivity as T^1.75.
    ratio = temperature / HEAT_REFERENCE
    growth = math.sqrt(ratio * math.sqrt(ratio))
    amount, parallel, series = 0.0, 0.0, 0.0
    for i in range(CO, ENTHALPY):
        amount += state[i]
        parallel += state[i] * m.conductivity[i]
        series += state[i] / m.conductivity[i]
    gas_conductivity = 0.5 * (parallel / amount + amount / series) * growth  # Eq. 16
    conductivity = gas_conductivity * exp(volume * log(solid_conductivity / gas_conductivity))  # Eq. 4

    molecular = exp(4.0 / 3.0 * log(porosity)) * ratio * growth  # Eq. 10
    knudsen = m.pore_size / 3.0 * math.sqrt(temperature)  # Eq. 9
    return Cell(
        temperature,
        amount / porosity * GAS_CONSTANT * temperature,
        porosity,
        m.conductivity_factor * conductivity,
        m.permeability / (m.viscosity * growth),
        (state[CO] / porosity, state[CO2] / porosity, state[N2] / porosity),
        (
            in_series(molecular * m.diffusivity[0], knudsen * _SPEED[0]),  # Eq. 8
            in_series(molecular * m.diffusivity[1], knudsen * _SPEED[1]),
            in_series(molecular * m.diffusivity[2], knudsen * _SPEED[2]),
        ),
    )


@jit
def in_series(a: float, b: float) -> float:
    """Two conductances, one after the other."""
    return a * b / (a + b)
