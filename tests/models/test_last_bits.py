"""Stages that would make another result of a last bit, which differs between machines."""

import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import rosen, rosen_der

import tundish
from experiments import analysed, grid
from tundish.calibration.evidence import Evidence, Explanation
from tundish.calibration.posterior import infer
from tundish.common.files import write_csv
from tundish.common.rounding import largest_first, tied, to_digits
from tundish.data.ingest.recorded import keep_recorded_digits
from tundish.data.traces import Trace, save_traces
from tundish.doe.guideline import guideline_table
from tundish.fitting.gaussian_process import find_peak
from tundish.fitting.networks import fit_ensemble
from tundish.fitting.steady_search import steady_minimum
from tundish.kernels import elementary
from tundish.simulators.calibration import calibrate

X = np.random.default_rng(0).uniform(-1, 1, (20, 3))
Y = np.sin(2 * X[:, 0]) * X[:, 1]


def nudged(values):
    return np.nextafter(values, np.random.default_rng(1).choice([-np.inf, np.inf], values.shape))


def test_networks_are_trained_alike():
    ours, theirs = (
        fit_ensemble(x, y, 4, 2, np.random.default_rng(0))(X) for x, y in ((X, Y), (nudged(X), nudged(Y)))
    )
    assert np.array_equal(ours, theirs) and np.std(ours - Y) < 0.2 * Y.std()


def test_a_likelihood_is_searched_alike():
    ours, theirs = (
        find_peak(x, y, True, np.random.default_rng(0)) for x, y in ((X, Y), (nudged(X), nudged(Y)))
    )
    assert np.array_equal(ours.logs, theirs.logs)


def test_a_search_of_a_long_valley_ends_alike():
    ends = [
        steady_minimum(lambda x, k=k: (k * rosen(x), k * rosen_der(x)), np.full(12, -1.2), None, maxfun=70)
        for k in (1, 1 + 1e-14)
    ]
    assert np.array_equal(ends[0][0], ends[1][0]) and ends[0][1] < 5


def test_a_simulator_with_jitter_is_calibrated_alike():
    def simulate(runs, given):
        jitter = 1e-7 * math.sin(1e15 * given["a"])  # as of an adaptive integrator
        return {"y": np.exp(-given["a"] * runs["t"]) + np.exp(-given["b"] * runs["t"]) + jitter}

    bounds, t = {"a": (0.1, 5), "b": (0.3, 9)}, np.linspace(0, 1, 12)
    model, y = SimpleNamespace(simulate=simulate, CONSTANTS=bounds, RESPONSES={"y": ""}), 2 * np.exp(-1.3 * t)
    ours, theirs = (calibrate(model, {"t": t}, {"y": own}, {}).constants for own in (y, nudged(y)))
    assert ours == theirs


def test_a_calibration_finds_the_same_noise():
    """Of eight constants, which a few noisy curves can hardly tell apart."""
    random, t, curve = np.random.default_rng(0), np.tile(np.linspace(0, 1, 12), 8), np.arange(8).repeat(12)
    slopes = t[:, None] ** random.uniform(0.5, 3, 8) * random.uniform(0.5, 1, (8, 8))[curve]
    values = slopes.sum(axis=1) / 2 + 0.1 * t * random.normal(size=8)[curve] + random.normal(0, 0.005, 96)

    def scatter(slopes):
        evidence = Evidence(0 * curve, curve, t, values, np.full(96, np.nan), np.ones(96), curve, curve)
        model = Explanation(8, lambda trials, points: trials @ slopes[points].T, lambda _: 0 * t)
        return infer(evidence, model, np.random.default_rng(0), np.zeros(96, bool)).scatter

    assert scatter(slopes * (1 + 1e-15)) == pytest.approx(scatter(slopes), rel=1e-13, abs=0)


def test_equal_shares_keep_their_order():
    for shares in ([0.5, 0.5 + 1e-16], [0.5 + 1e-16, 0.5]):
        anova = pd.DataFrame({"response": "y", "factor": ["a", "b"], "contribution": shares})
        assert guideline_table(anova)["significant"][0] == "a, b"
    assert tied(np.array([1e-20, 1.0001e-20, np.nan]))[:2].argmax() == 1


