"""Studies at the edges of what is allowed, each through to its report."""

import numpy as np
import pandas as pd
import pytest

from workflows import run_tundish, write_config

pytestmark = pytest.mark.exhaustive
QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}, "propose": {"runs": 3}}


def run_study(folder, table=None, **study):
    if table is not None:
        pd.DataFrame(table).to_csv(folder / "runs.csv", index=False)
        study["table"] = "runs.csv"
    write_config(folder, {"mine": QUICK | study})
    run_tundish(folder, "run")
    return folder / "results" / "mine"


def test_eight_rows_of_one_input_with_names_that_our_tables_also_use(tmp_path):
    factor = np.linspace(-1, 1, 8)
    optimise = {"objectives": {"response": {"target": 0.5}}}
    table = {"factor": factor, "response": 2 * factor}
    results = run_study(tmp_path, table, inputs=["factor"], responses=["response"], optimise=optimise)
    assert pd.read_csv(results / "optimum.csv")["factor"][0] == pytest.approx(0.25, abs=0.01)
    assert pd.read_csv(results / "validation.csv")["mre"].isna().all()
    assert pd.read_csv(results / "sensitivity.csv")["total"][0] == pytest.approx(1, abs=0.01)


def test_batches_of_noise_with_text_a_constant_and_an_impossible_limit(tmp_path):
    random, grade = np.random.default_rng(0), "$\\frac{ <i>&%_{x}"
    table = {grade: ["=1+1", "</script>", "$a$"] * 8, "fixed": 1, "x": random.random(24)}
    table |= {"lot": np.arange(24) // 6, "$y/../": random.normal(size=24)}
    optimise = {"objectives": {"x": "minimise"}, "limits": {"$y/../": {"min": 50}}}
    results = run_study(
        tmp_path, table, inputs=[grade, "fixed", "x"], responses=["$y/../"], group="lot", optimise=optimise
    )
    page = (results / "report.html").read_text()
    assert "no better than guessing" in page and "for a new lot" in page and "No optimum" in page
    assert "No measured run meets" in page and "depends most" not in page
    assert page.count("</script>") == page.count("<script") == 4 and "<i>" not in page
    assert pd.read_csv(results / "validation.csv").query("model == 'recommended'")["r2"].max() < 0.1
    assert pd.read_csv(results / "sensitivity.csv").set_index("input")["total"]["fixed"] < 1e-20


def test_a_design_over_the_pellet_simulator_grows_by_its_proposed_runs(tmp_path):
    factors = {"c_o": {"levels": [0.8, 1.2]}, "size_mm": {"range": [10, 30], "scale": "log"}}
    factors |= {"temperature_c": {"range": [1100, 1300]}, "time_min": {"range": [5, 25]}}
    study = {
        "factors": factors,
        "design": {"runs": 18},
        "simulator": {"name": "pellet"},
        "responses": ["dom"],
    }
    results = run_study(tmp_path, **study)
    before, proposed = pd.read_csv(results / "dataset.csv"), pd.read_csv(results / "next_runs.csv")
    assert before["dom"].between(0, 1).all() and set(proposed["c_o"]) <= {0.8, 1.2}
    proposed.to_csv(tmp_path / "next.csv", index=False)
    after = pd.read_csv(run_study(tmp_path, **study, extra_runs=["next.csv"]) / "dataset.csv")
    assert after["dom"][: len(before)].tolist() == before["dom"].tolist() and len(after) == len(before) + 3


def test_an_outside_solver_checks_the_optimum_only_on_request(tmp_path):
    (tmp_path / "deck.txt").write_text("load\n{{ load }}\n")
    solver = {"template": "deck.txt", "expressions": {"load": "factor^2 - input"}}
    solver |= {
        "solve": "cp {deck} out.csv; echo >> {project}/calls",
        "responses": {"load_out": {"file": "out.csv", "quantity": "load"}},
    }
    factors = {"factor": {"range": [1, 2]}, "input": {"range": [0, 1]}, "grade": {"levels": ["007", "b"]}}
    optimise = {"objectives": {"load_out": "maximise"}}
    study = {"factors": factors, "design": {"runs": 18}, "solver": solver}
    assert "load_out_simulated" not in pd.read_csv(
        run_study(tmp_path, **study, optimise=optimise) / "optimum.csv"
    )
    calls = (tmp_path / "calls").stat().st_size
    results = run_study(tmp_path, **study, optimise=optimise | {"run_solver": True})
    best = pd.read_csv(results / "optimum.csv").iloc[0]
    assert (
        best["load_out_simulated"]
        == pytest.approx(best["factor"] ** 2 - best["input"])
        == pytest.approx(4, abs=0.3)
    )
    assert (tmp_path / "calls").stat().st_size <= calls + 1 and len(
        pd.read_csv(results / "dataset.csv")
    ) <= 18
