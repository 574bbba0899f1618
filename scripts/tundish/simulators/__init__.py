"""Models in Python. `from tundish.simulators import NAME` gives the simulator of a paper that ships."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from tundish.common.plugins import shipped_papers

if TYPE_CHECKING:
    import numpy as np


class Model(Protocol):
    """What a paper's `simulator` module defines, and what a user's function is wrapped into.

    One that can be calibrated also has CONSTANTS: the bounds of each property that is fitted. One that gives
    curves has CURVES, each with its unit; ALONG, a name and a unit; and `simulate_curves`, which gives for
    each curve a list with each run's stations and values.
    """

    __name__: str
    INPUTS: tuple[str, ...]
    RESPONSES: dict[str, str]  # each with its unit

    def simulate(
        self, runs: Mapping[str, "np.ndarray"], properties: Mapping[str, Any]
    ) -> dict[str, "np.ndarray"]:
        """A column for each response, from a column for each input. A run that fails is a TundishError."""


def __getattr__(name: str) -> ModuleType:
    if name not in shipped_papers():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"tundish.papers.{name}.simulator")
