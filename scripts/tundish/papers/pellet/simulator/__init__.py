"""Reduction of a carbon-containing iron ore pellet in a rotary hearth furnace. See docs/reproduction.md."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .curve import CONDITION, solve
from .radial import Profiles, profiles

__all__ = ["CONSTANTS", "INPUTS", "RESPONSES", "Profiles", "profiles", "simulate"]

INPUTS = (*CONDITION, "time_min")
RESPONSES = {"dom": ""}

# The properties that calibration fits, with their bounds.
CONSTANTS: dict[str, tuple[float, float]] = {
    "rate_fe2o3": (1e-5, 1e-1),
    "rate_fe3o4": (1e-5, 1e-1),
    "rate_feo": (1e-5, 1e-1),
    "rate_c": (1e-5, 1e-1),
    "conductivity_factor": (0.1, 10.0),
    "porosity": (0.1, 0.6),
    "pore_size_um": (0.01, 100.0),
    "gas_velocity": (0.001, 10.0),
}


def simulate(runs: Mapping[str, np.ndarray], properties: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The degree of metallisation of each run. Runs that differ only in time share one integration."""
    columns = [np.asarray(runs[name], dtype=np.float64) for name in INPUTS]
    curves: dict[tuple[float, ...], list[int]] = {}
    for row, condition in enumerate(zip(*columns[:-1], strict=True)):
        curves.setdefault(condition, []).append(row)
    dom = np.empty(len(columns[-1]))
    for condition, rows in curves.items():
        dom[rows] = solve(dict(zip(CONDITION, condition, strict=True)), columns[-1][rows], properties).dom
    return {"dom": dom}
