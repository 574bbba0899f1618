"""Whole pages are read for the slips that splicing names into sentences makes, and for private words."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tundish
from tundish.common.locations import PAPERS
from tundish.report.page import render
from tundish.report.shares import POINTER
from tundish.simulators.terms import terms_in

QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}}
NOUNS = "run|row|round|seed|input|level|setting|curve|check|constant|case|node|reading|fold|group"
SLIPS = {
    "a doubled word": r"(?i)\b([a-z]+) \1\b",
    "a before a vowel": r"\b[Aa] (?!one\b|uni|us)[aeiouAEIO][a-z]",
    "an before a consonant": r"\b[Aa]n (?!h)[b-z](?<![eiou])[a-z]",
    "one of many": rf"(?<![\d.,/×-])(?<!to )\b1 (held-out |further |more )?({NOUNS})s\b",
    "many of one": rf"(?<![\d.,/-])\b([2-9]|\d\d+) (held-out |further |more )?({NOUNS})\b(?![-\w]| \d)",
    "stray punctuation": r" [,;:](?= )|[,;:][,;.]|(?<!\.)\.\.(?![.\d])|\(\)|\( | \)|\w \.(?!\w)|\w  \w",
    "a value that is none": r"\b(nan|None|inf)\b|\{\w+\}",
    "a private word": r"\b(PF|hypervolume|rim|voice|witness\w*|doubt|anchor\w*|unscaled|vouch|binds?)\b",
    "a code name": r"\b[a-z]+_[a-z_]+\b(?!\.csv)|(?<!\()\btrain(lm|gdx|scg|rp|br)\b",
    "a bare run ID": r"(?<!it is )(?<!search )\b(run|In) (p|s|at)\d+\b",
}
# Formulas, the terms that an effect is aliased with, and a note on a column of the user's table.
USES_NAMES = r"(?m)^(In (coded|actual) units|\w+ has no value in row).*"


def slips_in(text):
    text = re.sub(r"`[^`]*`", "KEY", re.sub(USES_NAMES, "", text))
    found = ((slip, match) for slip, pattern in SLIPS.items() for match in re.finditer(pattern, text))
    return [(slip, text[max(match.start() - 30, 0) : match.end() + 20]) for slip, match in found]


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        ("Scatter of of t", "a doubled word"),
        ("A alloy that was never run", "a before a vowel"),
        ("an grade", "an before a consonant"),
        ("The search's 1 runs", "one of many"),
        ("after 12 run.", "many of one"),
        ("It gave , with", "stray punctuation"),
        ("an error of nan mm", "a value that is none"),
        ("on its rim", "a private word"),
        ("comparison_each_row", "a code name"),
        ("In p5, y is 2", "a bare run ID"),
    ],
)
def test_each_kind_of_slip_is_found(text, slip):
    assert [name for name, _ in slips_in(text)] == [slip]


def page_text(fitted):
    """A line for each paragraph, caption and cell. Figures are not rendered."""
    page = render(fitted._study, fitted._exhibits.entries, fitted.model, {}, read=lambda path: b"")
    page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page[: page.index('id="provenance"')] + ">")
    page = re.sub(r"(?s)<table[^>]*>(?:(?!</tr>).)*Name in files.*?</table>", "", page)
    return "\n".join(filter(None, map(str.strip, html.unescape(re.sub(r"<[^>]*>", "\n", page)).splitlines())))


def sheet():
    """Outcomes, bounds, a gap, a rare level and scatter, far from zero. Labels begin with vowels."""
    random = np.random.default_rng(0)
    t, soak = random.uniform(0, 1, (2, 20))
    runs = {
        "t": t,
        "soak_time": 1e6 + soak,
        "alloy_code": ["rare", *random.choice(["A1", "B1"], 19)],
        "yield_mpa": np.r_[np.nan, (2e6 + t + soak)[1:]],
        "has_cracks": np.where(t > 0.6, "fail", "pass"),
        "oxide_um": [f"{each:.3f}" if each > 0.3 else "<0.3" for each in soak],
    }
    labels = {"soak_time": "Annealing time", "alloy_code": "Alloy", "yield_mpa": "Elastic limit"}
    return tundish.fit(
        runs,
        ["yield_mpa", "has_cracks", "oxide_um"],
        labels=labels | {"has_cracks": "Edge cracks", "oxide_um": "Oxide"},
        optimise={"objectives": {"t": "minimise"}, "limits": {"yield_mpa": {"min": 2000000.75}}},
        scatter={"t": {"normal": 0.05}, "soak_time": {"uniform": 0.05}},
        scatter_at=[{"t": 0.3, "soak_time": 1000000.45, "alloy_code": "A1"}],
        **QUICK,
    )


def l9():
    runs = pd.read_csv(Path(__file__).parents[2] / "examples/welding/weld.csv").iloc[:9, 1:8]
    runs.columns = ["arc_current", "Voltage", "Speed", "Gas", "d1", "d2", "d3"]
    return tundish.fit(
        runs,
        ["weld_depth"],
        inputs=list(runs.columns[:4]),
        replicates={"weld_depth": ["d1", "d2", "d3"]},
        signal_to_noise={"weld_depth": "larger"},
        labels={"arc_current": "Arc current", "weld_depth": "Depth"},
        **QUICK,
    )


def heated(wall_size, power):
    time = np.linspace(0, 10, 11)
    return {"time": time, "T_cold": 20 + power * (1 - np.exp(-time / wall_size))}


def curves():
    """A search of one run, a feature, an expression and a calibration."""
    record = pd.DataFrame(heated(2.5, 60))
    record["T_cold"] += np.random.default_rng(0).normal(0, 0.2, 11)
    return tundish.fit(
        factors={"wall_size": {"range": [1, 4]}, "power": {"range": [40, 90]}},
        design={"method": "latin_hypercube", "runs": 10},
        simulator={"function": heated, "along": "time"},
        responses=["T_cold", "max(T_cold)"],
        labels={"wall_size": "Insulation", "T_cold": "Outer temperature", "max(T_cold)": "Peak"},
        optimise={
            "expressions": {"cost": "wall_size**2 * power"},
            "objectives": {"cost": "minimise"},
            "limits": {"max(T_cold)": {"min": 80}},
            "budget": 11,
        },
        calibrate={"measured": record, "unknowns": ["wall_size"], "known": {"power": 60}},
        **QUICK,
    )


def planned(**keys):
    return tundish.fit(
        factors={name: {"levels": [1, 2, 3]} for name in ("p", "q")},
        design={"array": "L9"},
        simulator=lambda p, q: {"y": p + np.sin(p * q)},
        responses=["y"],
        **QUICK | keys,
    )


def network():
    recipe = {"trainer": "trainlm", "hidden": 2, "options": {"epochs": 5}}
    trainers = {"vary": "trainer", "values": ["trainlm", "trainscg"]}
    return planned(network=recipe, sweep={"hidden": [1, 2]}, comparisons={"each_trainer": trainers})


@pytest.fixture(scope="module")
def said():
    """By study, its page, summary and methods paragraph."""
    studies = {make.__name__: make() for make in (sheet, l9, curves, planned, network)}
    return {name: "\n".join([page_text(each), each.summary, each.methods]) for name, each in studies.items()}


@pytest.mark.slow
class TestWholePages:
    def test_they_have_no_slips(self, said):
        assert all(len(text) > 5000 for text in said.values())
        assert {name: slips for name, text in said.items() if (slips := slips_in(text))} == {}

    def test_features_and_expressions_are_explained(self, said):
        assert "\nPeak: the highest value of Outer temperature along time.\n" in said["curves"]
        assert "Peak is the highest value of Outer temperature along time." in said["curves"]
        assert "cost is calculated as Insulation^2 × power." in said["curves"]

    def test_hidden_nodes_are_suggested_only_for_a_network(self, said):
        assert [name for name, text in said.items() if "guideline of Hou" in text] == ["network"]
        assert "Analysis of variance" in said["planned"]

    def test_one_place_says_why_shares_differ(self, said):
        assert said["l9"].count("each method measures something else") == said["l9"].count(POINTER) == 1
        assert "Taguchi's ranks" in said["l9"] and "Garson" not in said["l9"]

    def test_terms_are_those_that_the_page_uses(self, said):
        assert "\nS/N ratio: " in said["l9"] and "\nS/N ratio: " not in said["sheet"]

    def test_values_far_from_zero_keep_their_digits(self, said):
        assert "Elastic limit at least 2000000.75" in said["sheet"]
        assert not re.search(r"\b[12](000000|e\+06)\b(?!\.\d)", said["sheet"])


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["ladle", "pellet"])
def test_a_paper_says_what_its_responses_and_constants_are(paper):
    simulator, terms = getattr(tundish.simulators, paper), terms_in(paper)
    assert all(terms[name].meaning for name in (*simulator.RESPONSES, *getattr(simulator, "CURVES", ())))
    assert all(terms[name].label for name in getattr(simulator, "CONSTANTS", ()))
    for caption in (PAPERS / paper / "captions").glob("*.rst"):
        text = " ".join(caption.read_text(encoding="utf-8").split())
        assert not re.search(SLIPS["a doubled word"], text)
        assert "PF" not in text or "PF is the paper's name for" in text