def test_weights_that_are_equal_keep_their_order():
    for sizes in ({"a": 0.3, "b": 0.3 + 1e-13, "c": 0.4}, {"a": 0.3 + 1e-13, "b": 0.3, "c": 0.4}):
        assert largest_first(sizes, sizes.get) == ["c", "a", "b"]


def test_an_equation_has_no_term_that_is_rounding_alone():
    x = 0.7 + 0.3 * grid(3, 3)
    table = analysed(x, 2 * x[:, 0] ** 2 + 3 * x[:, 1]).regression.set_index("term")
    assert [*table.query("coefficient != 0").index] == ["Intercept", "a", "b", "a^2"]
    assert table.query("actual != 0")["actual"].to_dict() == pytest.approx({"b": 3, "a^2": 2})


def test_an_exact_fit_has_the_same_blend_and_holds_every_row():
    x = np.random.default_rng(0).uniform(1, 3, (10, 2))
    y = 6e5 / (x[:, 0] * x[:, 1] ** 2)
    ours, theirs = (
        tundish.fit({"a": x[:, 0], "b": x[:, 1], "y": own}, ["y"]) for own in (y, y * (1 + 1e-14 * X[:10, 0]))
    )
    weights = [[term.weight for term in each.model.responses[0].terms] for each in (ours, theirs)]
    assert weights[0] == pytest.approx(weights[1], abs=1e-6)
    assert ours.validation["coverage"][0] == theirs.validation["coverage"][0] == 1


def test_an_input_without_effect_gets_the_same_best_setting():
    runs, y = dict(zip("abc", X.T, strict=True)), 7 + 2 * X[:, 0] - X[:, 1]
    ours, theirs = (
        tundish.fit(runs | {"y": own}, ["y"], optimise={"objectives": {"y": "minimise"}}).table("optimum")
        for own in (y, y * (1 + 1e-15 * X[::-1, 0]))
    )
    assert ours[[*"abc"]].equals(theirs[[*"abc"]])


def test_typed_numbers_keep_their_digits():
    typed = np.array([[0.8, 1250.0], [-3.7e-9, 1e300]])
    assert np.array_equal(to_digits(nudged(typed)), typed)


def test_the_pellets_own_exp_and_log_are_as_good_as_the_librarys():
    x = np.r_[np.random.default_rng(0).uniform(-1, 1, 600) * np.repeat([1e-9, 0.02, 690], 200), 0]
    for ours, theirs, at, error in (
        (elementary.exp, math.exp, x, 5e-16),
        (elementary.expm1, math.expm1, x, 3e-14),
        (elementary.log, math.log, np.exp(x), 5e-16),
    ):
        assert [*map(ours, at)] == pytest.approx([*map(theirs, at)], rel=error, abs=0)
    assert [elementary.exp(800.0), elementary.exp(-800.0)] == [math.inf, 0]
    assert math.isnan(elementary.exp(math.nan)) and math.isnan(elementary.log(-1.0))


@pytest.mark.parametrize(
    ("number", "curve", "is_kept"), [(1e-13, 1e-13, True), (1e-6, 1e-13, False), (1e-13, 1e-6, False)]
)
def test_recorded_runs_stand_in_only_for_ones_that_round_otherwise(tmp_path, number, curve, is_kept):
    def written(folder, number, curve):
        table, curves = folder / "design_results.csv", folder / "design_curves.npz"
        write_csv(table, pd.DataFrame({"run": ["1"], "y": [1.5 + number]}))
        save_traces(curves, {"T": {"1": Trace(np.arange(3.0), np.ones(3) + curve)}})
        return table, curves

    recorded, fresh = written(tmp_path / "old/s/work", number, curve), written(tmp_path, 0, 0)
    keep_recorded_digits(SimpleNamespace(recorded=tmp_path / "old", name="s"), *fresh)
    assert [a.read_bytes() == b.read_bytes() for a, b in zip(recorded, fresh, strict=True)] == [is_kept] * 2
