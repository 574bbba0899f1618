"""What a fit is asked for: the recipe, and each trainer's options under MATLAB's names. It needs no numba."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Recipe:
    """The config's `network`, for one response."""

    trainer: str = "trainlm"
    hidden: int = 10
    options: Mapping[str, float] = field(default_factory=dict)
    input_range: tuple[float, float] = (-1.0, 1.0)
    target_range: tuple[float, float] = (-1.0, 1.0)
    precision: str = "float64"
    early_stopping: float = 0.0
    genetic: Mapping[str, int] | None = None
    start: float | None = None


# numba tells these classes apart by name alone. A reserved word ends in an underscore.
class TrainbrOptions(NamedTuple):
    epochs: float = 1000
    goal: float = 0
    min_grad: float = 1e-7
    max_fail: float = math.inf
    mu: float = 0.005
    mu_dec: float = 0.1
    mu_inc: float = 10
    mu_max: float = 1e10


class TraingdxOptions(NamedTuple):
    epochs: float = 1000
    goal: float = 0
    min_grad: float = 1e-5
    max_fail: float = 6
    lr: float = 0.01
    lr_inc: float = 1.05
    lr_dec: float = 0.7
    max_perf_inc: float = 1.04
    mc: float = 0.9


class TrainlmOptions(NamedTuple):
    epochs: float = 1000
    goal: float = 0
    min_grad: float = 1e-7
    max_fail: float = 6
    mu: float = 1e-3
    mu_dec: float = 0.1
    mu_inc: float = 10
    mu_max: float = 1e10


class TrainrpOptions(NamedTuple):
    epochs: float = 1000
    goal: float = 0
    min_grad: float = 1e-5
    max_fail: float = 6
    delta0: float = 0.07
    delt_inc: float = 1.2
    delt_dec: float = 0.5
    deltamax: float = 50


class TrainscgOptions(NamedTuple):
    epochs: float = 1000
    goal: float = 0
    min_grad: float = 1e-6
    max_fail: float = 6
    sigma: float = 5e-5
    lambda_: float = 5e-7


class Trainer(NamedTuple):
    defaults: NamedTuple  # among them epochs, goal, min_grad and max_fail
    precisions: tuple[str, ...]
    regularises: bool = False  # it lowers another objective than the error, so its last epoch is its best

    @property
    def options(self) -> dict[str, float]:
        return {name.rstrip("_"): value for name, value in self.defaults._asdict().items()}


TRAINERS = {
    "trainbr": Trainer(TrainbrOptions(), ("float64",), regularises=True),
    "traingdx": Trainer(TraingdxOptions(), ("float64", "float32")),
    "trainlm": Trainer(TrainlmOptions(), ("float64",)),
    "trainrp": Trainer(TrainrpOptions(), ("float64", "float32")),
    "trainscg": Trainer(TrainscgOptions(), ("float64",)),  # its curvature is a difference of near gradients
}
