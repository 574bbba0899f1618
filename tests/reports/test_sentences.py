"""Each sentence on the errors and the groups quotes its own number."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from experiments import grid, study_of
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.model.response import Link, ResponseModel
from tundish.report import overview
from tundish.report.results import Results
from tundish.report.structure import caveat_sentences, found_sentences
from tundish.validation.structure.units import find_units

X = np.tile(grid(3, 3), (2, 1))


def results_of(marks=None, scores=None, link=Link.PLAIN, **keys):
    y = Variable("y")
    data = Dataset([*map(str, range(18))], [*map(Variable, "ab")], X, [Scalar(y, X[:, 0])], marks=marks or {})
    study = study_of(table="t.csv", inputs=["a", "b"], responses=["y"], **keys)
    row = {"response": "y", "model": "recommended", "headline": True, "mre": 0.02, **(scores or {})}
    response = ResponseModel(
        variable=y,
        terms=[SimpleNamespace(method="blend")],
        interval=SimpleNamespace(gaps=[SimpleNamespace(column=0)], design_error=0.0),
        bounds=np.empty(0),
    )
    results = Results(study, ())
    vars(results).update(planned=data, units=find_units(data, study), unskilled=[])
    model = SimpleNamespace(outputs=[response], responses=[response], links={"y": link})
    vars(results).update(table=lambda name: pd.DataFrame([row]), model=model)
    return results


def test_the_scaled_error_and_that_between_levels_are_told_apart():
    results = results_of(scores={"rmse": 1.3, "between_levels": 1.2, "held_out_rmse": 0.8})
    scaled, widened = caveat_sentences(results)
    assert "scaled down for that: 0.5 for y (0.8 as measured on held-out runs)" in scaled
    assert "estimated at 1.2 for y" in widened and "error to expect is 1.3 for y" in widened


@pytest.mark.parametrize(
    ("measured", "said"),
    [
        (5.54, "(mean relative error 2%; 5.5 as measured on held-out runs)"),
        (3.57, "(mean relative error 2%)"),
    ],
)
def test_the_first_screen_has_the_measured_error_beside_a_scaled_one(measured, said):
    (sentence,) = overview._errors(results_of(scores={"rmse": 3.57, "held_out_rmse": measured}))
    assert f"3.6 in y {said}." in sentence


def test_in_decades_each_of_those_errors_is_a_factor():
    factors = {"error_factor": np.exp(1.3), "between_factor": np.exp(1.2), "held_out_factor": np.exp(0.8)}
    amounts = dict.fromkeys(["rmse", "between_levels", "held_out_rmse"], 5e6)
    scaled, widened = caveat_sentences(results_of(scores=amounts | factors, link=Link.LOG))
    assert "a factor of 1.65 for y (a factor of 2.23 as measured on held-out runs)" in scaled
    assert "estimated at a factor of 3.32 for y" in widened and "expect is a factor of 3.67" in widened


@pytest.mark.parametrize(
    ("batches", "said"),
    [
        (
            "ABCDEF",
            "6 groups by batch. Groups that share a setting are joined, which leaves 3 to be held out",
        ),
        ("ABCABC", "3 groups by batch, which are held out whole"),
    ],
)
def test_batches_are_counted_as_stated_and_are_no_curves(batches, said):
    results = results_of({"batch": np.repeat([*batches], 3).tolist()}, group="batch")
    assert said in " ".join(found_sentences(results))
    assert results.questions == {"group": "A new batch", "row": "A new run of a known batch"}
