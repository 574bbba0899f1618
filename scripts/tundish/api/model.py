"""The recommended model of all rows."""

from collections.abc import Mapping
from typing import Any

from tundish.calibration.physics import Physical
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.fitting.building import build_surrogate
from tundish.model.surrogate import Surrogate
from tundish.validation.folds import Units


def final_model(
    study: Study, data: Dataset, units: Units, calibration: Mapping[str, Any] | None = None
) -> Surrogate:
    calibrated = Physical(study.physics, data).calibrated(data, calibration) if study.physics else None
    return build_surrogate(data, units.layout, study, calibrated=calibrated)
