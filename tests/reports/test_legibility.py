"""What readers see of awkward labels, large values and uneven levels."""

import re
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest

import tundish
from paper_pages import compiled, needs_latex
from tundish.api.report import exhibited
from tundish.common.wording import in_full, number
from tundish.data.dataset import Variable
from tundish.doe.classical.experiment import FactorAxis
from tundish.doe.classical.pictures import swing
from tundish.plots import classical
from tundish.plots.accuracy import model_errors
from tundish.plots.effects import sobol_bars
from tundish.plots.style import styled, wrapped
from tundish.report.columns import with_raised_powers
from tundish.report.exhibits import Exhibits, HeldExhibits
from tundish.report.formats import labelled, shown
from tundish.report.journal.latex_text import latex_text

QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}}
MARKS = "\u0307\u0308\u0304\u0305\u0302\u0303\u20d7"
SYMBOLS = "Å\u212b‰∆∞±·′″℃℉Ω\u2126µ∅⌀Ø∂∇∑∝∼≡⊥∥ℓħϕϵϑ½⅓ⁿᵀₐₓᵢᵧ₊₋⁽⁾Α㎛⇌"


@pytest.mark.slow
@needs_latex
def test_marked_letters_and_engineers_symbols_compile(tmp_path):
    marked = ["".join(letter + mark for mark in MARKS) for letter in "aimxQεγσθΩΔ"]
    texts = [*marked, *SYMBOLS, "ε\u0304\u0307", "x" * 9 + "ε\u0307" * 12]
    Exhibits(tmp_path, tmp_path).table("signs", pd.DataFrame({"ε\u0307": texts}), " ".join(texts))
    assert compiled([tmp_path / "signs.tex"], "two", tmp_path).is_file()


def test_a_mark_is_set_over_its_own_letter():
    assert latex_text("ε\u0307 Q\u0307 v\u20d7") == r"$\dot{\varepsilon}$ \.{Q} $\vec{\mbox{v}}$"


def column(values, **options):
    return shown(pd.DataFrame({"x": values}), {}, **options).column(0)


def test_large_estimates_keep_only_their_significant_figures():
    assert [number(value) for value in (2022068.4, 1e-5, 999.6, 2022068)] == [
        "2.02e+06",
        "1e-05",
        "1000",
        "2022068",
    ]
    assert in_full(2022068.4) == "2022068"
    assert column([12602615.2, 1.35224e11, -5e9, -36731.86]) == [
        "1.260×10⁷",
        "1.352×10¹¹",
        "−5.000×10⁹",
        "−3.673×10⁴",
    ]
    assert column([1e-6, 1e-5, 1e-4]) == ["1×10⁻⁶", "1×10⁻⁵", "1×10⁻⁴"]
    assert column([12345678, 5]) == column([12345678.0, 5.0]) == ["12345678", "5"]


@pytest.mark.parametrize(("offset", "step"), [(2e6, 100.3), (2e9, 100.3), (4e14, 1.003e9)])
def test_large_values_far_from_zero_are_told_apart(offset, step):
    values = offset + step * np.arange(1, 6)
    assert len({*column(values, spans=[(values[0], values[-1])])}) == 5


def test_terms_and_units_have_no_raw_syntax():
    variables = {name: Variable(name) for name in ("Load", "Mg+Si", "a, b", "Tool")}
    terms = ["Load^2", "Tool[x:1]:Load", "Mg+Si^2", "a, b:Load", "Mg+Si", "Error"]
    wanted = ["Load²", "Tool[x:1] × Load", "(Mg+Si)²", "a, b × Load", "Mg+Si", "Error"]
    assert [labelled(term, variables) for term in terms] == wanted
    assert labelled("ln(Load):Mg+Si", variables, in_equation=True) == "ln(Load) × (Mg+Si)"
    units = ["m^-2", "W m^(-1)", "m^3/h", "MPa m^0.5", "m^1/2"]
    assert [*map(with_raised_powers, units)] == ["m⁻²", "W m⁻¹", "m³/h", "MPa m^0.5", "m^1/2"]


def assert_apart(figure, axis):
    figure.settle_layout()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in axis.get_ticklabels()]
    assert len(boxes) > 2 and not any(one.overlaps(other) for one, other in pairwise(boxes))


