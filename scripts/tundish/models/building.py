"""A study's recommended model from its rows. The final model and each fold's all come from here."""

from tundish.dataset import Dataset
from tundish.models.domain import fit_domain
from tundish.models.hybrid import Calibrated, simulated_runs
from tundish.models.kinds import KINDS
from tundish.models.kinds.kind import Fitting
from tundish.models.layout import Layout
from tundish.models.surrogate import Surrogate
from tundish.seeds import stream
from tundish.study import Study


def fitting_of(
    data: Dataset, layout: Layout, study: Study, fold: str, calibrated: Calibrated | None = None
) -> Fitting:
    """What all responses share."""
    domain = fit_domain(data.x, data.level_counts, layout, [variable.count for variable in data.inputs])
    if calibrated is None:
        return Fitting(data, layout, study, fold, domain)
    assert study.physics
    simulated = simulated_runs(
        calibrated, study.physics, data, stream(study.seed, study.name, "physics", fold)
    )
    return Fitting(data, layout, study, fold, domain, simulated)


def build_surrogate(
    data: Dataset,
    layout: Layout,
    study: Study,
    fold: str = "all rows",
    calibrated: Calibrated | None = None,
) -> Surrogate:
    fitting = fitting_of(data, layout, study, fold, calibrated)
    models = [KINDS[output.kind].fit(output, fitting) for output in data.outputs]
    return Surrogate(study.name, data.inputs, models, fitting.domain)
