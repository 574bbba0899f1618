"""Decisions where runs fail, jump or are noisy, or where the scatter goes past them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from decisions import CASES, THIN, aim, answer_to, noise, outcome, snapping, web
from exact import known_exactly
from functions import dataset_of, plain_study, surrogate_of
from problems import Problem, design_of, searched
from tundish.data.dataset import Variable
from tundish.explain.space import space_of
from tundish.optimise.aims import Bands
from tundish.optimise.belief import fit_process
from tundish.optimise.boundary import fit_boundary, with_idle_inputs_faded
from tundish.optimise.knowledge import knowledge_of
from tundish.optimise.next_runs import propose_runs
from tundish.optimise.reliability import Assessment
from tundish.optimise.search.answer import best_runs, optimum_table, unfinished
from tundish.optimise.search.record import round_table
from tundish.optimise.search.rounds import ChosenRun
from tundish.optimise.search.state import State
from tundish.runs.functions.batch import REPEAT


def test_a_boundarys_evidence_is_the_chance_of_its_orthant():
    x = np.random.default_rng(0).uniform(1, 2, (6, 2))
    found = fit_boundary(x, is_past := np.hypot(*(x - 1.5).T) < 0.45, [0, 0])
    signs, (_, _, trend, own, _) = np.where(is_past, 1, -1), found.covariance
    prior = found.covariance.between(*[found.encoding(x)] * 2) + own * (1 + trend) * np.eye(6)
    exact = multivariate_normal(cov=prior * np.outer(signs, signs)).cdf(np.zeros(6))
    assert found.evidence == pytest.approx(np.log(exact), abs=0.2)


@pytest.mark.parametrize("fails", [lambda a, b: a < 1.3, lambda a, b: a**3 * b < 2.5])
def test_the_true_edge_lies_within_the_doubt(fails):
    missed, unsure = [], []
    for random in map(np.random.default_rng, range(5)):
        x, fresh = random.uniform(1, 2, (30, 2)), random.uniform(1, 2, (2000, 2))
        found = fit_boundary(x, fails(*x.T), [0, 0])
        depth, (before, past) = found.depth(fresh), found.gap
        missed.append(np.where(fails(*fresh.T), depth < -before, depth > past).mean())
        unsure.append(((-before < depth) & (depth < past)).mean())
    assert np.mean(missed) < 0.005 and np.mean(unsure) < 0.2


REGIONS = {
    "corner": lambda u: (u[:, 0] > 0.7) & (u[:, 1] > 0.6),
    "island": lambda u: np.hypot(u[:, 0] - 0.65, u[:, 1] - 0.65) < 0.25,
    "plane of all inputs": lambda u: u.sum(axis=1) > 3,
    "plane of ever weaker inputs": lambda u: (u - 0.5) @ 0.5 ** np.arange(5) > 0.25,
}


@pytest.mark.parametrize("name", REGIONS)
def test_failures_are_put_down_to_the_inputs_that_cause_them(name):
    """Of the settings that fail, the share that is taken for safe."""
    missed, fails = [], REGIONS[name]
    for random in map(np.random.default_rng, range(100, 116)):
        x, fresh = random.random((45, 5)), random.random((2000, 5))
        edges = (plain := fit_boundary(1 + x, fails(x), [0] * 5)), with_idle_inputs_faded(plain)
        missed.append([(own.depth(1 + fresh[fails(fresh)]) < -own.gap[0]).mean() for own in edges])
    before, after = np.mean(missed, axis=0)
    assert after < (before + 0.02 if "plane" in name else 0.75 * before)


def test_runs_that_fail_by_chance_make_no_region():
    random = np.random.default_rng(0)
    found = fit_boundary(random.random((80, 2)), np.arange(80) < 6, [0, 0])
    assert (found.depth(random.random((500, 2))) < -found.gap[0]).mean() > 0.9


@pytest.mark.parametrize("height", [0, 1.5])
def test_a_jump_askew_to_the_inputs_is_found_and_a_wave_is_none(height):
    def truth(x):
        return np.sin(3 * x[:, 0]) + x[:, 1] ** 2 + height * (x @ [1, 0.7] > 0.9)

    x, fresh = np.split(np.random.default_rng(1).random((1040, 2)), [40])
    process = fit_process(x, truth(x), [0, 0])
    value, low, high = process.bands(fresh, 1.0)
    assert bool(process.jump) == bool(height) and np.median(np.abs(value - truth(fresh))) < 0.005
    assert np.mean((low - 0.01 < truth(fresh)) & (truth(fresh) < high + 0.01)) > 0.97


@pytest.mark.parametrize("name", ["failed runs", "failed runs, no search", "jump", "noise", "past the range"])
def test_a_confirmed_optimum_truly_meets_its_limits_and_is_near_the_best(name):
    found = outcome(CASES[name], 0)
    assert found.is_confirmed and found.is_safe and found.is_inside and -0.01 < found.gap < 0.05


def test_without_a_budget_scatter_past_the_runs_is_unknown():
    study, found, known = answer_to(CASES["past the range, no search"], 0)
    settings = {"best": found[study.inputs].to_numpy()[0], "far": np.array([30.0, 1500])}
    tables = Assessment(known).tables(settings)
    best, far = tables["limits"].itertuples()
    assert best.low < 0.278 < best.high and best.unsupported == pytest.approx(norm.sf(0.125), abs=0.01)
    assert "since the scatter goes beyond them" in found["verdict_reason"][0]
    assert np.isnan(far.probability) and (far.low, far.high) == (0, 1)
    assert list(tables["spreads"]["sd"].isna()) == [False, False, True, True]


def test_failing_draws_break_a_limit_on_a_result_and_no_run_is_proposed_there():
    x = np.vstack([np.random.default_rng(0).uniform(0, 10, (30, 2)), [[3.99, 5], [4.01, 5]]])
    limits = {"y": {"max": 100}, "x2": {"max": 6}}
    study = plain_study(2, scatter={"x1": {"normal": 0.5}}, optimise=aim("x1", **limits))
    data = replace(dataset_of(x, x.sum(axis=1)).taking(x[:, 0] > 4), failed=x[x[:, 0] < 4])
    known = knowledge_of(model := surrogate_of(data, study), data, study)
    on_y, on_x2, _ = Assessment(known).tables({"a": np.array([4.5, 5])})["limits"].itertuples()
    assert on_y.low < norm.sf(1) < on_y.high and on_y.failing == pytest.approx(norm.sf(1), abs=0.005)
    assert on_x2.probability == 0 and on_x2.high < 1e-3
    corner = replace(data.taking(data.x.sum(axis=1) < 14), failed=data.x[data.x.sum(axis=1) > 14])
    model = surrogate_of(corner, study)
    assert (
        propose_runs(model, space_of(model, study), corner, 6, np.random.default_rng(0)).sum(1).max() < 14.5
    )


@pytest.mark.parametrize("parts_vary", [False, True])
def test_any_limit_is_the_union_and_a_guess_has_no_distribution(parts_vary):
    limits = {"u": {"max": 1}, "v": {"max": 1.5}}
    scatter = {"x1": {"normal": 1}, "x2": {"normal": 1}}
    study = plain_study(2, scatter=scatter, responses=["u", "v"], optimise=aim("x1", **limits))
    known = known_exactly(
        study, [Variable("x1"), Variable("x2")], lambda x: Bands(x, x, x), parts_vary=parts_vary
    )
    *_, union = Assessment(known).tables(at := {"a": np.zeros(2)})["limits"].itertuples()
    assert union.limit == "any limit"
    assert union.probability == pytest.approx(1 - norm.cdf(1) * norm.cdf(1.5), rel=0.01)
    tables = Assessment(replace(known, unskilled=["v"]), ["v"]).tables(at)
    assert list(tables["limits"]["probability"].isna()) == [False, True, True]
    assert tables["limits"]["low"][2] == pytest.approx(norm.sf(1), rel=0.05)
    assert list(tables["spreads"]["mean"].isna()) == [False, True]
    assert set(tables["causes"]["response"]) == set(tables["curves"]["response"]) == {"u"}


def kinked(t, h):
    return {"mass": t * h / 100, "stress": np.maximum(4e4 / (t * h), 4e3 / t**2) + 9 * np.abs(np.sin(h / 4))}


def test_a_shape_that_the_model_cannot_follow_is_no_noise():
    study = Problem(kinked, THIN, aim("mass", stress={"max": 120}), np.nan, 12, 20).study()
    state = searched(kinked, study)
    (row,) = optimum_table(state, best_runs(state)[0]).itertuples()
    assert "repeat" in state.made.marks["purpose"] and not state.belief.noisy.any()
    assert row.stress_low == row.stress_high == row.stress_simulated and row.verdict == "confirmed"


def test_without_a_repeat_a_lucky_run_is_not_confirmed():
    def lucky(t, h):
        return web(t, h) | {"stress": web(t, h)["stress"] + 6 * noise(t, h)}

    made = design_of(lucky, Problem(lucky, THIN, aim("mass"), np.nan, 30, 30).study())
    luckiest = (made.y[:, 1] - web(*made.x.T)["stress"]).argmin()
    wanted = aim("mass", stress={"max": float(made.y[luckiest, 1]) + 0.1})
    state = State(Problem(lucky, THIN, wanted, np.nan, 30, 30).study(), made)
    (row,) = optimum_table(state, np.array([luckiest])).itertuples()
    assert row.verdict == "uncertain" and "no repeated run has ruled out" in row.verdict_reason


def test_a_setting_of_listed_levels_is_repeated_as_a_call_of_its_own():
    study = Problem(snapping, {"t": (5, 7, 9), "h": (50, 60, 80)}, aim("mass"), np.nan, 9, 20).study()
    state = State(study, made := design_of(snapping, study))
    earlier = (made.x == made.x[0]).all(axis=1).sum()
    assert list(round_table(state, [ChosenRun(made.x[0], "repeat")] * 2)[REPEAT]) == [earlier, earlier + 1]


def test_a_budget_that_ends_on_a_gain_says_so_and_one_that_is_left_over_does_not():
    problem = Problem(web, THIN, aim("mass", stress={"max": 120}), np.nan, 8, 12)
    short, long = (searched(web, problem._replace(budget=budget).study()) for budget in (12, 60))
    assert "still gaining: its last round took mass from" in next(unfinished(short))
    assert len(long.made.runs) < 60 and not list(unfinished(long))


def test_a_check_run_moves_the_scatter_about_it_and_can_take_the_proof_away():
    wanted = aim("x1", y={"max": 3, "probability": 0.99})
    study = plain_study(1, scatter={"x1": {"normal": 1}}, optimise=wanted)
    known, x = known_exactly(study, [Variable("x1")], lambda x: Bands(x, x, x)), np.zeros(1)
    tables = Assessment(known).tables({"p1": x, "at1": x}, {"p1": np.array([2.0])})
    assert list(tables["limits"]["probability"]) == pytest.approx(norm.sf([1, 3]), rel=0.05)
    assert not known.doubts(x) and known.after_check(x, np.array([2.0])).doubts(x)


@pytest.mark.parametrize("risk", [0.05, 0.01, 0.001])
def test_whatever_is_proven_has_its_whole_reported_interval_within_the_risk(risk):
    study = plain_study(
        1, scatter={"x1": {"normal": 1}}, optimise=aim("x1", y={"max": 0, "probability": 1 - risk})
    )
    known = known_exactly(study, [Variable("x1")], lambda x: Bands(x, x, x))
    x = next(x for x in norm.ppf(risk * np.c_[1:0.7:-0.01]) if not known.doubts(x))
    assert 0.8 * risk < next(Assessment(known).limits(x, 2**20))[3] <= risk


def alloy(t, metal):
    return {"mass": np.where(metal == "ti", np.nan, t)}


def test_a_case_whose_runs_all_fail_says_so():
    problem = Problem(
        alloy, {"t": [1, 2], "metal": ("al", "ti")}, aim("mass", {"metal": ["al", "ti"]}), 1, 18, 18
    )
    assert best_runs(searched(alloy, problem.study()))[1] == [
        "No optimum for metal = ti: all of its 9 runs failed."
    ]
