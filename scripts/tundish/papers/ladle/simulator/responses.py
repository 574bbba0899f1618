"""Take linings through the cycle, and read the paper's three responses."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tundish.papers.ladle.simulator.conduction import Conduction, Exposed
from tundish.papers.ladle.simulator.cycle import steps
from tundish.papers.ladle.simulator.lining import INPUTS, Layer, layers
from tundish.papers.ladle.simulator.mesh import WallMesh, build_mesh
from tundish.papers.ladle.simulator.stress import Elasticity

RESPONSES: dict[str, str] = {"end_temperature": "°C", "tensile_stress": "MPa", "compressive_stress": "MPa"}

CURVES: dict[str, str] = {"shell_temperature": "°C"}
ALONG = ("time", "s")
MPA = 1e6
BATCH = 128  # linings solved together: their arrays stay in the cache. It changes no result.
_last: dict[str, Any] = {}  # what `simulate` was last given, and its curves, which are asked for next


def _walls(runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> list[list[Layer]]:
    columns = {label: np.atleast_1d(runs[label]) for label in INPUTS if label in runs}
    # With no factor at all, one empty lining lets `layers` say what is missing.
    rows = zip(*columns.values(), strict=True) if columns else [()]
    return [layers(dict(zip(columns, row, strict=True)), properties) for row in rows]


def _first_cycle(mesh: WallMesh, properties: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Response by wall; and wall by step, the temperature of the shell's outside."""
    conduction, ambient = Conduction(mesh, properties["interface_film"]), properties["ambient"]
    elasticity = Elasticity(mesh, properties["brick_width"])
    air = Exposed(ambient, properties["cold_face"]["film"], properties["cold_face"]["emissivity"])
    temperature, closed, shell = np.full(conduction.radius.shape, float(ambient)), elasticity.unbroken, []
    tension = compression = np.zeros(len(conduction.radius))
    for seconds, hot_face in steps(properties):
        temperature = conduction.step(temperature, seconds, hot_face, air)
        shell.append(temperature[:, -1].copy())
        rise = temperature - ambient
        u, closed = elasticity.equilibrium(conduction.at_centres(rise), closed)
        tension = np.maximum(tension, elasticity.surface_stress(-1, u, rise[:, -1]))
        compression = np.maximum(compression, -elasticity.surface_stress(0, u, rise[:, 0]))
    return np.array([shell[-1], tension / MPA, compression / MPA]), np.column_stack(shell)


def simulate(runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The responses of every run. `runs` holds a column per factor; both stresses are positive."""
    walls = _walls(runs, properties)
    meshes = (build_mesh(walls[start : start + BATCH]) for start in range(0, len(walls), BATCH))
    batches = [_first_cycle(mesh, properties) for mesh in meshes]
    _last.update(given=(walls, repr(properties)), curves=[curve for _, own in batches for curve in own])
    responses = np.hstack([np.empty((len(RESPONSES), 0)), *(own for own, _ in batches)])
    return dict(zip(RESPONSES, responses, strict=True))


def simulate_curves(
    runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]
) -> dict[str, list[tuple[np.ndarray, np.ndarray]]]:
    """For each run, the end of every step and the temperature of the shell's outside then."""
    if _last.get("given") != (_walls(runs, properties), repr(properties)):
        simulate(runs, properties)
    times = np.cumsum([step.seconds for step in steps(properties)])
    return dict.fromkeys(CURVES, [(times, shell) for shell in _last["curves"]])
