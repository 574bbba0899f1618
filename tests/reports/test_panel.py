"""The what-if panel's limits, map and memory, in a browser and against the library."""

import json
import re
import subprocess
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import tundish
from browsers import DESKTOP, PHONE, chromium, firefox
from exact import GRID, HALF_WIDTH, exact_model
from functions import plain_study
from tundish.common.expressions import MANY_ARGUMENTS, ONE_ARGUMENT
from tundish.common.lookups import Lookup
from tundish.config.keys.questions import Optimise
from tundish.data.catalogue import Catalogued
from tundish.data.dataset import Variable
from tundish.model.domain import fit_domain
from tundish.model.layout import scattered
from tundish.optimise.boundary import fit_boundary
from tundish.optimise.knowledge import AS_PREDICTED, AT_BEST, FAILURE, Draws, knowledge_of
from tundish.report.page import render
from tundish.report.panel_failures import panel_failures
from tundish.report.panel_limits import panel_limits
from typed_sheets import RESPONSES, settings, sheet

pytestmark = pytest.mark.slow
QUICK = {"validation": {"folds": 3, "leave_one_out_up_to": 0}}
WORDS = np.array(["holds", "uncertain", "broken"])
GRADES = ("S235", "S355", "</script>")
PLANE, DATA = exact_model(lambda a, b, c: a + b)


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.exhaustive)])
def tab(request, tmp_path_factory):
    with request.param(DESKTOP, tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def opened(tab, tmp_path):
    """Opens the panel of a model with these limits, and gives what the library knows of them."""

    def opened(limits, model=PLANE, expressions=None, more=(), query="", **keys):
        wanted = Optimise(objectives={"x1": "minimise"}, limits=limits, expressions=expressions or {})
        study = plain_study(len(model.inputs), optimise={"objectives": {"x1": "minimise"}}, **keys)
        known = knowledge_of(model, DATA, study := study.replacing(optimise=wanted))
        variables = {v.name: v for v in (*model.inputs, *(each.variable for each in model.responses))}
        found = panel_limits(study, known, lambda name: variables.get(name, Variable(name)))
        entries = [{"section": "What if"} | each for each in ({"kind": "limits"} | found, *more)]
        page = render(
            plain_study(len(model.inputs)), json.loads(json.dumps(entries, allow_nan=False)), model, {}
        )
        (tmp_path / "report.html").write_text(page)
        tab.open(f"{(tmp_path / 'report.html').as_uri()}#what-if?{query}")
        settle(tab)
        return known

    return opened


def settle(tab):
    tab.js("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    tab.until("!jobs.size && document.querySelector('#controls svg rect') !== null")


def texts(tab, selector):
    return tab.js(f"[...document.querySelectorAll({selector!r})].map((e) => e.textContent)")


def typed(tab):
    return tab.js("fields.map((field) => field.value)")


def assert_agrees(tab, known, x):
    """Each verdict as it is shown, against what the library makes of a draw at that setting."""
    hazards = replace(known, failures=None).hazards(x)
    trial = Draws(x, x, hazards, known.model.predicted_columns(x)["extrapolating"])
    names = tab.js("listed.map((each) => each.variable.name)")
    names = [name for name in names if name in known.aims.wanted.limits]
    doubts = [known.may_fail(x) & (FAILURE in known.hazards_of(name)) for name in names]
    by_results = [trial.breaks(known.hazards_of(name))[::2].sum(axis=0) for name in names]
    expected = WORDS[np.maximum(by_results, doubts)]
    shown = tab.js(
        f"{x.tolist()}.map((x) => {{ show(x); update();"
        " return [...document.querySelectorAll('small.limit b')].map((b) => b.textContent.slice(2)); })"
    )
    assert len(names) == len(known.aims.wanted.limits)
    for name, ours, theirs in zip(names, np.transpose(shown), expected, strict=True):
        assert ours.tolist() == theirs.tolist(), name
    return dict(zip(names, map(set, expected), strict=True))


def graded_model():
    """y and z, of two numbers and two categories. `life` is known only up to 1.2."""
    x = np.array(list(product(*[np.linspace(0, 1, 3)] * 2, *[range(3)] * 2)), float)
    model, z = (exact_model(f, x)[0] for f in (lambda a, b, c, d: a + b, lambda a, b, c, d: a - b + c / 4))
    outputs = [
        model.responses[0],
        replace(z.responses[0], variable=Variable("z", "Sag <b>", "mm")),
        replace(model.responses[0], variable=Variable("life", horizon=(-5, 1.2))),
    ]
    outputs = [replace(each, interval=replace(each.interval, by_level=np.zeros(8))) for each in outputs]
    inputs = [*model.inputs[:2], *(Variable(name, levels=GRADES) for name in ("x3", "x4"))]
    return replace(model, inputs=inputs, outputs=outputs, domain=fit_domain(x, [0, 0, 3, 3], scattered(x)))


def test_every_kind_of_limit_gets_the_librarys_verdict(tab, opened):
    cases = {
        "price": (Lookup("x3", dict(zip(GRADES, (1.0, 2.0, 4.0), strict=True))).text, {"max": 3}),
        "cost": ("price * y + z ^ 2", {"min": 1, "max": 3}),
        "total": ("x1 + x2", {"min": 0.3, "max": 0.3}),
        "banned": ("x3 in ('S235', '</script>') and not 0.2 < x1 <= 0.6", {"max": 0}),
        "alike": ("(x3 == x4) + (x4 != 'S355' or x1 == 0.1)", {"max": 1}),
        "hot": ("y * (z >= 0.1)", {"max": 0.9}),
        "root": ("sqrt(z) + log(y)", {"min": 0}),
        "rate": ("1 / life", {"min": 0.9}),
        "left": ("+life - -y", {"min": 2.5}),
        "wave": ("sin(life)", {"max": 0.8}),
        "constant": ("2 * pi", {"max": 7}),
    }
    cases |= {f"of_{name}": (f"{name}(y + 0.1) - z", {"max": 0.6}) for name in ONE_ARGUMENT}
    cases |= {f"of_{name}": (f"{name}(y, z, 0.7)", {"min": 0.4, "max": 1}) for name in MANY_ARGUMENTS}
    limits = {"y": {"min": 0.5, "max": 1.5}, "z": {"min": 0.2, "max": 0.2}, "life": {"min": 1.1}}
    limits |= {"x1": {"max": 0.7}} | {name: limit for name, (_, limit) in cases.items()}
    known = opened(limits, graded_model(), {name: text for name, (text, _) in cases.items()})
    random = np.random.default_rng(0)
    x = np.hstack([random.uniform(-0.05, 1.05, (120, 2)), random.integers(3, size=(120, 2))])
    seen = assert_agrees(tab, known, np.vstack([x, [0.1, 0.2, 1, 1]]))
    assert all(seen[name] == {*WORDS} for name in ("y", "life", "cost", "hot", "root", "rate", "left"))
    assert all(seen[name] == {"holds", "broken"} for name in ("x1", "price", "total", "banned", "alike"))
    tab.fill("#input0", "1")
    tab.fill("#input1", "0.75")
    assert {">1.2", "0 to 0.8333", ">2.95", "1.75"} <= {*texts(tab, "output")}
    assert "Limit: exactly 0.2 mm ✗ broken" in texts(tab, "small.limit")
    tab.fill("#input1", "0.25")
    assert "Limit: at least 2.5 ? uncertain (a bound cannot show that it is met)" in texts(tab, "small.limit")


def test_each_reading_has_its_limit_and_both_settings_have_a_verdict(tab, opened):
    opened({"y": {"max": 1.2}, "sum": {"min": 0.5, "max": 3}}, expressions={"sum": "2 * y + x3 - 0.5"})
    assert texts(tab, "small.limit") == ["Limit: at most 1.2 ✓ holds", "Limit: 0.5 to 3 ✓ holds"]
    assert texts(tab, "output") == ["1 (0.9 to 1.1)", "2 (1.8 to 2.2)"]
    assert tab.of("#overall") == "✓ This setting meets both limits."
    tab.click("#keep")
    tab.fill("#input0", "1")
    assert tab.of("#overall") == "✗ This setting breaks the limit on y, and may break the limit on sum."
    assert tab.of(".beside") == "kept 1 (0.9 to 1.1) ✓ holds, change +0.5"
    tab.click("#swap")
    assert tab.of("#kept-overall").startswith("✗ The kept setting breaks") and "meets" in tab.of("#overall")
    tab.fill("#input2", "1.5")
    assert tab.of("small.limit") == "Limit: at most 1.2 ? uncertain (no data here)"
    tab.fill("#input2", "")
    assert not tab.of("#overall") and not tab.count("small.limit b")


def heights(tab, selector):
    """In the first chart, from its foot, as shares of the frame."""
    top, height = (tab.of("#controls svg rect", f"getBBox().{key}") for key in ("y", "height"))
    y, own = (tab.of(f"#controls svg {selector}", f"getBBox().{key}") for key in ("y", "height"))
    return 1 - (y + own / 2 - top) / height


def window(held=(), following=(), case=(), **ranges):
    parts = {"ranges": ranges, "held": dict(held), "following": following, "case": case}
    return {"kind": "window", "chance": 0.9} | parts


def test_charts_draw_the_limit_and_the_window_and_have_a_key(tab, opened):
    opened({"y": {"max": 1.3}}, more=[window(x1=[0.25, 0.75], x2=[0.4, 0.5], x3=[0.3, 0.6])])
    assert heights(tab, "path.limit") == pytest.approx((1.3 - 0.4) / 1.2, abs=1e-3)
    assert texts(tab, "text.limit") == ["max 1.3"] * 3 and tab.count("#controls .window.filling") == 3
    for area, sides in (("#controls svg", [0.5, 1]), ("#map-area > g", [0.5, 0.1])):
        sizes = [
            tab.of(f"{area} .window", f"getBBox().{key}") / tab.of(f"{area} rect", f"getBBox().{key}")
            for key in ("width", "height")
        ]
        assert sorted(sizes) == pytest.approx(sorted(sides), abs=1e-3)
    assert texts(tab, "#chart-key span")[:4] == ["prediction", "90% interval", "this setting", "limit"]
    assert all(
        "operating window" in tab.of(key) and "90%" in tab.of(key) for key in ("#chart-key", "#map .legend")
    )
    assert tab.of("#note0") == "runs cover 0 to 1; window 0.25 to 0.75"
    opened({"y": {"max": 50}, "x2": {"min": 0.2}})
    assert texts(tab, "text.limit") == ["max 50 ↑"] * 3 and tab.count("#controls path.limit") == 1
    assert heights(tab, "circle") == pytest.approx(0.5, abs=1e-3) and not tab.count("text.log")
    opened({"y": {"max": 3}}, exact_model(lambda a, b, c: 1.1 + 98.8 * a * a)[0])
    assert heights(tab, "path.limit") == pytest.approx(np.log10(3) / 2, abs=1e-3) and tab.count("text.log")


def shades(tab, places):
    """At these shares of the map's width and height."""
    return tab.js(
        f"{np.asarray(places).tolist()}.map(([u, v]) => {{"
        " const box = document.querySelector('#map-area > g rect').getBBox();"
        " const point = new DOMPoint(box.x + u * box.width, box.y + (1 - v) * box.height);"
        " return [...document.querySelectorAll('#map .cells path')].find((p) => p.isPointInFill(point))"
        "?.getAttribute('class'); })"
    )


def map_over(tab, across, up):
    tab.choose("#map-across", across)
    tab.choose("#map-up", up)
    settle(tab)


def click_map(tab, across, up):
    tab.of("#map-area", "scrollIntoView({block: 'end'})")
    box = tab.of("#map-area > g rect", "getBoundingClientRect().toJSON()")
    tab.click_at(box["left"] + across * box["width"], box["bottom"] - up * box["height"])
    settle(tab)


PLACES = np.random.default_rng(1).uniform(0.02, 0.98, (200, 2))


def assert_shaded(tab, beyond, margin=0.03):
    """`beyond` is by place, how far past the limit its prediction is."""
    clear = np.abs(np.abs(beyond) - HALF_WIDTH) > margin
    expected = WORDS[np.digitize(beyond, [-HALF_WIDTH, HALF_WIDTH])][clear]
    assert shades(tab, PLACES[clear]) == expected.tolist() and {*expected} == {*WORDS}


def test_the_map_shades_the_slice_through_the_setting_and_moves_it(tab, opened):
    opened({"y": {"max": 1.2}}, exact_model(lambda a, b, c: a + 0.5 * b + 0.7 * c)[0])
    assert tab.of("#map-caption").startswith("Where all limits hold, with x2 = 0.5.")
    map_over(tab, "x1", "x2")
    assert_shaded(tab, PLACES @ [1, 0.5] + 0.35 - 1.2)
    tab.fill("#input2", "0.9")
    map_over(tab, "x2", "x1")
    assert_shaded(tab, PLACES @ [0.5, 1] + 0.63 - 1.2)
    tab.click("#keep")
    click_map(tab, 0.2, 0.1)
    assert tab.count("#map circle.kept") == 1
    assert typed(tab) == ["0.1", "0.2", "0.9"] and "meets" in tab.of("#overall")
    tab.of("#map-area", "focus()")
    for key in ("ArrowUp", "ArrowRight", "ArrowRight"):
        tab.press(key)
    settle(tab)
    assert typed(tab) == ["0.12", "0.24", "0.9"]
    frame, here = (
        tab.of(f"#map-area > g {e}", "getBoundingClientRect().toJSON()") for e in ("rect", ".here:not(.kept)")
    )
    assert (here["left"] + here["width"] / 2 - frame["left"]) / frame["width"] == pytest.approx(
        0.24, abs=0.01
    )
    tab.click("#undo")
    assert typed(tab) == ["0.5", "0.5", "0.9"]
    tab.fill("#input2", "2")
    settle(tab)
    assert not tab.count("#map circle.kept")
    assert set(shades(tab, PLACES)) == {"outside"} and "outside the data" in tab.of("#map .legend")


def test_without_limits_the_map_shows_a_response(tab, opened):
    opened({})
    assert not tab.of("#overall") and tab.of("#map-caption").startswith("Predicted y, with x3 = 0.5.")
    assert shades(tab, [[0.05, 0.05], [0.5, 0.5], [0.9, 0.1], [0.95, 0.95]]) == [f"shade{k}" for k in "0336"]
    assert tab.of("#map .legend span:nth-child(4)") == "0.857 to 1.14"


def test_the_map_takes_levels_and_finds_an_equalitys_line(tab, opened):
    opened({"z": {"max": 0.3}}, graded_model(), query="x2=0.5")
    map_over(tab, "x3", "x1")
    assert shades(tab, [[0.17, 0.55], [0.5, 0.55], [0.83, 0.55]]) == WORDS.tolist()
    click_map(tab, 0.9, 0.2)
    assert tab.of("#input2", "selectedOptions[0].text") == GRADES[2] and typed(tab)[0] == "0.2"
    opened({"area": {"min": 0.21, "max": 0.21}}, expressions={"area": "x1 * x2"})
    map_over(tab, "x1", "x2")
    column = np.array(shades(tab, [[0.61, v] for v in np.linspace(0.01, 0.99, 197)]))
    assert np.linspace(0.01, 0.99, 197)[column == "holds"].mean() == pytest.approx(0.21 / 0.61, abs=0.015)
    click_map(tab, 0.6, 0.34)
    assert np.prod([*map(float, typed(tab)[:2])]) == pytest.approx(0.21) and "meets" in tab.of("#overall")


def test_on_the_map_the_rest_of_a_mixture_follows(tab, opened):
    x = np.array([(a, b, 10 - a - b) for a in range(11) for b in range(11 - a)]) / 10
    opened({"y": {"min": 0.3}}, exact_model(lambda a, b, c: c, x)[0])
    map_over(tab, "x1", "x2")
    assert shades(tab, [[0.2, 0.2], [0.3, 0.4], [0.5, 0.4], [0.8, 0.8]]) == [*WORDS, "outside"]
    click_map(tab, 0.2, 0.3)
    assert typed(tab) == ["0.2", "0.3", "0.5"] and "x3 follows" in tab.of("#map-caption")


def test_a_limit_with_a_probability_is_judged_under_scatter(tab, opened):
    scatter = {"x1": {"normal": 0.03}, "x2": {"normal": "8%"}}
    known = opened({"y": {"max": 1.2, "probability": 0.99}}, scatter=scatter)
    for first, word in (
        (0.46, "holds"),
        (0.5, "uncertain"),
        (0.66, "uncertain"),
        (0.7, "broken"),
        (0.02, "uncertain"),
    ):
        tab.fill("#input0", str(first))
        settle(tab)
        trial = known.under_scatter(np.array([first, 0.5, 0.5]))
        breaks = trial.shares(known.hazards_of("y"))
        assert (
            word
            == WORDS[len(known.unproven(trial)) + (breaks[AT_BEST] > 0.01)]
            == tab.of("small.limit b")[2:]
        )
        if first == 0.66:
            said = re.search(r"99% of the time .* breaks it about (\d+)%", tab.of("small.limit"))
            assert float(said[1]) == pytest.approx(100 * breaks[AS_PREDICTED], abs=1.5)
    map_over(tab, "x1", "x2")
    middle = (np.abs(PLACES - 0.5) < 0.3).all(axis=1)
    beyond = PLACES.sum(axis=1) + norm.ppf(0.99) * np.hypot(0.03, 0.08 * PLACES[:, 1]) - 1.2
    assert_shaded(tab, np.where(middle, beyond, HALF_WIDTH))


RUNS = {"kind": "settings", "title": "Runs", "runs": ["r1", "r2"], "x": GRID[[3, 99]].tolist()}
RUNS |= {"actual": [[1.3], [None]]}


def test_nothing_typed_is_lost_to_load_or_back(tab, opened):
    opened({"y": {"max": 1.2}}, more=[RUNS])
    tab.click("nav a[href='#provenance']")
    tab.fill("#input0", "0,123")
    tab.fill("#input1", "1,250")
    mine = ["0,123", "1,250", "0.5"]
    tab.js("history.back()")
    tab.until("location.hash.startsWith('#what-if?x1=0%2C123') && history.length > 2")
    assert typed(tab) == mine
    tab.choose("#load", "r2")
    tab.choose("#load", "r1")
    assert tab.of("#overall") == "✓ This setting meets the limit. A run here broke the limit on y."
    tab.reload()
    assert typed(tab) == ["0", "0", "0.75"]
    tab.click("#undo")
    assert typed(tab) == mine and tab.of("#undo", "disabled")
    tab.js("location.hash = 'what-if?x1=0.9'")
    tab.until("fields[0].value === '0.9'")
    tab.click("#reset")
    for expected in (["0.9", "0.5", "0.5"], mine):
        tab.click("#undo")
        assert typed(tab) == expected


def library_and_page(fitted, tab, folder):
    fitted.report(folder / "report.html")
    tab.open((folder / "report.html").as_uri())
    settle(tab)
    return knowledge_of(fitted.model, fitted._stages.data, fitted._study)


@pytest.fixture(scope="module")
def lab():
    limits = {"cracked": {"max": 0.2}, "carbide": {"max": 0.05}, "cycles": {"min": 5e5}}
    return tundish.fit(
        sheet(), RESPONSES, optimise={"objectives": {"UTS": "maximise"}, "limits": limits}, **QUICK
    )


def test_a_laboratorys_chances_and_decades_are_judged_and_its_runs_described(tab, lab, tmp_path):
    known = library_and_page(lab, tab, tmp_path)
    assert [float(text) for text in typed(tab)] == lab.optimum.loc[0, ["temp", "cool"]].tolist()
    assert tab.count("#controls text.log") == 2 * 2 * 2 and tab.count("#controls .ticks") == 2 * 2
    best, *others = texts(tab, "#load optgroup option")
    assert best.startswith(f"Prediction, highest UTS: UTS = {lab.optimum['UTS_pred'][0]:.0f}")
    rows = sheet().iloc[:-2].drop(index=5)
    carbide, cycles = rows["carbide"].str.lstrip("<").astype(float), rows["cycles"].astype(float)
    met = rows[(rows["cracked"] == "pass") & (carbide <= 0.05) & (cycles >= 5e5)]
    said = [int(re.search(r"\[(\d+)\]$", text)[1]) for text in others if "met the limits" in text.lower()]
    (highest,) = (text for text in others if text.startswith("Actual run, highest UTS; met"))
    assert said == list(met.index + 1) and highest.endswith(f"[{pd.to_numeric(met['UTS']).idxmax() + 1}]")
    x = settings(80, 5).to_numpy()
    x = x[~lab.model.responses[0].lacks(x)]  # only UTS has gaps, and it has no limit
    assert all(seen == {*WORDS} for seen in assert_agrees(tab, known, x).values())


@pytest.mark.parametrize("limits", [{"y": {"max": 5}, "a": {"max": 2}}, None])
def test_no_limit_on_a_result_holds_where_runs_fail(tab, tmp_path, limits):
    """Runs fail on an island, so solved ones lie all around it."""
    runs = pd.DataFrame(product(*[np.linspace(0, 1, 9)] * 2), columns=["a", "b"])
    runs["y"] = (runs["a"] + runs["b"]).where(np.hypot(runs["a"] - 0.5, runs["b"] - 0.5) > 0.2, -999)
    aims = {"optimise": {"objectives": {"y": "minimise"}, "limits": limits}} if limits else {}
    known = library_and_page(tundish.fit(runs, ["y"], failure_codes=[-999], **aims, **QUICK), tab, tmp_path)
    map_over(tab, "a", "b")
    radii, shaded = np.hypot(*(PLACES - 0.5).T), np.array(shades(tab, PLACES))
    assert {*shaded[radii < 0.12]} == {"failing"} and "failing" not in shaded[radii > 0.26]
    assert "runs fail" in tab.of("#map .legend")
    doubted = "? uncertain (a run may give no result)"
    for a, overall, verdict in [
        ("0.5", "✗ This setting has had a run that failed", doubted),
        ("0.52", "✗ This setting lies where runs fail", doubted),
        ("0.7", "? This setting lies where runs may fail", doubted),
        ("0.9", "✓ This setting meets both limits." if limits else "", "✓ holds"),
    ]:
        tab.fill("#input0", a)
        tab.fill("#input1", "0.5")
        assert tab.of("#overall").startswith(overall) and bool(tab.of("#overall")) == bool(overall)
        said = [f"Limit: at most 5 {verdict}", "Limit: at most 2 ✓ holds"]
        assert texts(tab, "small.limit") == (said if limits else [])
    if limits:
        assert assert_agrees(tab, known, PLACES) == {"y": {"holds", "uncertain"}, "a": {"holds"}}


def test_an_optimum_whose_check_failed_is_in_no_window_and_the_panel_says_so(tab, tmp_path):
    def simulate(a, b):
        return {"y": np.nan if a > 0.9 and 0.15 < b < 0.25 else a + 0.5 * b, "z": a + 2 * b}

    fitted = tundish.fit(
        factors={name: {"range": [0, 1]} for name in "ab"},
        design={"method": "latin_hypercube", "runs": 12},
        responses=["y", "z"],
        simulator=simulate,
        missing="drop",
        optimise={"objectives": {"y": "maximise"}, "limits": {"z": {"max": 1.4}}},
        **QUICK,
    )
    assert not len(fitted._stages.data.failed) and "its check run failed" in fitted.summary
    window = fitted.window
    assert not window["design"].between(window["low"], window["high"]).all()
    assert "failed runs" in {*window["high_set_by"]} and "too near a limit or a failed run" in fitted.summary
    library_and_page(fitted, tab, tmp_path)
    assert "This setting has had a run that failed" in tab.of("#overall")


def test_the_edge_of_failure_is_the_librarys_over_decades_levels_and_properties(tab, opened):
    random, grades = np.random.default_rng(0), Catalogued(3)
    grades.table = [(200.0, 350.0, 900.0)]
    x = np.hstack([10 ** random.uniform(-3, 0, (150, 2)), random.integers(3, size=(150, 2))])
    has_failed = np.log10(x[:, 0] / x[:, 1]) + x[:, 2] / 2 - (x[:, 3] == 1) > 0.5
    edge = fit_boundary(x[:70], has_failed[:70], [0, 0, grades, 3])
    assert edge.encoding.floor.any() and edge.encoding.tables
    opened({"y": {"max": 9}}, graded_model(), more=[{"kind": "failures"} | panel_failures(edge)])
    x[-1, 0] = 0  # below the logarithm's floor
    assert tab.js(f"{x.tolist()}.map(depthAt)") == pytest.approx(edge.depth(x), rel=1e-5, abs=1e-5)


def warming(power, loss):
    time = np.linspace(0, 3600, 25)
    return {"time": time, "T": power / loss * -np.expm1(-loss * time / 1200)}


def test_a_crossing_is_checked_by_its_curve_and_a_calibration_shows_its_measurements(tab, tmp_path):
    when, rows = "when(T >= 300)", np.random.default_rng(0).uniform([300, 1], [900, 2], (16, 2))
    table = pd.concat(pd.DataFrame({"power": p, "loss": k} | warming(p, k)) for p, k in rows)
    measured = pd.DataFrame(warming(600, 1.5))[1:]
    measured["T"] += np.random.default_rng(1).normal(0, 2, len(measured))
    measured.to_csv(tmp_path / "measured.csv", index=False)
    fitted = tundish.fit(
        table,
        ["T", when],
        along="time",
        optimise={
            "objectives": {"power": "minimise"},
            "limits": {when: {"max": 3000}, "max(T)": {"max": 500}},
        },
        calibrate={"measured": str(tmp_path / "measured.csv"), "unknowns": ["loss"], "known": {"power": 600}},
        **QUICK,
    )
    known = library_and_page(fitted, tab, tmp_path)
    tab.choose("#load", "Best fit to the measurements at power = 600 [c1]")
    settle(tab)
    dots = np.array(
        re.findall(r"M([\d.]+),([\d.]+)", tab.of(".station .measured", "getAttribute('d')")), float
    )
    curve = np.array(
        re.findall(r"([\d.]+),([\d.]+)", tab.of(".station .curve", "getAttribute('points')")), float
    )
    assert len(dots) == len(measured) and np.corrcoef(dots[:, 1], measured["T"])[0, 1] < -0.99999
    assert np.abs(np.interp(dots[:, 0], *curve.T) - dots[:, 1]).max() < 4 and "measured" in tab.of(
        "#chart-key"
    )
    assert tab.of("#note2").endswith("The dots were measured at power = 600.")
    tab.fill("#input0", "700")
    assert tab.of("#note2").endswith("power = 600, which is not the setting on the screen.")
    x = np.random.default_rng(2).uniform(rows.min(axis=0), rows.max(axis=0), (100, 2))
    assert {"holds", "broken"} <= assert_agrees(tab, known, x)[when]
    ours = tab.js(f"{x.tolist()}.map((x) => outlookAt(x).bands[0]).map((b) => [b.value, b.low, b.high])")
    theirs = np.array(known.forecast(x))[..., 0].T
    assert np.allclose(ours, theirs) and not np.allclose(theirs[:, 0], fitted.model.evaluate(x).value[:, 0])


def test_the_map_fits_a_phone_and_is_printed_with_its_key(opened, tab, tmp_path):
    wide = np.column_stack([10 ** (3 * GRID[:, 0]), GRID[:, 1:]])
    opened({"y": {"max": 1.2}}, exact_model(lambda a, b, c: a / 1000 + b, wide)[0])
    with tab.resized(PHONE):
        tab.reload()
        map_over(tab, "x1", "x2")
        assert tab.js("document.documentElement.scrollWidth <= innerWidth && innerWidth < 420")
        click_map(tab, 2 / 3, 0.8)
        assert typed(tab)[:2] == ["100", "0.8"]
    (tmp_path / "page.pdf").write_bytes(tab.pdf())
    text = " ".join(subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True).split())
    for words in ("x1, log scale", "a limit is broken", "with x3 = 0.5", "meets the limit", "at most 1.2"):
        assert words in text
    assert "Click the map" not in text


def test_a_studys_own_window_is_marked_on_a_page_whose_ids_are_unique(tab, tmp_path):
    runs = pd.DataFrame(np.random.default_rng(0).random((16, 2)).round(2), columns=["a", "b"])
    aims = {"objectives": {"y": "minimise"}, "limits": {"y": {"max": 1.2}}}
    fitted = tundish.fit(runs.assign(y=runs["a"] + runs["b"]), ["y"], optimise=aims, **QUICK)
    fitted.report(tmp_path / "report.html")
    tab.open((tmp_path / "report.html").as_uri())
    settle(tab)
    ids = tab.js("[...document.querySelectorAll('[id]')].map((e) => e.id)")
    assert len(ids) == len(set(ids)) and "operating-window" in ids
    assert tab.of("#note0").endswith("window {:g} to {:g}".format(*fitted.window.loc[0, ["low", "high"]]))


def windows_drawn(tab):
    """By input's first chart, and then for the map: left, right, foot and top, as shares of the frame."""
    settle(tab)
    found = tab.js(
        "[...charts.map(([svg]) => svg), byId('map-area')].map((svg) => {"
        " const [f, w] = ['rect', '.window.outline'].map((e) => svg.querySelector(e)?.getBBox());"
        " return w ? [...[w.x, w.x + w.width].map((x) => (x - f.x) / f.width),"
        " ...[w.y + w.height, w.y].map((y) => 1 - (y - f.y) / f.height)] : null; })"
    )
    return [own and [round(share, 2) + 0 for share in own] for own in found]


def test_the_window_is_drawn_only_where_every_other_input_is_in_it(tab, opened):
    own = window({"x3": "S355"}, x1=[0.2, 0.4], x2=[0.1, 0.3])  # x4 stands for a block
    opened({"y": {"max": 1.2}}, graded_model(), more=[own], query="x1=0.9&x2=0.2&x3=S355")
    map_over(tab, "x2", "x3")
    assert windows_drawn(tab) == [[0.2, 0.4, 0, 1], None, None, None, None]
    assert all("outside the operating window in x1." in tab.of(e) for e in ("#window-note", "#map-caption"))
    assert "operating window" not in tab.of("#map .legend")
    tab.click("#to-window")
    assert typed(tab)[:3] == ["0.3", "0.2", "1"] and "is inside" in tab.of("#window-note")
    assert tab.of("#load", "selectedOptions[0].text") == "Middle of the operating window"
    tab.choose("#input3", GRADES[2])
    level, box = [0.33, 0.67, 0, 1], [0.1, 0.3, 0.33, 0.67]
    assert windows_drawn(tab) == [[0.2, 0.4, 0, 1], [0.1, 0.3, 0, 1], level, [0, 1, 0, 1], box]
    tab.choose("#input2", "S235")
    assert windows_drawn(tab) == [None, None, level, None, box] and tab.of("#note2") == "window only at S355"
    map_over(tab, "x1", "x2")
    assert windows_drawn(tab)[-1] is None and "window in x3." in tab.of("#map-caption")


def test_a_window_with_an_input_that_follows_is_drawn_as_the_others_allow(tab, opened):
    x = np.array([(a, b, 10 - a - b) for a in range(11) for b in range(11 - a)]) / 10
    own = window(following=["x3"], x1=[0.1, 0.3], x2=[0.2, 0.4], x3=[0.3, 0.7])
    opened({"y": {"min": 0.1}}, exact_model(lambda a, b, c: c, x)[0], more=[own])
    tab.choose("#load", "Middle of the operating window")
    assert typed(tab) == ["0.2", "0.3", "0.5"]
    map_over(tab, "x1", "x2")
    assert windows_drawn(tab)[-1] == [0.1, 0.3, 0.2, 0.4]
    corners = np.reshape(tab.js("windowIn(onScreen(), [2, 0]).cells"), (-1, 2, 2))
    second = 1 - corners.sum(axis=2)  # x2 makes up the sum, so the window is a parallelogram
    assert second.min() > 0.2 - 1e-9 and second.max() < 0.4 + 1e-9
    assert 0.85 * 0.04 < np.diff(corners, axis=1).prod(axis=2).sum() <= 0.04
    tab.fill("#input2", "0.6")
    assert typed(tab) == ["0.2", "0.3", "0.6"] and "add up to 1" in tab.of("#flag")
    assert "x3 must follow the others" in tab.of("#window-note")
    own = window(following=["x1"], x1=[0.3, 0.7], x2=[0.3, 0.7], x3=[0.2, 0.4])
    opened({"area": {"min": 0.21, "max": 0.21}}, expressions={"area": "x1 * x2"}, more=[own])
    tab.click("#to-window")
    assert typed(tab) == ["0.42", "0.5", "0.3"] and windows_drawn(tab)[:3] == [None, None, [0.2, 0.4, 0, 1]]


def test_each_case_has_its_own_window_and_a_log_factor_its_scale(tab, tmp_path):
    random = np.random.default_rng(0)
    runs = pd.DataFrame({"a": np.geomspace(1, 16, 20).round(2), "load": random.random(20).round(2)})
    fitted = tundish.fit(
        runs.assign(y=runs["a"] / 16 + runs["load"]),
        ["y"],
        factors={"a": {"range": [1, 16], "scale": "log"}, "load": {"range": [0, 1]}},
        design={"method": "latin_hypercube", "runs": 20},
        optimise={
            "objectives": {"a": "maximise"},
            "limits": {"y": {"max": 1}},
            "for_each": {"load": [0.3, 0.6]},
        },
        **QUICK,
    )
    library_and_page(fitted, tab, tmp_path)
    ranges = fitted.window.query("input == 'a'")[["low", "high"]].to_numpy(float)
    for load, ends in zip((0.3, 0.6), ranges, strict=True):
        tab.choose("#load", f"Middle of the operating window for load = {load}")
        assert windows_drawn(tab)[0][:2] == pytest.approx(np.log(ends) / np.log(16), abs=0.006)
        assert "is inside" in tab.of("#window-note")
    tab.fill("#input1", "0.45")
    assert not any(windows_drawn(tab)) and "no operating window for this load" in tab.of("#window-note")
    tab.fill("#input0", "4")
    assert float(tab.of("#slider0", "value")) == pytest.approx(0.5) and "a, log scale" in tab.of("#map-area")


def test_a_loaded_run_and_the_maps_choices_outlast_reload_undo_and_swap(tab, opened):
    repeated = RUNS | {
        "runs": ["r1", "r2", "r3"],
        "x": GRID[[3, 99, 3]].tolist(),
        "actual": [[1.3], [2], [1.4]],
    }
    opened({"y": {"max": 1.2}}, more=[repeated])
    tab.choose("#load", "r3")
    tab.choose("#map-layer", "y")
    map_over(tab, "x3", "x1")
    tab.click("#keep")
    for away, back in (("#keep", None), ("#reset", "#undo"), ("#reset", "#swap")):
        tab.click(away)
        tab.reload()
        if back:
            tab.click(back)
        assert tab.of("#load", "selectedOptions[0].text") == "r3" and "a run here gave 1.4" in tab.of(
            ".beside"
        )
    tab.open(tab.js("location.href"))
    assert texts(tab, "#map option:checked") == ["y", "x3", "x1"] and "a run here gave" in tab.of(".beside")


@pytest.mark.parametrize(
    "levels",
    [("PA6 ‹dry› WWWW", "PA66 & GF30 MMMM", "聚丙烯聚丙烯聚丙烯"), [f"Polyamide grade {k}" for k in "ABC"]],
)
def test_long_levels_do_not_collide_and_a_phone_keeps_every_reading_in_sight(tab, opened, levels):
    model = graded_model()
    inputs = [*model.inputs[:2], *(replace(each, levels=tuple(levels)) for each in model.inputs[2:])]
    opened({"y": {"max": 1.2}, "z": {"max": 0.1}, "life": {"min": 0.5}}, replace(model, inputs=inputs))
    map_over(tab, "x3", "x4")
    for boxes in tab.js(
        "[charts[2][0], byId('map-area')].map((svg) => [...svg.querySelectorAll('.label, [transform]')]"
        ".map((e) => e.getBoundingClientRect()).map((b) => [[b.left, b.top], [b.right, b.bottom]]))"
    ):
        starts, ends = np.transpose(boxes, (1, 0, 2))
        assert ((starts[:, None] < ends) & (starts < ends[:, None])).all(axis=2).sum() == len(boxes)
    named = texts(tab, "#controls > :nth-child(3) svg:first-of-type .label")
    assert named and len(set(named)) == len(named)
    with tab.resized((375, 667)):
        tab.click("#keep")
        tab.fill("#input0", "0.9")
        tab.of("#input3", "scrollIntoView()")
        assert 0 < tab.of("#flags", "getBoundingClientRect().bottom") < 667 / 3
        assert tab.of("#brief", "scrollHeight") <= tab.of("#brief", "clientHeight") + 1
        assert texts(tab, "#brief > *")[:4] == ["y", "1.4 (1.3 to 1.5)", "✗", "+0.4"]
        assert tab.count("#brief > *") == 3 * 4
