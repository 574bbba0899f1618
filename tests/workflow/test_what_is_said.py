"""What the terminal, the summary and the files say of tables and optima that need a word."""

import numpy as np
import pandas as pd
import pytest

from designs_of_experiments import quadratic_surface
from tables import CASES, worksheet
from workflows import run_tundish, write_config

pytestmark = pytest.mark.exhaustive
QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 3}}


def run_study(folder, runs=None, **study):
    """The terminal's text, and the results' folder."""
    if runs is not None:
        runs.to_csv(folder / "runs.csv", index=False)
        study |= {"table": "runs.csv", "inputs": [name for name in runs if name != "y"], "responses": ["y"]}
    write_config(folder, {"mine": QUICK | study})
    said, results = run_tundish(folder, "run").stdout, folder / "results" / "mine"
    assert all(line in said for line in (results / "summary.txt").read_text().splitlines())
    return said, results


@pytest.mark.parametrize(
    ("name", "scheme", "question", "found"),
    [
        ("gridded_curves", "group", "a new condition", "6 curves along time, each at its own temp"),
        ("plant_log", "later", "a later row", "a log in time order"),
        ("rare_level", "row", "a new run", "level C of grade is rare"),
    ],
)
def test_the_summary_leads_with_a_new_setting_and_says_what_was_found(
    tmp_path, name, scheme, question, found
):
    said, results = run_study(tmp_path, CASES[name](np.random.default_rng(0))[0], sweep={"hidden": [2]})
    scores, predictions = (
        pd.read_csv(results / file) for file in ("validation.csv", "sweep/predictions.csv")
    )
    headline = scores[scores["headline"]]
    assert set(headline["scheme"]) == {scheme} and set(headline["n"]) == {len(predictions)}
    assert (results / "summary.txt").read_text().startswith(f"y, for {question}:") and found in said
    assert "Garson" not in (results / "report.html").read_text()
    assert "garson" in pd.read_csv(results / "importance.csv")


def test_a_design_with_one_spare_run_says_so(tmp_path):
    said, _ = run_study(tmp_path, quadratic_surface(np.random.default_rng(0), "2^3")[0])
    assert "hardly a run to spare" in said


def test_a_mixture_keeps_its_sum_through_the_workflow(tmp_path):
    more = {"optimise": {"objectives": {"y": "maximise"}}, "network": {"hidden": 2}, "validation": {}}
    _, results = run_study(tmp_path, worksheet("mixture", "Modulus"), **more)
    for file in ("optimum.csv", "next_runs.csv"):
        sums = pd.read_csv(results / file)[["Resin", "Filler", "Fibre"]].sum(axis=1)
        assert len(sums) and np.allclose(sums, 100)
    page = (results / "report.html").read_text()
    assert "add up to 100" in page and "Garson" in page


def test_a_proposal_that_breaks_its_limit_is_the_headline(tmp_path):
    """The check run comes out twice as high as the design's runs would have it."""
    (tmp_path / "deck.txt").write_text("stress\n{{ load }}\n")
    double = "if [ -e {project}/results/mine/model.json ]; then printf 'stress\\n200\\n' > out.csv; fi"
    solver = {
        "template": "deck.txt",
        "expressions": {"load": "600 / t"},
        "solve": f"cp {{deck}} out.csv; {double}",
        "responses": {"stress": {"file": "out.csv", "quantity": "stress"}},
    }
    optimise = {"objectives": {"t": "minimise"}, "limits": {"stress": {"max": 100}}, "run_solver": True}
    design = {"method": "latin_hypercube", "runs": 10}
    said, results = run_study(
        tmp_path, factors={"t": {"range": [4, 12]}}, design=design, solver=solver, optimise=optimise
    )
    sentence = "The proposed optimum is refuted by the check run: stress is 200, against a maximum of 100."
    assert (results / "summary.txt").read_text().startswith(sentence) and sentence in said
    best, page = pd.read_csv(results / "optimum.csv").iloc[0], (results / "report.html").read_text()
    assert best["verdict"] == "refuted" and not best["meets_limits"]
    assert page.index(sentence) < page.index("expect an error of")
