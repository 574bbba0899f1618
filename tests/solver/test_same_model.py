"""The store never answers for another model, and what it holds is never solved again unasked."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from tundish.errors import TundishError
from tundish.runs.solver.attempt import Attempt
from tundish.runs.solver.collection import collect
from tundish.runs.solver.project_files import trail_of
from tundish.runs.solver.tickets import tickets

SIMULATION = """import pathlib, helper
home = pathlib.Path(__file__).parent
with (home / "tally.txt").open("a") as tally:
    tally.write("x")
print("heat", helper.FACTOR * float((home / "table.csv").read_text()), sep="\\n")
"""


def heat(project):
    runs = project.runs()
    Attempt(project.checked(), *runs, 1).make()
    return collect("demo", project.checked(), runs)[0].values["heat"]


@pytest.fixture
def scripted(project):
    Path("my tools").mkdir()
    for name, text in {"sim.py": SIMULATION, "helper.py": "FACTOR = 1", "table.csv": "5"}.items():
        Path("my tools", name).write_text(text)
    project.solver.update(solve=f'{sys.executable} -BS {{project}}/"my tools"/sim.py > out.csv', success=[])
    return project


def solves():
    return len(Path("my tools/tally.txt").read_text())


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("sim.py", "helper.FACTOR *", "2 *"), ("helper.py", "1", "2"), ("table.csv", "5", "10")],
)
def test_an_edit_to_what_the_command_reads_solves_again_and_undoing_it_does_not(scripted, file, old, new):
    assert (heat(scripted), heat(scripted), solves()) == (5, 5, 1)
    path = Path("my tools", file)
    before = path.read_text()
    path.write_text(before.replace(old, new))
    assert (heat(scripted), solves()) == (10, 2)
    path.write_text(before)
    assert (heat(scripted), solves()) == (5, 2)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python '{project}/a b.py' --data={project}/data", ["a b.py", "data"]),
        ('bash -c "python {project}/sim.py {deck}" >> {project}/log.txt', ["sim.py"]),
        ("cat {project}/data/*.csv | tee -a {project}/log.txt", ["data/x.csv"]),
        ("PYTHONPATH={project} python -m sim", ["sim.py"]),
        ("cd {project}/ && python sim.py", ["sim.py"]),
        ("abaqus user={project}/{job}.f; cp x {project}/results/x; {project}/.venv/python", ["job.f"]),
        ("python {project}/.models/m.py", [".models/m.py"]),
        ("python ../../../sim.py", ["sim.py"]),
        ("python $PWD/sim.py 2> /dev/null", ["sim.py"]),
        ("python sim.py ${project}/sim.py", []),
    ],
)
def test_the_files_that_a_command_names_are_found(project, command, expected, monkeypatch):
    monkeypatch.setenv("PWD", str(project.folder))
    for name in (
        "a b.py",
        "sim.py",
        "log.txt",
        "job.f",
        "data/x.csv",
        "results/x",
        ".venv/python",
        ".models/m.py",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    Path(".venv/pyvenv.cfg").touch()
    assert list(trail_of(project.checked(), command).files) == expected


@pytest.fixture
def put_together(project):
    """A command whose words do not name the file that it reads."""
    Path("data").mkdir()
    for name, text in {
        "data/steel.txt": "5",
        "notes.md": "",
        "run.sh": 'm=steel; echo heat; cat "$1"/data/$m.txt',
    }.items():
        Path(name).write_text(text)
    project.solver.update(solve="bash {project}/run.sh {project} > out.csv", success=[])
    return project


def stored_solves():
    return len(list(Path("store").glob("[rv]*/**/tundish-run.json")))


def test_an_edit_to_a_file_that_the_command_may_read_is_asked_about_once(put_together):
    assert heat(put_together) == 5
    Path("data/steel.txt").write_text("7")
    assert tickets(put_together.checked(), put_together.runs(), Path("tickets"), True) == []
    with pytest.raises(TundishError, match="data/steel.txt changed since runs were stored") as stop:
        heat(put_together)
    put_together.solver |= yaml.safe_load(
        next(line for line in str(stop.value).splitlines() if "reads:" in line)
    )
    assert (heat(put_together), stored_solves()) == (7, 2)
    Path("notes.md").write_text("more"), Path("data/steel.txt").write_text("5")
    assert (heat(put_together), stored_solves()) == (5, 2)


@pytest.mark.parametrize("answer", [[], ["data"], ["data/*.txt"]])
def test_the_answer_keeps_the_runs_if_their_own_files_are_unchanged(put_together, answer):
    assert heat(put_together) == 5
    Path("notes.md").write_text("more")
    with pytest.raises(TundishError, match="notes.md changed"):
        heat(put_together)
    put_together.solver["reads"] = answer
    assert (heat(put_together), stored_solves()) == (5, 1)


def test_the_config_its_tables_logs_and_new_files_raise_no_question(put_together):
    put_together.study["extra_runs"] = ["more.csv"]
    put_together.save()
    names = ["more.csv", "run.log", "slurm-1.out"]
    for name in names:
        Path(name).write_text("a,b")
    assert heat(put_together) == 5
    for name in (*names, "config.yaml", "predicted.csv"):
        with Path(name).open("a") as file:
            file.write("\n")
    assert (heat(put_together), stored_solves()) == (5, 1)


def test_a_command_that_stays_in_its_folder_is_never_asked_about(project):
    project.solver.update(solve="echo heat > out.csv; cat mesh.inp >> out.csv", success=[])
    Path("notes.md").write_text("1")
    assert heat(project) == 0
    Path("notes.md").write_text("2")
    assert (heat(project), stored_solves()) == (0, 1)


@pytest.mark.parametrize("place", ["my library/steel.inp", "../my library/steel.inp"])
def test_a_file_that_the_deck_includes_by_its_absolute_path_counts(project, place):
    (included := Path(place).resolve()).parent.mkdir()
    included.write_text("5\n")
    Path("deck.inp").write_text(f"{{{{ a }}}} {{{{ b }}}}\n*INCLUDE, INPUT={included}\n")
    project.solver.update(solve='(echo heat; cat "$(sed -n s/.*INPUT=//p job.inp)") > out.csv', success=[])
    assert heat(project) == 5
    included.write_text("6\n")
    assert heat(project) == 6


@pytest.mark.parametrize("folder", ["bin", "../tools"])
@pytest.mark.parametrize("by_name", [True, False])
def test_a_script_of_the_users_is_followed_wherever_it_lies(project, monkeypatch, folder, by_name):
    (home := Path(folder).resolve()).mkdir()
    (home / "steel").write_text("5")
    (home / "my-solve").write_text('#!/bin/sh\necho heat; cat "$(dirname "$0")"/st*l')
    (home / "my-solve").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    project.solver.update(solve=("my-solve" if by_name else f"'{home}/my-solve'") + " > out.csv", success=[])
    assert heat(project) == 5
    (home / "steel").write_text("6")
    with pytest.raises(TundishError, match="steel changed"):
        heat(project)


def test_a_new_file_under_a_pattern_of_the_command_counts(put_together):
    put_together.solver["solve"] = "(echo heat; cat {project}/data/*.txt | wc -c) > out.csv"
    assert heat(put_together) == 1
    Path("data/alu.txt").write_text("12")
    assert heat(put_together) == 3


def test_an_edit_to_what_extract_reads_extracts_again(project):
    Path("post.sh").write_text("sed s/11/12/ out.csv > report.csv")
    project.solver["extract"] = "bash {project}/post.sh"
    project.solver["responses"]["heat"]["file"] = "report.csv"
    assert heat(project) == 12
    Path("post.sh").write_text("sed s/11/13/ out.csv > report.csv")
    assert (heat(project), len(project.calls("start"))) == (13, 1)


@pytest.mark.parametrize(("answer", "expected"), [("same_model_as", 11), ("store", 99)])
def test_another_command_stops_everything_until_one_line_answers(project, answer, expected):
    assert heat(project) == 11
    project.solver["solve"] += "; echo '3,99,0' >> out.csv"
    runs = project.runs({"a": 1, "b": 10}, {"a": 2, "b": 10})
    assert tickets(project.checked(), runs, Path("tickets"), True) == []
    with pytest.raises(TundishError, match="solved by another command") as stop:
        collect("demo", project.checked(), runs)
    project.solver |= yaml.safe_load(
        next(line for line in str(stop.value).splitlines() if f" {answer}:" in line)
    )
    assert heat(project) == expected


def test_a_run_that_was_vouched_for_still_follows_later_edits(project):
    assert heat(project) == 11
    Path("wrapper.sh").write_text("printf 'heat\\n11\\n' > out.csv")
    project.solver.update(
        same_model_as=[project.solver["solve"]], solve="bash {project}/wrapper.sh", success=[]
    )
    assert heat(project) == 11
    assert not Path("store/variants").exists()
    Path("wrapper.sh").write_text("printf 'heat\\n12\\n' > out.csv")
    assert heat(project) == 12


def test_an_empty_stored_run_does_not_stand_in_the_way_of_a_corrected_command(project):
    project.solver["success"] = []
    (run,) = project.runs()
    folder = Path("store/runs", run.key)
    folder.mkdir(parents=True)
    (folder / "tundish-run.json").write_text(
        json.dumps({"format": 1, "id": "0", "command": "true", "sizes": {}})
    )
    assert heat(project) == 11


def test_a_run_records_its_values(project):
    project.solver["expressions"] = {"c": "a + b"}
    heat(project)
    (record,) = Path("store/runs").glob("*/tundish-run.json")
    assert json.loads(record.read_text())["values"] == {"a": 1, "b": 10, "c": 11}
