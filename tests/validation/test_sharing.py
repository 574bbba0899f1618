"""No fit is made twice, and that changes no number."""

import numpy as np
import pytest

from functions import dataset_of, plain_study
from tundish.api.experiments import trained
from tundish.api.folds import validated
from tundish.fitting.candidates import PLAIN, Candidate, Training
from tundish.fitting.trials import lone_trials
from tundish.validation.held_out import merged
from tundish.validation.sharing import shares_of
from tundish.validation.structure.units import find_units

X = np.random.default_rng(0).uniform(1, 2, (12, 2))
Y = X[:, 0] ** 2 / X[:, 1] + np.random.default_rng(1).normal(0, 0.02, 12)


def folds_of(y, chosen=None):
    data, study = dataset_of(X, y), plain_study(2)
    return list(validated(study, data, find_units(data, study), "row", chosen))


def test_folds_that_share_their_trials_give_the_numbers_of_folds_run_alone(monkeypatch):
    fits, fit = [], Training.fit
    monkeypatch.setattr(Training, "fit", lambda *given: fits.append(1) or fit(*given))
    together, shared = merged(folds_of(Y)), len(fits)
    alone = merged(fold for k in range(12) for fold in folds_of(Y, [k]))
    assert all(np.array_equal(together[key], alone[key]) for key in alone)
    assert shared < 0.6 * (len(fits) - shared)


def test_a_shared_trial_brings_no_held_out_response_along():
    usual, moved = folds_of(Y), folds_of(Y + 0.5 * (np.arange(12) == 11))
    for key in ("recommended", "low", "high"):
        assert np.array_equal(usual[11][key], moved[11][key])
        assert not np.array_equal(usual[10][key], moved[10][key])


@pytest.fixture(scope="module")
def study():
    subsets = {"y": {"hidden": [2, 3], "inputs": [["x1"], ["x1", "x2"]]}}
    comparisons = {
        "fewer": {"vary": "hidden", "values": [2, 1], "repeats": 1},
        "more": {"repeats": 3},
        "elsewhere": {"test": {"from": 1, "to": 3}, "repeats": 1},
    }
    sweep = {"hidden": [1, 2], "repeats": 2, "subsets": subsets}
    return plain_study(
        2, network={"hidden": 2, "options": {"epochs": 5}}, sweep=sweep, comparisons=comparisons
    )


def test_an_experiment_trains_only_what_no_earlier_one_has(study):
    assert [len(share.own.settings) for share in shares_of(study.experiments).values()] == [2, 3, 0, 1, 1]


def test_shared_networks_are_those_that_the_experiment_would_train(study):
    data, shares = dataset_of(X, Y), shares_of(study.experiments)
    units = find_units(data, study)
    own = {name: merged(trained(study, data, units, share.own)) for name, share in shares.items()}
    for name, experiment in study.experiments.items():
        whole, gathered = merged(trained(study, data, units, experiment)), shares[name].gathered(own)
        assert all(np.array_equal(whole[key], gathered[key]) for key in whole)


def test_a_trial_does_not_depend_on_which_others_were_made():
    random = np.random.default_rng(0)
    x = random.uniform(1, 2, (450, 2))
    y = x[:, 0] ** 2 / x[:, 1] + 0.02 * random.standard_t(1, 450)
    rough, trimmed = (Candidate("gaussian_process", form, PLAIN) for form in ("rough", "trimmed"))
    alone, second = (lone_trials(Training(x, y, [0, 0]), own)[-1] for own in ([trimmed], [rough, trimmed]))
    assert len(alone.shape.heights) < 450 and np.array_equal(alone(X), second(X))
