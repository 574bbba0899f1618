"""A paper that lives outside the package."""

import shutil
from pathlib import Path

import pytest

from tundish.common.files import read_csv
from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.errors import TundishError
from workflows import ROOT, run_tundish, write_config


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples" / "quench", "my note", ignore=shutil.ignore_patterns("results", ".*"))
    return read_config("my note/config.yaml")["studies"]["quench"] | {
        "paper": "my note",
        "simulator": {"name": "my note"},
    }


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("paper.py", "", "sets PAPER"),
        ("paper.py", "1 / 0", "paper.py fails: ZeroDivisionError"),
        ("exhibits.py", None, "has no exhibits.py"),
        ("simulator.py", None, "has no simulator.py"),
    ],
)
def test_a_faulty_folder_is_explained(study, file, text, message):
    Path("my note", file).unlink() if text is None else Path("my note", file).write_text(text)
    with pytest.raises(TundishError, match=message):
        load_config({"studies": {"plate": study}})


def test_a_mistyped_name_gets_a_hint(study):
    with pytest.raises(TundishError, match="plate.paper: .*Did you mean 'ladle'"):
        load_config({"studies": {"plate": study | {"paper": "ladel"}}})


@pytest.mark.slow
def test_one_folder_and_one_entry_give_the_exhibits_and_the_verdicts(study, tmp_path):
    write_config(tmp_path, {"plate": study})
    run_tundish(tmp_path, "run")
    assert list(read_csv("results/plate/paper/claims.csv")["verdict"]) == [
        "reproduced",
        "differs",
        "reproduced",
    ]
    assert "Cooling curves of the surrogate" in Path("results/plate/report.html").read_text()

    printed = Path("my note/printed/table1.csv")
    printed.write_text(printed.read_text().replace("0.922", "0.9"))
    shown = run_tundish(tmp_path, "run", "results/plate/paper/claims.csv").stderr
    assert "1 of 1 steps done: my note exhibits" in shown
    assert read_csv("results/plate/paper/claims.csv")["verdict"][0] == "differs"
