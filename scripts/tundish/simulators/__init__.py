"""Models in Python. `from tundish.simulators import NAME` gives the simulator of a paper that ships."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from tundish.plugins import shipped_papers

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


class _PapersSimulators:
    """Has `tundish.simulators.NAME` and its modules stand for those in the paper's folder."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        paper, _, rest = name.removeprefix(f"{__name__}.").partition(".")  # type: ignore[assignment]
        if not name.startswith(f"{__name__}.") or paper not in shipped_papers():
            return None
        return ModuleSpec(name, self, loader_state=f"tundish.papers.{paper}.simulator.{rest}".rstrip("."))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


sys.meta_path.insert(0, _PapersSimulators())
