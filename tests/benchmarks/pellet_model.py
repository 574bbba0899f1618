"""Prints the figures of docs/reproduction.md. The tests put limits on the same measurements.

Usage: python tests/benchmarks/pellet_model.py
"""

import itertools
import time

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from tundish.common.locations import PAPERS
from tundish.config.schema import defaults
from tundish.papers.pellet import simulator as pellet
from tundish.papers.pellet.simulator import species
from tundish.papers.pellet.simulator.balances import derivative
from tundish.papers.pellet.simulator.curve import CONDITION, SCALE, metallisation, solve
from tundish.papers.pellet.simulator.fluxes import surface_temperature
from tundish.papers.pellet.simulator.mixture import mix
from tundish.simulators.calibration import calibrate

TABLE = pd.read_csv(PAPERS / "pellet" / "pellet_table1.csv")
SWITCHES = [
    {"darcy_outflow": darcy, "equilibrium_driving_force": equilibrium}
    for darcy, equilibrium in itertools.product([True, False], repeat=2)
]
TYPICAL = {"c_o": 1.0, "size_mm": 25.0, "temperature_c": 1250.0}
INERT = {f"rate_{name}": 0.0 for name in species.REACTIONS}
# Atoms in Fe2O3, Fe3O4, FeO, Fe, C, CO, CO2 and N2, written out apart from the model's stoichiometry.
ATOMS = {"Fe": [2, 3, 1, 1, 0, 0, 0, 0], "C": [0, 0, 0, 0, 1, 1, 1, 0], "O": [3, 4, 1, 0, 0, 1, 2, 0]}


def properties(**changes):
    return defaults("pellet") | changes


def runs_of(table):
    return {name: table[name].to_numpy() for name in pellet.INPUTS}


