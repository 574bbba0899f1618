"""Tables in LaTeX, in Word and on the printed page, as the programs that set them show them."""

import io
import re
import shutil
import subprocess
import zipfile
from base64 import b64decode
from collections import Counter
from functools import partial
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tundish
from browsers import DESKTOP, chromium
from field_problems import PLATE, moved_plate
from paper_pages import LAYOUTS, compiled, needs_latex, words_in
from tundish.api.report import exhibited
from tundish.report.exhibits import Exhibits
from tundish.report.formats import from_markdown
from tundish.report.page import render, word_file
from tundish.reproduction.claims import FROM_PRINT, SIMULATED, Claims, same
from tundish.workflow.archive.comparison import DIFFERS, IDENTICAL, WITHIN_ROUNDING, compare, verdict_of
from workflows import ROOT

pytestmark = pytest.mark.slow
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}}
USERS_TEXT = ["<b>a & b</b>", '=SUM(A1) "q"', "50% $5 #1 a_b^c ~{x}\\y", "[3] * µm Ω ±2 °C"]
WIDE = pd.DataFrame({f"Heading number {k}": [112.6 + k, 3141.5 + k] for k in range(30)})
LONG = pd.DataFrame(
    {"response": np.repeat(["one", "two"], 200), "run": range(400), "y": np.arange(400) + 0.25}
)
PROSE = "A sentence that goes on, with 1.5e-05 in it. "


def awkward_tables(exhibits):
    exhibits.section = "Error"
    exhibits.table("wide", WIDE, "A wide table.")
    exhibits.table("long", LONG, "A long table. " + PROSE * 8)
    exhibits.table("empty", LONG[:0], "No rows.")
    exhibits.table("points", pd.DataFrame({"x": [74.125, 52.625, -8.5, 0.0000071, 0.00071]}), "Points.")
    exhibits.table("text", pd.DataFrame(dict.fromkeys(USERS_TEXT, USERS_TEXT)), " ".join(USERS_TEXT))
    name = "an_unbroken_name_of_a_column_WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"
    exhibits.table("names", pd.DataFrame({name + str(k): [name, "b"] for k in range(5)}), name)
    exhibits.paragraphs("x" * k + " " + "1.2345e-05 " * 30 for k in range(1, 9))
    printed, ours = Claims(FROM_PRINT), Claims(SIMULATED)
    for k in range(30):
        (printed if k % 2 else ours).add(f"Claim {k} of the paper", "Table 1", same(3, 3 + (k < 23)))
    exhibits.section = "Overview"
    exhibits.add("verdicts", counts={"reproduced": 7, "differs": 23}, gist="")
    exhibits.section = "Claims"
    exhibits.table("claims", pd.DataFrame([*printed, *ours]).assign(note=PROSE * 12), "The claims.")


@pytest.fixture(scope="module")
def composite():
    x = np.array([*product((-1, 1), repeat=3), *1.682 * np.eye(3), *-1.682 * np.eye(3), *np.zeros((4, 3))])
    y = 80 - (x**2) @ [3, 2, 1] + x[:, 0] * x[:, 1] + np.random.default_rng(0).normal(0, 0.3, len(x))
    runs = {"T": 180 + 20 * x[:, 0], "p": 3 + x[:, 1], "t": 30 + 10 * x[:, 2], "y": y}
    return tundish.fit(runs, ["y"], units={"T": "°C", "p": "bar", "t": "min"}, **QUICK)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, composite):
    """The tables of an L9, a composite design and a field study; and awkward ones, with their page."""
    folder, readings = tmp_path_factory.mktemp("journal"), [f"Depth {k}" for k in (1, 2, 3)]
    weld = pd.read_csv(ROOT / "examples/welding/weld.csv")[:9].rename(
        columns=lambda n: n.split(" [")[0].split(" (")[0]
    )
    array = {
        "replicates": {"Depth": readings},
        "signal_to_noise": {"Depth": "larger"},
        "units": {"Depth": "mm", "Current": "A"},
    }
    plate = {"factors": {name: {"range": [*ends]} for name, ends in PLATE.items()}}
    plate |= {"design": {"method": "latin_hypercube", "runs": 8}}
    studies = {
        "l9": tundish.fit(
            weld[["Current", "Voltage", "Speed", "Gas", *readings]], ["Depth"], **array, **QUICK
        ),
        "composite": composite,
        "field": tundish.fit(
            simulator={"function": moved_plate, "over": "points"}, responses=["S"], **plate, **QUICK
        ),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Exhibits, "_keep_figure", lambda self, name, figure: None)
        for name, fitted in studies.items():
            with fitted._stages.at_work():
                exhibited(fitted._results, partial(Exhibits, folder / name, folder / name, ""))
    write_study(folder / "awkward", composite, awkward_tables)
    return folder


