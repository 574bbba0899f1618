"""What a kind of response must say for itself. Folds, scores, bounds and tables are the same for all."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from tundish.common.seeds import stream
from tundish.data.dataset import Dataset, Output
from tundish.data.features import FAR
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.intervals import Gap
from tundish.model.response import Prediction, ResponseModel

if TYPE_CHECKING:
    from tundish.config.keys import Study
    from tundish.fitting.hybrid import Simulated
    from tundish.model.layout import Layout
    from tundish.validation.between import Between

Rival = Callable[[Points], np.ndarray]  # fits a model, and gives its values at these points


class Fitting(NamedTuple):
    """The runs that one fold, or the final model, is fitted to."""

    data: Dataset
    layout: Layout
    study: Study
    fold: str
    domain: Domain
    simulated: Simulated | None = None  # with `physics`
    is_partial: bool = False  # the model has further runs, which lack this response

    @property
    def own_region(self) -> list[Domain]:
        return [self.domain] * self.is_partial

    def random(self, output: Output, model: str = "recommended") -> np.random.Generator:
        return stream(self.study.seed, self.study.name, output.variable.name, model, self.fold)


class Kind(ABC):
    """`output` is the response as the fitting's dataset has it. A `Scalar` has one point a run, at 0."""

    model: ClassVar[type]  # a dataclass with a `variable`, and with `along` and `ends` if it has stations
    stored_as: ClassVar[str]  # the list in model.json that holds such models
    # If the least value is above zero by no more than this share of the largest, zero is a floor.
    rests_within: ClassVar[float | None] = None

    def owns(self, model: Any) -> bool:
        return type(model) is self.model

    @abstractmethod
    def fit(self, output: Any, fitting: Fitting) -> Any:
        """Its recommended model."""

    @abstractmethod
    def predict(self, model: Any, points: Points, domain: Domain) -> Prediction:
        """By point, with a 90% interval."""

    @abstractmethod
    def describe(self, model: Any, inputs: int) -> list[tuple[str, float]]:
        """For the report: each term that the model adds up, with its weight."""

    def number_models(self, model: Any) -> list[ResponseModel]:
        """The models of one number that it is made of, with the leading one first."""
        return []

    def gaps(self, model: Any) -> list[Gap]:
        """Its doubts between the few levels of inputs."""
        return [gap for each in self.number_models(model) for gap in each.interval.gaps]

    def between(self, model: Any, domain: Domain, at: np.ndarray) -> Between | None:
        """Its own estimate of the error where no held-out run lies. `at` holds the scored stations."""
        return None

    def baselines(self, output: Any, fitting: Fitting) -> dict[str, Rival]:
        """What an engineer would otherwise fit. One that is named `mean` is only what R² is against."""
        return {}

    def weights(self, model: Any, fitting: Fitting, points: Points) -> np.ndarray:
        """By held-out point, the factor on its error. NaN where the model makes no claim."""
        return np.ones(len(points.at))

    def measures(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Further columns of validation.csv, or other values for the usual ones."""
        return {}

    def bounds(self, output: Output, study: Study) -> tuple[float, ...]:
        """The config's. Without any, a response that rests at zero is kept from going below it."""
        values, share = output.values, self.rests_within
        is_cut_off = getattr(output, "sides", None) is not None  # bounds hide how near zero it comes
        rests = share is not None and 0 <= values.min() <= (1 if is_cut_off else share) * values.max()
        bounds = tuple(study.bounds.get(output.variable.name, (0.0, FAR) if rests else ()))
        if horizon := output.variable.horizon:  # no run can tell one later time from another
            near, far = bounds or (-FAR, FAR)
            return max(near, math.nextafter(horizon[0], -FAR)), min(far, math.nextafter(horizon[1], FAR))
        return bounds
