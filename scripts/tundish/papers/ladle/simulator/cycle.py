"""The first process cycle as time steps: preheating, holding the melt, standing idle."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tundish.papers.ladle.simulator.conduction import Exposed, Held
from tundish.papers.ladle.simulator.mesh import graded


class TimeStep(NamedTuple):
    """One time step, and what the hot face meets at its end."""

    seconds: float
    hot_face: Held | Exposed


def steps(properties: Mapping[str, Any]) -> list[TimeStep]:
    """Every step of the cycle. They are shortest after tapping and emptying, where the face is shocked."""
    ambient = properties["ambient"]
    preheat, melt, idle = (properties["cycle"][phase] for phase in ("preheat", "melt", "idle"))

    ramp = np.linspace(ambient, preheat["temperature"], preheat["steps"] + 1)[1:]
    full = Exposed(melt["temperature"], melt["film"])
    empty = Exposed(ambient, idle["film"], idle["emissivity"])
    return [
        *(TimeStep(preheat["duration"] / preheat["steps"], Held(temperature)) for temperature in ramp),
        *(TimeStep(seconds, full) for seconds in _lengths(melt)),
        *(TimeStep(seconds, empty) for seconds in _lengths(idle)),
    ]


def _lengths(phase: Mapping[str, Any]) -> np.ndarray:
    return phase["duration"] * np.diff(graded(phase["steps"], phase["grading"]))