def write_study(folder, fitted, fill):
    fill(exhibits := Exhibits(folder / "tables", folder / "figures"))
    (folder / "tables.docx").write_bytes(word_file(exhibits.entries))
    (folder / "report.html").write_text(render(fitted._study, exhibits.entries, fitted.model, {}))
    return folder


def stated(path):
    return from_markdown(path.with_suffix(".md").read_text())[0]


def assert_whole_and_legible(words, tables):
    """Each number stands in the PDF in one piece, in type of about 8 points or more."""
    cells = [cell for table in tables for row in table.rows for cell in row]
    wanted = Counter(cell for cell in cells if re.fullmatch(r"\d+\.\d+", cell))
    assert len(wanted) > 400 and not wanted - Counter(word.text.lstrip("−") for word in words)
    assert min((word.right - word.left) / len(word.text) for word in words if word.text == "112.6") > 3.4


def assert_points_in_line(words, with_power=True):
    """Digits have one width, which two numbers of the column give."""
    box = {word.text: word for word in words}
    first, second, third = box["74.125"], box["52.625"], box["0.00071"]
    digit = (third.right - third.left) - (first.right - first.left)
    power = next(word for word in words if word.text.startswith("7.1") and word.page == first.page)
    starts = [second.left, third.left - digit, *[power.left - digit] * with_power]
    assert starts == pytest.approx([first.left] * len(starts), abs=0.2 * digit)


@needs_latex
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_table_fits_the_page(folder, layout, tmp_path):
    files = sorted(folder.rglob("*.tex"))
    assert len(files) > 35
    assert_whole_and_legible(words_in(compiled(files, layout, tmp_path)), map(stated, files))


@needs_latex
def test_a_narrow_table_takes_one_column_with_its_points_in_line(folder, tmp_path):
    words = words_in(compiled([folder / "awkward/tables/points.tex"], "84mm", tmp_path))
    assert max(word.right for word in words) < 595 / 2
    assert_points_in_line(words)


def test_levels_go_by_their_values_for_readers_and_by_number_in_the_csv(folder):
    table = stated(path := folder / "l9/response_means_1_depth.csv")
    assert table.header == ["Factor", "Level", "Mean (mm)", "Delta (mm)", "Rank"]
    assert table.rows[0][0] == "Current (A)"
    assert table.column(1)[:3] == ["90", "110", "130"] and "helium" in table.column(1)
    assert pd.read_csv(path)["Level"].tolist() == ["1", "2", "3", "Delta", "Rank"]
    assert "<0.001" in stated(folder / "l9/anova.csv").rows[0]


@needs_office
def test_libreoffice_reads_the_word_file_back(folder, tmp_path):
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    for kind in ("pdf", "fodt"):
        command = [*office, "--convert-to", kind, "--outdir", tmp_path, folder / "awkward/tables.docx"]
        subprocess.run(command, check=True, capture_output=True)
    rows = ElementTree.parse(tmp_path / "tables.fodt").findall(".//{*}table-row")
    read = [["".join(cell.itertext()).strip() for cell in row.findall("{*}table-cell")] for row in rows]
    assert ["399", "399.25"] in read and USERS_TEXT in read
    words = words_in(tmp_path / "tables.pdf")
    assert_whole_and_legible(words, map(stated, folder.glob("awkward/tables/*.md")))
    assert_points_in_line(words, with_power=False)  # spaces match the width of ×10⁻⁶ only in Times
    assert max(word.right for word in words) < 595 - 55


