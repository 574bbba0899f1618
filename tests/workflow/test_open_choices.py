"""Open choices: what is rerun under each alternative, and what a leak does."""

import numpy as np
import pandas as pd
import pytest

from functions import dataset_of, plain_study
from shipped import study as shipped
from tundish.common.files import read_csv
from tundish.config.studies import load_config
from tundish.doe.plan import plan_design
from tundish.errors import ConfigError
from tundish.reproduction.alternatives import COLUMNS, with_alternatives
from tundish.reproduction.claims import SIMULATED, Claims, at_most
from tundish.validation.alternatives import alternative_scores
from tundish.validation.experiments import train_fold
from tundish.validation.scores import scores
from tundish.validation.structure.units import find_units
from workflows import run_tundish, write_table_study

X = np.random.default_rng(0).uniform(1, 2, (14, 2))
DATA = dataset_of(X, np.sin(5 * X[:, 0]) + X[:, 1] + 2)
TRAINING = {
    "network": {"hidden": 4, "options": {"epochs": 5}, "genetic": {"population": 30}},
    "sweep": {"hidden": [2, 4], "repeats": 3},
}


def study_with(alternatives, **more):
    return plain_study(2, **TRAINING, open_choices={"choices": {"A choice": alternatives}, **more})


def test_each_alternative_reruns_what_it_affects():
    study = study_with(
        {"scaled": {"network": {"input_range": [0, 1]}}, "fewer": {"inputs": ["x1"]}},
        hidden={"y": [4]},
        repeats=2,
    )
    usual, scaled, fewer = study.alternatives
    assert [each.validates for each in study.alternatives] == [True, False, True]
    assert (usual.data, scaled.data, fewer.data) == ("mine", "mine", "mine/work/choice2")
    _, repeats, (setting,) = scaled.experiments["sweep"]
    assert (repeats, setting.recipe.input_range, setting.recipe.options) == (2, (0, 1), {"epochs": 5})
    assert study.network.input_range == [-1, 1]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"network": {"hiden": 3}},
            r"open_choices.choices.A choice.other.network.hiden: .*Did you mean 'hidden'",
        ),
        ({"network": {"hidden": 7}}, "changes nothing that is rerun"),
        ({"title": "x"}, "changes no error"),
        ({"leak": "best_sed"}, "Did you mean 'best_seed'"),
    ],
)
def test_a_faulty_alternative_is_named(keys, cause):
    with pytest.raises(ConfigError, match=cause):
        study_with({"other": keys})


def test_as_configured_is_the_studys_own_experiment_and_leaks_flatter_it():
    study = study_with({leak: {"leak": leak} for leak in ("carried_weights", "best_seed")}, hidden={"y": [4]})
    usual, carried, best = (
        alternative_scores(DATA, find_units(DATA, study), each, study, None) for each in study.alternatives
    )
    own = [
        train_fold(DATA, test, study.experiments["sweep"], study)["predicted"][1, :, 0]
        for test in np.eye(14, dtype=bool)
    ]
    assert list(usual["rmse"]) == [
        scores(DATA.y[:, 0], predicted)["rmse"] for predicted in np.transpose(own).copy()
    ]
    assert list(best["rmse"]) == [usual["rmse"].min()] and carried["rmse"].median() < usual["rmse"].median()


def test_a_claim_names_the_sound_alternatives_under_which_it_holds():
    def claim(value):
        (claims := Claims(SIMULATED)).add("Error", "Table 4", at_most("2", value))
        return claims[0]

    tried = [("As configured", False, 3), ("Scaled", False, 1.5), ("Worse", False, 4), ("Carried", True, 1)]
    found = pd.DataFrame([(name, leaks, "", *claim(value)) for name, leaks, value in tried], columns=COLUMNS)
    (noted,) = with_alternatives([claim(3)], found)
    assert (noted.verdict, noted.holds_under) == ("differs", "Scaled (1.5)")


def test_inner_arrays_keep_to_their_share_and_the_first_stays():
    study = shipped("ladle")
    usual, inner = plan_design(study), plan_design(study.replacing(design=study.design.replacing(inner=0.7)))
    shares = (inner["A"][32:] - 0.03) / 0.24
    assert inner[:32].equals(usual[:32]) and 0.148 < shares.min() < 0.2 and 0.8 < shares.max() < 0.852


def test_a_table_in_place_of_the_simulator_leaves_no_choice_of_design():
    given = {
        "factors": {"a": {"range": [0, 1]}},
        "design": {"runs": 12},
        "responses": ["y"],
        "table": "runs.csv",
    }
    given["open_choices"] = {"choices": {"Design": {"inner": {"design": {"inner": 0.5}}}}}
    assert not load_config({"studies": {"s": given}}).studies["s"].alternatives


@pytest.mark.slow
def test_a_users_study_reports_its_alternatives(tmp_path):
    choices = {
        "Inputs": {"without x1": {"inputs": ["x2"]}},
        "Fitness": {"on the test rows": {"leak": "genetic_fitness"}},
    }
    more = {
        "validation": {"leave_one_out_up_to": 0, "folds": 3},
        "open_choices": {"choices": choices, "folds": 7},
    }
    write_table_study(tmp_path, X, DATA.y[:, 0], **TRAINING, **more)
    run_tundish(tmp_path, "run")
    rmse = read_csv(tmp_path / "results/mine/tables/choices.csv").set_index(["experiment", "reading"])["rmse"]
    assert (
        len(rmse) == 5
        and rmse["validation", "Inputs: without x1"] > 1.5 * rmse["validation", "As configured"]
    )
    assert "7 of the 14 folds" in (tmp_path / "results/mine/report.html").read_text()
    assert "up to date" in run_tundish(tmp_path, "run").stderr
