"""What a deck's script reads, and the Python that runs it."""

import sys
import venv
from pathlib import Path

import pytest

from tundish.errors import TundishError
from tundish.runs.solver.decks import write_decks
from tundish.runs.solver.reads import script_ledger
from workflows import run_tundish

SCRIPT = """import json, pathlib, sys
import laws
home = pathlib.Path(__file__).parent  # see notes.md
a = json.load(open(sys.argv[1]))["a"]
open(sys.argv[2], "w").write(f"a={a}\\nb={laws.K * int((home / 'data' / ('k' + '.txt')).read_text())}\\n")
"""


@pytest.fixture
def scripted(project):
    Path("data").mkdir()
    for name, text in {"write.py": SCRIPT, "laws.py": "K = 1", "data/k.txt": "10", "notes.md": ""}.items():
        Path(name).write_text(text)
    del project.solver["template"]
    project.solver["script"] = "write.py"
    return project


def deck(project):
    home = Path("results", f"decks{len(list(Path('results').glob('decks*')))}")
    (run,) = write_decks(
        project.checked(), [{"run": "1", "a": 1, "b": 10}], home, None, script_ledger("demo")
    )
    return Path(run.sources["job.inp"]).read_text()


@pytest.mark.parametrize(("file", "counts"), [("laws.py", True), ("data/k.txt", True), ("notes.md", False)])
def test_only_what_the_script_read_has_the_decks_written_again(scripted, file, counts):
    assert deck(scripted) == "a=1\nb=10\n" and not script_ledger("demo").outdated()
    assert [reads.certain for reads in script_ledger("demo").current()] == [
        ["data/k.txt", "laws.py", "write.py"]
    ]
    Path(file).write_text(Path(file).read_text() + "\n")
    assert bool(script_ledger("demo").outdated()) == counts


def test_a_script_that_is_no_python_may_have_read_anything(scripted):
    Path("write.sh").write_text('#!/bin/sh\ncat "$(dirname "$0")"/da*/k* > "$2"\n')
    Path("write.sh").chmod(0o755)
    scripted.solver["script"] = "write.sh"
    assert deck(scripted) == "10" and not script_ledger("demo").outdated()
    Path("data/k.txt").write_text("20")
    assert script_ledger("demo").outdated()


def test_another_python_has_its_own_packages_and_none_of_ours(scripted, monkeypatch):
    venv.create("my mesher", symlinks=True)
    (packages,) = Path("my mesher").glob("lib/*/site-packages")
    (packages / "numpy.py").write_text("K = 3")
    Path("laws.py").write_text(
        "import importlib.util\nassert not importlib.util.find_spec('tundish')\nfrom numpy import K"
    )
    scripted.solver["python"] = "my mesher/bin/python"
    assert deck(scripted) == "a=1\nb=30\n"
    assert [reads.certain for reads in script_ledger("demo").current()] == [
        ["data/k.txt", "laws.py", "write.py"]
    ]


def test_python_may_be_a_command_and_one_that_is_not_there_is_named(scripted):
    scripted.solver["python"] = f"env A=1 '{sys.executable}'"
    assert deck(scripted) == "a=1\nb=10\n"
    scripted.solver["python"] = "nowhere/python"
    with pytest.raises(TundishError, match="nowhere/python, cannot be started"):
        deck(scripted)


@pytest.mark.slow
def test_the_workflow_follows_an_edit_to_the_scripts_data(scripted):
    scripted.study["factors"]["a"] = {"levels": [1, 2, 3, 4]}
    scripted.save()

    def run():
        return run_tundish(Path(), "run", "results/demo/work/design_results.csv").stderr

    assert "4 solves to come" in run() and "up to date" in run()
    Path("data/k.txt").write_text("20")
    assert "4 solves to come" in run() and "up to date" in run()
    assert "21" in Path("results/demo/work/design_results.csv").read_text()
