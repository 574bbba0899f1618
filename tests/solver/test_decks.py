"""Decks, their keys, and the checks on a solver's settings."""

from pathlib import Path

import pytest
import yaml

from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.runs.solver.decks import unused_factors
from tundish.runs.solver.plan import lay_out
from workflows import ROOT


def deck_of(run):
    return Path(run.sources["job.inp"]).read_bytes()


def test_a_template_keeps_its_bytes_and_takes_expressions_and_formats(project):
    Path("deck.inp").write_bytes(b"** 20 \xb0C {x}\r\n{{a}}, {{ outer }}, {{ outer:.3e }}, {{ b:>4 }}\r\n")
    project.solver["expressions"] = {"inner": 0.2, "outer": "inner + a"}
    (run,) = project.runs({"a": 0.1, "b": 25.0})
    assert deck_of(run) == b"** 20 \xb0C {x}\r\n0.1, 0.3, 3.000e-01,   25\r\n"


def test_a_level_is_not_filled_in_a_second_time(project):
    (run,) = project.runs({"a": r"{{ b }} \1", "b": "007"})
    assert deck_of(run) == b"a={{ b }} \\1\nb=007\n"


@pytest.mark.parametrize(
    ("template", "expressions", "message"),
    [
        ("*HEADING\n{{ A }}", {}, "deck.inp, line 2: 'A' is not a factor.*Did you mean 'a'"),
        ("{{ a:q }}", {}, "the format 'q' does not suit a = 1"),
        ("{a}", {}, "has no {{ name }} placeholder"),
        ("{{ c }}", {"c": "1 / (b - 10)"}, "In run 1, the expression c"),
    ],
)
def test_a_faulty_template_is_explained(project, template, expressions, message):
    Path("deck.inp").write_text(template)
    project.solver["expressions"] = expressions
    with pytest.raises(TundishError, match=message):
        project.runs()


def test_a_factor_that_misses_the_deck_is_found(project):
    Path("deck.inp").write_text("{{ area:.3f }}")
    project.solver["expressions"] = {"side": "2 * a", "area": "side ^ 2", "spare": "b"}
    assert unused_factors(project.checked(), ["a", "b"]) == ["b"]


def test_the_key_follows_the_deck_and_its_files_and_nothing_else(project):
    Path("parts").mkdir()
    Path("parts/brick.inp").write_text("1")
    project.solver["files"].append("parts")
    (first,) = project.runs()
    assert set(first.digests) == {"job.inp", "mesh.inp", "parts/brick.inp"}

    Path("deck.inp").rename("renamed.inp")
    Path("parts/.DS_Store").write_text("")
    project.solver.update(template="renamed.inp", threads=8, partition="long", solve="other", extract="more")
    other, same = project.runs({"a": 2, "b": 10}, {"a": 1.0, "b": 10 + 2e-15})
    assert same.key == first.key != other.key

    Path("parts/brick.inp").write_text("2")
    assert project.runs()[0].key != first.key
    with pytest.raises(TundishError, match="brick.inp has changed since"):
        lay_out(first, Path("late"))


@pytest.fixture
def scripted(project):
    def scripted(body):
        Path("write.py").write_text(f"import json, os, sys\nvalues = json.load(open(sys.argv[1]))\n{body}\n")
        del project.solver["template"]
        project.solver["script"] = "write.py"
        return project

    return scripted


def test_a_script_gets_the_values_and_all_that_it_writes_is_in_the_key(scripted):
    project = scripted(
        "open(sys.argv[2], 'w').write(values['a']); open('nodes', 'w').write(str(values['c']))"
    )
    project.solver["expressions"] = {"c": "b / 4"}
    first, second = project.runs({"a": "a b; $(x)", "b": 10}, {"a": "a b; $(x)", "b": 20})
    assert deck_of(first) == deck_of(second) == b"a b; $(x)"
    assert Path(first.sources["nodes"]).read_text() == "2.5"
    assert first.key != second.key


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("values['c']", "write.py failed on run 1, exit code 1: KeyError: 'c'"),
        ("pass", "did not write job.inp"),
        ("open(sys.argv[2], 'w').write(os.getcwd())", "two different decks for the same values"),
    ],
)
def test_a_faulty_script_is_explained(scripted, body, message):
    with pytest.raises(TundishError, match=message):
        scripted(body).runs()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"script": "write.py"}, "either a `template`"),
        ({"files": ["mesh.inp", "old/mesh.inp"]}, "two files would be named mesh.inp"),
        ({"files": ["absent.inp"]}, "absent.inp, which is not in"),
        ({"expressions": {"a": "b"}}, "expressions.a: a factor already"),
        ({"expressions": {"c": "d + 1"}}, "'d' is not known"),
        ({"solve": "run --size {{ a }}"}, "'a' cannot go in a command"),
        ({"licences": {"available": 4, "per_run": 5}}, "no run could start"),
        ({"store": "results/store"}, "outside results/"),
        ({"success": [{"file": "../job.sta"}]}, "inside the run's folder"),
        ({"environment": "builtin:calculx.yaml"}, "Did you mean 'calculix.yaml'"),
    ],
)
def test_settings_that_cannot_work_are_refused(project, change, message):
    project.solver.update(change)
    with pytest.raises(TundishError, match=message):
        project.runs()


def test_the_abaqus_example_gives_a_deck_with_its_nodes_moved(project, monkeypatch):
    example = ROOT / "examples" / "abaqus"
    project.study = yaml.safe_load((example / "config.yaml").read_text())["studies"]["wall"]
    monkeypatch.chdir(example)
    study = load_config({"studies": {"wall": project.study}}).studies["wall"]
    assert study.responses == ["shell_temperature", "hoop_stress"]
    assert unused_factors(study.solver, study.factors) == []
    (run,) = project.runs({"lining": 0.2, "shell": 0.03, "conductivity": 4, "modulus": 60})
    assert b"\n27, 2.03, 0.\n" in deck_of(run)
    assert b"\n6.00000e+10, 0.2\n" in deck_of(run)
