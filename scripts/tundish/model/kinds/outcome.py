"""A response that happens or does not, such as a crack. What is predicted is its chance."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tundish.data.dataset import Scalar
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.intervals import Band, Interval
from tundish.model.kinds.kind import Fitting, Kind, Rival
from tundish.model.kinds.number import NumberKind
from tundish.model.response import Link, ResponseModel

if TYPE_CHECKING:
    from tundish.validation.between import Between

LEAST_CHANCE = 1e-6  # that a model is taken to give, or one wrong certainty would be all of its score


class OutcomeKind(NumberKind):
    def owns(self, model: Any) -> bool:
        return type(model) is self.model and model.link == Link.CHANCE

    def fit(self, output: Scalar, fitting: Fitting) -> ResponseModel:
        from tundish.fitting.chances import fit_chance

        rows, random = self._rows(output, fitting), fitting.random(output)
        (chance, *reaches), at_rows = fit_chance(rows, fitting.domain, random)
        terms = [replace(chance, description="Gaussian process classifier")]
        beyond = Interval(Band(0.0), Band(0.0), 1.0, np.zeros(len(fitting.domain.rarity)))
        terms, _ = self._monotone(terms, beyond, rows._replace(y=at_rows, bounds=()), output, fitting, random)
        return ResponseModel(
            output.variable, terms, beyond, np.empty(0), Link.CHANCE, reaches, fitting.own_region
        )

    def between(self, model: ResponseModel, domain: Domain, at: np.ndarray) -> Between | None:
        return None

    def baselines(self, output: Scalar, fitting: Fitting) -> dict[str, Rival]:
        from tundish.fitting.classifiers import classifiers_for

        rows = self._rows(output, fitting)
        chosen = classifiers_for(rows.layout.size)

        def predicted(name: str, points: Points) -> np.ndarray:
            return chosen[name](rows, fitting.random(output, name))(points.x[points.owner])

        return {name: partial(predicted, name) for name in chosen}

    weights = Kind.weights

    def measures(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        given = np.where(actual > 0, predicted, 1 - predicted)
        found = {"log_loss": -np.log(given.clip(LEAST_CHANCE)).mean(), "called_right": np.mean(given > 0.5)}
        return found | dict.fromkeys(("mre", "re_max", "coverage"), np.nan)
