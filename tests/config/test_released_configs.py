"""What users wrote by the manuals of earlier releases still opens, and means what it meant."""

from copy import deepcopy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from tundish.config.schema import json_schema
from tundish.config.studies import load_config
from tundish.errors import TundishError
from workflows import ROOT

RELEASED = [
    pytest.param(Path(source), text, id=f"{file.stem} {source}")
    for file in sorted(ROOT.glob("tests/released/configs/*.yaml"))
    for source, texts in yaml.safe_load(file.read_text()).items()
    for text in texts
]
EDITOR = Draft202012Validator(json_schema())
STUDY = "table: runs.csv\nresponses: [y]\nfactors: {a: {range: [0, 1]}, b: {range: [0, 1]}}\n"
OLD = """
bounds: {y: [0, 9]}
design: {replicates: 2, goals: {y: larger}}
optimise: {objectives: {y: maximise}, catalogue: {a: [0.2, 0.5]}}
"""
NEW = """
physically_possible: {y: [0, 9]}
design: {runs_per_setting: 2}
signal_to_noise: {y: larger}
optimise: {objectives: {y: maximise}, choose_from: {a: [0.2, 0.5]}}
"""
CHOICE = "open_choices: {choices: {floor: {lower: {%s: {y: [-1, 9]}}}}}"
TURNING = {"table": "runs.csv", "inputs": ["speed", "feed", "depth", "tool"], "responses": ["roughness"]}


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
    return (
        factors | {"table": "runs.csv", "responses": ["y"]}
        if page.stem in ("designs", "analysis")
        else TURNING
    )


def loaded(text):
    return load_config({"studies": {"mine": yaml.safe_load(STUDY + text)}})


@pytest.mark.parametrize(("source", "text"), RELEASED)
def test_a_released_config_opens_with_its_values(source, text, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / source.parent if source.name == "config.yaml" else tmp_path)
    (tmp_path / "model.py").touch()
    given = yaml.safe_load(text)
    config = given if "studies" in given else {"studies": {"mine": study_around(given, source) | given}}
    untouched = deepcopy(config)
    for name, study in load_config(config).studies.items():
        keys = untouched["studies"][name]
        design, wanted = keys.get("design", {}), keys.get("optimise")
        assert set(keys.get("responses", ())) <= set(study.outputs)
        assert study.bounds == keys.get("bounds", keys.get("physically_possible", {}))
        assert study.design.replicates == design.get("replicates", 1)
        assert study.signal_to_noise == design.get("goals", {})
        assert not wanted or study.optimise.catalogue == wanted.get("catalogue", {})
    assert config == untouched and not list(EDITOR.iter_errors(config))


@pytest.mark.parametrize("base", [OLD, NEW])
@pytest.mark.parametrize("key", ["bounds", "physically_possible"])
def test_both_spellings_make_the_same_studies_in_alternatives_too(base, key):
    config = loaded(base + CHOICE % key)
    assert config == loaded(NEW + CHOICE % "physically_possible")
    assert [study.bounds for study in config.derived.values()] == [{"y": [-1, 9]}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bounds: {}\nphysically_possible: {}", "mine.bounds: .* `physically_possible`, which is given too"),
        ("design: {goals: {}}\nsignal_to_noise: {}", "mine.design.goals: .* `signal_to_noise`, which is"),
        ("bounds: {y: [1, 0]}", r"mine.bounds.y: give \[low, high\]"),
        ("design: {goals: {z: larger}}", "mine.design.goals: 'z' is not a response"),
        (OLD + CHOICE.replace("-1", "10") % "bounds", "floor.lower.bounds.y: give"),
        ("design: 3", "mine.design: expected a mapping"),
    ],
)
def test_a_fault_is_told_at_the_key_as_it_was_written(text, message):
    with pytest.raises(TundishError, match=message):
        loaded(text)
