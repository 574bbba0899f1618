"""A search as users run it, with a solver that logs every call."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tundish.common.files import read_csv
from workflows import ROOT, csv_results, run_tundish, write_config, write_table_study

SOLVER = """
import json, os, sys
t, h = json.load(open(sys.argv[1])).values()
print(t, h, file=open(os.environ["SOLVE_LOG"], "a"))
if t < 4.3:
    sys.exit("the web is too thin to mesh")
print("mass,stress")
print(t * h * 1e-3, max(2.4e6 / (t * h * h), 1.3e4 / t**3), sep=",")
"""
FUNCTION = """
def web(t, h, ribs):
    assert type(ribs) is int
    return {"mass": t * h * 1e-3 + 0.02 * ribs, "stress": 2.4e6 / (t * h * h) / (1 + ribs / 4)}
"""
WEB = {
    "factors": {"t": {"range": [4, 12]}, "h": {"range": [30, 80]}},
    "design": {"method": "latin_hypercube", "runs": 10},
    "validation": {"leave_one_out_up_to": 2, "folds": 2},
    "units": {"t": "mm", "mass": "kg", "stress": "MPa"},
}
AIM = {"objectives": {"mass": "minimise"}, "limits": {"stress": {"max": 120}}}
pytestmark = pytest.mark.slow


def write_study(folder, budget):
    folder.mkdir(exist_ok=True)
    if not (folder / "sim.py").exists():
        (folder / "sim.py").write_text(SOLVER)
        (folder / "in.json").write_text('{"t": {{ t }}, "h": {{ h }} }')
    responses = {name: {"file": "out.csv", "quantity": name} for name in ("mass", "stress")}
    solve = f"'{sys.executable}' sim.py {{deck}} > out.csv"
    solver = {"template": "in.json", "files": ["sim.py"], "solve": solve, "responses": responses}
    write_config(folder, {"web": WEB | {"solver": solver, "optimise": AIM | {"budget": budget}}})
    return os.environ | {"SOLVE_LOG": str(folder / "solves.log")}


def solves(folder):
    return (folder / "solves.log").read_text().splitlines() if (folder / "solves.log").exists() else []


def test_a_larger_budget_goes_on_past_failures_and_repeats_no_solve(tmp_path):
    run_tundish(tmp_path, "run", "results/web/search.csv", env=write_study(tmp_path, 16))
    first = read_csv(tmp_path / "results/web/search.csv")
    said = run_tundish(tmp_path, "run", env=(env := write_study(tmp_path, 22)))
    runs, optimum = (read_csv(tmp_path / f"results/web/{name}.csv") for name in ("search", "optimum"))
    assert list(runs["round"]) == [0] * 10 + [1] * 4 + [2] * 4 + [3] * 4 and runs[:16].equals(first)
    assert len(solves(tmp_path)) == len(set(solves(tmp_path))) == 22
    assert list(runs["mass"].isna()) == list(runs["t"] < 4.3) and runs["mass"].isna().any()
    best = runs.loc[runs[runs["meets_limits"]]["mass"].idxmin()]
    assert (optimum["run"].item(), optimum["stress_simulated"].item()) == (best["run"], best["stress"])
    assert best["stress"] <= 120 and best["mass"] < 1.05 * 0.3088 and optimum["meets_limits"].item()
    assert f"it is run {best['run']}." in said.stdout and "Its margins to the limits: stress" in said.stdout
    assert list(read_csv(tmp_path / "results/web/dataset.csv")["run"]) == list(runs.dropna()["run"])
    assert not read_csv(tmp_path / "results/web/validation_predictions.csv")["run"].str.startswith("s").any()
    assert "up to date" in run_tundish(tmp_path, "run", env=env).stderr
    assert "web, round 3: " in run_tundish(tmp_path, "runs", env=env).stdout


@pytest.mark.exhaustive
def test_a_function_with_listed_levels_is_searched_to_a_probability(tmp_path):
    (tmp_path / "model.py").write_text(FUNCTION)
    study = WEB | {
        "factors": WEB["factors"] | {"ribs": {"levels": [0, 1, 2]}},
        "simulator": {"function": "model.py:web"},
        "responses": ["mass", "stress"],
        "optimise": AIM | {"limits": {"stress": {"max": 120, "probability": 0.95}}, "budget": 18},
        "scatter": {"t": {"uniform": "3%"}},
        "scatter_at": [{"t": 5, "h": 40 * 2.5**0.5, "ribs": 0}],  # exactly on the limit
    }
    write_config(tmp_path, {"web": study})
    assert "where 5% is allowed" in run_tundish(tmp_path, "run").stdout
    optimum, risks = (read_csv(tmp_path / f"results/web/{name}.csv") for name in ("optimum", "reliability"))
    true = max(0.5 - (1 - optimum["stress_simulated"].item() / 120) / 0.06, 0)
    assert list(risks["run"]) == [optimum["run"].item(), "at1"] and true <= 0.05
    assert list(risks["probability"]) == pytest.approx([true, 0.5], abs=0.06)


def test_a_table_is_put_under_scatter_with_and_without_an_aim(tmp_path):
    x = np.random.default_rng(0).uniform(1, 2, (14, 2))
    scatter = {
        "scatter": {"x1": {"normal": 0.03}, "x2": {"normal": 0.04}},
        "scatter_at": [{"x1": 1.5, "x2": 1.5}],
    }
    write_table_study(tmp_path, x, x.sum(axis=1), validation=WEB["validation"], **scatter)
    run_tundish(tmp_path, "run")
    assert read_csv(tmp_path / "results/mine/scatter.csv")["sd"].item() == pytest.approx(0.05, rel=0.01)
    aim = {
        "objectives": {"x1": "minimise", "x2": "minimise"},
        "limits": {"y": {"min": 3, "probability": 0.9}},
    }
    write_table_study(
        tmp_path,
        x,
        x.sum(axis=1),
        validation=WEB["validation"],
        optimise=aim | {"proposals": 3},
        propose={"runs": 3},
        **scatter,
    )
    assert (
        "setting 1 of `scatter_at` breaks the limit on y 50% of the time"
        in run_tundish(tmp_path, "run").stdout
    )
    risks = read_csv(tmp_path / "results/mine/reliability.csv")["probability"]
    assert list(risks) == pytest.approx([0.1, 0.1, 0.1, 0.5], abs=0.02)
    proposed = read_csv(tmp_path / "results/mine/next_runs.csv")
    assert proposed.sum(axis=1).between(3.06, 3.2).all()  # the limit is met as asked from 3.064


@pytest.mark.exhaustive
def test_a_search_that_is_killed_three_times_gives_the_same_bytes(tmp_path):
    calm, killed = tmp_path / "calm", tmp_path / "killed"
    run_tundish(calm, "run", "--cores", "1", env=write_study(calm, 22))
    env = write_study(killed, 22)
    for count, later in ((12, 0), (14, 2.5), (21, 0.2)):  # amid a round's solves, and while one is proposed
        command = [sys.executable, "-m", "tundish", "run"]
        with subprocess.Popen(
            command, cwd=killed, env=env, start_new_session=True, stderr=subprocess.DEVNULL
        ) as run:
            while len(set(solves(killed))) < count:
                assert run.poll() is None
                time.sleep(0.02)
            time.sleep(later)
            os.killpg(run.pid, signal.SIGKILL)
    run_tundish(killed, "run", env=env)
    assert csv_results(killed) == csv_results(calm) and "results/web/search.csv" in csv_results(calm)


@pytest.mark.exhaustive
@pytest.mark.skipif(not shutil.which("ccx"), reason="needs CalculiX")
def test_one_command_finds_the_lightest_bracket(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "bracket", tmp_path / "bracket")
    assert "The limits on Deflection and Buckling factor are active" in run_tundish(folder, "run").stdout
    (best,) = read_csv(folder / "results/bracket/optimum.csv").itertuples()
    assert best.material == "ALU" and best.mass_simulated == pytest.approx(0.332, rel=0.01)
    assert len(list(Path(folder, "store/runs").iterdir())) <= 36


@pytest.mark.exhaustive
def test_failed_runs_count_and_every_place_gives_one_optimum_and_all_bad_news(tmp_path):
    (tmp_path / "model.py").write_text(
        "def web(t, h):\n    assert t >= 6, 'buckled'\n"
        "    return {'mass': t * h / 100, 'stress': 2e4 / t / h}\n"
    )
    study = WEB | {
        "factors": {"t": {"range": [4, 12]}, "h": {"range": [50, 80]}},
        "design": {"method": "latin_hypercube", "runs": 14},
        "simulator": {"function": "model.py:web"},
        "responses": ["mass", "stress"],
        "optimise": AIM | {"limits": {"stress": {"max": 120, "probability": 0.99}}, "budget": 22},
        "scatter": {"t": {"normal": "3%"}},
        "scatter_at": [{"t": 5.5, "h": 60}],
    }
    write_config(tmp_path, {"web": study})
    said, results = run_tundish(tmp_path, "run"), tmp_path / "results/web"
    (best,), page = read_csv(results / "optimum.csv").itertuples(), (results / "report.html").read_text()
    assert best.t > 6.45 and best.verdict == "confirmed" and best.mass_pred == best.mass_simulated
    mass = f"mass = {best.mass_pred:.5g}"
    assert f"after 22 runs, the best has {mass}" in said.stderr and mass in said.stdout and mass in page
    first_screen = page[: page.index('id="what-if"')]
    for news in (
        "setting 1 of `scatter_at` breaks the limit on stress",
        "lies where runs fail",
        "h is at its lowest (50)",
    ):
        assert news in said.stdout and news in first_screen
    assert (results / "summary.txt").read_text().startswith("Under scatter, setting 1 of `scatter_at` breaks")
