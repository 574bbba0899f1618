"""Inputs with few levels: interpolation on a full grid, and the doubt between the levels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import BarycentricInterpolator

import tundish
from designs_of_experiments import quadratic_surface
from families import HEATING, on_fresh_curves
from functions import plain_study, surrogate_of
from sweeps import L9, MIXED_CASES, SOLVERS, grid, sweep
from tables import as_dataset, box, coded, crossed, smooth
from trials import reported_scores
from tundish.fitting.building import build_surrogate
from tundish.fitting.grid import fit_interpolant, is_interpolant
from tundish.fitting.levels import rms
from tundish.fitting.plausible import design_error
from tundish.model.export.sources import python_source
from tundish.model.layout import TrainingRows, scattered
from tundish.model.storage import save
from tundish.validation.between import Between, along_curve, of_number
from tundish.validation.structure.units import find_units


def interpolant_of(runs):
    data = as_dataset(runs)
    return fit_interpolant(TrainingRows(data.x, data.y[:, 0], data.level_counts, scattered(data.x)))


def judged(runs, fresh):
    """The model, its own doubt between levels over its fresh error, and the share of fresh rows inside."""
    data, truth = as_dataset(runs), fresh[["y"]].to_numpy()
    model = surrogate_of(data)
    value, low, high, _ = model.evaluate(coded(fresh, data))
    doubt = rms(of_number(model.responses[0], model.domain).errors)
    return model, doubt / rms(value - truth), np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("seed", range(3))
def test_the_interpolant_is_scipys_whatever_the_order_of_the_rows(seed):
    random = np.random.default_rng(seed)
    a, b, table = np.linspace(-1, 2, 3 + seed), np.array([-5.0, -2, 0, 4]), random.normal(size=(3 + seed, 4))
    runs = crossed(pd.DataFrame({"a": a, "fixed": 7.0}), b=b).assign(y=table.ravel())
    term = interpolant_of(pd.concat([runs, runs[:2]]).sample(frac=1, random_state=seed)).term
    expected = float(BarycentricInterpolator(b, BarycentricInterpolator(a, table)(0.3))(1.1))
    assert term(np.array([[0.3, 7, 1.1]]))[0] == pytest.approx(expected)


def test_a_law_of_powers_and_exponentials_is_found_for_each_category():
    def solved(rows):
        return rows.assign(y=np.where(rows.alloy == "b", 2, 3) * rows.load**1.5 * np.exp(rows.heat / 300))

    alloys = pd.DataFrame({"alloy": ["a", "b", "c"]})
    runs = solved(crossed(alloys, load=[1.0, 10, 100], heat=[300.0, 500, 700]))
    fresh = solved(crossed(alloys, load=[3.0, 60], heat=[410.0]))
    assert interpolant_of(runs).term(coded(fresh, as_dataset(runs))) == pytest.approx(fresh["y"])


def test_only_a_full_grid_with_one_value_at_each_setting_is_interpolated():
    runs, _ = sweep(SOLVERS["fin"], grid(3, 3, 3))
    assert interpolant_of(runs) and not interpolant_of(runs[1:])
    assert not interpolant_of(pd.concat([runs, runs[:1].assign(y=1.0)]))


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_interpolated(seed):
    runs, _ = quadratic_surface(np.random.default_rng(seed), "3^3")
    assert not is_interpolant(surrogate_of(as_dataset(runs)).responses[0].terms)


@pytest.mark.parametrize("missing", [0, 1])
def test_a_separable_response_is_not_taken_for_known_between_its_levels(missing):
    runs, fresh = sweep(SOLVERS["plate"], grid(3, 3, 3))
    _, ratio, inside = judged(runs[missing:], fresh)
    assert 0.5 < ratio < 4 and inside > 0.9


def test_an_interpolant_is_stored_and_exported_with_its_gaps(tmp_path):
    runs, fresh = sweep(SOLVERS["kinetic"], grid(4, 5, 4))
    model, ratio, inside = judged(runs, fresh)
    assert is_interpolant(model.responses[0].terms) and 0.5 < ratio < 2 and inside > 0.9
    save(tmp_path / "model.json", model)
    asked, export = pd.concat([runs[:3], fresh[:5]]).drop(columns="y"), {"__name__": "export"}
    exec(python_source(model), export)
    found = tundish.load(tmp_path / "model.json").predict(asked)
    for row, expected in zip(asked.to_dict("records"), found.to_dict("records"), strict=True):
        assert row | export["predict"](row) == pytest.approx(expected)
    widths = (found["y_high"] - found["y_low"]).to_numpy()
    assert widths[:3].max() < widths[3:].min() / 100


def test_a_blend_that_predicts_a_missing_level_is_not_displaced_by_the_interpolant():
    runs, fresh = sweep(SOLVERS["fin"], grid(5, 5, 5))
    data = as_dataset(runs)
    x, truth = coded(fresh, data), fresh["y"].to_numpy()
    assert rms(surrogate_of(data).responses[0](x) - truth) < rms(interpolant_of(runs).term(x) - truth) / 5


def test_an_array_allows_for_the_combinations_that_it_leaves_out():
    _, ratio, inside = judged(*sweep(*MIXED_CASES["weld L25"]))
    assert 0.5 < ratio < 2 and inside > 0.8


def test_a_designs_error_is_the_distance_of_a_wrong_model_in_any_unit():
    x, points = L9[:, :3], np.random.default_rng(0).random((100, 3))
    layout = replace(scattered(x), designed=True)
    for unit in (1e-9, -1e9):
        rows = TrainingRows(x, unit * (1 + x.sum(axis=1)), [0, 0, 0], layout)
        found = design_error(rows, lambda x, unit=unit: unit * (1.5 + x.sum(axis=1)), points)
        assert found == pytest.approx(abs(unit) / 2, rel=0.05)


def test_a_design_with_a_category_and_a_constant_input_has_an_error():
    runs, _ = sweep(SOLVERS["fin"], L9[:, :3])
    data = as_dataset(runs.assign(fixed=2.0, alloy=np.array(["a", "b", "c"])[(2 * L9[:, 3]).astype(int)]))
    assert 0 < surrogate_of(data).responses[0].interval.design_error < 2 * data.y.std()


def test_a_designs_two_estimates_are_averaged():
    own = Between(np.ones(4), np.full(4, 3.0), interpolated=False, whole=True)
    found = own.added_to({"rmse": 1.0, "mre": 0.1, "re_max": 0.2}, variance=16)
    assert (found["rmse"], found["between_levels"], found["r2"]) == (2, 3, 0.75)


def test_scattered_inputs_and_switches_have_no_gaps():
    runs = box(np.random.default_rng(0), 24, smooth).assign(size=[2.0, 3.0] * 12)
    assert not surrogate_of(as_dataset(runs)).responses[0].interval.gaps


def test_inputs_that_move_together_have_no_gaps():
    runs = box(np.random.default_rng(0), 24, smooth)
    assert not surrogate_of(as_dataset(runs.assign(step=(2 * runs.a).round()))).responses[0].interval.gaps


def test_the_error_to_expect_stands_beside_the_one_that_was_measured():
    solver = (lambda a, b: np.sqrt(a) * (2 + np.sin(b)) + b, [1, 0.5], [4, 2.5])
    runs, fresh = sweep(solver, grid(4, 4))
    data, study = as_dataset(runs), plain_study(2)
    units = find_units(data, study)
    model = build_surrogate(data, units.layout, study)
    row = reported_scores(data, units, units.headline, study, model)
    assert is_interpolant(model.responses[0].terms)
    assert row["rmse"] == row["between_levels"] != row["held_out_rmse"]
    assert 0.4 < row["rmse"] / rms(model.responses[0](coded(fresh, data)) - fresh["y"].to_numpy()) < 10


def test_curves_on_a_grid_have_the_error_between_its_levels():
    data = HEATING.dataset(HEATING.low + grid(3, 3, 3) * np.subtract(HEATING.high, HEATING.low))
    model = build_surrogate(data, find_units(data, study := plain_study(3)).layout, study)
    error, inside = on_fresh_curves(model, HEATING.fresh(0))
    doubt = rms(along_curve(model.curves[0], model.domain, HEATING.stations).errors)
    assert 0.5 < doubt / error < 2 and inside > 0.9
