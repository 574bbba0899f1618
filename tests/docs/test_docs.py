"""The manual's examples, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import tundish
from docs.config_reference import PAGE, page_text
from docs.default_run import current_pages
from laboratories import ANNEALING
from tundish.config.studies import load_config
from workflows import ROOT, run_tundish

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TURNING = {"table": "runs.csv", "inputs": ["speed", "feed", "depth", "tool"], "responses": ["roughness"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def study_around(fragment, page):
    """The study that a page's fragments are meant to be added to."""
    for name in ("ladle", "pellet"):
        if page.stem == f"{name}-model" or (page.stem, name) == ("reproduction", "ladle"):
            return yaml.safe_load((ROOT / "config.yaml").read_text())["studies"][name]
    factors = {"factors": {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}}
    if "solve" in fragment:
        return factors | {
            "solver": {"template": "job.inp", **{key: fragment.pop(key) for key in [*fragment]}}
        }
    if "solver" in fragment:
        return factors
    if page.stem == "designs" and "optimise" in fragment:
        further = {
            "c": {"range": [0, 1]},
            "temp": {"range": [20, 90]},
            "solvent": {"levels": ["water", "ethanol"]},
        }
        return {"factors": factors["factors"] | further, "table": "runs.csv", "responses": ["strength"]}
    if page.stem == "tables":
        return {"table": "runs.csv", "inputs": ["stress"], "responses": ["cycles", "cracked"]}
    return (
        factors | {"table": "runs.csv", "responses": ["y"]}
        if page.stem in ("designs", "analysis")
        else TURNING
    )


@pytest.mark.parametrize(("page", "text"), [(page, text) for page in PAGES for text in blocks(page, "yaml")])
def test_every_config_example_is_valid(page, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").touch()
    if page.stem == "catalogue":
        Path("grades.csv").write_text(blocks(page, "text")[0])
    example = yaml.safe_load(text)
    config = example if "studies" in example else {"studies": {"mine": study_around(example, page) | example}}
    assert all(study.outputs for study in load_config(config).studies.values())


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
            ]


def test_the_figures_of_the_default_run_are_those_of_its_record():
    for page, text in current_pages():
        assert page.read_text() == text


def test_the_config_reference_is_current():
    assert PAGE.read_text() == page_text()


@pytest.mark.slow
def test_the_python_page_runs_and_names_all_that_is_public(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "turning", tmp_path / "turning"))
    for text in blocks(page := ROOT / "docs" / "python.md", "python"):
        exec(text, {})
    public = [*tundish.__all__, *(name for name in vars(tundish.Fitted) if name[0] != "_")]
    assert [name for name in public if not re.search(rf"`(tundish\.)?{name}\b", page.read_text())] == []


@pytest.mark.slow
def test_the_fields_page_runs(tmp_path, monkeypatch):
    page = ROOT / "docs/fields.md"
    monkeypatch.chdir(tmp_path)
    source, asking = blocks(page, "python")
    Path("model.py").write_text(source)
    keys = yaml.safe_load(blocks(page, "yaml")[0])["studies"]["plate"]
    tundish.fit(**keys, name="plate").save("results/plate/model.json")
    exec(asking, found := {})
    assert found["field"]["S_pred"].max() == pytest.approx(300, rel=0.01)


@pytest.mark.slow
def test_the_table_and_question_pages_run(tmp_path):
    folder, page = (
        shutil.copytree(ROOT / "examples" / "turning", tmp_path / "my runs"),
        ROOT / "docs" / "your-table.md",
    )
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", *blocks(page, "console")], cwd=folder, env=environment, check=True)
    subprocess.run([sys.executable, "-c", *blocks(page, "python")], cwd=folder, check=True)
    predicted = pd.read_csv(folder / "predicted.csv")
    assert predicted["extrapolating"].tolist() == [False, False, True]
    assert predicted["roughness_pred"][0] == pytest.approx(
        1.9 * 1.5**0.1 * 0.85, rel=0.05
    )  # the example's formula

    with (folder / "config.yaml").open("a") as config:
        config.writelines([blocks(page, "yaml")[-1], *blocks(ROOT / "docs" / "questions.md", "yaml")])
    run_tundish(folder, "run")
    optimum = pd.read_csv(folder / "results/runs/optimum.csv")
    assert (
        len(optimum) == 10
        and (optimum["roughness_high"] <= 3.2).all()
        and set(optimum["depth"]) <= {1, 1.5, 2}
    )
    assert len(pd.read_csv(folder / "results/runs/next_runs.csv")) == 8
    assert (folder / "results/runs/figures/comparison_trainers.pdf").exists()


@pytest.mark.slow
def test_the_taguchi_page_runs_and_shows_what_it_says(tmp_path):
    folder, page = (
        shutil.copytree(ROOT / "examples" / "welding", tmp_path / "weld"),
        ROOT / "docs" / "taguchi.md",
    )
    said = "".join(
        run_tundish(folder, *line.split()[1:]).stdout for line in blocks(page, "console")[0].splitlines()
    )
    said += "".join(table.read_text() for table in folder.glob("results/weld/tables/*.md"))
    shown = "".join(blocks(page, "text")).splitlines()
    assert len(shown) > 20 and [line for line in shown if line not in said] == []
    figures = {figure.stem.removesuffix("_1_depth") for figure in folder.glob("results/weld/figures/*.pdf")}
    assert figures >= {"main_effects", "signal_to_noise", "effects_ranked", "anova_residuals", "surface"}


@pytest.mark.slow
def test_the_campaign_page_goes_from_an_empty_folder_to_its_answer(tmp_path):
    page, sheet, random = ROOT / "docs" / "campaign.md", tmp_path / "lab.csv", np.random.default_rng(0)
    (tmp_path / "config.yaml").write_text(*blocks(page, "yaml"))
    (next_, run), said = (block.split()[1:] for block in blocks(page, "console")), ""
    for _ in range(4):
        said += run_tundish(tmp_path, *next_).stdout
        ANNEALING.filled(pd.read_csv(sheet), random).to_csv(sheet, index=False)
    words = set(re.findall("[A-Za-z_]+", *blocks(page, "text")))
    assert len(pd.read_csv(sheet)) == 24 and words <= set(re.findall("[A-Za-z_]+", said))
    best = re.search(r"run is run (\d+)", run_tundish(tmp_path, *next_, "--runs", "0").stdout)[1]
    assert ANNEALING.value(pd.read_csv(sheet).query(f"run == {best}"))[0] > 800
    run_tundish(tmp_path, *run)
    assert ANNEALING.truth(pd.read_csv(tmp_path / "results/anneal/optimum.csv"))["UTS"][0] > 800
    assert "chance of fail" in (tmp_path / "results/anneal/report.html").read_text()
