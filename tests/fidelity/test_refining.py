"""Studies with `fidelity`, through the workflow."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from tundish.common.files import read_csv
from two_levels import STANDARD
from workflows import run_tundish, write_config

pytestmark = pytest.mark.exhaustive

SOLVER = """
import sys
a, b, lc = map(float, open(sys.argv[1]).read().split())
print(a, b, lc, file=open(sys.argv[2] + "/calls.txt", "a"))
stress = (3 + (a - 0.3) ** 2 + (b - 0.6) ** 2) * (1 - lc / 100) - lc * a / 200
print("stress", stress, sep="\\n", file=open("out.csv", "w"))
"""
QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 3}}


def test_one_line_refines_a_mesh_and_solves_no_old_run_again(tmp_path):
    (tmp_path / "solve.py").write_text(SOLVER)
    (tmp_path / "deck.txt").write_text("{{ a }} {{ b }} {{ lc }}\n")
    solver = {
        "template": "deck.txt",
        "expressions": {"lc": 20},
        "solve": shlex.join([sys.executable, "-S", str(tmp_path / "solve.py")]) + " {deck} {project}",
        "responses": {"stress": {"file": "out.csv", "quantity": "stress"}},
    }
    study = QUICK | {
        "factors": {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}},
        "design": {"method": "latin_hypercube", "runs": 10},
        "solver": solver,
        "optimise": {"objectives": {"stress": "minimise"}, "budget": 12},
    }
    write_config(tmp_path, {"arm": study})
    run_tundish(tmp_path, "run", "results/arm/search.csv")
    before = np.loadtxt(tmp_path / "calls.txt")
    assert len(before) == 12 and set(before[:, 2]) == {20}

    write_config(tmp_path, {"arm": study | {"fidelity": {"input": "lc", "best": 10}}})
    assert "6 solves to come" in run_tundish(tmp_path, "run", "--dry-run").stderr
    run_tundish(tmp_path, "run")
    calls, results = np.loadtxt(tmp_path / "calls.txt"), tmp_path / "results" / "arm"
    assert len(np.unique(calls, axis=0)) == len(calls)
    runs = read_csv(results / "dataset.csv")
    assert {*map(tuple, runs[["a", "b", "lc"]].to_numpy())} == {*map(tuple, calls)}
    assert 11 < np.where(calls[:, 2] == 10, 1, 0.1).sum() <= 12
    (best,) = read_csv(results / "optimum.csv").itertuples()
    assert (best.a, best.b, 10) in {*map(tuple, calls)}
    assert best.a == pytest.approx(0.3 + 0.05 / 1.8, abs=0.01)  # the coarse mesh's optimum is at 0.3625
    assert "are for lc at 10" in (results / "summary.txt").read_text()

    run_tundish(tmp_path, "archive", "arm")
    run_tundish(tmp_path, "verify", "arm.tundish.zip")
    assert len(np.loadtxt(tmp_path / "calls.txt")) == len(calls)


def test_a_table_of_two_meshes_goes_through_to_its_archive(tmp_path):
    pair = STANDARD["currin"]
    pair.table(1).to_csv(tmp_path / "runs.csv", index=False)
    study = {"table": "runs.csv", "inputs": pair.names, "responses": ["y"]}
    write_config(tmp_path, {"mine": study | QUICK | {"fidelity": {"input": "mesh", "best": "fine"}}})
    run_tundish(tmp_path, "run")
    Path(tmp_path, "new.csv").write_text("x0,x1\n0.4,0.5\n")
    predicted = run_tundish(tmp_path, "predict", "results/mine/model.json", "new.csv").stdout
    assert float(predicted.splitlines()[1].split(",")[2]) == pytest.approx(pair.fine(0.4, 0.5), rel=0.03)
    run_tundish(tmp_path, "archive", "mine")
    run_tundish(tmp_path, "verify", "mine.tundish.zip")
