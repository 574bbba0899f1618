"""The report in two browsers: on a desktop, on a phone, by keyboard and on paper."""

import base64
import re
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from browsers import DESKTOP, PHONE, chromium, firefox
from exact import exact_model
from families import Family
from functions import plain_study
from tundish.data.dataset import Variable
from tundish.fitting.building import build_surrogate
from tundish.model.layout import scattered
from tundish.plots.style import panels
from tundish.report.exhibits import Exhibits
from tundish.report.page import render
from tundish.reproduction.claims import FROM_PRINT, SIMULATED, Claims, at_most, same

pytestmark = pytest.mark.slow
WIDE = pd.DataFrame({f"column{k}": [7000 + k, 8000 + k] for k in range(30)})
LONG = pd.DataFrame({"run": [f"r{k}x" for k in range(40)], "x1": range(40)})


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a page for y = x1 + 10 x2."""
    folder, model = tmp_path_factory.mktemp("page"), exact_model(lambda a, b, c: a + 10 * b)[0]
    model = replace(model, inputs=[Variable("x1", "Wall & roof", "mm"), *model.inputs[1:]])
    exhibits, printed, ours = (
        Exhibits(folder, folder, "Overview", model.inputs),
        Claims(FROM_PRINT),
        Claims(SIMULATED),
    )
    exhibits.add("answer", question="How wrong it is", detail="error", lines=["Hardly."])
    exhibits.add("verdicts", counts={"reproduced": 1, "differs": 2}, gist="")
    exhibits.section = "What if"
    exhibits.add(
        "settings",
        title="Runs",
        runs=["r1", "r2"],
        x=[[0.2, 0.1, 0.5], [0.7, 0.9, 0.5]],
        actual=[[1.25], [None]],
    )
    exhibits.section = "Error"
    exhibits.figure("parity", panels(3)[0], "Three panels.")
    exhibits.table("wide", WIDE, "A wide table.")
    exhibits.table("long", LONG, "A long table.")
    exhibits.section = "Claims"
    printed.add("Rows", "Table 1", same(3, 3))
    printed.add("Columns", "Table 1", same(3, 4))
    ours.add("Stress error", "Table 2", at_most("1", 2))
    exhibits.table("claims", pd.DataFrame([*printed, *ours]), "The claims.")
    (folder / "report.html").write_text(
        render(plain_study(3), exhibits.entries, model, {}, "A paper.", "10.1/x")
    )
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    """Of a page for a curve, 100 (1 + x1) t, after many numbers, x1 + 10 x2. The first is known up to 6."""
    family = Family(lambda x, t: 100 * (1 + x[:, :1]) * t, [0] * 3, [1] * 3, np.linspace(0, 1, 11), 20)
    data = family.dataset(family.design(1))
    curves = build_surrogate(data, scattered(data.x), plain_study(3)).curves
    model = exact_model(lambda a, b, c: a + 10 * b)[0]
    variables = [Variable("time", horizon=(0, 6)), *(Variable(f"A long name, {k}") for k in range(11))]
    responses = [replace(model.responses[0], variable=variable) for variable in variables]
    file = tmp_path_factory.mktemp("wall") / "report.html"
    file.write_text(render(plain_study(3), [], replace(model, outputs=[*responses, *curves]), {}))
    return file.as_uri()


@pytest.fixture(
    scope="module",
    params=[(start, size) for start in (chromium, firefox) for size in (DESKTOP, PHONE)],
    ids=lambda p: f"{p[0].__name__} {p[1][0]}",
)
def browser(request, tmp_path_factory):
    start, size = request.param
    with start(size, tmp_path_factory.mktemp("browser")) as started:
        started.on_phone = size == PHONE
        yield started


@pytest.fixture
def page(browser, address):
    browser.open(address)
    assert (browser.js("innerWidth") < 420) == browser.on_phone
    return browser


def reading(page):
    return float(page.of("output", "dataset.value"))


def test_the_menu_opens_a_section_and_nothing_sticks_out(page):
    assert not page.count("#error img") and page.count("nav a") == (0 if page.on_phone else 5)
    if page.on_phone:
        page.click("nav summary")
    page.click("nav a[href='#error']")
    assert page.count("#error img") == 1 and -1 < page.of("#error", "getBoundingClientRect().top") < 400
    assert page.count("nav a") == (0 if page.on_phone else 5)
    page.click("a[data-verdict='differs']")
    assert page.js("document.documentElement.scrollWidth <= innerWidth")
    assert page.of(".citation a", "href") == "https://doi.org/10.1/x"


def test_all_of_it_works_by_keyboard(page):
    for key in ("Tab", "Tab", *["Enter", "Tab"] * page.on_phone, "Tab", "Enter"):
        page.press(key)
    assert page.js("document.activeElement.textContent") == "What if"
    for _ in range(4):  # past the list of runs and two buttons
        page.press("Tab")
    assert page.js("document.activeElement.id") == "input0"
    for key, value in (("ArrowUp", "0.52"), ("Tab", "0.52"), ("ArrowRight", "0.54"), ("End", "1")):
        page.press(key)
        assert page.of("#input0", "value") == value
    assert reading(page) == pytest.approx(6)


def test_a_run_is_loaded_compared_and_kept_in_the_address(page):
    page.choose("#load", "r1")
    assert reading(page) == pytest.approx(1.2) and page.of(".beside") == "a run here gave 1.25"
    page.click("#keep")
    page.choose("#load", "r2")
    assert page.of(".beside") == "kept 1.2 (1.1 to 1.3), change +8.5"
    assert page.of("#note0") == "runs cover 0 to 1; kept 0.2"
    page.click("dt a")
    page.open(page.js("location.href"))
    assert (
        reading(page) == pytest.approx(9.7) and "kept 1.2" in page.of(".beside") and page.of("#error", "open")
    )
    page.until("document.querySelectorAll('polyline.kept').length == 3")
    assert page.js(
        "[...document.querySelectorAll('#controls svg text')].slice(-3).map((t) => t.textContent)"
    ) == ["0", "0.5", "1"]
    page.click("#swap")
    assert reading(page) == pytest.approx(1.2) and "change −8.5" in page.of(".beside")


def test_the_flag_names_the_input_at_fault(page):
    page.fill("#input0", "1,5")
    assert page.of("#flag") == "Extrapolating: outside the data's range of Wall & roof (0 to 1 mm)."
    assert page.count("[aria-invalid='true']") == 1 and page.of("#input0", "ariaInvalid") == "true"


CURVE = "#values > :last-child"


def kept_and_change(page):
    found = re.fullmatch(r"kept (\S+) \((\S+) to (\S+)\), change (\S+)", page.of(f"{CURVE} .beside"))
    return [float(number.replace("−", "-")) for number in found.groups()]


def test_two_settings_are_compared_at_the_station_on_the_screen(browser, wall):
    browser.open(wall)
    browser.fill("#input0", "0.8")
    browser.fill("#input3", "0.9")
    own = [float(browser.of(f"{CURVE} output", f"dataset.{key}")) for key in ("value", "low", "high")]
    browser.fill("#input3", "0.2")
    browser.click("#keep")
    browser.fill("#input0", "0.3")
    browser.fill("#input3", "0.9")
    for _ in range(2):
        *kept, change = kept_and_change(browser)
        assert kept == pytest.approx(own, abs=0.05) and [kept[0], change] == pytest.approx(
            [162, -45], abs=0.5
        )
        assert "kept" not in browser.of("#note3") and "0.9" in browser.of(f"{CURVE} small")
        browser.open(browser.js("location.href"))
    browser.click("#swap")
    assert [browser.of(f"#input{k}", "value") for k in (0, 3)] == ["0.8", "0.9"]
    assert kept_and_change(browser)[-1] == pytest.approx(45, abs=0.5)


@pytest.mark.parametrize(
    ("kept", "now", "change"), [(0.2, 0.9, ">+3.5"), (0.9, 0.2, "<−3.5"), (0.8, 0.9, "unknown")]
)
def test_a_change_to_or_from_a_bound_is_a_bound(browser, wall, kept, now, change):
    browser.open(f"{wall}#what-if?x1=0.5&x2={now}&~x1=0.5&~x2={kept}")
    assert browser.of(".beside").endswith(f"change {change}")


def in_sight(page, selector):
    """Whether it is what a finger would touch at its top and at its bottom."""
    return page.js(
        f"((e, box = e.getBoundingClientRect()) => [box.top + 2, box.bottom - 2]"
        f".every((y) => document.elementFromPoint(box.left + 5, y) === e))"
        f"(document.querySelector({selector!r}))"
    )


def test_a_kept_setting_keeps_its_flag_and_both_flags_stay_in_sight(browser, wall):
    browser.open(wall)
    browser.fill("#input0", "1.5")
    browser.click("#keep")
    browser.fill("#input0", "0.5")
    assert not browser.of("#flag")
    assert browser.of("#kept-flag") == "Kept setting. Extrapolating: outside the data's range of x1 (0 to 1)."
    browser.fill("#input2", "-1")
    for control in ("#input0", "#input2", "#input3"):
        browser.of(control, "scrollIntoView()")
        assert all(in_sight(browser, selector) for selector in ("#flag", "#kept-flag", control))
    browser.click("#forget")
    assert "x3" in browser.of("#flag") and not browser.of("#kept-flag")


def test_long_flags_leave_the_values_in_sight(browser, wall):
    browser.open(f"{wall}#what-if?x1=1.5&x3=-1&~x1=2")
    for flag in ("#flag", "#kept-flag"):
        browser.of(flag, "append(' A long label of an input (100 to 250 s),'.repeat(30))")
    browser.of("#input2", "scrollIntoView()")
    assert all(in_sight(browser, selector) for selector in ("#flag", "#kept-flag", "#input2"))
    assert browser.of("#values", "clientHeight") >= browser.of("#values > div", "offsetHeight") > 0


def test_claims_are_filtered(page):
    page.click("a[data-verdict='differs']")
    assert page.count(".claims tbody tr") == 2 and page.of("#matches") == "2 of 3 claims"
    page.choose("#by-basis", FROM_PRINT)
    assert "own numbers give another result" in page.of(".claims tbody tr:not([hidden])")
    page.choose("#by-basis", "all")
    page.fill("#by-words", "error STRESS")
    assert page.count(".claims tbody tr") == 1


def test_every_exhibit_can_be_saved(page):
    links = dict(page.js("[...document.querySelectorAll('a[download]')].map((a) => [a.download, a.href])"))
    saved = {name: base64.b64decode(href.partition(",")[2]) for name, href in links.items()}
    assert len(saved) == 12 and saved["parity.png"][1:4] == b"PNG" and saved["parity.pdf"][:4] == b"%PDF"
    assert (
        saved["wide.csv"].decode() == WIDE.to_csv(index=False) and b"Wall \\& roof (mm)" in saved["long.tex"]
    )


def test_nothing_is_lost_or_clipped_on_paper(page, tmp_path):
    """Text that is clipped is not in the PDF, or lies outside its page."""
    (tmp_path / "page.pdf").write_bytes(page.pdf())
    boxes = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "page.pdf", "-"], text=True)
    words = {word: float(right) for right, word in re.findall(r'xMax="([\d.]+)"[^>]*>([^<]*)<', boxes)}
    assert {*WIDE.to_numpy().astype(str).ravel(), *LONG["run"], "Stress", "seed:"} <= words.keys()
    assert max(words.values()) < float(re.search(r'<page width="([\d.]+)"', boxes)[1]) - 20
    page.until("!document.querySelector('#error').open")
