"""The model of a field, against Kirsch's solution and plain numpy."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

import tundish
from exported import EXPORTS
from field_problems import (
    PLATE,
    fitted_and_scored,
    kirsch,
    moved_plate,
    on_fresh_fields,
    remeshed_plate,
    study_and_data,
    uniform,
)
from tundish.api.folds import validated
from tundish.data.dataset import Dataset
from tundish.errors import TundishError
from tundish.fitting.shared_process import RunFeatures, fit_shared, misfit
from tundish.meshes.mesh import Snapshot
from tundish.model.expansion import FieldReading
from tundish.runs.functions.returned_fields import returned_field
from tundish.validation.folds import validation_folds
from tundish.validation.structure.units import find_units

BUMPS = {"a": (1, 2), "b": (0.8, 1.4)}


def snapshots(x, simulate=moved_plate):
    return [returned_field(simulate(*row), ["points"], "S") for row in x]


@pytest.fixture(scope="module")
def model():
    x = uniform(PLATE, 24, 1)
    return fitted_and_scored(*study_and_data(x, snapshots(x)), validate=False)[0]


def test_the_likelihoods_gradient_is_its_slope():
    random = np.random.default_rng(0)
    features, scores, logs = (
        random.uniform(-1, 1, (15, 3)),
        random.normal(size=(15, 4)),
        random.normal(-1, 0.7, 11),
    )
    slope = approx_fprime(logs, lambda own: misfit(own, features, scores)[0], 1e-6)
    assert misfit(logs, features, scores)[1] == pytest.approx(slope, rel=1e-3, abs=1e-4)


def test_a_unit_that_is_left_out_has_no_part_in_its_own_prediction():
    features = np.random.default_rng(0).uniform(-1, 1, (20, 2))
    scores, runs = np.sin(2 * features), RunFeatures(features, np.zeros(2), np.arange(20) // 2)
    spoilt = scores + 5 * (runs.units == 3)[:, None]
    before, after = (fit_shared(runs, own)[1].scores[runs.units == 3] for own in (scores, spoilt))
    assert after == pytest.approx(before, abs=0.05)  # but for the centre


def test_the_shape_and_the_values_follow_the_exact_ones(model):
    setting = {"x0": 110, "x1": 1.2, "x2": 0.4, "x3": 0.1}
    found, exact = model.field("S", setting), moved_plate(*setting.values())
    assert list(found) == ["x", "y", "S_pred", "S_low", "S_high", "extrapolating"]
    assert found[["x", "y"]].to_numpy() == pytest.approx(exact["points"], abs=2e-3)
    assert np.sqrt(np.mean((found["S_pred"] - exact["S"]) ** 2)) < 0.05 * exact["S"].std()
    far = model.field("S", setting | {"x0": 400})
    assert far["extrapolating"].all() and not found["extrapolating"].any()
    assert (far["S_high"] - far["S_low"]).median() > 10 * (found["S_high"] - found["S_low"]).median()


@pytest.mark.slow
@pytest.mark.parametrize("simulate", [moved_plate, remeshed_plate])
def test_the_reported_error_and_the_intervals_hold_on_fresh_runs(simulate):
    fresh_x, found = uniform(PLATE, 40, 0), []
    for seed in (1, 2, 3):
        x = uniform(PLATE, 24, seed)
        study, data = study_and_data(x, snapshots(x, simulate))
        model, scores = fitted_and_scored(
            study.replacing(validation=study.validation.replacing(leave_one_out_up_to=0)), data
        )
        error, inside = on_fresh_fields(model, fresh_x, snapshots(fresh_x, simulate), independently=True)
        found.append((error, scores["rmse"]["S"], inside))
    error, reported, inside = np.mean(found, axis=0)
    assert error < 4 and 1 / 1.5 < reported / error < 1.5 and 0.85 < inside < 0.96


@pytest.mark.slow
def test_a_grid_reports_the_error_between_its_levels():
    x = np.array([*itertools.product(*(np.linspace(*ends, 3) for ends in PLATE.values()))])
    model, scores = fitted_and_scored(*study_and_data(x, snapshots(x)))
    fresh_x = np.vstack([uniform(PLATE, 60, seed) for seed in range(5)])
    error, inside = on_fresh_fields(model, fresh_x, snapshots(fresh_x))
    assert (
        scores["held_out_rmse"]["S"] < error / 10
        and 1 / 1.5 < scores["rmse"]["S"] / error < 1.5
        and inside > 0.85
    )


def test_a_held_out_runs_values_touch_nothing():
    x = uniform(PLATE, 12, 1)
    runs = snapshots(x)
    study, data = study_and_data(x, runs)
    units = find_units(data, study)
    row = int(np.flatnonzero(validation_folds(units.schemes["row"], "row", study) == 0)[0])
    runs[row] = Snapshot(runs[row].mesh, 3 * runs[row].values[::-1])
    before, after = (
        next(validated(study, own, units, "row", [0])) for own in (data, study_and_data(x, runs)[1])
    )
    for key in ("recommended", "low", "high", "linear"):
        np.testing.assert_array_equal(before[key], after[key])


def test_features_are_read_off_each_runs_own_mesh():
    x = uniform(PLATE, 8, 1)
    names = ["max(S)", "argmin_y(S)", "S(4 3)", "mean(S)", "share(S < 100)"]
    runs = snapshots(x, remeshed_plate)
    data = study_and_data(x, runs, names)[1]
    even = np.random.default_rng(0).uniform([-5, -4], [5, 4], (200_000, 2))
    for setting, (mesh, values), found in zip(x, runs, data.y, strict=True):
        exact = kirsch(even[np.hypot(even[:, 0] - setting[2], even[:, 1]) > setting[1]], *setting)
        assert [*found[:2]] == [values.max(), mesh.nodes[values.argmin(), 1]]
        assert found[2:4] == pytest.approx(
            [kirsch(np.array([[4.0, 3]]), *setting)[0], exact.mean()], rel=0.005
        )
        assert found[4] == pytest.approx(np.mean(exact < 100), abs=0.03)


@pytest.fixture(scope="module")
def two_bumps():
    """Of the heights a b and 3.2 - a, on a strip that b stretches. The model with the field, and without."""
    points = np.array([*itertools.product(np.linspace(0, 10, 41), np.linspace(0, 2, 5))])
    bumps, x = np.exp(-((points - [[[2, 1]], [[8, 1]]]) ** 2).sum(axis=2)), uniform(BUMPS, 16, 16)
    runs = [returned_field({"p": b * points, "S": [a * b, 3.2 - a] @ bumps}, ["p"], "S") for a, b in x]
    study, data = study_and_data(x, runs, ["max(S)", "argmax_x(S)", "share(S > 0.5)"])
    alone = Dataset(data.runs, data.inputs, x, data.scalars)
    return [fitted_and_scored(study, own, False)[0] for own in (data, alone)]


def test_a_peak_that_jumps_is_found_through_the_field(two_bumps):
    a, b = (fresh := uniform(BUMPS, 200, 200)).T
    ours, theirs = (model.evaluate(fresh).value for model in two_bumps)
    peak, place = np.maximum(a * b, 3.2 - a), b * np.where(a * b > 3.2 - a, 2, 8)
    assert np.std(ours[:, 0] - peak) < 0.3 * np.std(theirs[:, 0] - peak)
    assert (
        np.mean(np.abs(ours[:, 1] - place) < 0.01) > 0.97 > 0.5 > np.mean(np.abs(theirs[:, 1] - place) < 0.01)
    )


@pytest.mark.parametrize("export", EXPORTS)
def test_the_exports_read_features_off_the_field_too(two_bumps, export):
    model = two_bumps[0]
    assert all(isinstance(own.terms[0].shape, FieldReading) for own in model.responses)
    asked = pd.DataFrame(uniform(BUMPS, 12, 5), columns=model.input_names)
    (found,) = export([(model, asked)])
    assert found == pytest.approx(model.predict(asked).iloc[:, 2:].to_numpy(float), rel=1e-6, abs=1e-6)


def test_the_arrays_lie_beside_the_model_and_are_checked(model, tmp_path):
    path, setting = tmp_path / "plate.json", dict(zip(model.input_names, (80, 1, 0, 0), strict=True))
    tundish.model.storage.save(path, model)
    pd.testing.assert_frame_equal(tundish.load(path).field("S", setting), model.field("S", setting))
    assert len(json.dumps(json.loads(path.read_text())["model"]["fields"])) < 20_000
    content = bytearray((arrays := tmp_path / "plate.arrays.npz").read_bytes())
    content[len(content) // 2] ^= 1
    arrays.write_bytes(content)
    with pytest.raises(TundishError, match="plate.arrays.npz does not hold the arrays"):
        tundish.load(path)
    arrays.unlink()
    with pytest.raises(TundishError, match="plate.arrays.npz, which must lie beside it"):
        tundish.load(path)


def strip(law, **keys):
    points = np.array([*itertools.product(np.linspace(0, 1, 9), repeat=2)])

    def simulate(**inputs):
        return {"p": points, "S": law(points[:, 0], **inputs)}

    design = {"method": "latin_hypercube", "runs": 16}
    return tundish.fit(design=design, simulator={"function": simulate, "over": "p"}, responses=["S"], **keys)


def test_a_large_offset_costs_no_digits():
    fitted = strip(lambda x, a: 1e7 + np.sin(a * x), factors={"a": {"range": [1, 2]}})
    found = fitted.field("S", {"a": 1.5})
    assert np.abs(found["S_pred"] - 1e7 - np.sin(1.5 * found["x"])).max() < 1e-3


def test_a_grade_that_was_never_run_goes_by_its_properties_or_is_unsure():
    grades = pd.DataFrame({"grade": [*"ABCDEF"], "E": [210, 170, 115, 70, 210, 90]})
    factors = {"t": {"range": [1, 2]}, "grade": {"table": grades, "levels": [*"ABCD"]}}
    own = dict(zip("ABCDEF", (1, 1.5, 0.7, 1.2, 1.4, 0.8), strict=True))
    fitted = strip(lambda x, t, grade, E, grade_E: x * x / (E * t), factors=factors)
    for grade, stiffness in (("E", 210), ("F", 90)):
        found = fitted.field("S", {"t": 1.5, "grade": grade})
        assert found["S_pred"].to_numpy() == pytest.approx(found["x"] ** 2 / (1.5 * stiffness), rel=0.01)
    fitted = strip(lambda x, t, grade, E, grade_E: own[grade] * x * x / t, factors=factors)
    for grade, most in (("A", 0.05), ("E", 5), ("F", 5)):
        tip = fitted.field("S", {"t": 1.5, "grade": grade}).iloc[-1]
        assert tip["S_low"] <= own[grade] / 1.5 <= tip["S_high"] < tip["S_low"] + most


def test_coarse_runs_serve_a_field():
    def law(x, a, b, c, mesh):
        return np.sin(3 * a * x) * b + c * x * x + (mesh == "coarse") * 0.2 * x

    factors = dict.fromkeys("abc", {"range": [1, 2]}) | {"mesh": {"levels": ["coarse", "fine"]}}
    fitted = strip(law, factors=factors, fidelity={"input": "mesh", "best": "fine"})
    data, fresh = fitted._stages.data, uniform(dict.fromkeys("abc", (1, 2)), 50, 0)
    alone = Dataset(data.runs, data.inputs, data.x, [data.fields[0].taking(np.arange(len(data.runs)))])
    models = fitted.model, fitted_and_scored(fitted._study, alone, False)[0]
    exact = np.array([law(data.fields[0].mesh.nodes[:, 0], *row, "fine") for row in fresh])
    ours, theirs = (np.linalg.norm(model.fields[0](fresh) - exact) for model in models)
    assert ours < 0.5 * theirs
