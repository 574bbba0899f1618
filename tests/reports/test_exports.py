"""The model outside Tundish: each copy must agree with `tundish predict`."""

import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from awkward import INPUTS, RESPONSES, awkward_data, awkward_model, awkward_queries
from exact import exact_model
from exported import EXPORTS, in_octave
from functions import plain_study
from tundish.common.files import write_csv
from tundish.model.export.sources import python_source
from tundish.model.storage import save
from tundish.model.terms import SHAPES
from tundish.report.page import render
from workflows import run_tundish

COLUMNS = [f"{response.name}_{suffix}" for response in RESPONSES for suffix in ("pred", "low", "high")]


@pytest.fixture
def assert_agrees(tmp_path):
    save(tmp_path / "model.json", awkward_model())
    write_csv(tmp_path / "new.csv", awkward_queries())
    expected = pd.read_csv(io.StringIO(run_tundish(tmp_path, "predict", "model.json", "new.csv").stdout))
    assert 0 < expected["extrapolating"].sum() < len(expected)

    def check(rows):
        """Each row holds COLUMNS and then the flag."""
        rows, ranges = np.array(rows, float), np.repeat(np.ptp(awkward_data().y, axis=0), 3)
        assert (np.abs(rows[:, :-1] - expected[COLUMNS].to_numpy()) / ranges).max() < 1e-6
        assert rows[:, -1].tolist() == expected["extrapolating"].tolist()

    return check


def test_the_model_of_these_tests_has_each_kind_of_term():
    kinds = {term.shape.kind for response in awkward_model().responses for term in response.terms}
    assert kinds == set(SHAPES) - {"field_reading"}  # tests/fields has that one


class Toy:
    """A kind of term that no printer has heard of, in the spellings that are easiest to misprint."""

    def __call__(self, features):
        a, b = features[:, 0], features[:, 1]
        rest = features[:, 1:] * features[:, :1] - np.array([0.5, -0.25])
        lone = np.tanh(features @ np.array([[1.0], [-2], [3]])) @ np.array([0.7])
        powers = -(a**2) + (-b) ** 2 + ((2 + a) ** 2) ** 0.75 + 2 ** ((2 + b) ** -0.5)
        chains = a - (b - (a + 1)) / (3 / (4 + b)) - -2 * -(a - b) + (1 - a)
        truths = np.where((a > b) | (a <= -0.5), np.sign(b), -1.5) + (a >= b) * (b != 0) * 0.5
        return lone + powers + chains + truths + rest.max(axis=1) + np.interp(b, [-0.5, 0, 0.5], [1, 3, 2])


def with_shape(shape):
    model = exact_model(lambda a, b, c: a)[0]
    terms = [replace(model.responses[0].terms[0], shape=shape)]
    return replace(model, outputs=[replace(model.responses[0], terms=terms)])


@pytest.mark.parametrize("export", EXPORTS)
def test_a_new_kind_of_term_needs_no_edit_to_a_printer(export):
    model, x = with_shape(Toy()), np.random.default_rng(0).uniform(-0.1, 1.1, (40, 3))
    expected = model.predict(pd.DataFrame(x, columns=model.input_names))
    assert export([(model, expected.iloc[:, :3])])[0] == pytest.approx(expected.iloc[:, 3:].to_numpy(float))


@pytest.mark.parametrize(
    "shape",
    [
        lambda f: f[:, 0] if f[:, 1] > 0 else f[:, 2],
        lambda f: f.sum(axis=0),
        lambda f: np.sin(f[:, 0]),
        lambda f: np.sort(f)[:, 0],
        lambda f: np.asarray(f)[:, 0],
        lambda f: f[0],
    ],
)
def test_what_cannot_be_recorded_is_refused(shape):
    with pytest.raises(TypeError):
        python_source(with_shape(shape))


