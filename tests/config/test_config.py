import pickle
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from tundish.common.expressions import evaluate
from tundish.config.file import read_config
from tundish.config.schema import json_schema
from tundish.config.studies import load_config
from tundish.errors import TundishError
from workflows import ROOT

SMALLEST = "{table: runs.csv, inputs: [speed, feed], responses: [wear]}"


def study_with(text):
    return load_config({"studies": {"mine": yaml.safe_load(SMALLEST) | yaml.safe_load(text)}}).studies["mine"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tabel: x", "mine.tabel: this key is not known. Did you mean 'table'"),
        ("inputs: speed", "mine.inputs: expected a list, found 'speed'"),
        ("inputs: [no]", r"mine.inputs\[0\]: expected text, found False. Put it in quotes"),
        ("inputs: [wear]", "mine.responses: 'wear' is also an input"),
        ("signal_to_noise: {z: larger}", "mine.signal_to_noise: 'z' is not a response"),
        ("group: wear", "mine.group: folds may not depend on a response"),
        ("network: {trainer: trainlmm}", "network.trainer: .*Did you mean 'trainlm'"),
        ("network: {options: {mc: 0.5}}", "network.options: 'mc' is not an option of trainlm"),
        ("network: {options: {mu_inc: 1}}", "options.mu_inc: it must be above 1"),
        ("network: {options: {goal: .nan}}", "options.goal: nan is not a finite number"),
        ("network: {precision: float32}", "trainlm does not run in float32"),
        ("sweep: {hidden: 5}", "sweep.hidden: expected a list or a mapping of keys to values, found 5"),
        ("always_train: {column: c, equals: [1]}", "always_train.equals: expected a number or text"),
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
    network = study_with("network: {hidden: 1e1, options: {goal: 1e-5}}").network
    assert (network.hidden, network.options) == (10, {"goal": 1e-5}) and isinstance(network.hidden, int)


def test_any_study_can_compare_trainers_rates_and_populations():
    study = study_with(
        "comparisons: {t: {vary: trainer, values: [trainrp]},"
        " r: {vary: lr, values: [0.2], trainer: traingdx},"
        " p: {vary: population, values: [0, 30]}}"
    )
    trainer, rate, plain, genetic = (s.recipe for e in study.experiments.values() for s in e.settings)
    assert trainer.trainer == "trainrp" and (rate.trainer, rate.options) == ("traingdx", {"lr": 0.2})
    assert plain.genetic is None and genetic.genetic == {"population": 30, "generations": 100}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"optimise": {"objectives": {"c": "minimise"}, "expressions": {"c": "+".join(["feed"] * 9999)}}},
            "1,000",
        ),
        (
            {"optimise": {"objectives": {"c": "minimise"}, "expressions": {"c": "-" * 990 + "feed"}}},
            "arithmetic",
        ),
        ({"sweep": {"hidden": [1], "repeats": 10**9}}, "repeats: 1000000000 is above the limit of 1,000"),
        ({"network": {"genetic": {"population": 10**9}}}, "limit of 10,000"),
        ({"comparisons": {"a": {"vary": "population", "values": [10**9]}}}, "limit of 10,000"),
        (
            {"optimise": {"objectives": {"wear": "minimise"}, "for_each": {"feed": [*range(5000)]}}},
            "limit is 200",
        ),
        ({"factors": {f"f{k}": {"range": [0, 1]} for k in range(500)}}, "factors: .* limit is 100"),
        ({"inputs": [f"f{k}" for k in range(500)]}, "limit is 100"),
        (
            {"factors": dict.fromkeys(["speed", "feed"], {"range": [0, 1]}), "design": {"runs": 10**5}},
            "10,000",
        ),
        ({"labels": [*range(5000)]}, "expected a mapping"),
        (
            {
                "responses": ["net yield"],
                "optimise": {"objectives": {"c": "maximise"}, "expressions": {"c": "net yield / feed"}},
            },
            "as `net yield`",
        ),
    ],
)
def test_a_size_past_its_limit_gets_one_short_line(change, message):
    with pytest.raises(TundishError, match=message) as error:
        load_config({"studies": {"mine": yaml.safe_load(SMALLEST) | change}})
    assert len(str(error.value)) < 250


def test_a_study_is_frozen_and_a_slice_holds_nothing_else():
    study = study_with("network: {hidden: 3}")
    with pytest.raises(ValueError, match="frozen"):
        study.seed = 2
    narrow = pickle.loads(pickle.dumps(study.only("seed", "network.hidden", "solver.deck")))
    assert (narrow.seed, narrow.network.hidden, narrow.solver) == (1, 3, None)
    assert not hasattr(narrow, "group") and not hasattr(narrow.network, "trainer")
    assert repr(narrow) == repr(
        study_with("network: {hidden: 3, trainer: trainrp}").only("seed", "network.hidden", "solver.deck")
    )


