"""The paper rules under Snakemake, on edited configs, and their LaTeX under pdflatex."""

import json
import shutil
import zipfile

import pandas as pd
import pytest

from paper_pages import compiled, needs_latex
from tundish.report.exhibits import Exhibits
from tundish.reproduction.claims import VERDICTS
from workflows import snakemake, write_config

pytestmark = pytest.mark.slow

LADLE_PARTS = ("findings", "description", "contributions", "sizes", "subsets")
PELLET_PARTS = ("findings", "description", "reduction", "comparisons", "network")


def compile_tables(folder):
    for layout in ("one", "84mm"):
        compiled(sorted(folder.glob("*.tex")), layout, folder)


@needs_latex
def test_awkward_characters_compile(tmp_path):
    cells = [
        "[3, 13] * Δ",
        "* first",
        "50% & $5 #1",
        "a_b^c ~ {x} \\y",
        "√(Ni × No) ≤ ±0.5",
        "R² at 25 °C",
        "<|>",
    ]
    table = pd.DataFrame({"[a]_%": cells, "CO₂ − x": range(len(cells))})
    Exhibits(tmp_path, tmp_path).table("awkward", table, " ".join(cells))
    compile_tables(tmp_path)


def check_folder(study, tables, figures):
    """Every numbered file is there and listed. Returns the claims, and the report's text."""
    names = [f"table{n}.{s}" for n in range(1, tables + 1) for s in ("csv", "md", "tex")]
    names += [f"figure{n}.{s}" for n in range(1, figures + 1) for s in ("png", "pdf")]
    assert all((study / "paper" / name).stat().st_size for name in names)
    listings = [path for path in (study / "work").glob("*_*.json") if "refits" not in path.name]
    entries = [entry for path in listings for entry in json.loads(path.read_bytes())]
    sections = {"Overview", "Findings on the paper", "Claims", "Paper figures", "Paper tables"}
    assert {entry["section"] for entry in entries} == sections
    assert 4 <= sum(entry["kind"] == "text" for entry in entries) <= 7
    claims = pd.read_csv(study / "paper" / "claims.csv")
    assert len(claims) >= 15 and claims["claim"].is_unique and claims["verdict"].isin(VERDICTS).all()
    unchecked = claims["verdict"] == "not checkable"
    assert claims.loc[unchecked, "note"].notna().all()
    assert claims.loc[~unchecked, ["printed", "recomputed", "tolerance"]].notna().all(axis=None)
    if shutil.which("pdflatex"):
        compile_tables(study / "paper")
    return claims, " ".join(entry.get("text") or entry.get("gist") or entry["caption"] for entry in entries)


@pytest.mark.exhaustive
def test_the_ladle_paper_from_a_supplement(studies, tmp_path):
    ladle = studies["ladle"]
    ladle["network"]["options"]["epochs"] = 30
    ladle["sweep"] |= {"hidden": [2, 5], "repeats": 2}
    del ladle["sweep"]["subsets"]["tensile_stress"], ladle["sweep"]["criteria"]["end_temperature"]
    del ladle["optimise"]["budget"]
    write_config(tmp_path, {"lining": ladle})
    targets = [
        "results/lining/paper/table1.csv",
        "results/lining/paper/table3.md",
        "results/lining/dataset.csv",
    ]
    assert "train" not in snakemake(tmp_path, *targets)
    assert "our simulator" in (tmp_path / "results/lining/paper/table3.md").read_text()

    runs = pd.read_csv(tmp_path / "results/lining/dataset.csv")
    runs.assign(boundary=runs.pop("array") == 1).drop(columns="run").to_csv(
        tmp_path / "theirs.csv", index=False
    )
    ladle |= {"table": "theirs.csv", "always_train": {"column": "boundary", "equals": True}}
    write_config(tmp_path, {"lining": ladle}, folds_per_job=128)
    targets = [f"results/lining/work/ladle_{part}.json" for part in LADLE_PARTS]
    snakemake(tmp_path, *targets)
    claims, text = check_folder(tmp_path / "results/lining", 7, 5)
    assert set(claims["basis"]) == {"printed numbers", "retrained on the paper's data"}
    assert claims.set_index("claim").loc["Configurations left out in turn", "verdict"] == "reproduced"
    assert "our simulator" not in text and "epochs is 30" in text

    snakemake(tmp_path, *targets, "--report", "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        assert "the table that the config names" in archive.read("report/report.html").decode()


@pytest.mark.exhaustive
def test_the_pellet_paper_with_another_recipe(studies, tmp_path):
    pellet = studies["pellet"]
    pellet["network"] |= {
        "hidden": 4,
        "options": {"epochs": 10},
        "genetic": {"population": 8, "generations": 4},
    }
    for comparison in pellet["comparisons"].values():
        comparison["repeats"] = 1
    pellet["comparisons"]["nodes"]["values"] = [2, 5]
    pellet["validation"] = {"folds": 2, "leave_one_out_up_to": 0}
    write_config(tmp_path, {"balls": pellet}, folds_per_job=123)
    snakemake(tmp_path, *(f"results/balls/work/pellet_{part}.json" for part in PELLET_PARTS))
    claims, text = check_folder(tmp_path / "results/balls", 6, 13)
    assert claims.set_index("claim").loc["The size with the lowest RMSE", "verdict"] == "not checkable"
    schemes = pd.read_csv(tmp_path / "results/balls/paper/table_schemes.csv")
    scored = pd.read_csv(tmp_path / "results/balls/comparison_each_condition/scores.csv")
    assert list(schemes["n"]) == [23, 23, 123, 123]
    assert schemes["rmse"].iloc[-1] == scored["rmse"].item()
    assert f"{scored['rmse'].item():.2g} with one condition left out" in text and "hidden is 4" in text
