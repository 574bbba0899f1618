"""Curves take `replicates` and `physics` as single numbers do."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tundish.calibration.constants import constant_findings
from tundish.calibration.physics import Physical
from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.doe.classical.experiment import experiment_of
from tundish.errors import ConfigError
from tundish.fitting.building import build_surrogate
from tundish.validation.nested import validate_fold
from tundish.validation.structure.units import find_units
from tundish.workflow.archive.tables import copy_of_table

TIME, NOISE = np.linspace(0, 4, 13), 0.3
GRID = np.array([[final, mass] for final in (0, 1) for mass in (0, 0.5, 1)])
MODEL = """import numpy as np
def simulate(final, mass, rate):
    time = np.linspace(0, 4, 201)
    return {"time": time, "T": final * -np.expm1(-rate * time / mass)}
"""
PHYSICS = {"function": "model.py:simulate", "constants": {"rate": [0.2, 5]}, "runs": 24}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(MODEL)


def heated(shares, drift=0.0):
    """A row for each point, with the true temperature."""
    rows = pd.DataFrame([100, 1] + shares * [100, 2], columns=["final", "mass"])
    rows = rows.merge(pd.DataFrame({"time": TIME}), "cross")
    return rows, rows["final"] * -np.expm1(-1.3 * rows["time"] / rows["mass"]) + drift * np.sin(rows["time"])


def noisy(truth, seed=0):
    return truth + np.random.default_rng(seed).normal(0, NOISE, len(truth))


def study_of(**keys):
    given = {"table": "runs.csv", "inputs": ["final", "mass"], "responses": ["T"], "along": "time"}
    return load_config({"studies": {"s": given | keys}}).studies["s"]


def test_each_reading_of_a_curve_is_a_run_that_is_held_out_with_its_fellows():
    rows, truth = heated(GRID)
    readings = {f"T{k} [°C]": noisy(truth, k) for k in (1, 2, 3)}
    rows.assign(**readings, P=noisy(2 * truth)).to_csv("runs.csv", index=False)
    study = study_of(responses=["T", "max(T)", "P"], replicates={"T": ["T1", "T2", "T3"]})
    data = build_dataset(study)
    (temperature, pressure), typed = data.curves, np.reshape([*readings.values()], (3, 6, -1)).swapaxes(0, 1)
    assert data.runs[:4] == ["1_1", "1_2", "1_3", "2_1"] and temperature.variable.unit == "°C"
    assert temperature.values == pytest.approx(typed.ravel())
    assert data.response("max(T)") == pytest.approx(typed.max(axis=2).ravel())
    assert len({*pressure.means}) == 6
    assert list(find_units(data, study).layout.settings) == list(np.repeat(np.arange(0, 18, 3), 3))
    assert experiment_of(study, data).readings == {"max(T)": 3}
    Path("runs.csv").write_text(copy_of_table(study).text)
    assert np.array_equal(build_dataset(study).curves[0].values, temperature.values)


def test_physics_finds_its_constant_from_curves():
    rows, truth = heated(GRID)
    rows.assign(T=noisy(truth)).to_csv("runs.csv", index=False)
    data = build_dataset(study := study_of(physics=PHYSICS))
    physical, layout = Physical(study.physics, data), find_units(data, study).layout
    found = constant_findings(
        study, data, layout, physical.calibration(data), lambda left_out: physical.calibration(data, left_out)
    )
    (rate,) = found.values.itertuples()
    assert 1.29 < rate.low < 1.3 < rate.high < 1.31


def test_a_curve_leans_on_physics_and_learns_what_that_misses():
    rows, truth = heated(np.random.default_rng(0).random((7, 2)), drift=6)
    rows.assign(T=noisy(truth)).to_csv("runs.csv", index=False)
    data = build_dataset(study := study_of(physics=PHYSICS))
    calibrate, layout = Physical(study.physics, data).calibrated, find_units(data, study).layout
    calibrated = calibrate(data)
    fresh, truth = heated(np.random.default_rng(1).uniform(0.2, 0.8, (30, 2)), drift=6)
    found = build_surrogate(data, layout, study, calibrated=calibrated).predict(fresh)
    alone, hybrid = (
        np.sqrt(np.mean((own - truth) ** 2))
        for own in (calibrated.simulate(fresh.to_numpy())[:, 0], found["T_pred"])
    )
    assert alone > 2 and hybrid < alone / 3
    assert noisy(truth, 1).between(found["T_low"], found["T_high"]).mean() > 0.8

    test = np.arange(7) == 2
    held_out = validate_fold(data, layout, test, study, calibrate)
    rate = Physical(study.physics, data).calibration(data.taking(~test))["constants"]["rate"]
    expected = data.x[2, 0] * -np.expm1(-rate * TIME / data.x[2, 1])
    assert held_out["physics"][: len(TIME), 0] == pytest.approx(expected, abs=0.05)
    assert (held_out["weight"][: len(TIME)] == 1).all()


def test_a_study_that_asks_of_the_value_itself_keeps_its_rows():
    for keys in ({"inputs": ["final", "mass", "time"]}, {"optimise": {"objectives": {"T": "maximise"}}}):
        study = study_of(physics=PHYSICS, **keys)
        assert (study.inputs[-1], study.responses, study.physics.along) == ("time", ["T"], "time")
        with pytest.raises(ConfigError, match="takes time as an input"):
            study_of(physics=PHYSICS, run_column="specimen", **keys)
    assert study_of(physics=PHYSICS, optimise={"objectives": {"T(2)": "maximise"}}).curves == {"T": "time"}
