"""A kind of response that Tundish does not have, all in this file, goes through every stage."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from functions import plain_study
from tundish.cli.main import main
from tundish.common.files import write_csv
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.explain.sobol import sensitivity_table
from tundish.explain.space import space_of
from tundish.fitting.building import build_surrogate
from tundish.model.kinds import KINDS
from tundish.model.kinds.kind import Kind
from tundish.model.response import Prediction
from tundish.model.storage import load, save
from tundish.report.accuracy import add_errors, add_models
from tundish.report.exhibits import Exhibits
from tundish.report.methods import add_methods
from tundish.report.overview import add_overview
from tundish.report.page import render
from tundish.report.results import Results
from tundish.validation.held_out import merged
from tundish.validation.nested import validate_fold
from tundish.validation.scores import validation_tables
from tundish.validation.structure.units import find_units


@dataclass(frozen=True)
class CountModel:
    variable: Variable
    intercept: float
    slopes: np.ndarray


class CountKind(Kind):
    model, stored_as, rests_within = CountModel, "counts", 0.0

    def fit(self, output, fitting):
        fitted = PoissonRegressor(alpha=0).fit(fitting.data.x, output.values)
        return CountModel(output.variable, fitted.intercept_, fitted.coef_)

    def predict(self, model, points, domain):
        x = points.x[points.owner]
        rate = np.exp(model.intercept + x @ model.slopes)
        return Prediction(rate, *stats.poisson.interval(0.9, rate), domain.locate(x).extrapolating)

    def describe(self, model, inputs):
        return [("a Poisson regression", 1.0)]

    def baselines(self, output, fitting):
        line = np.polynomial.Polynomial.fit(fitting.data.x[:, 0], output.values, 1)
        return {"linear": lambda points: line(points.x[points.owner, 0])}

    def measures(self, actual, predicted):
        return {"deviance": mean_poisson_deviance(actual, predicted.clip(1e-9))}


def test_a_new_kind_reaches_validation_predict_and_the_report(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(KINDS, "count", CountKind())
    monkeypatch.chdir(tmp_path)
    random, folder, study = np.random.default_rng(0), Path("results/mine"), plain_study(1)
    x = random.random((16, 1))
    cracks = random.poisson(np.exp(7 * x[:, 0] - 2)).astype(float)
    outputs = [Scalar(Variable("y"), 1 + x[:, 0]), Scalar(Variable("cracks", "Cracks"), cracks, "count")]
    Dataset([f"r{k}" for k in range(16)], [Variable("x1")], x, outputs).save(folder / "work/dataset.npz")
    data, folds = Dataset.load(folder / "work/dataset.npz"), np.arange(16) % 2
    assert data.response_names == ["y"] and list(data.frame()["cracks"]) == list(cracks)

    units = find_units(data, study)
    save(folder / "model.json", build_surrogate(data, units.layout, study))
    model = load(folder / "model.json")
    held_out = merged(validate_fold(data, units.layout, folds == fold, study) for fold in range(2))
    held_out |= {"fold": folds, "alone": folds < 0}
    predictions, scores = validation_tables(data, {"row": held_out}, "row", model)
    expected = cross_val_predict(PoissonRegressor(alpha=0), x, cracks, cv=PredefinedSplit(folds))
    listed = predictions.query("response == 'cracks'").groupby("model")["predicted"]
    assert list(listed.get_group("recommended")) == pytest.approx(expected)
    assert listed.get_group("linear").min() == 0  # the floor holds for its baseline too
    own = scores.query("response == 'cracks'").set_index("model")
    assert list(own.index) == ["recommended", "linear"]
    assert own["rmse"]["recommended"] == pytest.approx(np.sqrt(np.mean((expected - cracks) ** 2)))
    assert own["deviance"]["recommended"] == pytest.approx(mean_poisson_deviance(cracks, expected))

    assert model.predict({"x1": [0.8]})["cracks_pred"].item() == pytest.approx(np.exp(3.6), rel=0.15)
    Path("new.csv").write_text("x1\n0.8\n")
    assert main(["predict", str(folder / "model.json"), "new.csv"]) == 0
    assert "y_high,cracks_pred,cracks_low,cracks_high,extrapolating\n" in capsys.readouterr().out

    units.save(folder / "work/folds.json")
    write_csv(folder / "validation.csv", scores)
    write_csv(folder / "validation_predictions.csv", predictions)
    write_csv(folder / "sensitivity.csv", sensitivity_table(model, space_of(model, study), {"y": 0}, random))
    results = Results(study, {str(file) for file in folder.rglob("*")})
    exhibits = Exhibits(folder / "tables", folder / "figures", variables=results.outputs)
    writers = {"Overview": add_overview, "Error": add_errors, "Comparison of models": add_models}
    for exhibits.section, write in (writers | {"Methods": add_methods}).items():
        write(results, exhibits)
    page = render(study, exhibits.entries, model, {})
    assert "Cracks, for a new run: expect an error of" in page and "deviance" in page
    assert "The count Cracks was modelled by a Poisson regression." in page
