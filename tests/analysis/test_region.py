"""One region for the flag, the optimum, next runs and Sobol indices."""

import numpy as np
import pandas as pd
import pytest

from exact import exact_model, solved
from functions import plain_study, surrogate_of
from tables import CASES, as_dataset, coded, worksheet
from tundish.explain.effects import effect_table
from tundish.explain.sobol import sensitivity_table
from tundish.explain.space import space_of
from tundish.model.domain import fit_domain
from tundish.model.layout import scattered
from tundish.optimise.next_runs import propose_runs

MIXTURE = worksheet("mixture", "Modulus").to_numpy(float)[:, :3]


def random():
    return np.random.default_rng(0)


def flagged(x, asked):
    return fit_domain(x, [0] * x.shape[1], scattered(x)).locate(np.array(asked, float)).extrapolating


def test_a_stray_row_does_not_switch_the_flag_off():
    x = np.vstack([random().uniform(1, 2, (60, 3)), [12, 1.5, 1.5]])
    assert flagged(x, [[2.5, 1.5, 1.5], [6, 1.5, 1.5], [11, 1.5, 1.5]]).all() and not flagged(x, x).any()
    # Here the stray lies inside the box, in the corner that an L leaves empty.
    x = random().random((400, 2))
    assert flagged(np.vstack([x[(x < 0.3).any(axis=1)], [1, 1]]), [[0.65, 0.65]]).all()


@pytest.mark.parametrize("law", ["uniform", "normal", "lognormal"])
@pytest.mark.parametrize("rows", [60, 300])
def test_a_hundred_inputs_leave_ordinary_rows_unflagged(law, rows):
    x, fresh = np.split(getattr(random(), law)(0, 0.5, (rows + 500, 100)), [rows])
    assert flagged(x, fresh).mean() < 0.25
    fresh[:, 7] = x[:, 7].max() + 2 * np.ptp(x[:, 7])
    assert flagged(x, fresh).all()


def test_a_point_off_the_sum_is_flagged():
    asked = [[50, 30, 60], [30, 30, 30], [50, 30, 20], [33.3, 33.3, 33.3]]
    assert flagged(MIXTURE, asked).tolist() == [True, True, False, False]


@pytest.mark.parametrize(("parts", "total", "decimals"), [(3, 100, 1), (6, 1, 3), (4, 2350, 0)])
def test_every_proposal_keeps_the_sum(parts, total, decimals):
    x = np.column_stack(
        [(total * random().dirichlet([2] * parts, 50)).round(decimals), random().permutation(50)]
    )
    model, data = exact_model(lambda *inputs: inputs[0] + inputs[1] / 2 + total * inputs[-1] / 99, x)
    space = space_of(model, plain_study(1))
    best, _ = solved(lambda *inputs: inputs[0] - inputs[1], x, objectives={"y": "maximise"})
    for settings in (
        propose_runs(model, space, data, 8, random()),
        space.sample(64, random()),
        best.iloc[:, 1:],
    ):
        np.testing.assert_allclose(np.array(settings)[:, :parts].sum(axis=1).astype(float), total, rtol=1e-9)
    assert space.blocks == [list(range(parts)), [parts]]


@pytest.mark.parametrize("seed", range(10))
def test_a_sum_is_found_among_process_settings_despite_rounding_and_a_trace_part(seed):
    generator = np.random.default_rng(seed)
    parts = (100 * generator.dirichlet([9, 6, 4, 0.6], 16)).round(1)
    x = np.column_stack([generator.uniform(150, 200, 16), parts, generator.random(16)])
    domain = fit_domain(x, [0] * 6, scattered(x))
    assert [(tie.total, tie.inputs(domain.encoding)) for tie in domain.ties] == [(100, [1, 2, 3, 4])]


def test_a_mixtures_optimum_is_on_its_simplex_also_with_a_part_held():
    best, _ = solved(
        lambda a, b, c: a + 2 * b + 3 * c, MIXTURE, objectives={"y": "maximise"}, for_each={"x1": [0, 40]}
    )
    np.testing.assert_allclose(best[["x1", "x2", "x3"]], [[0, 0, 100], [40, 0, 60]], atol=0.05)


def test_a_mixture_is_sampled_evenly_and_its_effects_keep_the_sum():
    model = exact_model(lambda a, b, c: b + c, MIXTURE)[0]
    space = space_of(model, plain_study(1))
    sample = space.sample(4096, random()) / 100
    assert sample.mean(axis=0) == pytest.approx([1 / 3] * 3, abs=0.015)
    assert sample.var(axis=0) == pytest.approx([1 / 18] * 3, rel=0.08)  # Dirichlet(1, 1, 1)
    curve = effect_table(model, space, random()).query("input == 'x1'")
    np.testing.assert_allclose(curve["mean"], 100 - curve["value"], atol=1e-3)


def test_counts_stay_whole():
    x = np.column_stack([np.arange(30) % 5 + 2, random().random(30)])
    model, data = exact_model(lambda n, b: (n - 3.6) ** 2 + b, x, counts=[0])
    assert set(propose_runs(model, space_of(model, plain_study(1)), data, 10, random())[:, 0]) <= {
        2,
        3,
        4,
        5,
        6,
    }
    assert solved(lambda n, b: (n - 3.6) ** 2 + b, x, [0], objectives={"y": "minimise"})[0]["x1"][0] == 4
    assert model.evaluate(np.array([[3.6, 0.5], [4, 0.5]])).extrapolating.tolist() == [True, False]


def test_a_response_that_rests_at_zero_is_not_predicted_below_it():
    model = surrogate_of(as_dataset(worksheet("counts_and_zero_floor", "Leak")))
    assert model.evaluate(space_of(model, plain_study(1)).sample(256, random())).low.min() == 0


def test_twin_inputs_are_reported_as_one():
    model = surrogate_of(as_dataset(CASES["twin_inputs"](random())[0]))
    table = sensitivity_table(model, space_of(model, plain_study(1)), {"y": 0.5}, random()).set_index("input")
    assert table["together"].tolist() == ["a + b", "a + b", ""]
    truth = pd.Series({"a": 0.96, "b": 0, "c": 0.04})
    assert truth.between(table["total_low"], table["total_high"]).all()
    assert table["total"].tolist() == pytest.approx([0.96, 0.96, 0.04], abs=0.03)
    assert model.evaluate(np.array([[1.2, 1.3, 1.5], [1.2, 1.21, 1.5]])).extrapolating.tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("seed", range(20))
def test_unrelated_inputs_are_not_tied(seed):
    generator = np.random.default_rng(seed)
    x = np.repeat(generator.random((generator.integers(5, 12), 4)), 6, axis=0)
    x = np.column_stack([x, np.arange(len(x)) % 6])
    assert not fit_domain(x, [0] * 5, scattered(x)).ties


def test_a_rare_level_is_flagged_and_wide():
    runs, fresh = CASES["rare_level"](random())
    model = surrogate_of(as_dataset(runs))
    rare, common = model.predict(fresh), model.predict(fresh.assign(grade="A"))
    assert rare["extrapolating"].all() and common["extrapolating"].mean() < 0.2
    assert rare["y"].between(rare["y_low"], rare["y_high"]).mean() > 0.7
    assert (common["y_high"] - common["y_low"]).median() < 1.2


def test_a_level_with_few_rows_gets_intervals_that_hold():
    data, fresh = as_dataset(worksheet("two_meshes", "T")), worksheet("two_meshes_fresh", "true")
    _, low, high, _ = surrogate_of(data).evaluate(coded(fresh, data))
    assert fresh["y"].between(low[:, 0], high[:, 0]).sum() >= 10
