"""The nested validation, fold by fold."""

from collections.abc import Iterable, Iterator

import numpy as np

from tundish.calibration.physics import Physical
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.fitting.trials import Trials, keeping_trials
from tundish.validation.folds import LATER, Units, validation_folds
from tundish.validation.held_out import HeldOut
from tundish.validation.nested import validate_fold
from tundish.validation.unrun import rows_in_fold


def validated(
    study: Study,
    data: Dataset,
    units: Units,
    scheme: str,
    chosen: Iterable[int] | None = None,
    baselines: bool = True,
) -> Iterator[HeldOut]:
    """The held-out predictions of the `chosen` folds, or of all."""
    folds = validation_folds(units.schemes[scheme], scheme, study)
    calibrate = Physical(study.physics, data).calibrated if study.physics else None
    trials: Trials = {}
    for fold in range(folds.max() + 1) if chosen is None else chosen:
        test = folds == fold
        kept = rows_in_fold(data, scheme, test)
        rows = data.taking(kept), units.layout.taking(kept), test[kept]
        with keeping_trials(trials):
            held_out = validate_fold(*rows, study, calibrate, scheme == LATER, baselines)
        alone = np.ptp(units.schemes[scheme][test]) == 0
        yield {
            **held_out,
            "row": np.flatnonzero(test),
            "fold": folds[test],
            "alone": np.full(test.sum(), alone),
        }
