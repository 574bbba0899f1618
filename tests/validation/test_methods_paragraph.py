"""The methods paragraph gives the folds that were run, and a scaled error only beside the measured one."""

import numpy as np

from designs_of_experiments import quadratic_surface
from families import HEATING
from functions import plain_study
from tables import as_dataset
from trials import held_out
from tundish.common.wording import number
from tundish.fitting.building import build_surrogate
from tundish.report.methods import methods_paragraph
from tundish.report.results import Results
from tundish.validation.curves import point_predictions
from tundish.validation.scores import validation_tables
from tundish.validation.structure.units import find_units


def written(data):
    """The paragraph, the recommended model's scores, and its held-out predictions."""
    study = plain_study(len(data.inputs))
    units = find_units(data, study)
    model, held = build_surrogate(data, units.layout, study), held_out(data, units, "row", study)
    predictions, scores = validation_tables(data, {"row": held}, "row", model)
    results = Results(study, ())
    vars(results).update(planned=data, model=model, units=units, table=lambda name: scores)
    points = point_predictions(data, held, data.curves) if data.curves else predictions
    return methods_paragraph(results), scores.iloc[0], points


def both_errors(text, scores, points):
    """Both must be stated. Returns the scaled one over the measured one."""
    measured = np.sqrt(np.mean((points["actual"] - points["predicted"]) ** 2))
    assert f"gave a root-mean-square error of {number(measured, 3)} for y" in text
    assert f"{number(scores['rmse'], 3)} for y ({number(measured, 3)} as measured on held-out runs)" in text
    return scores["rmse"] / measured


def test_replicates_are_counted_by_their_settings():
    runs, _ = quadratic_surface(np.random.default_rng(0), "2^3 twice")
    text, scores, points = written(as_dataset(runs))
    assert "leave-one-out cross-validation over 8 settings (16 rows)" in text
    assert both_errors(text, scores, points) < 0.95


def test_the_factor_on_a_few_curves_is_not_hidden():
    family = HEATING._replace(runs=6, stations=np.linspace(0, 12, 9))
    studies = [written(family.dataset(family.design(seed))) for seed in range(3)]
    assert all("over 6 runs" in text for text, _, _ in studies)
    assert np.median([both_errors(*study) for study in studies]) < 0.95
