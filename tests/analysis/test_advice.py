"""Advice that is withheld, or taken back."""

import numpy as np
import pandas as pd
import pytest

from exact import GRID, exact_model
from functions import dataset_of, plain_study
from tundish.explain.sobol import sensitivity_table
from tundish.explain.space import space_of
from tundish.optimise.optimum import optimise
from tundish.optimise.verdicts import with_verdicts
from tundish.validation.skill import unskilled


@pytest.mark.parametrize(
    ("scheme", "n", "r2", "poor"),
    [("row", 20, 0.25, True), ("row", 20, 0.4, False), ("row", 5000, 0.2, False), ("group", 5000, 0.2, True)],
)
def test_skill_is_judged_on_the_headline(scheme, n, r2, poor):
    rows = {"scheme": [scheme, "other"], "r2": [r2, 0.99], "headline": [True, False]}
    assert unskilled(pd.DataFrame(rows).assign(response="y", model="recommended", n=n)) == ["y"] * poor


def test_a_guessing_model_gives_the_best_measured_run_and_no_ranking():
    (model, data), random = exact_model(lambda a, b, c: a + b - c), np.random.default_rng(0)
    wanted = {
        "objectives": {"gain": "maximise"},
        "expressions": {"gain": "2 * `y`"},
        "limits": {"x1": {"max": 0.5}},
    }
    space = space_of(model, plain_study(1))
    best, (note,) = optimise(model, space, data, plain_study(3, optimise=wanted), random, ["y"])
    assert best.empty and "run 71 (gain = 3, x1 = 0.5, x2 = 1, x3 = 0)" in note
    assert sensitivity_table(model, space, {"y": 1}, random, ["y"])["total"].isna().all()
    unrelated = plain_study(3, optimise={"objectives": {"x1": "minimise"}})
    assert len(optimise(model, space, data, unrelated, random, ["y"])[0]) == 1


@pytest.mark.parametrize(
    ("simulated", "exact", "meets", "verdict", "reason"),
    [
        (5.5, True, True, "confirmed", ""),
        (3.0, True, True, "confirmed", ""),
        (7.0, True, True, "refuted", "y is 7, where 5 was predicted"),
        (1.0, True, False, "refuted", "y is 1, against a minimum of 2"),
        (1.0, False, False, "disputed", "y is 1, against a minimum of 2"),
        (np.nan, True, True, "unchecked", "its check run failed"),
    ],
)
def test_a_check_run_judges_its_proposal(simulated, exact, meets, verdict, reason):
    wanted = plain_study(3, optimise={"objectives": {"y": "minimise"}, "limits": {"y": {"min": 2}}}).optimise
    row = {"x1": 0, "x2": 0, "x3": 0, "y_pred": 5.0, "y_low": 4.0, "y_high": 6.0, "y_simulated": simulated}
    judged = with_verdicts(pd.DataFrame([row]), dataset_of(GRID, GRID[:, 0]), wanted, exact)
    assert judged[["meets_limits", "verdict", "verdict_reason"]].iloc[0].tolist() == [meets, verdict, reason]
