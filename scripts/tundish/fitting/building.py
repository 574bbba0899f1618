"""A study's recommended model from its rows. The final model and each fold's all come from here."""

from dataclasses import replace

import numpy as np

from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.config.keys.monotone import monotone_faults
from tundish.data.dataset import Dataset, Output
from tundish.data.levels import level_of, levels_of
from tundish.errors import raise_all
from tundish.fitting.fidelity import shared_domain
from tundish.fitting.hybrid import Calibrated, simulated_runs
from tundish.model.domain import fit_domain
from tundish.model.kinds import KINDS
from tundish.model.kinds.kind import Fitting
from tundish.model.layout import Layout
from tundish.model.surrogate import Surrogate


def fitting_of(
    data: Dataset, layout: Layout, study: Study, fold: str, calibrated: Calibrated | None = None
) -> Fitting:
    """What all responses share."""
    raise_all(
        monotone_faults(
            study, data.categorical, [each.variable.name for each in data.outputs if each.scored_points > 1]
        )
    )
    domain = fit_domain(data.x, data.level_counts, layout, [variable.count for variable in data.inputs])
    if data.cheaper:
        cheaper = np.vstack([level.x for level in levels_of(data.cheaper)])
        domain = shared_domain(domain, data.x, cheaper, data.level_counts)
    if calibrated is None:
        return Fitting(data, layout, study, fold, domain)
    assert study.physics
    simulated = simulated_runs(
        calibrated, study.physics, data, stream(study.seed, study.name, "physics", fold)
    )
    return Fitting(data, layout, study, fold, domain, simulated)


def fitting_for(shared: Fitting, name: str) -> tuple[Output, Fitting]:
    """One response, with the runs that have it."""
    place = [output.variable.name for output in shared.data.outputs].index(name)
    if (given := ~np.isnan(shared.data.outputs[place].means)).all():
        return shared.data.outputs[place], shared
    layout = replace(shared.layout.taking(given), size=round(shared.layout.size * given.mean()))
    fitting = fitting_of(shared.data.taking(given), layout, shared.study, shared.fold)
    return fitting.data.outputs[place], fitting._replace(is_partial=True)


def build_surrogate(
    data: Dataset,
    layout: Layout,
    study: Study,
    fold: str = "all rows",
    calibrated: Calibrated | None = None,
) -> Surrogate:
    fitting = fitting_of(data, layout, study, fold, calibrated)
    models = [KINDS[output.kind].fit(*fitting_for(fitting, output.variable.name)) for output in data.outputs]
    level = (study.fidelity.input, level_of(data)) if study.fidelity and data.cheaper else ()
    return Surrogate(study.name, data.inputs, models, fitting.domain, level)
