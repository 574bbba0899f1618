"""The manual's examples run and print what it shows, and its links and figures are current."""

import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

import tundish
from docs.config_reference import PAGE, page_text
from docs.default_run import current_pages
from docs.manual import DOCS, FENCED, ROOT, blocks, follow, is_shown_in
from laboratories import ANNEALING
from tundish.config.studies import load_config

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]
WITHOUT_EXAMPLES = {"config", "glossary", "upgrading"}
SHIPPED = yaml.safe_load((ROOT / "config.yaml").read_text())["studies"]


def the_optimum_keeps_its_limit():
    best = pd.read_csv("results/runs/optimum.csv").iloc[0]
    true = (0.3 + 40 * best.feed**2) * (150 / best.speed) ** 0.3 * best.depth**0.1  # as the example was made
    assert best.roughness_high <= 1.6 and 1.4 < true * (0.85 if best.tool == "cermet" else 1) <= 1.6


def the_anneal_is_truly_good():
    assert ANNEALING.value(pd.read_csv("results/anneal/optimum.csv"))[0] > 0.98 * ANNEALING.best()


def the_beam_agrees_with_theory():
    best = pd.read_csv("results/beam/optimum.csv").iloc[0]
    assert 4 * 1000 * 400**3 / (210000 * best.width * best.height**3) == pytest.approx(1, rel=0.03)


def the_paper_compiles_and_the_named_files_exist():
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], check=True, capture_output=True)
    named = re.findall(r"`((?:tables|figures)/\w+)`", (DOCS / "tutorial-paper.md").read_text())
    assert len(named) > 5 and [name for name in named if not [*Path("results/leach").glob(f"{name}.*")]] == []


# Each tutorial's result, against something other than what the page shows.
OUTCOMES = {
    "tutorial-table": the_optimum_keeps_its_limit,
    "tutorial-campaign": the_anneal_is_truly_good,
    "tutorial-solver": the_beam_agrees_with_theory,
    "tutorial-paper": the_paper_compiles_and_the_named_files_exist,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({page.stem for page in DOCS.glob("*.md")} - WITHOUT_EXAMPLES))
def test_a_page_runs_from_an_empty_folder_and_prints_what_it_shows(name, tmp_path, monkeypatch):
    (folder := tmp_path / "my study").mkdir()
    monkeypatch.chdir(folder)
    assert any(block.runs for block in blocks(DOCS / f"{name}.md"))
    wrong = follow(DOCS / f"{name}.md")
    assert not wrong, "\n".join(wrong)
    if name in OUTCOMES:
        OUTCOMES[name]()


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        ("run 11 has sag =\n0.24 mm", True),
        ("run ... sag = 0.238", True),
        ("run 12", False),
        ("sag = 0.25", False),
        ("sag = 0.24 m,", False),
        ("sag ... run", False),
    ],
)
def test_shown_output_is_held_to_its_words_and_numbers(shown, agrees):
    assert is_shown_in(shown, "The run 11 has sag = 0.236801 mm, at most 1.") == agrees


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_config_example_is_valid(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studies = {}
    for block in blocks(page):
        if block.file:
            block.save()
        if block.language == "yaml":
            keys = yaml.safe_load(block.text)
            studies = {
                name: SHIPPED.get(name, {}) | own for name, own in keys.get("studies", studies).items()
            }
            added = {} if "studies" in keys else keys
            config = load_config({"studies": {name: own | added for name, own in studies.items()}})
            assert studies and all(study.outputs for study in config.studies.values())


def leads_somewhere(file, anchor):
    if not (file.exists() and anchor):
        return file.exists()
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", file.read_text()), re.MULTILINE)
    return anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    assert [
        link for link in links if not leads_somewhere(page.parent / (link[0] or page.name), link[1])
    ] == []


def test_pointers_from_other_files_lead_somewhere():
    folders = ("examples", "profiles", "resources", "rules", "scripts", "tests/benchmarks")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    files += [ROOT / "config.yaml", ROOT / "Snakefile", ROOT / "results/README.md"]
    pointers = [
        (file, *pointer)
        for file in files
        if file.suffix in ("", ".py", ".md", ".yaml", ".smk", ".ipynb") and file.is_file()
        for pointer in re.findall(r"docs/([\w-]+\.md)#?([\w-]*)", file.read_text(errors="ignore"))
    ]
    assert len(pointers) > 20
    assert [(file, page) for file, page, anchor in pointers if not leads_somewhere(DOCS / page, anchor)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"](docs/{page.name})" not in readme] == []


def test_the_python_page_names_all_that_is_public():
    public = [*tundish.__all__, *(name for name in vars(tundish.Fitted) if name[0] != "_")]
    page = (DOCS / "python.md").read_text()
    assert [name for name in public if not re.search(rf"`(tundish\.)?{name}\b", page)] == []


def test_the_figures_of_the_default_run_are_those_of_its_record():
    for page, text in current_pages():
        assert page.read_text() == text


def test_the_config_reference_is_current():
    assert PAGE.read_text() == page_text()
