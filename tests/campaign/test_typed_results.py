"""Outcomes, bounds, gaps and decades, from the table to the report and the exports."""

import io
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import truncnorm

import tundish
from exported import EXPORTS
from tundish.cli.main import main
from tundish.common import tuned
from tundish.fitting.latent import _PLAIN, Observed, _Likelihood
from tundish.fitting.propagation import past
from tundish.model.scaling import fit_encoding
from tundish.validation.skill import headline_scores, unskilled
from typed_sheets import INPUTS, RESPONSES, ROWS, WAITING, settings, sheet, truths
from workflows import run_tundish, write_config

CASES = Path(__file__).with_name("cases")
QUICK = {"validation": {"folds": 3, "leave_one_out_up_to": 0}}
DONE = ROWS - WAITING - 1


@pytest.fixture(scope="module")
def lab():
    return tundish.fit(sheet(), RESPONSES, **QUICK)


def test_each_kind_of_result_finds_its_truth(lab):
    true, found = truths(at := settings(200, 3)), lab.predict(at)
    assert np.sqrt(np.mean((found["UTS_pred"] - true["UTS"]) ** 2)) < 5
    assert np.mean(abs(found["cracked_pred"] - true["cracked"])) < 0.12
    assert found["cracked_low"].min() > 0 and found["cracked_high"].max() < 1
    for name, hidden in (("carbide", true["carbide"] < 0.007), ("cycles", true["cycles"] > 1e7)):
        misses = abs(np.log(found[f"{name}_pred"] / true[name]))
        assert hidden.sum() > 5 and misses[hidden].mean() < 0.25 and found[f"{name}_low"].min() > 0


def test_the_summary_speaks_of_each_in_its_own_terms(lab):
    typed, lines = sheet(), {line.split(",")[0]: line for line in lab.summary.splitlines()}
    strengths = typed["UTS"].str.isdecimal().sum()
    assert f"of {strengths} held-out rows" in lines["UTS"] and "RMSE;" in lines["UTS"]
    assert "the chance of fail has a log loss" in lines["cracked"] and "overall rate" in lines["cracked"]
    assert "predicted correctly" in lines["cracked"] and "R²" not in lines["cracked"]
    assert all("off by a factor of 1." in lines[name] for name in ("carbide", "cycles"))
    assert f"carbide in {(typed['carbide'] == '<0.01').sum()} of {DONE} rows (<0.01)" in lab.summary
    assert f"cycles in {(typed['status'] == 'runout').sum()} of {DONE} rows (>5000000)" in lab.summary
    assert (
        f"Of the {DONE} rows, that is {strengths} for UTS" in lab.summary
        and "for 2 further rows" in lab.summary
    )
    assert "guessing" not in lab.summary
    assert all(words in lab.methods for words in ("censored", "probit", "a log loss of", "a factor of"))


def test_the_figures_suit_each_response(lab):
    scales = {ax.get_title().split("\n")[0]: ax.get_yscale() for ax in lab.figures["parity"].axes}
    assert scales == {"UTS": "linear", "carbide": "log", "cycles": "log"}
    (crosses,) = (line for line in lab.figures["parity"].axes[1].lines if line.get_marker() == "x")
    assert list(crosses.get_xdata()) == [0.01] * (sheet()["carbide"] == "<0.01").sum()
    assert lab.figures["chances"].axes[0].get_ylabel() == "Predicted chance of fail"
    assert lab.figures["effects_4_cycles"].axes[0].get_yscale() == "log"


def test_sensitivity_finds_the_inputs_that_act(lab):
    shares = lab.sensitivity.set_index(["response", "input"])["total"]
    assert shares["cracked", "cool"] > 0.9 and shares["carbide", "temp"] > 0.97
    assert shares["cycles", "temp"] == pytest.approx(0.86, abs=0.04)  # of the logarithm


@pytest.mark.parametrize("export", EXPORTS)
def test_the_exports_agree_with_predict(lab, export, tmp_path, capsys):
    asked = pd.concat([settings(20, 4), pd.DataFrame({"temp": [500.0, 1200], "cool": [300.0, 0]})])
    lab.save(tmp_path / "model.json")
    asked.to_csv(tmp_path / "new.csv", index=False)
    assert main(["predict", str(tmp_path / "model.json"), str(tmp_path / "new.csv")]) == 0
    printed, said = capsys.readouterr()
    assert said == "tundish: cracked_pred is the chance of fail, from 0 to 1.\n"
    expected = pd.read_csv(io.StringIO(printed)).drop(columns=INPUTS).to_numpy(float)
    assert export([(lab.model, asked)])[0] == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
