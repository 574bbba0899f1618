"""A response that is a field on a mesh."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tundish.common.wording import counted
from tundish.data.fields import Field
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.fields import FieldModel
from tundish.model.intervals import Gap
from tundish.model.kinds.kind import Fitting, Kind, Rival
from tundish.model.response import Prediction

if TYPE_CHECKING:
    from tundish.fitting.field_fitting import FieldFit
    from tundish.validation.between import Between


class FieldKind(Kind):
    model, stored_as = FieldModel, "fields"
    rests_within = 0.1  # as a stress's size does, somewhere in a part

    def fitted(self, output: Field, fitting: Fitting) -> FieldFit:
        from tundish.fitting.field_fitting import fit_field

        return fit_field(
            output, fitting.data, fitting.layout, fitting.domain, self.bounds(output, fitting.study)
        )

    def fit(self, output: Field, fitting: Fitting) -> FieldModel:
        return self.fitted(output, fitting).model

    def predict(self, model: FieldModel, points: Points, domain: Domain) -> Prediction:
        return model.evaluate(points, domain)

    def describe(self, model: FieldModel, inputs: int) -> list[tuple[str, float]]:
        basis = f"a mean and {counted(len(model.values.shapes) - 1, 'principal component')}"
        ways = {False: "", True: ", as an amplitude times a pattern"}
        return [
            (f"{basis}, with Gaussian processes that share a kernel{ways[bool(each.amplitude)]}", each.weight)
            for each in model.values.members
        ]

    def gaps(self, model: FieldModel) -> list[Gap]:
        return model.gaps

    def between(self, model: FieldModel, domain: Domain, at: np.ndarray) -> Between | None:
        from tundish.validation.between import over_field

        return over_field(model, domain)

    def measures(self, actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Relative errors would be those of the places where the field all but vanishes."""
        return dict.fromkeys(("mre", "re_max"), np.nan)

    def baselines(self, output: Field, fitting: Fitting) -> dict[str, Rival]:
        from tundish.fitting.field_baselines import by_node
        from tundish.model.polynomials import affordable

        degrees, features = {"mean": 0, "linear": 1, "quadratic": 2}, len(fitting.domain.encoding.column)
        return {
            name: partial(by_node, fitting.data, output, degree)
            for name, degree in degrees.items()
            if affordable(features, degree)
        }
