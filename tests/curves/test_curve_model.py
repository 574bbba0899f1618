"""The model of a curve, its validation, and its copies in other languages."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from exported import OUTSIDE, in_python
from families import FAMILIES, HEATING, RINGING, Family, on_fresh_curves
from functions import plain_study
from tundish.data.traces import Trace
from tundish.errors import TundishError
from tundish.explain.sobol import indices_along
from tundish.explain.space import space_of
from tundish.fitting.building import build_surrogate
from tundish.fitting.components import components, stages
from tundish.model.layout import scattered
from tundish.model.resampling import knots
from tundish.model.storage import load, save
from tundish.validation.nested import validate_fold
from tundish.validation.scores import validation_tables

LINES = Family(lambda x, t: x[:, :1] * t + x[:, 1:] * (1 - t), [0, 0], [1, 1], np.linspace(0, 1, 30), 20)
CASES = {
    "aligned": RINGING._replace(runs=30),
    "by station": FAMILIES["few and sparse"],
    "basis": LINES._replace(steps=FAMILIES["cut short"].steps),
}


@cache
def model_of(name):
    data = CASES[name].dataset(CASES[name].design(1))
    return build_surrogate(data, scattered(data.x), plain_study(len(data.inputs)))


def test_components_are_those_of_scikit_learn():
    for shape in ((12, 40), (40, 12)):
        table = np.random.default_rng(0).normal(size=shape)
        scores, shapes = components(table - table.mean(axis=0), 3)
        peer = PCA(3, svd_solver="full").fit(table)
        assert scores @ shapes + table.mean(axis=0) == pytest.approx(
            peer.inverse_transform(peer.transform(table))
        )


@pytest.mark.parametrize("seed", range(10))
def test_a_stage_holds_only_values_that_were_given(seed):
    random, places = np.random.default_rng(seed), np.arange(50)
    known = (random.integers(0, 20, (25, 1)) <= places) & (places <= random.integers(25, 50, (25, 1)))
    found = list(stages(np.where(known, 1.0, np.nan)))
    assert all(known[np.ix_(*stage)].all() for stage in found)
    assert sum(stage.stations for stage in found).tolist() == (known.sum(axis=0) >= 5).tolist()


def test_knots_follow_a_spike_within_their_tolerance():
    stations = np.linspace(0, 1, 10_000)
    profile = np.exp(-(((stations - 0.377) / 0.001) ** 2)) + np.sin(9 * stations)
    kept = knots(stations, profile[None], 1e-3)
    assert (
        len(kept) < 300 and np.abs(np.interp(stations, stations[kept], profile[kept]) - profile).max() <= 1e-3
    )


@pytest.mark.parametrize(("name", "most"), [("aligned", 0.003), ("by station", 25), ("basis", 1e-3)])
def test_the_treatment_that_suits_the_curves_is_chosen(name, most):
    (curve,), inputs = model_of(name).curves, len(CASES[name].low)
    assert (bool(curve.clock), curve.parts[0].takes_station(inputs)) == (
        name == "aligned",
        name == "by station",
    )
    error, inside = on_fresh_curves(model_of(name), CASES[name].fresh(1))
    assert error < most and inside > 0.8


def test_past_the_end_of_the_runs_nearby_it_flags_and_widens():
    family = LINES._replace(runs=40, steps=lambda stations, x, _: stations[: 15 if x[0] < 0.5 else 30])
    data = family.dataset(family.design(1))
    found = build_surrogate(data, scattered(data.x), plain_study(2)).predict(
        {"x1": [0.1, 0.9, 0.1, 0.9], "x2": [0.5] * 4, "t": [0.3, 0.9, 0.9, 1.2]}
    )
    assert found["extrapolating"].tolist() == [False, False, True, True]
    assert (found["y_high"] - found["y_low"] > 0.05).tolist() == [False, False, True, True]


def test_a_held_out_curve_touches_nothing_that_is_fitted():
    data = HEATING._replace(runs=12, stations=np.linspace(0, 12, 20)).dataset(
        HEATING._replace(runs=12).design(1)
    )
    test, (curve,) = np.arange(12) == 3, data.curves
    traces = [Trace(at, -y if held else y) for (at, y), held in zip(curve.traces, test, strict=True)]
    spoilt, study = replace(data, outputs=[replace(curve, traces=traces)]), plain_study(3)
    ours, theirs = (validate_fold(each, scattered(data.x), test, study) for each in (data, spoilt))
    for key in ("recommended", "low", "high", "linear"):
        np.testing.assert_array_equal(ours[key], theirs[key])
    errors = ours["weight"][:20, 0] * (ours["recommended"][:20, 0] - curve.traces[3].values)
    ours |= {"fold": np.zeros(1), "alone": np.ones(1)}
    scores = validation_tables(data, {"row": ours}, "row", model_of("basis"))[1]
    assert scores["rmse"][0] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_sobol_indices_along_a_curve_are_the_exact_ones():
    model = model_of("basis")
    found = indices_along(model, space_of(model, plain_study(2)), np.random.default_rng(0)).query(
        "input == 'x1'"
    )
    first, second = np.ptp([model.domain.low, model.domain.high], axis=0)[:, None] * [
        found["at"],
        1 - found["at"],
    ]
    assert list(found["total"]) == pytest.approx(first**2 / (first**2 + second**2), abs=0.02)


def test_rows_need_the_station():
    with pytest.raises(TundishError, match="y is a curve along 't'"):
        model_of("basis").predict({"x1": [0.5], "x2": [0.5]})


def queries(name):
    family, random = CASES[name], np.random.default_rng(0)
    low, high = np.array([[*family.low, family.stations[0]], [*family.high, family.stations[-1]]])
    rows = low + (high - low) * random.uniform(-0.05, 1.05, (40, len(low)))
    return pd.DataFrame(rows, columns=[*model_of(name).input_names, "t"])


def assert_agrees(name, rows):
    expected = model_of(name).predict(queries(name))[["y_pred", "y_low", "y_high", "extrapolating"]]
    assert 0 < expected["extrapolating"].sum() < 40
    assert np.array(rows, float) == pytest.approx(
        expected.to_numpy(float), abs=1e-6 * model_of(name).curves[0].spread
    )


@pytest.mark.parametrize("name", CASES)
def test_the_stored_model_and_the_python_export_agree(tmp_path, name):
    save(tmp_path / "model.json", model_of(name))
    stored = load(tmp_path / "model.json")
    assert_agrees(name, in_python([(stored, queries(name))])[0])
    x, at = queries(name).to_numpy()[:, :-1], queries(name)["t"].to_numpy()
    assert stored.curves[0](x, at).diagonal() == pytest.approx(
        stored.predict(queries(name))["y_pred"].to_numpy()
    )


@pytest.mark.slow
@pytest.mark.parametrize("export", OUTSIDE)
def test_the_other_exports_and_the_panel_agree(export):
    for name, rows in zip(CASES, export([(model_of(name), queries(name)) for name in CASES]), strict=True):
        assert_agrees(name, rows)