def test_the_python_export_needs_no_package(tmp_path, assert_agrees):
    (tmp_path / "surrogate.py").write_text(python_source(awkward_model()))
    script = (
        "import json, sys, surrogate; print(json.dumps([surrogate.predict(r) for r in json.load(sys.stdin)]))"
    )
    queries = json.dumps(awkward_queries().to_dict("records"))
    output = subprocess.check_output(
        [sys.executable, "-S", "-E", "-c", script], cwd=tmp_path, input=queries, text=True
    )
    assert_agrees(pd.DataFrame(json.loads(output))[[*COLUMNS, "extrapolating"]])


@pytest.mark.slow
def test_the_matlab_export_runs_in_octave(assert_agrees):
    assert_agrees(in_octave([(awkward_model(), awkward_queries())])[0])


@pytest.fixture
def panel(tmp_path):
    """Opens a model's page, offline. The test fails if the page throws."""
    from playwright.sync_api import sync_playwright

    entries, problems = [{"kind": "text", "section": "Error", "text": "<script>throw 1</script>"}], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.on("pageerror", problems.append)

        def opened(model):
            (tmp_path / "report.html").write_text(render(plain_study(1, title="<i>mine"), entries, model, {}))
            page.goto((tmp_path / "report.html").as_uri())
            return page

        yield opened
    assert not problems


def reading(page):
    return page.get_attribute("output", "data-value")


@pytest.mark.slow
def test_the_panel_shows_no_number_for_other_inputs_than_those_on_screen(panel, tmp_path):
    page = panel(exact_model(lambda a, b, c: a + 10 * b)[0])
    for text, expected in (("2,5", 7.5), (" −1e1 ", -5), ("0,125", 5.125), (".25", 5.25)):
        page.fill("#input0", text)
        assert float(reading(page)) == pytest.approx(expected)
    for text, cause in (
        ("", "x1 is empty"),
        ("2 mm", "not a number"),
        ("1,250", "1.250 or 1250"),
        ("1e300", "far"),
    ):
        page.fill("#input0", text)
        assert reading(page) is None and cause in page.inner_text("#flag")
        assert not any(map(str.isdigit, page.inner_text("output"))) and not page.locator("polyline").count()
    page.fill("#input0", "0.9")
    (tmp_path / "other.html").write_text("elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    page.wait_for_selector("polyline", state="attached")
    assert float(reading(page)) == pytest.approx(float(page.input_value("#input0")) + 5)


@pytest.mark.slow
def test_the_panel_keeps_a_sum_and_a_count(panel):
    random = np.random.default_rng(0)
    x = np.column_stack([100 * random.dirichlet([1, 1, 1], 60), np.arange(60) % 4 + 2])
    page = panel(exact_model(lambda a, b, c, n: a + n, x, counts=[3])[0])
    for slider in (None, "#slider0", "#slider3"):
        for _ in range(3 * bool(slider)):
            page.press(slider, "PageUp")
        *parts, count = (float(page.input_value(f"#input{k}")) for k in range(4))
        assert sum(parts) == pytest.approx(100) and count == round(count) and not page.inner_text("#flag")
    assert parts[0] > 50
    page.fill("#input1", "60")
    assert "x1, x2 and x3 add up to 100" in page.inner_text("#flag")


@pytest.mark.slow
def test_the_panel_agrees_too(panel, assert_agrees):
    page, rows = panel(awkward_model()), []
    for query in awkward_queries().itertuples(index=False):
        for k, value in enumerate(query):
            if INPUTS[k].levels:
                page.select_option(f"#input{k}", label=value)
            else:
                page.fill(f"#input{k}", repr(value))
        shown = page.eval_on_selector_all(
            "output", "all => all.flatMap(({dataset: d}) => [d.value, d.low, d.high])"
        )
        rows.append([*shown, bool(page.inner_text("#flag"))])
    before = page.inner_text("#readings")
    page.press("#slider0", "Home")
    assert page.input_value("#input0") == "1" and page.inner_text("#readings") != before
    page.wait_for_selector("polyline", state="attached")
    assert page.locator("polyline").count() == sum(len(each.levels) or 1 for each in INPUTS) * len(RESPONSES)
    assert page.inner_text("h1") == "<i>mine" and "wear <b>" in before
    assert_agrees(rows)