@pytest.mark.parametrize("levels", [[0.5, 5, 45], [1e-6, 1e-5, 1e-4], [0, 1, 50], [25, 50, 100]])
def test_few_levels_are_ticked_at_their_values_and_apart(levels):
    with styled():
        effect = classical.MainEffect(Variable("a"), np.array(levels, float), np.arange(3.0))
        figure = classical.main_effects([effect] * 5, "y", 1)
        assert_apart(figure, axis := figure.axes[0].xaxis)
    assert [float(label.get_text().replace("−", "-")) for label in axis.get_ticklabels()] == levels


def test_wrapped_labels_stay_apart_and_keep_their_unit():
    names = [f"Peak sintering temperature at the wall of die {k}" for k in range(8)]
    shares = dict.fromkeys(map("".join, product(("first_order", "total"), ("", "_low", "_high"))), 0.1)
    with styled():
        figure = sobol_bars(pd.DataFrame({"response": "y", "input": names, **shares}), [Variable("y")])
        assert_apart(figure, figure.axes[0].yaxis)
    assert wrapped(f"{names[0]} (°C)", 14).endswith("…\n(°C)")


def test_no_common_power_of_ten_lies_over_an_axis_title():
    scores = pd.DataFrame({"response": "y", "scheme": "row", "model": [*"ab"], "rmse": [1.5e13, 3e13]})
    with styled():
        figure = model_errors(scores, {Variable("y"): ("rmse", "RMSE")}, {"row": "A new run"})
        assert_apart(figure, axis := figure.axes[0].xaxis)
    assert not axis.get_offset_text().get_text()
    assert [float(own.get_text()) for own in axis.get_ticklabels()] == pytest.approx(axis.get_ticklocs())


@pytest.mark.parametrize("levels", [(1, 2, 3), (1, 2, 5), (0.5, 5, 45)])
def test_the_swing_is_the_length_of_lagranges_weights(levels):
    x = np.linspace(levels[0], levels[-1], 999)
    weights = [np.prod([(x - b) / (a - b) for b in levels if b != a], axis=0) for a in levels]
    found = swing(FactorAxis(Variable("a"), np.array(levels, float)))
    assert found == pytest.approx(np.linalg.norm(weights, axis=0).max(), rel=0.01)


def exhibits_of(runs, **keys):
    fitted = tundish.fit(runs, ["y"], **keys, **QUICK)
    with fitted._stages.at_work():
        exhibits = exhibited(fitted._results, HeldExhibits)
    return exhibits, {entry["name"]: entry for entry in exhibits.entries if "name" in entry}


@pytest.mark.slow
def test_a_parabola_through_uneven_levels_is_neither_drawn_nor_trusted():
    runs = pd.DataFrame(product((1, 2, 3), (25, 50, 100), (0.5, 5, 45)), columns=["a", "b", "d"])
    noise = np.random.default_rng(0).normal(0, 0.01, len(runs))
    y = np.log(runs["d"]) - (runs["a"] - 2) ** 2 - (runs["b"] / 50 - 1) ** 2 + noise
    exhibits, named = exhibits_of(runs.assign(y=y), units={"y": "m^-2"})
    text = " ".join(entry.get("text", "") for entry in exhibits.entries)
    assert "is drawn along d (0.5, 5 and 45)" in text and "has a maximum" not in text
    (ax, bar) = exhibits.drawn["surface_1_y"].axes
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()) == ("a", "b", "Held at d = 5")
    assert bar.get_ylabel() == "y (m⁻²)" and "m^-2" not in text
    rows = {row[1]: row[2] for row in named["stationary_point"]["rows"]}
    assert "not to be trusted" in rows["Kind"] and "Eigenvalue 3" in rows and "Predicted response" not in rows
    assert [row[1] for row in named["inputs"]["rows"]] == ["a", "b", "d"]


@pytest.mark.slow
def test_partial_aliases_are_said_once_and_kept_in_the_csv_file():
    signs = np.array([1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1])
    x = np.array([*(np.roll(signs, k) for k in range(11)), -np.ones(11)])[:, :7]
    runs = pd.DataFrame(x, columns=[*"abcdefg"])
    exhibits, named = exhibits_of(runs.assign(y=x @ range(7) + np.random.default_rng(0).normal(size=12)))
    anova = named["anova"]
    assert "Aliased with" not in anova["header"] and anova["caption"].count("partly aliased") == 1
    assert re.search(rb"\w:\w \(partly\)", exhibits.content(exhibits.tables / "anova.csv"))
