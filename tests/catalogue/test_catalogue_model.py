"""Grades that were never run: their predictions, intervals and flags, and the error that is reported."""

import numpy as np
import pandas as pd
import pytest

import tundish
from catalogues import RANGES, TRUTHS, beam, catalogue, factors, results, settings
from exported import EXPORTS
from tundish.data.dataset import Dataset
from tundish.fitting.levels import rms
from tundish.validation.unrun import rows_in_fold

RUBBER = {"grade": "rubber", "E": 0.01, "rho": 1.0, "yield": 400, "price": 2, "own": 0}
AIM = {
    "objectives": {"cost": "minimise"},
    "expressions": {"cost": "a * rho * price"},
    "limits": {"y": {"max": 1.0}},
}


@pytest.fixture(scope="module")
def case():
    """Eight grades are run. The next is the cheapest, and hardly differs from the first in anything else."""
    random = np.random.default_rng(0)
    grades = catalogue(8, random)
    grades["price"] += 2
    near = grades.iloc[0].to_dict() | {"grade": "near", "E": 1.03 * grades["E"][0], "price": 0.5}
    grades = pd.concat([grades, pd.DataFrame([near, RUBBER | {"price": 0.01}])], ignore_index=True)
    given = factors(grades)
    given["grade"]["properties"] = ["E", "rho", "yield"]
    runs = results("beam", grades[:8], 24, random)
    fitted = tundish.fit(runs, ["y"], factors=given, optimise=AIM, validation={"folds": 2})
    return fitted, settings(grades, 200, random)


def test_a_grade_that_was_never_run_is_predicted_and_an_unlike_one_is_flagged(case):
    fitted, asked = case
    found = fitted.predict(asked.assign(a=1.5, b=1.5)).assign(y=beam).groupby("grade").first()
    assert found["y_pred"]["near"] == pytest.approx(found["y"]["near"], rel=0.01)
    assert found["extrapolating"]["rubber"] and not found["extrapolating"][["near", "G0"]].any()


@pytest.mark.parametrize("export", EXPORTS)
def test_the_stored_model_and_its_exports_agree(case, export, tmp_path):
    fitted, asked = case[0], case[1][["a", "b", "grade"]]
    fitted.save(tmp_path / "model.json")
    expected = fitted.predict(asked).iloc[:, 3:].to_numpy(float)
    found = export([(tundish.load(tmp_path / "model.json"), asked)])[0]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-8)


@pytest.mark.exhaustive
def test_the_optimum_may_be_a_grade_that_was_never_run_but_not_an_unlike_one(case):
    best = case[0].optimum.iloc[0]
    assert best["grade"] == "near" and best["cost"] == pytest.approx(best["a"] * best["rho"] * 0.5)


@pytest.mark.exhaustive
def test_the_report_gives_the_error_of_grades_that_were_held_out_whole(case, tmp_path):
    fitted = case[0]
    held = fitted.table("validation_predictions.csv").query("scheme == 'level3' and model == 'recommended'")
    assert held.groupby((held["run"].astype(int) - 1) % 8)["fold"].nunique().tolist() == [1] * 8
    fitted.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "for a level of grade that was never run" in page and "rubber (mostly in E)" in page


def test_a_held_out_grade_is_not_trained_on_through_a_search():
    data = Dataset([], [], np.column_stack([np.zeros((24, 2)), np.arange(24) % 8]), [])
    assert np.flatnonzero(~rows_in_fold(data, "level3", np.arange(24) == 1)).tolist() == [9, 17]


def fresh(name, run, runs, seed):
    random = np.random.default_rng(seed)
    grades = catalogue(run + 20, random)
    fitted = tundish.fit(results(name, grades[:run], runs, random), ["y"], factors=factors(grades))
    parts = (settings(part, 400, random) for part in (grades[:run], grades[run:]))
    return [fitted.predict(rows.assign(y=TRUTHS[name](rows))) for rows in parts]


def test_an_effect_that_the_properties_miss_is_learnt_where_it_was_run_and_doubted_elsewhere():
    seen, unseen = map(pd.concat, zip(*(fresh("own_alone", 6, 30, seed) for seed in range(12)), strict=True))
    assert rms(seen["y_pred"] - seen["y"]) < 0.05 and (seen["y_high"] - seen["y_low"]).median() < 0.2
    assert unseen["y"].between(unseen["y_low"], unseen["y_high"]).mean() > 0.85


@pytest.mark.exhaustive
def test_a_response_may_lack_some_grades():
    grades = catalogue(8, random := np.random.default_rng(0))
    runs = results("beam", grades[:5], 20, random)
    runs["z"] = runs["y"].mask(runs["grade"] == "G0")
    fitted = tundish.fit(runs, ["y", "z"], factors=factors(grades), validation={"folds": 2})
    assert "z, for a level of grade that was never run" in str(fitted.summary)


def test_no_grade_has_to_be_run_twice():
    unseen = fresh("beam", 24, 24, 0)[1]
    assert rms(unseen["y_pred"] - unseen["y"]) < 0.03 * unseen["y"].std()


def test_two_grades_vouch_for_no_other():
    assert fresh("beam", 2, 12, 0)[1]["extrapolating"].all()


def test_a_design_may_have_fewer_runs_than_grades_and_curves_follow_the_properties():
    def simulate(a, b, E):
        time = np.linspace(0, 1, 20)
        return {"time": time, "T": a + b * time * 100 / E}

    grades = catalogue(30, np.random.default_rng(1))
    design = {"method": "latin_hypercube", "runs": 20}
    keys = {
        "factors": factors(grades),
        "design": design,
        "simulator": {"function": simulate, "along": "time"},
    }
    asked = settings(grades, 60, np.random.default_rng(2)).assign(time=1.0)
    found = tundish.fit(responses=["T"], **keys).predict(asked)
    truth = asked["a"] + asked["b"] * 100 / asked["E"]
    assert rms(found["T_pred"] - truth) < 0.1 * truth.std()


@pytest.mark.exhaustive
def test_a_search_finds_the_best_grade():
    grades = catalogue(30, np.random.default_rng(3))

    def simulate(a, b, E, rho):
        return {"y": beam({"a": a, "b": b, "E": E, "rho": rho})}

    design, aim = {"method": "latin_hypercube", "runs": 12}, AIM | {"budget": 28}
    fitted = tundish.fit(
        responses=["y"], factors=factors(grades), design=design, simulator=simulate, optimise=aim
    )
    every = grades.merge(pd.DataFrame({"a": np.linspace(*RANGES["a"]["range"], 500), "b": 1}), how="cross")
    costs = (every["a"] * every["rho"] * every["price"])[beam(every) <= 1]
    assert fitted.optimum["cost"][0] < 1.02 * costs.min()
    assert set(fitted.validation["scheme"]) == {"row", "level3"}