def rms(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def random_conditions(count):
    draws = np.random.default_rng(1).uniform([0.4, 8, 900], [1.5, 40, 1400], (count, 3))
    return [dict(zip(CONDITION, draw, strict=True)) for draw in draws]


def imbalances(condition, props):
    """What 30 minutes lose or invent, over the initial atoms or over the heat received.

    The model's own energy total is not used. Radiation is integrated here from the surface temperature, and
    the enthalpy inside is rebuilt from the reported temperatures.
    """
    minutes = 30.0 * np.linspace(0.0, 1.0, 1501) ** 3  # crowded where the surface heats fastest
    curve = solve(condition, minutes, props)
    material, furnace = curve.pellet.material, curve.pellet.furnace
    share = np.diff(curve.faces**3) / curve.faces[-1] ** 3
    amounts, released = curve.states[..., :8], curve.released[:, :8]

    result = {}
    for element, atoms in ATOMS.items():
        total = (share @ amounts + released) @ atoms
        result[element] = np.abs(total / total[0] - 1.0).max()

    def molar_enthalpy(kelvin):
        return np.add(material.enthalpy, np.multiply.outer(kelvin - 1273.15, material.heat_capacity))

    inside = pellet.profiles(condition, minutes, props).temperature_c + 273.15
    stored = (
        (amounts * molar_enthalpy(inside)).sum(axis=-1) + material.gangue_heat_capacity * inside
    ) @ share
    depth = 0.5 * (curve.faces[-1] - curve.faces[-2])
    surface = np.array([surface_temperature(mix(s[-1], material), depth, furnace) for s in curve.states])
    radiation = props["emissivity"] * 5.67e-8 * ((condition["temperature_c"] + 273.15) ** 4 - surface**4)
    received = np.trapezoid(radiation, 60.0 * minutes) * 3.0 / curve.faces[-1]
    carried_off = (molar_enthalpy(0.5 * (surface[1:] + surface[:-1])) * np.diff(released, axis=0)).sum()
    result["energy"] = abs(stored[-1] - stored[0] + carried_off - received) / received
    return result


def exact_sphere(radius, fourier, biot):
    """The share of the initial difference left in a sphere with a film at its surface: times x radii."""
    roots = np.array(
        [
            brentq(lambda x: (1.0 - biot) * np.sin(x) - x * np.cos(x), n * np.pi + 1e-9, (n + 1) * np.pi)
            for n in range(100)
        ]
    )
    weights = 4.0 * (np.sin(roots) - roots * np.cos(roots)) / (2.0 * roots - np.sin(2.0 * roots))
    return (weights * np.exp(-np.outer(fourier, roots**2))) @ np.sinc(np.outer(roots, radius) / np.pi)


def _still_pellet(**changes):
    """An inert pellet at 1000 °C, 20 mm across, and its properties in the first cell."""
    props = properties(**INERT, darcy_outflow=False, tolerance=1e-8, **changes)
    condition = {"c_o": 1.0, "size_mm": 20.0, "temperature_c": 1000.0}
    start = solve(condition, [0.0], props)
    return condition, props, start, mix(start.states[0, 0], start.pellet.material)


def heating_error(cells):
    """Against the exact series, for a step of 0.01 K: small enough for radiation to be linear."""
    condition, props, start, cell = _still_pellet(cells=cells, initial_temperature_c=999.99)
    material = start.pellet.material
    capacity = start.states[0, 0, :8] @ material.heat_capacity + material.gangue_heat_capacity
    biot = 4.0 * props["emissivity"] * 5.67e-8 * 1273.15**3 * 0.01 / cell.conductivity
    fourier = np.array([0.05, 0.1, 0.3])
    found = pellet.profiles(condition, fourier * 0.01**2 * capacity / cell.conductivity / 60.0, props)
    left = (1000.0 - found.temperature_c) / 0.01
    return np.abs(left - exact_sphere(found.radius_mm / 10.0, fourier, biot)).max()


def diffusion_error(cells):
    """Against the exact series, for CO leaving into N2, whose mass and diffusivity are the same."""
    condition, props, _, cell = _still_pellet(
        cells=cells, initial_temperature_c=1000.0, gas_velocity=0.5, furnace_gas={"co": 0.0, "co2": 0.0}
    )
    diffusivity = cell.diffusivity[0]
    kinematic = props["viscosity"] / (0.028014 * props["pressure"] / (8.314462618 * 1273.15))
    sherwood = 2.0 + 0.6 * (0.02 * 0.5 / kinematic) ** 0.5 * (kinematic / diffusivity) ** (1 / 3)
    fourier = np.array([0.05, 0.1, 0.3])
    found = pellet.profiles(condition, fourier * 0.01**2 * props["porosity"] / diffusivity / 60.0, props)
    left = found.co / props["initial_gas"]["co"]
    return np.abs(left - exact_sphere(found.radius_mm / 10.0, fourier, sherwood / 2.0)).max()


def scipy_difference(condition, props):
    """Largest difference in DOM from scipy's BDF on the same balances, with its own Jacobian."""
    minutes = np.linspace(0.0, 25.0, 26)
    curve = solve(condition, minutes, props)
    start = np.vstack([curve.states[0], curve.released[0]])

    def slope(_, flat):
        out = np.empty_like(start)
        derivative(np.ascontiguousarray(flat).reshape(start.shape), curve.pellet, curve.faces, out)
        return out.ravel()

    floor = 1e-7 * np.tile(SCALE, len(start))
    peer = solve_ivp(slope, (0.0, 1500.0), start.ravel(), "BDF", 60.0 * minutes, rtol=1e-7, atol=floor)
    states = peer.y.T.reshape(len(minutes), *start.shape)[:, :-1]
    return np.abs(metallisation(np.diff(curve.faces**3) @ states) - curve.dom).max()


def refinement(name, values, finest, **fixed):
    """Largest change in DOM over Table 1's rows between each value of a property and the finest."""
    *coarse, fine = (
        pellet.simulate(runs_of(TABLE), properties(**fixed, **{name: value}))["dom"]
        for value in (*values, finest)
    )
    return [np.abs(dom - fine).max() for dom in coarse]


def fit(table, props):
    return calibrate(pellet, runs_of(table), {"dom": table["dom"].to_numpy()}, props)


def held_out_errors(props):
    """Each condition's errors after a calibration on the other eight."""
    errors = pd.Series(np.nan, TABLE.index)
    for _, rows in TABLE.groupby("condition"):
        fitted = fit(TABLE.drop(rows.index), props).properties
        errors[rows.index] = pellet.simulate(runs_of(rows), fitted)["dom"] - rows["dom"]
    return errors


def show(label, names, values):
    print(f"{label}: " + ", ".join(f"{n} {v:.3g}" for n, v in zip(names, values, strict=True)), flush=True)


def verify():
    audits = pd.DataFrame(
        imbalances(condition, properties(**switches))
        for switches in SWITCHES
        for condition in random_conditions(10)
    )
    show("Worst imbalance", audits.columns, audits.max())
    cells = (5, 10, 20, 40)
    show("Exact heating, by cells", cells, map(heating_error, cells))
    show("Exact diffusion, by cells", cells, map(diffusion_error, cells))
    show("DOM against 160 cells", cells, refinement("cells", cells, 160, tolerance=1e-5))
    tolerances = (1e-2, 1e-3, 1e-4, 1e-5)
    show("DOM against tolerance 1e-8", tolerances, refinement("tolerance", tolerances, 1e-8))
    print(f"DOM against scipy's BDF: {max(scipy_difference(TYPICAL, properties(**s)) for s in SWITCHES):.2g}")

    props, seconds, dom = properties(), [], []
    for condition in random_conditions(200):
        began = time.process_time()
        dom.append(solve(condition, np.linspace(1.0, 30.0, 30), props).dom)
        seconds.append(time.process_time() - began)
    figures = 1e3 * np.mean(seconds), 1e3 * max(seconds), np.min(dom), np.max(dom)
    show("200 random cases", ("mean ms", "slowest ms", "least DOM", "greatest DOM"), figures)


def assess():
    for switches in SWITCHES:
        began = time.process_time()
        fitted = fit(TABLE, properties(**switches))
        seconds = time.process_time() - began
        errors = TABLE["dom"] - fitted.predicted["dom"]
        peak = pellet.profiles(TYPICAL, np.linspace(0.0, 25.0, 251), fitted.properties).pressure_pa.max()
        show(f"\n{switches}", ("RMSE", "CPU s", "peak atm"), (rms(errors), seconds, peak / 101325.0))
        show("  constants", fitted.constants, fitted.constants.values())
        by_condition = errors.groupby(TABLE["condition"]).apply(rms)
        show("  by condition", by_condition.index, by_condition)

    errors = held_out_errors(properties())
    by_condition = errors.groupby(TABLE["condition"]).apply(rms)
    show(f"\nLeave one condition out, RMSE {rms(errors):.3g}", by_condition.index, by_condition)


if __name__ == "__main__":
    verify()
    assess()
