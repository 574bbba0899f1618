"""Operating windows, against exact boxes and made-up truths."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import tundish
from tundish.errors import TundishError
from tundish.optimise.window.boxes import PULL, BoxSearch
from windows import PROCESSES

QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 3}}
SQUARE = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}


def largest(hazard, centre, steps=0.0):
    size = len(centre)
    search = BoxSearch(
        lambda x: np.column_stack(hazard(*x.T)),
        np.array(centre),
        np.zeros(size) + steps,
        np.outer([0.0, 1], [1] * size),
    )
    return search.largest()


@pytest.mark.parametrize("size", [2, 5, 12])
def test_the_largest_box_in_a_ball_is_its_cube(size):
    box = largest(lambda *x: [sum((own - 0.5) ** 2 for own in x) - 0.16], [0.52] * size)
    assert box == pytest.approx(0.5 + np.outer([-1, 1], [0.4 / np.sqrt(size)] * size), abs=2e-3)


def test_under_a_plane_each_side_takes_an_equal_share():
    box = largest(lambda a, b, c: [a + 2 * b + 4 * c - 1.2], [0.0, 0.1, 0.0])
    assert box == pytest.approx(np.array([[0, 0, 0], [0.4, 0.2, 0.1]]), abs=2e-3)


def test_a_design_that_has_no_room_is_stepped_back_from():
    box = largest(lambda a, b: [b - a + 0.5], [1.0, 0.5])  # a at its end, and b as high as that allows
    assert box[1, 0] == 1 and box[0, 1] == 0 and box[1, 1] <= box[0, 0] - 0.5
    assert 0.5 - box[1, 1] == pytest.approx(1 / PULL, abs=0.01)


def test_a_step_a_hole_and_listed_levels_are_kept_out_of():
    banded = largest(lambda a, b: [1.0 * ((a > 0.6) & (a < 0.7)) - 0.5], [0.3, 0.5])
    assert banded == pytest.approx(np.array([[0, 0], [0.6, 1]]), abs=2e-3)
    holed = largest(lambda a, b: [0.1**2 - (a - 0.7) ** 2 - (b - 0.5) ** 2], [0.3, 0.5])
    assert holed == pytest.approx(np.array([[0, 0], [0.6, 1]]), abs=5e-3)
    listed = largest(lambda a, b: [a + b - 1.2], [0.25, 0.2], [0.25, 0])
    assert listed == pytest.approx(np.array([[0, 0], [0.5, 0.7]]), abs=2e-3)
    assert largest(lambda a, b: [1 + a], [0.5, 0.5]) is None


@pytest.mark.exhaustive
def test_windows_from_noisy_tables_hold_and_give_most_of_the_true_room():
    found = [
        PROCESSES[name].judged(PROCESSES[name].fitted("table", seed, 0.05, **QUICK).window, 0.05)
        for name in ("anneal", "bowl")
        for seed in range(100, 103)
    ]
    worst, overall, sides = np.transpose(found)
    assert overall.min() > 0.99 and np.median(worst) > 0.9 and sides.mean() > 0.8


def simulated(function, limits, runs=16, factors=SQUARE, aims=None, **keys):
    optimise = {"objectives": {"y": "minimise"}, "limits": limits} | (aims or {})
    design = {"method": "latin_hypercube", "runs": runs}
    return tundish.fit(
        factors=factors, design=design, simulator=function, responses=["y"], optimise=optimise, **QUICK | keys
    )


def ends(window):
    return window.set_index("input")[["low", "high"]].T


def test_a_window_is_checked_at_its_riskiest_corner():
    fitted = simulated(lambda a, b: {"y": a + 2 * b}, {"y": {"max": 1}})
    window, runs = fitted.window.set_index("input"), fitted.table("window_runs.csv")
    assert window["high"].tolist() == pytest.approx([0.5, 0.25], abs=0.01) and {*window["verdict"]} == {
        "confirmed"
    }
    assert window["alone_high"].tolist() == pytest.approx([1, 0.5], abs=0.01)
    assert {*window["low_set_by"]} == {"end of range"} and {*window["high_set_by"]} == {"y"}
    assert runs.loc[0, ["a", "b"]].tolist() == window["high"].tolist() and runs["meets_limits"].all()
    assert re.search(r"operating window.* allows y from \S+ to (1|0\.99\d)\.", fitted.summary)


@pytest.mark.parametrize("fails", [False, True])
def test_a_check_run_that_breaks_a_limit_or_fails_narrows_the_window(fails):
    def model(a, b):
        is_hidden = np.hypot(a - 0.5, b - 0.25) < 0.02  # no run of the design is there
        return {"y": np.nan if is_hidden and fails else a + 2 * b + 0.1 * is_hidden}

    fitted = simulated(model, {"y": {"max": 1}}, missing="drop")
    window, runs = fitted.window, fitted.table("window_runs.csv")
    assert {*window["verdict"]} == {"narrowed"} and runs["meets_limits"].tolist()[:2] == [False, True]
    assert (window["high"].to_numpy() < runs.loc[0, ["a", "b"]].to_numpy(float) - 0.015).any()
    assert window["high"].prod() > 0.04 and "narrowed" in fitted.summary


def test_a_search_makes_no_run_beyond_its_budget_unasked():
    calls = []

    def model(a, b):
        calls.append(a)
        return {"y": np.exp(a) + b**2}

    aims = {"objectives": {"a": "maximise"}, "budget": 16, "for_each": {"b": [0.2, 0.8]}}
    fitted = simulated(model, {"y": {"max": 2}}, 8, aims=aims)
    window = fitted.window[fitted.window["input"] == "a"]
    assert len(calls) <= 16 and {*window["verdict"]} == {"unchecked"}
    assert window["high"].tolist() == pytest.approx(np.log([1.96, 1.36]), abs=0.01)
    assert (window["design"] <= window["high"]).all()
    assert {*fitted.asking(window={"runs": 1}).window["verdict"]} == {"confirmed"}


def test_a_limit_with_a_probability_holds_under_scatter_all_over_the_window():
    fitted = simulated(
        lambda a, b: {"y": a + b},
        {"y": {"max": 1.2, "probability": 0.99}},
        scatter={"a": {"normal": 0.05}},
        window={"about": {"a": 0.3, "b": 0.3}},
    )
    assert fitted.window["high"].sum() == pytest.approx(1.2 - 0.05 * norm.ppf(0.99), abs=0.02)


def test_the_balance_of_a_mixture_follows_and_a_count_stays_whole():
    random = np.random.default_rng(0)
    parts = random.uniform([5, 5], [25, 20], (40, 2)).round(1)
    frame = pd.DataFrame({"cr": parts[:, 0], "ni": parts[:, 1], "fe": 100 - parts.sum(axis=1)})
    frame = frame.assign(passes=np.arange(40) % 5 + 1, mill=random.choice(["old", "new"], 40))
    frame["y"] = frame["cr"] + frame["ni"] / 2 + frame["passes"] + (frame["mill"] == "old")
    aims = {"objectives": {"y": "minimise"}, "limits": {"y": {"max": 28}}}
    window = tundish.fit(frame, ["y"], optimise=aims, **QUICK).window.set_index("input")
    assert window["low_set_by"][["fe", "mill"]].tolist() == ["follows the others", "held"]
    low, high = (window[end].drop("mill").astype(float) for end in ("low", "high"))
    assert 26 < high["cr"] + high["ni"] / 2 + high["passes"] <= 28 and high["passes"] % 1 == 0
    assert (high - low > 1).all() and low["fe"] == pytest.approx(100 - high["cr"] - high["ni"], abs=0.1)


def test_an_equality_and_a_limit_on_the_inputs_hold():
    factors = SQUARE | {"c": {"range": [0, 2]}}
    aims = {"expressions": {"total": "a + b + c", "odds": "a - b"}, "budget": 18}
    limits = {"y": {"max": 1}, "total": {"min": 1.5, "max": 1.5}, "odds": {"max": 0.3}}
    window = simulated(lambda a, b, c: {"y": a + b}, limits, 12, factors, aims, window={"runs": 3})
    low, high = ends(window.window).to_numpy()
    assert (
        high[0] + high[1] == pytest.approx(1, abs=0.02)
        and high[0] - low[1] <= 0.3
        and (high - low > 0.25).all()
    )
    assert window.table("window_runs.csv")["total"].to_numpy() == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("band", "expected"),
    [("0.4 < a < 0.4002", [[0.4002, 0], [1, 1]]), ("0.3 < a < 0.4 and b > 0.2", [[0.4, 0], [1, 1]])],
)
def test_a_forbidden_band_stays_outside_and_costs_other_inputs_nothing(band, expected):
    limits, about = {"y": {"max": 9}, "band": {"max": 0}}, {"about": {"a": 0.7, "b": 0.5}}
    fitted = simulated(
        lambda a, b: {"y": a + b}, limits, 24, aims={"expressions": {"band": band}}, window=about
    )
    assert ends(fitted.window).to_numpy() == pytest.approx(np.array(expected), abs=0.05)
    assert fitted.window["low"][0] >= expected[0][0] and fitted.window["low_set_by"][0] == "band"


def test_an_input_that_a_limit_does_not_feel_is_checked_at_its_ends():
    for runs in (14, 17, 20):
        fitted = simulated(lambda a, b: {"y": 1 + a + a**2}, {"y": {"min": 1.3, "max": 2.2}}, runs)
        assert set(fitted.table("window_runs.csv")["b"]) <= set(fitted.window.loc[1, ["low", "high"]])


def test_a_window_holds_between_listed_values_too():
    aims = {"objectives": {"a": "minimise"}, "choose_from": {"a": [0.1, 0.2, 0.9]}}
    window = simulated(lambda a, b: {"y": np.sin(np.pi * a) + b / 10}, {"y": {"max": 0.8}}, aims=aims).window
    assert window.loc[0, ["low", "high"]].tolist() == [0.1, 0.2]


def test_a_window_holds_in_every_block():
    frame = pd.DataFrame({"a": np.tile(np.linspace(0, 1, 8), 3), "day": np.repeat(["mon", "tue", "wed"], 8)})
    frame["y"] = frame["a"] + 0.3 * (frame["day"] == "wed")
    aims = {"objectives": {"a": "maximise"}, "limits": {"y": {"max": 0.8}}}
    fitted = tundish.fit(frame, ["y"], inputs=["a"], blocks="day", optimise=aims, **QUICK)
    assert 0.4 < float(fitted.window["high"][0]) <= 0.5 and "with any day" in fitted.summary


def test_a_comparison_is_checked_and_a_setting_that_breaks_a_limit_is_called_so():
    aims, about = {"expressions": {"bad": "y > 1"}}, {"about": {"a": 0.6, "b": 0.6}}
    fitted = simulated(lambda a, b: {"y": a + b}, {"bad": {"max": 0}}, aims=aims, window=about)
    assert 0.9 < fitted.window["high"].sum() <= 1 and {*fitted.window["verdict"]} == {"confirmed"}
    assert "is predicted to break a limit: bad is 1" in fitted.summary


@pytest.mark.slow
def test_a_higher_chance_gives_a_narrower_window_and_at_last_none():
    fitted = PROCESSES["bowl"].fitted("table", 0, 0.15, **QUICK)
    volumes = [
        ends(fitted.asking(window={"chance": own}).window).diff().iloc[1].prod() for own in (0.6, 0.9, 0.99)
    ]
    assert volumes == sorted(volumes, reverse=True) and volumes[0] > 1.5 * volumes[2] > 0
    aims = {"objectives": {"y": "minimise"}, "limits": {"y": {"max": 0.03}}}
    tight = fitted.asking(optimise=aims, window={"chance": 0.9999, "about": {"a": 0.5, "b": 0.4}})
    assert tight.window.empty and "No operating window" in tight.summary


@pytest.mark.parametrize(
    ("limits", "window", "cause"),
    [
        ({"a": {"max": 0.5}}, {"chance": 0.99}, "needs a limit on a result"),
        ({"y": {"max": 1}}, {"about": {"a": 0.1}}, "no value for b"),
        ({"y": {"max": 1}}, {"about": "p9"}, "has no run 'p9'"),
        ({"y": {"max": 1}}, {"chance": 95}, "chance"),
    ],
)
def test_faults_of_the_key_are_named(limits, window, cause):
    with pytest.raises(TundishError, match=cause):
        _ = simulated(lambda a, b: {"y": a + b}, limits, 8, window=window).window