def test_the_panel_shows_results_as_they_were_typed(lab, tmp_path):
    from playwright.sync_api import sync_playwright

    lab.report(tmp_path / "report.html")
    row = sheet().query("carbide == '<0.01'").iloc[0]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tab.goto((tmp_path / "report.html").as_uri())
        tab.click("#keep")
        tab.select_option("#load", label=tab.text_content(f"#load option:has-text('[{row.name + 1}]')"))
        text = tab.inner_text("#values")
    assert "cracked (chance of fail)" in text and "change ×" in text
    assert f"gave {row['cracked']}" in text and "gave <0.01" in text


@pytest.mark.slow
def test_a_typed_sheet_runs_and_its_archive_verifies(tmp_path):
    typed = sheet().astype(str).replace(r"\.", ",", regex=True)
    typed.to_csv(tmp_path / "lab.csv", sep=";", index=False)
    study = {"table": "lab.csv", "inputs": INPUTS, "responses": RESPONSES, "sweep": {"hidden": [1, 2]}}
    write_config(tmp_path, {"lab": study | QUICK})
    assert "the chance of fail" in run_tundish(tmp_path, "run").stdout
    kept = pd.read_csv(tmp_path / "results/lab/dataset.csv", dtype=str)
    assert {"<0.01", ">5000000", "pass", "fail"} <= {*kept.to_numpy().flat}
    run_tundish(tmp_path, "archive", "lab")
    run_tundish(tmp_path, "verify", "lab.tundish.zip")


def test_a_sweep_takes_no_bound_or_word_for_a_value():
    typed = sheet()
    fitted = tundish.fit(typed, RESPONSES, sweep={"hidden": [1]}, **QUICK)
    counts = fitted.table("sweep/scores.csv").set_index("response")["n"].to_dict()
    assert counts == {
        "UTS": typed["UTS"].str.isdecimal().sum(),
        "carbide": typed["carbide"].str.startswith("0").sum(),
        "cycles": (typed["status"] == "broken").sum(),
    }
    with pytest.raises(tundish.TundishError, match="only outcomes, bounds or gaps"):
        tundish.fit(typed, ["cracked"], sweep={"hidden": [1]}).table("sweep/scores.csv")
    with pytest.raises(tundish.TundishError, match="Bounds and outcomes need a study without `network`"):
        tundish.fit(typed, ["carbide"], network={"hidden": 2}, missing="drop")


def test_only_plain_numbers_get_an_anova():
    runs = pd.DataFrame(product([1, 2, 3], [1, 2, 3], [1, 2]), columns=[*"abc"])
    y = runs["a"] + 2 * runs["b"] + np.random.default_rng(0).normal(0, 0.1, len(runs))
    runs = runs.assign(y=y, cut=y.round(2).astype(str).mask(y < 4.5, "<4.5"), leaks=(y > 6).astype(int))
    goals = dict.fromkeys(["y", "cut", "leaks"], "larger")
    fitted = tundish.fit(runs, [*goals], signal_to_noise=goals, **QUICK)
    assert {*fitted.table("anova.csv")["response"], *fitted.table("regression.csv")["response"]} == {"y"}
    assert "cut has no ANOVA, level means or equation, since it is only a bound in 4 of 18" in fitted.summary
    assert "leaks has no ANOVA, level means or equation, since it is an outcome" in fitted.summary
    assert fitted.summary.count("The best levels") == 1


@pytest.mark.parametrize(
    ("scheme", "n", "loss", "poor"),
    [("row", 20, 0.52, True), ("row", 20, 0.45, False), ("row", 500, 0.55, False), ("row", 5000, 0.59, True)]
    + [("group", 500, 0.55, True)],
)
def test_an_outcomes_skill_is_the_log_loss_that_it_saves(scheme, n, loss, poor):
    rows = pd.DataFrame({"model": ["recommended", "usual_share"], "log_loss": [loss, 0.6]})
    assert unskilled(rows.assign(response="y", scheme=scheme, n=n, r2=0.08, headline=True)) == ["y"] * poor


def test_a_coin_gives_no_advice():
    tosses = np.random.default_rng(0).choice(["pass", "fail"], 30)
    summary = tundish.fit(settings(30, 0).assign(ok=tosses), ["ok"], **QUICK).summary
    assert "no better than guessing the overall rate" in summary


def test_a_response_that_was_measured_ten_times_costs_the_other_nothing():
    fitted = tundish.fit(
        pd.read_csv(CASES / "partial_responses/runs.csv"), ["hardness", "toughness"], **QUICK
    )
    assert headline_scores(fitted.validation)["n"].to_dict() == {"hardness": 24, "toughness": 10}


