"""One fold of the nested validation: every model is built from nothing, without the held-out rows."""

from collections.abc import Callable

import numpy as np

from tundish.dataset import Dataset
from tundish.models.baselines import baselines_for
from tundish.models.building import build_surrogate, rows_of
from tundish.models.hybrid import Calibrated
from tundish.models.layout import Layout, trained_for
from tundish.seeds import stream
from tundish.study import Study
from tundish.study.training import Network, Setting
from tundish.validation.curves import curves_in_fold
from tundish.validation.experiments import fit_setting
from tundish.validation.held_out import HeldOut
from tundish.validation.weights import rim_weights


def recommended_in_fold(
    train: Dataset,
    layout: Layout,
    test: Dataset,
    study: Study,
    calibrated: Calibrated | None = None,
) -> HeldOut:
    model, x = build_surrogate(train, layout, study, test.runs[0], calibrated), test.x
    value, low, high, _ = model.evaluate(x)
    distinct = train.x[np.unique(layout.settings, return_index=True)[1]]
    weight = np.reshape(
        [rim_weights(model, response, distinct, x) for response in model.responses], value.T.shape
    )
    found = {"low": low.T, "high": high.T, "weight": weight, "recommended": value.T}
    return found | curves_in_fold(model, train, test)


def validate_fold(
    data: Dataset,
    layout: Layout,
    test: np.ndarray,
    study: Study,
    calibrate: Callable[[Dataset], Calibrated] | None = None,
    forward: bool = False,
) -> HeldOut:
    """By model, an array of response by held-out row; and the recommended model's `low`, `high`, `weight`."""
    row, apart = np.flatnonzero(test), layout.apart_from(test)
    data, layout, test = data.taking(apart), layout.taking(apart), test[apart]
    trained, x, fold = trained_for(test, forward), data.x[test], data.runs[test.argmax()]
    train, layout = data.taking(trained), layout.taking(trained)
    calibrated = calibrate(train) if calibrate else None
    rows = {response: rows_of(train, layout, study, response) for response in data.response_names}

    def by_recipe(network: Network, response: str) -> np.ndarray:
        setting = Setting(response, data.input_names, network.recipe(response))
        return fit_setting(data, test, setting, 0, study, forward)[0](x)

    rivals = {"physics": list(calibrated.simulate(x).T)} if calibrated else {}
    if study.network:
        rivals["paper"] = [by_recipe(study.network, response) for response in rows]
    for name, fit in baselines_for(layout.size, sum(count or 1 for count in data.level_counts)).items():
        rivals[name] = [
            fit(own, stream(study.seed, study.name, response, name, fold))(x)
            for response, own in rows.items()
        ]
    held_out = {"row": row} | recommended_in_fold(train, layout, data.taking(test), study, calibrated)
    for name, predictions in rivals.items() if rows else ():
        held_out[name] = np.array([own.bounded(p) for own, p in zip(rows.values(), predictions, strict=True)])
    return held_out
