"""Take linings through the cycle, and read the paper's three responses."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tundish.papers.ladle.simulator.conduction import Conduction, Exposed
from tundish.papers.ladle.simulator.cycle import steps
from tundish.papers.ladle.simulator.lining import INPUTS, layers
from tundish.papers.ladle.simulator.mesh import Mesh, build_mesh
from tundish.papers.ladle.simulator.stress import Elasticity

RESPONSES: dict[str, str] = {"end_temperature": "°C", "tensile_stress": "MPa", "compressive_stress": "MPa"}

CURVES: dict[str, str] = {"shell_temperature": "°C"}
ALONG = ("time", "s")
MPA = 1e6
BATCH = 128  # linings solved together: their arrays stay in the cache. It changes no result.


def _meshes(runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> Iterator[Mesh]:
    columns = {label: np.atleast_1d(runs[label]) for label in INPUTS if label in runs}
    # With no factor at all, one empty lining lets `layers` say what is missing.
    rows = zip(*columns.values(), strict=True) if columns else [()]
    walls = [layers(dict(zip(columns, row, strict=True)), properties) for row in rows]
    return (build_mesh(walls[start : start + BATCH]) for start in range(0, len(walls), BATCH))


def _temperatures(conduction: Conduction, properties: Mapping[str, Any]) -> Iterator[np.ndarray]:
    """At the end of each step."""
    ambient = properties["ambient"]
    air = Exposed(ambient, properties["cold_face"]["film"], properties["cold_face"]["emissivity"])
    temperature = np.full(conduction.radius.shape, float(ambient))
    for seconds, hot_face in steps(properties):
        yield (temperature := conduction.step(temperature, seconds, hot_face, air))


def _first_cycle(mesh: Mesh, properties: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    conduction = Conduction(mesh, properties["interface_film"])
    elasticity = Elasticity(mesh, properties["brick_width"])
    closed = elasticity.unbroken
    tension = compression = np.zeros(len(conduction.radius))
    for temperature in _temperatures(conduction, properties):
        rise = temperature - properties["ambient"]
        u, closed = elasticity.equilibrium(conduction.at_centres(rise), closed)
        tension = np.maximum(tension, elasticity.surface_stress(-1, u, rise[:, -1]))
        compression = np.maximum(compression, -elasticity.surface_stress(0, u, rise[:, 0]))
    return temperature[:, -1], tension / MPA, compression / MPA


def simulate(runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The responses of every run. `runs` holds a column per factor; both stresses are positive."""
    batches = [_first_cycle(mesh, properties) for mesh in _meshes(runs, properties)]
    return dict(zip(RESPONSES, np.hstack([np.empty((len(RESPONSES), 0)), *batches]), strict=True))


def simulate_curves(
    runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]
) -> dict[str, list[tuple[np.ndarray, np.ndarray]]]:
    """For each run, the end of every step and the temperature of the shell's outside then."""
    times, curves = np.cumsum([step.seconds for step in steps(properties)]), []
    for mesh in _meshes(runs, properties):
        history = _temperatures(Conduction(mesh, properties["interface_film"]), properties)
        curves += [(times, shell) for shell in np.column_stack([wall[:, -1] for wall in history])]
    return dict.fromkeys(CURVES, curves)
