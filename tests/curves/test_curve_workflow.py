"""Studies of curves through the whole workflow."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

from tundish.common.files import read_csv
from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.runs.functions.finding import load_model
from workflows import ROOT, run_tundish, write_config

MODEL = """
import numpy as np

def simulate(rate, final):
    if rate > 1.9:
        raise ValueError("diverged")
    time = np.linspace(0, 4, 20 + int(10 * rate))
    return {"time": time, "T": list(final * -np.expm1(-rate * time)), "cost": rate + final / 100}
"""
STUDY = {
    "factors": {"rate": {"range": [0.5, 2]}, "final": {"range": [100, 200]}},
    "design": {"method": "latin_hypercube", "runs": 16},
    "simulator": {"function": "model.py:simulate", "along": "time"},
    "responses": ["T", "cost"],
    "missing": "drop",
    "validation": {"leave_one_out_up_to": 0, "folds": 2},
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.py").write_text(MODEL)
    return tmp_path


def loaded(**keys):
    return load_config({"studies": {"s": STUDY | keys}}).studies["s"]


def test_features_in_optimise_become_responses(folder):
    wanted = {
        "objectives": {"max(T)": "minimise"},
        "expressions": {"soon": "when(T >= 90)", "rise": "T(2) - max(T(1), 5)"},
    }
    study = loaded(optimise=wanted)
    assert list(study.features) == ["max(T)", "soon", "T(2)", "T(1)"]
    assert study.optimise.expressions == {"rise": "`T(2)` - max(`T(1)`, 5)"}


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("{'T': [1, 2], 'cost': 1}", "returned no 'time'"),
        ("{'time': [0, 1, 2], 'T': [1, 2], 'cost': 1}", "2 values of T and 3 of time"),
        ("{'time': [0, 1], 'T': [1, float('nan')], 'cost': 1}", "not a finite number or a sequence"),
        ("{'time': [0, 2, 1], 'T': [1, 2, 3], 'cost': 1}", "time turns back after 2"),
    ],
)
def test_what_a_function_returns_is_checked(folder, returned, cause):
    (folder / "model.py").write_text(f"def simulate(rate, final):\n    return {returned}\n")
    study = loaded()
    with pytest.raises(TundishError, match=cause):
        load_model(study.simulator, study.inputs, [], [], study.curves).simulate(
            {"rate": [1], "final": [1]}, {}
        )


def test_a_physical_model_that_gives_curves_is_read_at_the_tables_rows(folder):
    physics = {"function": "model.py:simulate", "constants": {"rate": [0.1, 1]}}
    given = {
        "table": "runs.csv",
        "inputs": ["final", "time"],
        "responses": ["T"],
        "along": "time",
        "physics": physics,
    }
    study = load_config({"studies": {"s": given}}).studies["s"]
    model, runs = load_model(study.physics, study.inputs, ["T"], []), {"final": [100, 100], "time": [1, 4]}
    assert model.simulate(runs, {"rate": 1})["T"] == pytest.approx(100 * -np.expm1([-1, -4]), rel=2e-3)
    with pytest.raises(TundishError, match="gives time from 0 to 4, and 5 is needed"):
        model.simulate(runs | {"time": [1, 5]}, {"rate": 1})


@pytest.mark.exhaustive
def test_a_search_on_features_and_a_calibration(folder):
    time = np.linspace(0.2, 5, 25)
    records = [
        pd.DataFrame({"final": final, "time": time, "T": final * -np.expm1(-1.2 * time)})
        for final in (120, 180)
    ]
    pd.concat(records).round(1).to_csv("measured.csv", index=False)
    optimise = {"objectives": {"cost": "minimise"}, "limits": {"when(T >= 120)": {"max": 1.5}}, "budget": 24}
    more = {
        "optimise": optimise,
        "calibrate": {"measured": "measured.csv", "unknowns": ["rate"]},
        "scatter": {"rate": {"normal": "2%"}},
    }
    write_config(folder, {"s": STUDY | more})
    said = run_tundish(folder, "run").stdout
    assert "never reaches 120" in (folder / "results/s/report.html").read_text()
    assert "leaves out 10 measured points" in said and "That confirms the calibration" in said
    finals = np.linspace(121, 200, 999)
    best = (finals / 100 - np.log1p(-120 / finals) / 1.5).min()
    assert read_csv("results/s/optimum.csv")["cost_simulated"][0] == pytest.approx(best, rel=0.02)
    assert read_csv("results/s/calibration.csv")["value"][0] == pytest.approx(1.2, rel=0.01)
    for text, columns in (("rate,final\n1,150\n", {"cost"}), ("rate,final,time\n1,150,2\n", {"cost", "T"})):
        (folder / "new.csv").write_text(text)
        found = pd.read_csv(
            io.StringIO(run_tundish(folder, "predict", "results/s/model.json", "new.csv").stdout)
        )
        assert {name[:-5] for name in found if name.endswith("_pred")} == columns | {"when(T >= 120)"}
    assert found["T_pred"][0] == pytest.approx(150 * -np.expm1(-2), rel=0.005)
    write_config(folder, {"s": STUDY | {"optimise": {"objectives": {"T": "minimise"}}}})
    assert (
        "'T' is a curve. Take a number"
        in run_tundish(folder, "run", "results/s/optimum.csv", succeeds=False).stderr
    )


@pytest.mark.slow
def test_a_table_of_nothing_but_a_few_curves(folder):
    rate, time = np.meshgrid(np.linspace(0.5, 2, 6), np.linspace(0, 4, 12))
    table = pd.DataFrame({"rate": rate.ravel(), "time": time.ravel(), "T": -np.expm1(-rate * time).ravel()})
    table.to_csv("runs.csv", index=False)
    run_tundish(folder, "init", "runs.csv", "-r", "T", "--along", "time")
    run_tundish(folder, "run")
    points, scores = (read_csv(f"results/runs/{name}.csv") for name in ("validation_curves", "validation"))
    assert scores["rmse"][0] == pytest.approx(np.sqrt(np.mean((points["actual"] - points["predicted"]) ** 2)))
    assert scores["rmse"][0] < 0.005 and (folder / "results/runs/figures/held_out_1_t.pdf").exists()


@pytest.mark.exhaustive
def test_the_thermocouple_example_finds_the_values_that_made_its_record(tmp_path):
    folder = shutil.copytree(ROOT / "examples/thermocouple", tmp_path / "wall")
    assert "That confirms the calibration" in run_tundish(folder, "run").stdout
    found = read_csv(folder / "results/wall/calibration.csv")
    assert (abs(found["value"] - [1.8, 22]) < found["high"] - found["low"]).all()
    assert list(found["value"]) == pytest.approx([1.8, 22], rel=0.01)
    assert len(list((folder / "store/runs").iterdir())) == 33
