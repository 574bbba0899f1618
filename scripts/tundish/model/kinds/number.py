"""A response that is one number a run."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tundish.common import tuned
from tundish.common.rounding import largest_first
from tundish.data.dataset import Scalar
from tundish.data.levels import level_of, levels_of
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.intervals import Interval
from tundish.model.kinds.field import FieldKind
from tundish.model.kinds.kind import Fitting, Kind, Rival
from tundish.model.response import Link, Prediction, ResponseModel
from tundish.model.terms import Term

if TYPE_CHECKING:
    from tundish.fitting.recommended import Recommended
    from tundish.model.layout import TrainingRows
    from tundish.validation.between import Between


class NumberKind(Kind):
    model, stored_as, rests_within = ResponseModel, "responses", 1 / tuned.DECADES

    def _rows(self, output: Scalar, fitting: Fitting) -> TrainingRows:
        from tundish.model.layout import TrainingRows

        data, y = fitting.data, fitting.data.response(output.variable.name)
        return TrainingRows(data.x, y, data.level_counts, fitting.layout, self.bounds(output, fitting.study))

    def owns(self, model: Any) -> bool:
        return type(model) is self.model and model.link != Link.CHANCE

    def _monotone(
        self,
        terms: list[Term],
        interval: Interval,
        rows: TrainingRows,
        output: Scalar,
        fitting: Fitting,
        random: np.random.Generator,
    ) -> tuple[list[Term], Interval]:
        from tundish.config.keys.monotone import directions_of
        from tundish.fitting.monotone import allowing_for_change, kept_monotone

        directions = directions_of(fitting.study, output.variable.name, fitting.data.input_names)
        kept = kept_monotone(terms, rows, directions, fitting.domain, random)
        return kept, allowing_for_change(interval, terms, kept, fitting.domain)

    def _across_levels(self, output: Scalar, fitting: Fitting) -> ResponseModel:
        from tundish.fitting.fidelity import fit_across_levels

        name, rows = output.variable.name, self._rows(output, fitting)
        levels = [level for level in levels_of(fitting.data) if level.runs][1:]
        cheaper = {level_of(level): (level.x, level.scalar(name).plain) for level in levels}
        model = fit_across_levels(rows, cheaper, fitting.domain, fitting.random(output), output.span)
        return replace(model, variable=output.variable, region=model.region or fitting.own_region)

    def _through_field(self, direct: Recommended, link: Link, name: str, fitting: Fitting) -> Recommended:
        from tundish.fitting.through_field import is_read_off, with_field_as_rival

        for field in fitting.data.fields if name not in fitting.study.monotone else ():
            if (feature := field.features.get(name)) and is_read_off(feature):
                fit = FieldKind().fitted(field, fitting)
                return with_field_as_rival(direct, link, feature, fit, field, fitting.domain)
        return direct

    def fit(self, output: Scalar, fitting: Fitting) -> ResponseModel:
        from tundish.fitting.completion import completed
        from tundish.fitting.hybrid import fit_hybrid

        features = (field.features.get(output.variable.name) for field in fitting.data.fields)
        if fitting.data.cheaper and not any(
            each and each.is_station for each in features
        ):  # a place may jump
            return self._across_levels(output, fitting)
        rows, random, name = self._rows(output, fitting), fitting.random(output), output.variable.name
        bounds, link, reaches = np.array(rows.bounds, float), Link.PLAIN, list[Term]()
        if (simulated := fitting.simulated) and name in simulated.calibrated.responses:
            terms, interval = fit_hybrid(rows, simulated, name, fitting.domain, random)
        else:
            rows, link, _, reaches = whole = completed(rows, output.span, fitting.domain, random)
            terms, interval, *_ = self._through_field(
                whole.fitted(fitting.domain, random), link, name, fitting
            )
        terms, interval = self._monotone(terms, interval, rows, output, fitting, random)
        return ResponseModel(output.variable, terms, interval, bounds, link, reaches, fitting.own_region)

    def predict(self, model: ResponseModel, points: Points, domain: Domain) -> Prediction:
        x = np.asfortranarray(points.x[points.owner])
        position = domain.locate(x)
        return Prediction(*model.with_interval(x, position), position.extrapolating | model.lacks(x))

    def describe(self, model: ResponseModel, inputs: int) -> list[tuple[str, float]]:
        terms = largest_first(model.terms, lambda term: term.weight)
        if model.cheaper:  # they are draws of a few forms
            forms = {term.description: term for term in terms}
            shares = {form: sum(t.weight for t in terms if t.description == form) for form in forms}
            terms = [
                replace(forms[form], weight=shares[form]) for form in largest_first(forms, shares.__getitem__)
            ]
        scale = ", of the logarithm" * (model.link == Link.LOG)
        return [
            ((t.description + scale).replace(" response, of", " of"), t.weight) for t in terms if t.weight
        ]

    def number_models(self, model: ResponseModel) -> list[ResponseModel]:
        return [model]

    def between(self, model: ResponseModel, domain: Domain, at: np.ndarray) -> Between | None:
        from tundish.validation.between import of_number

        return of_number(model.unlinked, model.region[0] if model.region else domain)

    def baselines(self, output: Scalar, fitting: Fitting) -> dict[str, Rival]:
        from tundish.fitting.baselines import baselines_for
        from tundish.fitting.completion import spans_decades

        rows = self._rows(output, fitting)
        link = Link.LOG if spans_decades(rows.y, bool(output.span.is_open.any())) else Link.PLAIN
        rows = rows._replace(y=link.own(rows.y))
        chosen = baselines_for(rows.layout.size, sum(count or 1 for count in rows.levels))

        def predicted(name: str, points: Points) -> np.ndarray:
            return link.undone(chosen[name](rows, fitting.random(output, name))(points.x[points.owner]))

        return {name: partial(predicted, name) for name in chosen}

    def weights(self, model: ResponseModel, fitting: Fitting, points: Points) -> np.ndarray:
        from tundish.fitting.rim import rim_weights

        distinct = fitting.data.x[np.unique(fitting.layout.settings, return_index=True)[1]]
        return rim_weights(model, fitting.domain, distinct, points.x)[points.owner]
