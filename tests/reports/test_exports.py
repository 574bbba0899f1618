"""The model outside Tundish: each copy must agree with `tundish predict`."""

import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from awkward import INPUTS, RESPONSES, awkward_data, awkward_model, awkward_queries
from exact import exact_model
from functions import plain_study
from tundish.export.sources import matlab_source, python_source
from tundish.files import write_csv
from tundish.models.storage import save
from tundish.models.terms import SHAPES
from tundish.reports.page import render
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


def test_every_evaluator_has_each_kind_of_term_and_refuses_any_other():
    model = awkward_model()
    assert {term.shape.kind for response in model.responses for term in response.terms} == set(SHAPES)
    export = {"__name__": "export"}
    exec(python_source(model).replace("'type': 'polynomial'", "'type': 'spline'"), export)
    with pytest.raises(ValueError, match="unknown kind 'spline'"):
        export["predict"](awkward_queries().iloc[0].to_dict())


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
def test_the_matlab_export_runs_in_octave(tmp_path, assert_agrees):
    (tmp_path / "surrogate.m").write_text(matlab_source(awkward_model()))
    cells = "\n".join(
        ", ".join(
            "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else repr(cell) for cell in row
        )
        for row in awkward_queries().itertuples(index=False)
    )
    (tmp_path / "check.m").write_text(
        f"x = {{{cells}}};\n[p, l, h, e] = surrogate(x);\n"
        "assert(abs(surrogate(x(1, :)) - p(1, :)) < 1e-7);\n"
        "dlmwrite('out.csv', [p(:, 1), l(:, 1), h(:, 1), p(:, 2), l(:, 2), h(:, 2), e], 'precision', 17);\n"
    )
    subprocess.run(["octave-cli", "--norc", "check.m"], cwd=tmp_path, check=True)
    assert_agrees(np.loadtxt(tmp_path / "out.csv", delimiter=","))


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
    assert "x1, x2, x3 add up to 100" in page.inner_text("#flag")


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
