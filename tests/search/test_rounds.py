"""The search on functions whose optima are known."""

from itertools import islice

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern, WhiteKernel

from problems import PROBLEMS, Problem, design_of, responses_at, searched
from tundish.fitting.building import build_surrogate
from tundish.optimise.belief import fit_process
from tundish.optimise.improvement import _log_expected
from tundish.optimise.search.answer import best_runs
from tundish.optimise.search.folds import with_search_folds
from tundish.optimise.search.record import with_search_runs
from tundish.optimise.search.rounds import next_round
from tundish.optimise.search.state import State
from tundish.validation.nested import validate_fold
from tundish.validation.structure.units import find_units

SQUARE = {"a": [0, 1], "b": [0, 1]}
LEAST_F = {"objectives": {"f": "minimise"}}


def search(function, ranges, optimise, budget, start=10):
    return searched(function, Problem(function, ranges, optimise, np.nan, start, budget).study())


def test_a_process_has_scikit_learns_mean_and_doubt_and_expects_runs_without_moving():
    random = np.random.default_rng(0)
    x, asked = random.uniform(1, 2, (25, 2)), random.uniform(1, 2, (90, 2))
    y = np.sin(4 * x[:, 0]) + x[:, 1] + random.normal(0, 0.05, 25)
    process = fit_process(x, y, [0, 0])
    smooth, rates, trend, noise, _ = process.covariance
    kernel = (
        (RBF(1 / rates) if smooth else Matern(1 / rates, nu=2.5)) + trend * DotProduct(1) + WhiteKernel(noise)
    )
    theirs = GaussianProcessRegressor(process.variance * kernel, alpha=0, optimizer=None)
    theirs.fit(process.encoding(x), process.warp(y) - process.centre)
    mean, spread = process.warped_at(asked)
    np.testing.assert_allclose(
        [mean - process.centre, spread], theirs.predict(process.encoding(asked), True), atol=1e-7
    )
    then, less = process.expecting(asked[:1]).warped_at(asked)
    assert then == pytest.approx(mean) and (less <= spread + 1e-12).all() and less[0] < 0.99 * spread[0]


@pytest.mark.parametrize("z", [3, 0, -0.99, -1.01, -8, -30])
def test_the_expected_gain_is_the_integral_far_into_its_tail(z):
    integral = quad(
        lambda gain: gain * np.exp(norm.logpdf(gain, 2 * z, 2) - norm.logpdf(z)), 0, 40, points=[0.1, 1]
    )[0]
    assert _log_expected(np.array([2.0 * z]), np.array([2.0]))[0] == pytest.approx(
        np.log(integral) + norm.logpdf(z)
    )


def test_it_finds_the_lightest_spring_and_then_stops():
    problem = PROBLEMS["spring"]._replace(budget=120)
    state = searched(problem.function, problem.study())
    assert state.costs[state.best].item() == pytest.approx(problem.best, rel=1e-3)
    assert len(state.made.runs) < 110  # the path, and so the last round, turns on the processor's rounding
    assert len(np.unique(state.made.x, axis=0)) == len(state.made.runs)


def test_a_shorter_round_is_the_start_of_a_longer_one():
    problem = PROBLEMS["gramacy"]
    short, long = (searched(problem.function, problem._replace(budget=budget).study()) for budget in (16, 19))
    assert np.array_equal(short.made.x, long.made.x[:16])


def island(a, b):
    return {"f": a + b, "off": np.hypot(a - 0.83, b - 0.21)}


def test_it_finds_its_way_when_no_first_run_meets_the_limits():
    state = search(island, SQUARE, LEAST_F | {"limits": {"off": {"max": 0.03}}}, 30)
    assert not state.meets_limits[:10].any()
    assert state.costs[state.best].item() == pytest.approx(1.04 - 0.03 * 2**0.5, abs=0.005)


def test_it_says_how_close_it_came_to_a_limit_that_nothing_meets():
    rows, (note,) = best_runs(search(island, SQUARE, LEAST_F | {"limits": {"f": {"max": -1}}}, 14))
    assert not len(rows) and "f is 0, against a maximum of -1" in note


def collapsing(a, b):
    return {"f": np.where(a + b < 0.6, np.nan, (a - 0.1) ** 2 + (b - 0.1) ** 2)}