def test_runouts_are_lower_bounds():
    fitted = tundish.fit(tests := pd.read_csv(CASES / "runouts/sn.csv"), ["cycles"])
    assert fitted.model.input_names == ["stress"]
    low, high = fitted.predict({"stress": [240, 315]})["cycles_pred"]
    assert low > 6e6  # four of five ran out at 5e6
    assert high == pytest.approx(np.exp(np.log(tests.query("stress == 315")["cycles"]).mean()), rel=0.35)


def test_a_life_in_decades_stays_positive_and_errs_by_a_factor():
    fitted = tundish.fit(lives := pd.read_csv(CASES / "life_in_decades/life.csv"), ["cycles"], **QUICK)
    scores = headline_scores(fitted.validation).loc["cycles"]
    assert fitted.predict(lives)["cycles_low"].min() > 0
    plane = fitted.validation.set_index("model")["error_factor"]["linear"]  # of the logarithm
    assert scores["error_factor"] == pytest.approx(plane, rel=0.1) and scores["r2"] > 0.9
    assert "off by a factor of" in fitted.summary


@pytest.mark.parametrize("export", EXPORTS)
def test_where_one_response_was_never_measured_is_flagged(export):
    runs = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["a", "b"])
    runs = runs.assign(y=runs["a"] + runs["b"], z=(2 + runs["b"]).where(runs["a"] < 0.5))
    model, asked = tundish.fit(runs, ["y", "z"]).model, pd.DataFrame({"a": [0.3, 0.8], "b": 0.5})
    assert model.predict(asked)["extrapolating"].tolist() == [False, True]
    assert export([(model, asked)])[0][:, -1].tolist() == [0, 1]


@pytest.mark.parametrize(("limits", "is_held_back"), [({}, False), ({"z": {"max": 9}}, True)])
def test_an_optimum_keeps_to_the_runs_of_the_responses_that_it_needs(limits, is_held_back):
    runs = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["a", "b"])
    runs = runs.assign(y=runs["a"] + runs["b"], z=(2 + runs["b"]).where(runs["a"] < 0.5))
    aims = {"objectives": {"y": "maximise"}, "limits": limits}
    assert (tundish.fit(runs, ["y", "z"], optimise=aims, **QUICK).optimum["a"][0] < 0.5) == is_held_back


@pytest.mark.parametrize("side", "<>")
def test_bounds_that_hide_the_decades_do_not_make_a_response_negative(side):
    inside = []
    for random in map(np.random.default_rng, range(3)):
        x = pd.DataFrame(random.random((230, 2)), columns=["a", "b"])
        y = 10 ** (2 * x["a"] + 0.4 * x["b"] + random.normal(0, 0.08, 230))
        limit = y[:30].quantile(0.75 if side == "<" else 0.4)
        cells = y[:30].astype(str).mask((y < limit) == (side == "<"), f"{side}{limit}")
        found = tundish.fit(x[:30].assign(y=cells), ["y"]).predict(x[30:])
        assert found["y_low"].min() >= 0
        inside.append(y[30:].between(found["y_low"], found["y_high"]).mean())
    assert np.mean(inside) > 0.8


def test_decades_at_clustered_settings_survive_the_roughest_process_that_is_searched():
    random = np.random.default_rng(0)
    x = np.repeat(random.uniform(-1, 1, (9, 4)), 10, axis=0)
    x[:, 2:] = random.uniform(-1, 1, (90, 2))
    results = Observed(x, np.sin(x.sum(axis=1)), np.zeros(90, int))
    own = _Likelihood(results, np.arange(90), fit_encoding(x, [0] * 4), _PLAIN, tuned.NUMBER_SIZES)
    high = np.array([1, 1, 0, 0, 1, 1, 1, 1, 1, 0], bool)  # two rates, the slopes and the curved part
    mean, _ = own.member(own.centre + np.where(high, 5, -6)).at(x)
    assert np.corrcoef(mean, results.values)[0, 1] > 0.9


def test_a_value_past_its_bound_has_the_truncated_normals_moments_however_far_that_is():
    bounds, above = np.array([-50, -1, 0, 2, 20.0]), np.ones(5, int)
    expected = truncnorm.mean(bounds, np.inf), truncnorm.std(bounds, np.inf)
    np.testing.assert_allclose(past(np.zeros(5), 1.0, bounds, above), expected, rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(past(np.zeros(5), 1e-15, far := np.arange(1.0, 6), above)[0], far)
