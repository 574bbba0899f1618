import math

import pandas as pd
import pytest

from tundish.fitting.trainers.recipe import Recipe
from tundish.papers.pellet.study_claims import lowest_error
from tundish.reproduction.claims import Claims, all_near, at_most, half_unit, near, same, tally, unknown
from tundish.reproduction.recipes import departures, settings_of


@pytest.mark.parametrize(
    ("printed", "half"), [("0.051", 5e-4), ("0.90", 5e-3), ("96", 0.5), ("-0.0610", 5e-5)]
)
def test_the_printed_digits_set_the_tolerance(printed, half):
    assert half_unit(printed) == pytest.approx(half)


@pytest.mark.parametrize(
    ("outcome", "verdict"),
    [
        (near("0.46", 0.4649), "reproduced"),
        (near("0.46", 0.465), "reproduced"),
        (near("0.46", 0.4651), "differs"),
        (near("0.460", 0.4649), "differs"),
        (near("0.46", 0.6, [0.4, 0.6, 0.7]), "within seed spread"),
        (near("0.46", 0.6, [0.5, 0.6, 0.7]), "differs"),
        (near("0.46", 0.3, [0.2, 0.3, 0.4]), "differs"),
        (near("71", 75.9, within=5), "reproduced"),
        (near("71", 76.1, within=5), "differs"),
        (near("0.46", math.nan), "not checkable"),
        (all_near(["1", "2"], [1.05, 2.05], 0.1), "reproduced"),
        (all_near(["1", "2"], [1.05, 2.15], 0.1), "differs"),
        (at_most("5", 5.0), "reproduced"),
        (at_most("5", 6.0, [4.0, 8.0]), "within seed spread"),
        (at_most("5", 6.0, [5.5, 6.5]), "differs"),
        (at_most("5", math.nan), "not checkable"),
        (same(10, "10", [9, 9]), "reproduced"),
        (same(10, 13, [13, 10, 13]), "within seed spread"),
        (same(10, 13, [13, 12]), "differs"),
    ],
)
def test_verdicts(outcome, verdict):
    assert outcome.verdict == verdict
    assert outcome.note if verdict == "not checkable" else outcome.tolerance


def rates(errors):
    rows = [(rate, seed, error) for rate, each in errors.items() for seed, error in enumerate(each)]
    return pd.DataFrame(rows, columns=["lr", "repeat", "rmse"])


def test_the_best_setting_is_judged_by_the_median_and_then_by_seed():
    errors = rates({0.1: [1, 5, 5], 0.2: [2, 2, 99], 0.5: [9, 9, 9]})
    assert lowest_error("0.2", errors, "lr").verdict == "reproduced"
    assert lowest_error("0.1", errors, "lr").verdict == "within seed spread"
    assert lowest_error("0.5", errors, "lr").verdict == "differs"
    assert lowest_error("0.3", errors, "lr").verdict == "not checkable"


def test_a_setting_without_effect_is_not_the_best():
    outcome = lowest_error("0.1", rates({0.1: [1, 2], 0.2: [1, 2]}), "lr")
    assert (outcome.recomputed, outcome.verdict) == ("makes no difference", "differs")


def test_the_tally_keeps_the_bases_apart():
    first, second = Claims("print"), Claims("runs")
    first.add("a", "", same(1, 1))
    first.add("b", "", same(1, 2))
    second.add("c", "", unknown("1", "No data."))
    said = tally([*first, *second])
    assert "Checked by print: 1 reproduced and 1 differs. Checked by runs: 1 not checkable." in said


def test_a_changed_recipe_is_named():
    printed = {"trainer": "trainlm", "epochs": "1000", "goal": "0.00001"}
    recipe = Recipe("trainlm", options={"epochs": 1000, "goal": 1e-5})
    assert departures(settings_of(recipe, list(printed)), printed) == []
    recipe.options["epochs"] = 50
    assert "epochs is 50 (printed: 1000)." in departures(settings_of(recipe, list(printed)), printed)[0]