def test_it_keeps_away_from_where_the_solver_fails():
    state = search(collapsing, SQUARE, LEAST_F, 40, start=12)
    failed = state.made.x[12:][~state.solved[12:]]
    assert state.costs[state.best].item() < 0.095  # 0.08 on the very edge
    assert len(failed) < 20 and (failed.sum(axis=1) < 0.45).sum() <= 4


def plate(width, thick, alloy, load):
    strength, density = np.where(alloy == "soft", 1.0, 3.0), np.where(alloy == "soft", 1.0, 2.0)
    return {"f": density * width * thick, "used": load / (strength * width * thick**2)}


def test_every_case_gets_a_run_from_the_catalogue_with_the_best_category():
    ranges = {"width": [0.5, 4], "thick": [1, 3], "alloy": ("soft", "hard"), "load": [5, 20]}
    wanted = {
        "limits": {"used": {"max": 1}},
        "choose_from": {"thick": [1.25, 1.75]},
        "for_each": {"load": [8, 16]},
    }
    state = search(plate, ranges, LEAST_F | wanted, 28, start=12)
    rows, notes = best_runs(state)
    exact = [[load / 3 / 1.75**2, 1.75, 1, load] for load in (8, 16)]
    assert not notes and state.made.x[rows] == pytest.approx(np.array(exact), rel=0.005)


def two_bowls(a, b):
    return {"f": (a - 0.2) ** 2 + (b - 0.5) ** 2, "g": (a - 0.8) ** 2 + (b - 0.5) ** 2}


def test_several_objectives_give_runs_spread_along_the_front():
    state = search(
        two_bowls, SQUARE, {"objectives": {"f": "minimise", "g": "minimise"}}, 27
    )  # one is a repeat
    a, b = state.made.x[state.best[state.best >= 10]].T
    assert len(a) >= 12 and np.abs(b - 0.5).max() < 0.05
    assert np.diff(np.sort([0.2, *a, 0.8])).max() < 0.1


def test_a_target_is_met():
    state = search(
        two_bowls, SQUARE, {"objectives": {"f": {"target": 0.2}}, "limits": {"b": {"min": 0.9}}}, 18
    )
    assert state.costs[state.best].item() < 1e-3


def test_what_follows_from_the_inputs_is_not_modelled_and_never_broken():
    wanted = {
        "expressions": {"sum": "a + b"},
        "objectives": {"sum": "maximise"},
        "limits": {"a": {"max": 0.7}},
    }
    state = search(two_bowls, SQUARE, wanted, 14)
    assert state.belief.processes == [None, None] and state.meets_limits[10:].all()
    assert state.made.x[state.best][0] == pytest.approx([0.7, 1], abs=1e-3)


def test_no_setting_is_run_twice_once_the_levels_are_used_up():
    problem = Problem(two_bowls, {"a": (0, 0.5, 1), "b": (0, 0.25, 0.5, 1)}, LEAST_F, np.nan, 8, 40)
    made = design_of(two_bowls, study := problem.study())
    picks = list(islice(next_round(State(study, made)), 20))
    x = [pick.x for pick in picks if pick.purpose != "repeat"]
    assert len(picks) - len(x) == 1  # it tests for noise
    assert 0 < len(x) <= 12 - len(np.unique(made.x, axis=0))
    assert len(np.unique(np.vstack([made.x, *x]), axis=0)) == len(np.unique(made.x, axis=0)) + len(x)


def test_the_crowd_around_the_optimum_does_not_flatter_the_error():
    problem = PROBLEMS["gramacy"]
    state = searched(problem.function, study := problem.study())
    planned = design_of(problem.function, study)
    planned.marks.clear()
    data = with_search_runs(planned, state, {})
    units = with_search_folds(find_units(planned, study), data)
    folds = [validate_fold(data, units.layout, units.schemes["row"] == unit, study) for unit in range(10)]
    assert [fold["row"].item() for fold in folds] == list(range(10))
    reported = np.sqrt(np.mean([(fold["recommended"][1] - data.y[fold["row"], 1]) ** 2 for fold in folds]))
    fresh = np.random.default_rng(0).random((500, 2))
    value, low, high, _ = build_surrogate(data, units.layout, study).evaluate(fresh)
    truth = responses_at(problem.function, data.inputs, fresh)[:, 1]
    assert 0.6 < reported / np.sqrt(np.mean((value[:, 1] - truth) ** 2)) < 2
    assert np.mean((low[:, 1] <= truth) & (truth <= high[:, 1])) > 0.8