@pytest.mark.parametrize(
    "file", [ROOT / "config.yaml", *sorted(ROOT.glob("examples/*/config.yaml"))], ids=str
)
def test_an_editor_takes_what_the_loader_takes(file):
    config, editor = read_config(file), Draft202012Validator(json_schema())
    assert not list(editor.iter_errors(config))
    for wrong in ({"tabel": "x"}, {"network": {"hidden": 0}}, {"sweep": {"hidden": [1], "repeats": 1001}}):
        assert list(editor.iter_errors({"studies": {"mine": wrong}})), wrong


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "config.yaml").write_text("studies:\n  mine:\n    table: a\n    table: b\n")
    with pytest.raises(TundishError, match="line 4: the key 'table' is given twice"):
        read_config(tmp_path / "config.yaml")


def test_expressions_are_arithmetic_and_nothing_else():
    assert evaluate("2 * a^2 - max(`b c`, 1, 0) / sqrt(4)", {"a": 3, "b c": 5}) == 15.5
    for code in ("__import__('os')", "a.real", "[a]", "a if a else 1", "a +"):
        with pytest.raises(TundishError, match="In the expression"):
            evaluate(code, {"a": 1})


FACTORS = "factors: {speed: {%s}, feed: {range: [0, 1]}}"
AIM = "optimise: {objectives: {wear: minimise}, %s}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limits: {wear: {max: 1}}", "mine.limits: `limits` belongs under `optimise`."),
        ("limts: {wear: {max: 1}}", "Did you mean `limits`? It belongs under `optimise`."),
        ("catalogue: {feed: [1]}", "Did you mean `choose_from`? It belongs under `optimise`."),
        ("goals: {wear: smaller}", "Did you mean 'signal_to_noise'?"),
        ("range: {feed: [0, 1]}", "`range` belongs under `factors.<name>`."),
        ("seed: 3", "`seed` belongs at the top level or under `design`."),
        ("zzz: 3", "mine.zzz: this key is not known. docs/config.md lists every key."),
        ("validation: {zzz: 3}", "Known here: leave_one_out_up_to, folds."),
        ("5: x", "mine: the key 5 is not read as text."),
        ("optimise: {objective: {wear: minimise}}", "Did you mean 'objectives'?"),
        (AIM % "scatter: {}", "`scatter` belongs directly under the study."),
        (AIM % "bounds: {feed: [0, 1]}", "Did you mean 'limits'?"),
        (AIM % "limits: {feed: [1, 2, 3]}", "only values belong under `optimise.choose_from`"),
        (AIM % "choose_from: {feed: {min: 1}}", "belongs under `optimise.limits`"),
        (AIM % "choose_from: {wear: [1, 2]}", "'wear' is a response. `choose_from` lists"),
        (FACTORS % "bounds: [0, 1]", "Did you mean 'range'?"),
        (FACTORS % "limits: [0, 1]", "Did you mean 'range'?"),
        (FACTORS % "range: [0, 1, 2]", "only values go under `levels`"),
        ("physically_possible: {wear: {max: 1}}", "must meet belongs under `optimise.limits`"),
        ("physically_possible: {feed: [0, 1]}", "an input's range under `factors`"),
        ("replicates: 3", "belongs under `design.runs_per_setting`"),
        ("design: {runs_per_setting: {wear: [a, b]}}", "belong under the study's `replicates`"),
    ],
)
def test_a_key_that_is_unknown_misplaced_or_misused_is_one_fault_that_leads_to_the_right_one(text, message):
    with pytest.raises(TundishError, match=re.escape(message)) as error:
        study_with(text)
    assert len(error.value.faults) == 1 and len(str(error.value)) < 330


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (
            "{tabel: x, inputs: speed, network: {hiden: 3, hidden: 0}}",
            ["network.hiden", "tabel", "inputs", "network.hidden"],
        ),
        (
            "{labels: {sped: a, fed: b}, network: {hidden: {w: 3}}, optimise: {objectives: {w: minimise}}}",
            ["labels", "labels", "optimise.objectives", "network.hidden"],
        ),
        (
            "open_choices: {choices: {a: {b: {tabel: x, sheet: 1}}}}",
            ["open_choices.choices.a.b.tabel", "open_choices.choices.a.b.sheet"],
        ),
    ],
)
def test_the_faults_of_all_studies_are_told_together(text, paths):
    study = yaml.safe_load(SMALLEST) | yaml.safe_load(text)
    with pytest.raises(TundishError, match=f"There are {2 * len(paths)} things") as error:
        load_config({"studies": {"a": study, "b": study}})
    said = re.findall(r"^- In the config, at studies\.(\S+):", str(error.value), re.MULTILINE)
    assert sorted(said) == sorted(f"{name}.{path}" for name in "ab" for path in paths)