def test_the_word_file_holds_no_date_and_python_offers_it_too(composite, tmp_path):
    composite.report(tmp_path / "page.html")
    (content,) = re.findall(
        r'download="tables.docx"[^>]*base64,([^"]*)', (tmp_path / "page.html").read_text()
    )
    package = zipfile.ZipFile(io.BytesIO(b64decode(content)))
    assert {member.date_time[0] for member in package.infolist()} == {1980}
    assert b64decode(content) == word_file(composite._exhibits.entries)
    assert "&lt;0.001" in package.read("word/document.xml").decode()


def test_a_contour_says_where_the_other_inputs_are_and_comes_in_three_dimensions(composite):
    flat, solid = composite.figures["surface_1_y"], composite.figures["surface_3d_1_y"]
    captions = {entry.get("name"): entry.get("caption") for entry in composite._exhibits.entries}
    for figure, name in ((flat, "surface_1_y"), (solid, "surface_3d_1_y")):
        held = re.fullmatch(r"Held at (t = ([\d.]+) min)", figure.axes[0].get_title())
        assert float(held[2]) == pytest.approx(30, abs=1) and held[1] in captions[name]
    assert {ax.name for ax in solid.axes} == {"3d"} and solid.axes[0].zz_dataLim.x1 == pytest.approx(
        80, abs=0.5
    )


def test_verify_allows_rounding_and_no_other_change_in_latex_or_word(composite, tmp_path):
    def study(name, value):
        def fill(exhibits):
            exhibits.section = "Error"
            exhibits.table("t", pd.DataFrame({"x": [value, 1.5e-7]}), "A table.")

        return write_study(tmp_path / name, composite, fill)

    trusted, forged = study("trusted", -2.3454999999), study("forged", -2.9)
    assert verdict_of(compare(study("same", -2.3454999999), trusted)) == IDENTICAL
    for file in ("", "tables/t.tex", "tables.docx"):
        claimed = study("claimed", -2.3455000001)
        if file:
            shutil.copy(forged / file, claimed / file)
        found = {each.file: each.verdict for each in compare(claimed, trusted)}
        assert found[file or "tables.docx"] == (DIFFERS if file else WITHIN_ROUNDING)
        assert found["report.html"] == (DIFFERS if file else WITHIN_ROUNDING)
    (claimed / "tables.docx").write_bytes(b"PK")
    assert verdict_of(compare(claimed, trusted)) == DIFFERS


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(DESKTOP, tmp_path_factory.mktemp("browser")) as started:
        yield started


def test_printing_splits_no_number_and_shrinks_no_table(folder, browser, tmp_path):
    browser.open((folder / "awkward/report.html").as_uri())
    (tmp_path / "page.pdf").write_bytes(browser.pdf())
    words = words_in(tmp_path / "page.pdf")
    assert_whole_and_legible(words, map(stated, folder.glob("awkward/tables/*.md")))
    assert_points_in_line(words)
    counts = Counter(word.text for word in words)
    assert (counts["1.2345e-05"], counts["1.5e-05"], counts["112.6"]) == (8 * 30, 8 + 12 * 30, 1)
    assert max(word.right for word in words) < 595 - 25


def test_a_link_to_23_that_differ_shows_23(folder, browser):
    def listed():
        return browser.count(".claims tbody tr")

    browser.open((folder / "awkward/report.html").as_uri() + "#claims")
    browser.choose("#by-basis", FROM_PRINT)
    browser.fill("#by-words", "claim 29")
    assert listed() == 1 and browser.of("a[data-verdict='differs']") == "23 differ"
    browser.click("a[data-verdict='differs']")
    assert listed() == 23
    browser.reload()
    browser.until("document.querySelector('#claims').open")
    assert listed() == 23
    browser.click("a[data-verdict='reproduced']")
    assert listed() == 7
    browser.js("history.back()")
    browser.until("document.querySelector('#matches').textContent === '23 of 30 claims'")
    browser.open(browser.of("a[data-verdict='reproduced']", "href"))
    assert listed() == 7


def test_every_table_offers_the_word_file(folder, browser):
    browser.open((folder / "awkward/report.html").as_uri())
    links = browser.js("""[...document.querySelectorAll('a[download="tables.docx"]')].map((a) => a.href)""")
    assert [b64decode(link.partition(",")[2]) for link in links] == [
        (folder / "awkward/tables.docx").read_bytes()
    ] * 7
