"""One pellet's constants in SI units, as the compiled code takes them, and its state at the start."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, get_args

import numba
import numpy as np

from tundish.common.rounding import to_digits

from . import species as s

HEAT_REFERENCE = 1273.15  # K, where the heats of reaction and the gas's transport properties are given
RATE_REFERENCE = 1373.15  # K, where the rate constants are given

Three = tuple[float, float, float]
Four = tuple[float, float, float, float]
Eight = tuple[float, float, float, float, float, float, float, float]


class Material(NamedTuple):
    """What the mixture rules need. Tuples of eight run over the species, of three over the gases."""

    enthalpy: Eight  # J/mol at HEAT_REFERENCE
    heat_capacity: Eight  # J/mol/K
    molar_volume: Eight  # m³/mol; zero for the gases, which fill the pores
    conductivity: Eight  # W/m/K
    diffusivity: Three  # m²/s in free gas at HEAT_REFERENCE
    gangue_amount: float  # mol/m³
    gangue_volume: float  # m³/m³
    gangue_heat_capacity: float  # J/m³/K
    gangue_conductivity: float  # W/m/K
    conductivity_factor: float
    pore_size: float  # m
    permeability: float  # m²; zero switches Darcy flow off
    viscosity: float  # Pa s at HEAT_REFERENCE
    initial_density: float  # kg/m³


class Kinetics(NamedTuple):
    """Tuples run over the four independent reactions."""

    rate: Four  # m³/mol/s at RATE_REFERENCE
    activation: Four  # E/R, K
    equilibrium_a: Four  # ln K = a + b/T
    equilibrium_b: Four
    stop_at_equilibrium: bool


class Furnace(NamedTuple):
    """The surroundings, and what couples the surface to them."""

    temperature: float  # K
    pressure: float  # Pa
    fractions: Three
    emissivity: float
    kinematic_viscosity: float  # m²/s
    reynolds: float
    diameter: float  # m


class Pellet(NamedTuple):
    material: Material
    kinetics: Kinetics
    furnace: Furnace


def _numba_type(annotation: Any) -> Any:
    if annotation in (float, bool):
        return numba.typeof(annotation())
    if get_args(annotation):
        return numba.types.UniTuple(numba.float64, len(get_args(annotation)))
    return numba.types.NamedTuple([_numba_type(a) for a in annotation.__annotations__.values()], annotation)


MATERIAL_TYPE = _numba_type(Material)
PELLET_TYPE = _numba_type(Pellet)


def describe(
    c_o: float, size_mm: float, temperature_c: float, properties: Mapping[str, Any]
) -> tuple[Pellet, np.ndarray]:
    """The constants of one case, and the uniform state in which it starts (Eq. 11)."""
    p = properties
    molar_volume = np.zeros(len(s.SPECIES))
    molar_volume[: s.CO] = np.divide(s.MOLAR_MASS[: s.CO], _pick(p["density"], s.SOLIDS))

    # Per mol of hematite: three of oxygen, the carbon to match, and the gangue that comes with the ore.
    amounts = np.zeros(len(s.SPECIES))
    amounts[[s.FE2O3, s.C]] = 1.0, 3.0 * c_o
    gangue = s.MOLAR_MASS[s.FE2O3] * p["gangue_fraction"] / (1.0 - p["gangue_fraction"])  # kg
    packing = (1.0 - p["porosity"]) / (
        _dot(amounts, molar_volume) + gangue / p["gangue"]["density"]
    )  # Eq. 14
    amounts *= packing
    gangue *= packing

    material = Material(
        enthalpy=_floats(_enthalpies(p["reaction_heat"])),
        heat_capacity=_pick(p["heat_capacity"], s.SPECIES),
        molar_volume=_floats(molar_volume),
        conductivity=_pick(p["conductivity"], s.SPECIES),
        diffusivity=_pick(p["diffusivity"], s.GASES),
        gangue_amount=float(gangue / p["gangue"]["molar_mass"]),
        gangue_volume=float(gangue / p["gangue"]["density"]),
        gangue_heat_capacity=float(gangue * p["gangue"]["heat_capacity"]),
        gangue_conductivity=float(p["gangue"]["conductivity"]),
        conductivity_factor=float(p["conductivity_factor"]),
        pore_size=1e-6 * p["pore_size_um"],
        permeability=float(p["permeability"]) if p["darcy_outflow"] else 0.0,
        viscosity=float(p["viscosity"]),
        initial_density=float(_dot(amounts, s.MOLAR_MASS) + gangue),
    )
    kinetics = Kinetics(
        rate=_floats(p[f"rate_{name}"] for name in s.REACTIONS),
        activation=_floats(1e3 * e / s.GAS_CONSTANT for e in _pick(p["activation_energy"], s.REACTIONS)),
        equilibrium_a=_pick(p["equilibrium_a"], s.REACTIONS),
        equilibrium_b=_pick(p["equilibrium_b"], s.REACTIONS),
        stop_at_equilibrium=bool(p["equilibrium_driving_force"]),
    )

    start = p["initial_temperature_c"] + s.ZERO_CELSIUS
    amounts[s.CO :] = _fractions(p["initial_gas"]) * p["porosity"] * p["pressure"] / (s.GAS_CONSTANT * start)
    capacity = _dot(amounts, material.heat_capacity) + material.gangue_heat_capacity
    enthalpy = _dot(amounts, material.enthalpy) + capacity * (start - HEAT_REFERENCE)
    furnace = _furnace(1e-3 * size_mm, temperature_c + s.ZERO_CELSIUS, p)
    return Pellet(material, kinetics, furnace), np.append(amounts, enthalpy)


def _furnace(diameter: float, temperature: float, p: Mapping[str, Any]) -> Furnace:
    fractions = _fractions(p["furnace_gas"])
    density = _dot(fractions, s.MOLAR_MASS[s.CO :]) * p["pressure"] / (s.GAS_CONSTANT * temperature)
    root = np.sqrt(temperature / HEAT_REFERENCE)
    kinematic_viscosity = float(p["viscosity"] * root * np.sqrt(root) / density)
    return Furnace(
        temperature=float(temperature),
        pressure=float(p["pressure"]),
        fractions=_floats(fractions),
        emissivity=float(p["emissivity"]),
        kinematic_viscosity=kinematic_viscosity,
        reynolds=float(diameter * p["gas_velocity"] / kinematic_viscosity),  # Eq. 18
        diameter=float(diameter),
    )


def _enthalpies(reaction_heat: Mapping[str, float]) -> np.ndarray:
    """Molar enthalpies that give the heats of reaction (Hess's law), with Fe, C, CO and N2 as the zeros."""
    unknown = [s.FE2O3, s.FE3O4, s.FEO, s.CO2]
    enthalpy = np.zeros(len(s.SPECIES))
    heats = 1e3 * np.array(_pick(reaction_heat, s.REACTIONS))
    enthalpy[unknown] = to_digits(np.linalg.solve(s.STOICHIOMETRY[s.INDEPENDENT][:, unknown], heats), 12)
    return enthalpy


def _dot(amounts: np.ndarray, values: Any) -> float:
    """Not by BLAS, whose last bit depends on the CPU. See kernels/elementary.py."""
    return math.fsum(amounts * values)


def _fractions(gas: Mapping[str, float]) -> np.ndarray:
    return np.array([gas["co"], gas["co2"], 1.0 - gas["co"] - gas["co2"]])


def _pick(table: Mapping[str, float], names: Iterable[str]) -> Any:
    return _floats(table[name] for name in names)


def _floats(values: Iterable[float]) -> Any:
    """YAML reads 4 as an integer, which would not match the compiled signatures."""
    return tuple(float(value) for value in values)
