"""A study's recommended model from its rows. The final model and each fold's all come from here."""

import math

import numpy as np

from tundish.dataset import Curve, Dataset
from tundish.features import FAR
from tundish.models.curve_fitting import fit_curve
from tundish.models.curve_rows import CurveRows
from tundish.models.domain import fit_domain
from tundish.models.hybrid import Calibrated, fit_hybrid, training_runs
from tundish.models.layout import Layout, Rows, scattered
from tundish.models.recommended import fit_recommended
from tundish.models.response import ResponseModel
from tundish.models.surrogate import Surrogate
from tundish.seeds import stream
from tundish.study import Study

NEARLY_ZERO = 1e-3  # of the largest value


def rows_of(data: Dataset, layout: Layout, study: Study, response: str) -> Rows:
    """With the config's bounds. Without any, a response that rests at zero is kept from going below it."""
    y = data.response(response)
    floor = (0.0, FAR) if y.min() == 0 else ()
    bounds = tuple(study.bounds.get(response, floor))
    if horizon := data.horizons.get(response):  # no run can tell one later time from another
        near, far = bounds or (-FAR, FAR)
        bounds = max(near, math.nextafter(horizon[0], -FAR)), min(far, math.nextafter(horizon[1], FAR))
    return Rows(data.x, y, data.level_counts, layout, bounds)


def curve_rows_of(data: Dataset, layout: Layout, study: Study, curve: Curve) -> CurveRows:
    """A curve that only dies away toward zero rests there too."""
    values = np.concatenate([trace.values for trace in curve.traces])
    floor = (0.0, FAR) if 0 <= values.min() <= NEARLY_ZERO * values.max() else ()
    bounds = tuple(study.bounds.get(curve.variable.name, floor))
    return CurveRows(data.x, curve, data.level_counts, layout, bounds, float(values.std()))


def build_surrogate(
    data: Dataset,
    layout: Layout,
    study: Study,
    fold: str = "all rows",
    calibrated: Calibrated | None = None,
) -> Surrogate:
    domain = fit_domain(data.x, data.level_counts, layout, [variable.count for variable in data.inputs])
    if calibrated is not None:
        assert study.physics
        random = stream(study.seed, study.name, "physics", fold)
        runs = training_runs(study.physics, data, random)
        simulated = calibrated.simulate(runs)
    models = []
    for k, variable in enumerate(data.responses):
        random = stream(study.seed, study.name, variable.name, "recommended", fold)
        rows = rows_of(data, layout, study, variable.name)
        if calibrated is None:
            terms, interval, *_ = fit_recommended(rows, domain, random)
        else:
            emulated = Rows(runs, simulated[:, k], rows.levels, scattered(runs))
            terms, interval = fit_hybrid(rows, emulated, calibrated, k, domain, random)
        models.append(ResponseModel(variable, terms, interval, np.array(rows.bounds, float)))
    curves = [
        fit_curve(
            curve_rows_of(data, layout, study, curve),
            domain,
            stream(study.seed, study.name, curve.variable.name, "recommended", fold),
        )
        for curve in data.curves
    ]
    return Surrogate(study.name, data.inputs, models, domain, curves)
