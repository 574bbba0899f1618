"""One fold of the nested validation: every model is built from nothing, without the held-out rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tundish.common.grouping import label_count
from tundish.common.spans import bounded
from tundish.config.keys import Study
from tundish.config.keys.training import NetworkSettings, Setting
from tundish.data.dataset import Dataset, Output
from tundish.fitting.building import fitting_for, fitting_of
from tundish.fitting.hybrid import Calibrated
from tundish.model.curves import Points
from tundish.model.kinds import KINDS
from tundish.model.kinds.kind import Fitting, Rival
from tundish.model.layout import Layout, trained_for
from tundish.validation.experiments import fit_setting
from tundish.validation.held_out import HeldOut
from tundish.validation.levels import without_twins
from tundish.validation.points import MEAN, RECOMMENDED, USUAL_SHARE, places_of

LEAST_SETTINGS = 3  # that a fold must keep of a response with gaps


def predicted_in_fold(
    shared: Fitting, test: Dataset, rivals: Callable[[Output, Fitting], dict[str, Rival]]
) -> HeldOut:
    """The recommended model and the `rivals` of each response, all kept to its bounds."""
    shape = sum(output.scored_points for output in test.outputs), len(test.runs)
    found = {name: np.full(shape, np.nan) for name in ("low", "high", "weight", RECOMMENDED)}
    for held, trained, place in zip(test.outputs, shared.data.outputs, places_of(test).values(), strict=True):
        kind, (at, actual) = KINDS[held.kind], held.scored(test.runs)
        run, point = np.nonzero(np.isfinite(actual.T))
        given = ~np.isnan(trained.means)
        if not len(run) or (not given.all() and label_count(shared.layout.settings[given]) < LEAST_SETTINGS):
            continue
        output, fitting = fitting_for(shared, held.variable.name)
        model = kind.fit(output, fitting)
        weight = kind.weights(model, fitting, Points(test.x, run, held.located(at[point, run], run)))
        run, point, weight = (own[np.isfinite(weight)] for own in (run, point, weight))
        points = Points(test.x, run, held.located(at[point, run], run))
        bounds = kind.bounds(output, fitting.study)
        value, low, high, _ = kind.predict(model, points, shared.domain)
        columns = {"low": low, "high": high, "weight": weight, RECOMMENDED: value}
        columns |= {name: bounded(rival(points), bounds) for name, rival in rivals(output, fitting).items()}
        for name, values in columns.items():
            found.setdefault(name, np.full(shape, np.nan))[place][point, run] = values
    return found


def fold_fitting(
    data: Dataset,
    layout: Layout,
    test: np.ndarray,
    study: Study,
    forward: bool = False,
    calibrate: Callable[[Dataset], Calibrated] | None = None,
) -> Fitting:
    """What a fold's models are built from."""
    apart = layout.apart_from(test)
    data, layout, test = data.taking(apart), layout.taking(apart), test[apart]
    trained, fold = trained_for(test, forward), data.runs[test.argmax()]
    train = without_twins(data, layout, test).taking(trained)
    return fitting_of(train, layout.taking(trained), study, fold, calibrate(train) if calibrate else None)


def validate_fold(
    data: Dataset,
    layout: Layout,
    test: np.ndarray,
    study: Study,
    calibrate: Callable[[Dataset], Calibrated] | None = None,
    forward: bool = False,
    baselines: bool = True,
) -> HeldOut:
    """By model, an array of point by held-out row; and the recommended model's `low`, `high` and `weight`."""
    fitting = fold_fitting(data, layout, test, study, forward, calibrate)
    calibrated = fitting.simulated.calibrated if fitting.simulated else None
    row, apart = np.flatnonzero(test), layout.apart_from(test)
    data, test = data.taking(apart), test[apart]

    def by_recipe(network: NetworkSettings, response: str, points: Points) -> np.ndarray:
        setting = Setting(response, data.input_names, network.recipe(response))
        return fit_setting(data, test, setting, 0, study, forward)[0](points.x[points.owner])

    def rivals(output: Output, fitting: Fitting) -> dict[str, Rival]:
        found, name = dict[str, Rival](), output.variable.name
        if calibrated and name in calibrated.responses:
            found["physics"] = partial(calibrated.at_points, output)
        if study.network and name in data.response_names:
            found["paper"] = partial(by_recipe, study.network, name)
        others = KINDS[output.kind].baselines(output, fitting).items()
        # Skill is judged against those two.
        return found | {name: rival for name, rival in others if baselines or name in (MEAN, USUAL_SHARE)}

    return {"row": row} | predicted_in_fold(fitting, data.taking(test), rivals)
