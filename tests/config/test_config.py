from pathlib import Path

import pytest
import yaml

from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.expressions import evaluate

SMALLEST = "{table: runs.csv, inputs: [speed, feed], responses: [wear]}"


def study_with(text):
    return load_config({"studies": {"mine": yaml.safe_load(SMALLEST) | yaml.safe_load(text)}})["studies"][
        "mine"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tabel: x", "mine.tabel: this key is not known. Did you mean 'table'"),
        ("inputs: speed", "mine.inputs: expected a list, found 'speed'"),
        ("inputs: [no]", r"mine.inputs\[0\]: expected text, found False. Put it in quotes"),
        ("inputs: [wear]", "mine.responses: 'wear' is also an input"),
        ("group: wear", "mine.group: folds may not depend on a response"),
        ("network: {trainer: trainlmm}", "network.trainer: .*Did you mean 'trainlm'"),
        ("network: {options: {mc: 0.5}}", "network.options: 'mc' is not an option of trainlm"),
        ("network: {options: {mu_inc: 1}}", "options.mu_inc: it must be above 1"),
        ("network: {options: {goal: .nan}}", "options.goal: nan is not a finite number"),
        ("network: {precision: float32}", "trainlm does not run in float32"),
        ("network: {hidden: 0}", "network.hidden: 0 is less than the minimum of 1"),
        ("sweep: {hidden: {from: 5, to: 2}}", "sweep.hidden: `from` is above `to`"),
        ("sweep: {hidden: [1], subsets: {wear: {hidden: [1], inputs: [[sped]]}}}", "Did you mean 'speed'"),
        ("comparisons: {a: {vary: hidden, values: [2.5]}}", "comparisons.a.values: expected a whole number"),
        ("comparisons: {a: {vary: rate, values: [1]}}", "comparisons.a.vary: 'rate' is not"),
        ("optimise: {objectives: {wear: least}}", "objectives.wear: 'least' is not one of"),
        ("optimise: {objectives: {c: minimise}, expressions: {c: 2 * fed}}", "Did you mean 'feed'"),
        ("table: ./results/mine/dataset.csv", "mine.table: the workflow overwrites its results"),
        ("simulator: {name: ladle}", "mine.simulator: this needs `factors`"),
    ],
)
def test_a_wrong_value_is_given_with_its_path_and_cause(text, message):
    with pytest.raises(TundishError, match=message):
        study_with(text)


@pytest.mark.parametrize("name", ["../up", "a b", "train", "all"])
def test_a_study_name_must_serve_as_a_folder_and_a_target(name):
    with pytest.raises(TundishError, match="name"):
        load_config({"studies": {name: yaml.safe_load(SMALLEST)}})


def test_exponents_are_numbers_as_people_type_them():
    network = study_with("network: {hidden: 1e1, options: {goal: 1e-5}}")["network"]
    assert (network["hidden"], network["options"]) == (10, {"goal": 1e-5}) and isinstance(
        network["hidden"], int
    )


def test_any_study_can_compare_trainers_rates_and_populations():
    study = study_with(
        "comparisons: {t: {vary: trainer, values: [trainrp]},"
        " r: {vary: lr, values: [0.2], trainer: traingdx},"
        " p: {vary: population, values: [0, 30]}}"
    )
    trainer, rate, plain, genetic = (
        s["recipe"] for e in study["experiments"].values() for s in e["settings"]
    )
    assert trainer["trainer"] == "trainrp" and (rate["trainer"], rate["options"]) == ("traingdx", {"lr": 0.2})
    assert plain["genetic"] is None and genetic["genetic"] == {"population": 30, "generations": 100}


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "config.yaml").write_text("studies:\n  mine:\n    table: a\n    table: b\n")
    with pytest.raises(TundishError, match="line 4: the key 'table' is given twice"):
        read_config(tmp_path / "config.yaml")


def test_expressions_are_arithmetic_and_nothing_else():
    assert evaluate("2 * a^2 - max(`b c`, 1, 0) / sqrt(4)", {"a": 3, "b c": 5}) == 15.5
    for code in ("__import__('os')", "a.real", "[a]", "a if a else 1", "a +"):
        with pytest.raises(TundishError, match="In the expression"):
            evaluate(code, {"a": 1})


@pytest.mark.parametrize("name", ["built_in.yaml", "from_init.yaml"])
def test_configs_of_the_first_release_still_load(name):
    """Never rewrite these files: they stand for what users have stored."""
    stored = read_config(Path(__file__).with_name("format1") / name)
    for key, study in load_config(stored)["studies"].items():
        assert (
            set(stored["studies"][key]) <= set(study)
            and study["responses"] == stored["studies"][key]["responses"]
        )
