"""Constants and unknown inputs from measurements, with their intervals."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from tundish.calibration.constants import constant_findings
from tundish.calibration.measurement import read_measurement
from tundish.calibration.physics import Physical
from tundish.calibration.unknowns import Unknowns
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.model.surrogate import Surrogate
from tundish.validation.folds import Units


def bounded_constants(
    study: Study, data: Dataset, units: Units, calibration: Mapping[str, Any]
) -> dict[str, Any]:
    assert study.physics
    refit = partial(Physical(study.physics, data).calibration, data)
    found = constant_findings(study, data, units.layout, calibration, refit)
    notes = [*found.warnings, *found.remarks]
    return {"constants": found.values, "correlations": found.correlations, "fit": found.fit, "notes": notes}


def found_unknowns(study: Study, model: Surrogate) -> dict[str, Any]:
    """With the `runs` that would confirm them."""
    records, notes = read_measurement(study, model)
    found = (unknowns := Unknowns(study, model, records)).findings()
    runs, by_point = unknowns.confirming_runs(found)
    return {
        "constants": found.values,
        "correlations": found.correlations,
        "fit": found.fit.assign(run=by_point),
        "notes": [*found.warnings, *notes, *found.remarks],
        "runs": runs,
    }
