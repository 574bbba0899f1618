"""What a newcomer reads first, and what the page says about its own inputs, is true."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import tundish
from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.errors import TundishError
from tundish.plots.overview import overview as picture
from tundish.report import overview
from tundish.report.answer import margins
from tundish.report.model_names import in_words
from tundish.report.page import _config_text
from tundish.report.results import Results
from tundish.report.shares import ranked_shares

TABLE = {"table": "t.csv", "inputs": ["a", "b", "c"], "responses": ["y"]}
SIMULATED = {"factors": {"a": {"range": [0, 1]}}, "responses": ["y"], "simulator": {"function": "f.py:f"}}


def loaded(keys):
    return load_config({"studies": {"s": keys}}).studies["s"]


def results_of(**keys):
    x = np.random.default_rng(0).random((9, 3))
    data = Dataset([*map(str, range(9))], [*map(Variable, "abc")], x, [Scalar(Variable("y"), x[:, 0])])
    results = Results(loaded(TABLE | keys), ())
    vars(results).update(planned=data)
    return results


def said_of(total, low, high, together):
    columns = {"total": total, "total_low": low, "total_high": high, "together": together}
    shares = ranked_shares(pd.DataFrame({"response": "y", "input": [*"abc"], **columns}))
    return next(overview._matters(results_of(), shares))


def test_inputs_that_move_together_are_named_as_one():
    said = said_of([0.79, 0.79, 0.2], [0, 0, 0.1], [0.9, 0.9, 0.3], ["a + b", "a + b", None])
    assert said == "y depends most on a + b (79% of its variance) and c (20%)."


def test_shares_that_could_be_anything_have_a_caveat():
    said = said_of([0.67, 0.57, 0.01], 0.0, 1.0, None)
    assert said.endswith("That is uncertain: each share could lie anywhere from 0% to 100%.")


def test_log_ticks_do_not_overlap():
    points = pd.DataFrame(dict.fromkeys(["actual", "predicted"], np.geomspace(4e4, 3e6, 9)))
    figure = picture({Variable(name): points for name in "pqrs"}, pd.DataFrame(), "pqrs")
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) > 1 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("limits", "is_active"),
    [
        ({"y": {"max": 0.1}}, True),
        ({"y": {"max": 0.11}}, False),
        ({"y": {"min": 0.0001}}, True),
        ({"rest": {"min": 0.9}}, True),
        ({"rest": {"max": 1.03}}, False),
    ],
)
def test_a_limit_is_active_by_the_cautious_end_of_a_lopsided_interval(limits, is_active):
    results = results_of(
        optimise={"expressions": {"rest": "1 - y"}, "objectives": {"a": "maximise"}, "limits": limits}
    )
    row = dict.fromkeys("abc", 0.5) | {"y_pred": 0.03, "y_low": 0.0001, "y_high": 0.09999}
    vars(results).update(optimum=pd.DataFrame([row]))
    assert [margin.binds for margin in margins(results)] == [is_active]


@pytest.mark.parametrize(
    "keys",
    [
        TABLE,
        TABLE | {"missing": "stop"},
        TABLE | {"missing": "drop", "propose": {"runs": 16}},
        {"table": "t.csv", "factors": {"a": {"range": [0, 1]}}, "responses": ["y"]},
        SIMULATED,
        SIMULATED | {"optimise": {"objectives": {"y": "minimise"}, "budget": 20}},
    ],
)
def test_the_config_on_the_page_gives_the_same_study(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("f.py").write_text("def f(a):\n    return {'y': a}\n")
    study = loaded(keys)
    again = load_config(yaml.safe_load(_config_text(study))).studies["s"]
    assert again.model_dump() == study.model_dump()
    assert ("runs" in again.propose.model_fields_set) == ("propose" in keys)
    assert not (again.simulator and "minutes" in again.simulator.model_fields_set)


@pytest.mark.parametrize(
    ("text", "is_hinted"),
    [
        ("limits: {Flash?: {max: 0.1}}", True),
        ("inputs: [speed [m/min], feed]", True),
        ("rate: `Cooling t` + 12", True),
        ("inputs: [a, b", False),
    ],
)
def test_a_name_that_breaks_the_yaml_gets_a_hint(text, is_hinted, tmp_path):
    (path := tmp_path / "config.yaml").write_text(text + "\n")
    with pytest.raises(TundishError, match="not valid YAML") as raised:
        read_config(path)
    assert ("Put a name in quotes" in str(raised.value)) == is_hinted


def test_a_model_is_described_in_words():
    said = in_words("polynomial of degree 2, root of the logarithm")
    assert said == "polynomial of degree 2, fitted to the square root of the response's logarithm"


@pytest.mark.slow
def test_the_worst_run_is_found_by_its_row_in_the_file(tmp_path):
    lines = ["a,y", *(f"{k},{2 * k + 9 * (k == 7) + 1}" for k in range(14))]
    lines.insert(3, "")
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    fitted = tundish.fit(path, ["y"], validation={"leave_one_out_up_to": 0, "folds": 2})
    table = next(entry for entry in fitted._exhibits.entries if entry.get("name") == "worst_rows")
    first = dict(zip(table["header"], table["rows"][0], strict=True))
    assert (first["Run"], first["Row"]) == ("8", str(lines.index("7,24") + 1))
    fitted._stages.data.save(tmp_path / "data.npz")
    assert Dataset.load(tmp_path / "data.npz").table_rows["8"] == 10
