"""Single attempts and the store, without Snakemake."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path

import pytest

from tundish.cli import runs as runs_command
from tundish.errors import TundishError
from tundish.runs.solver.attempt import Attempt
from tundish.runs.solver.collection import collect, outcomes_of, settle
from tundish.runs.solver.tickets import tickets

ATTEMPT = """import pickle, sys
from tundish.runs.solver.attempt import Attempt
Attempt(*pickle.load(sys.stdin.buffer), 1).make()"""


def outcome_of(solver, run):
    return outcomes_of(solver, [run])[0]


def attempt(project, run, threads=1):
    Attempt(project.checked(), run, threads).make()
    return outcome_of(project.checked(), run)


def start_job(project, run):
    job = subprocess.Popen([sys.executable, "-c", ATTEMPT], stdin=subprocess.PIPE)
    job.stdin.write(pickle.dumps((project.checked(), run)))
    job.stdin.close()
    return job


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def is_gone(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_a_run_is_solved_once(project):
    (run,) = project.runs()
    assert attempt(project, run, threads=3).values == {"heat": 11}
    project.solver["responses"]["load"] = {"file": "out.csv", "quantity": "load", "reduction": "min"}
    assert attempt(project, run).values == {"heat": 11, "load": -10}
    assert [call[3] for call in project.calls("start")] == ["3"]
    assert Path("store/.gitignore").read_text() == "*\n"


def test_an_aborted_run_is_not_read_and_keeps_its_log(project):
    Path("abort_1_10").touch()
    (run,) = project.runs()
    outcome = attempt(project, run)
    assert (outcome.state, outcome.values) == ("failed", {})
    assert "job.sta does not contain 'COMPLETED SUCCESSFULLY'" in outcome.note
    assert Path(outcome.note.rpartition("see ")[2]).read_text() == "too many cutbacks\n"


def test_a_check_that_is_added_later_applies_to_stored_runs(project):
    Path("abort_1_10").touch()
    project.solver["success"] = []
    (run,) = project.runs()
    assert attempt(project, run).state == "done"
    project.solver["success"] = [{"file": "solve.log", "lacks": "cutbacks"}]
    assert "solve.log contains 'cutbacks'" in attempt(project, run).note
    assert Path("store/runs", run.key).exists()


def test_mending_a_mistyped_check_costs_no_solve(project):
    project.solver["success"] = [{"file": "job.stat"}]
    (run,) = project.runs()
    assert attempt(project, run).state == "failed"
    project.solver["success"] = [{"file": "{job}.sta"}]
    assert attempt(project, run).values == {"heat": 11}
    assert len(project.calls("start")) == 1


@pytest.mark.parametrize("victim", ["solver", "job"])
def test_a_kill_leaves_nothing_to_read_and_no_solver_behind(project, victim):
    project.solver["success"] = []  # the half-written out.csv would pass for a result
    Path("hang_1_10").touch()
    (run,) = project.runs()
    job = start_job(project, run)
    solver_process = eventually(lambda: project.calls("hanging"))[0][2]
    os.kill(int(solver_process) if victim == "solver" else job.pid, signal.SIGKILL)
    job.wait()
    eventually(lambda: is_gone(solver_process))

    assert list(Path("store").rglob("out.csv"))
    outcome = outcome_of(project.checked(), run)
    assert (outcome.state, outcome.values) == ("failed" if victim == "solver" else "waiting", {})
    Path("hang_1_10").unlink()
    assert attempt(project, run).values == {"heat": 11}
    assert list(Path("store").rglob("out.csv")) == [Path("store/runs", run.key, "out.csv")]


def test_two_jobs_on_one_run_solve_it_once(project):
    Path("overlap").touch()
    (run,) = project.runs()
    job = start_job(project, run)
    eventually(lambda: project.calls("start"))
    assert attempt(project, run).values == {"heat": 11}
    assert job.wait() == 0
    assert len(project.calls("start")) == 1


@pytest.mark.parametrize(
    ("ending", "minutes", "message"),
    [("wait", 0.02, "passed its time limit"), ("true", 1, "returned while its solver was still running")],
)
def test_a_solver_that_does_not_end_is_stopped(project, ending, minutes, message):
    project.solver.update(
        solve=f"sleep 120 & echo $! > {{project}}/pid; {ending}", minutes=minutes, success=[]
    )
    assert message in attempt(project, *project.runs()).note
    eventually(lambda: is_gone(Path("pid").read_text().strip()))


def test_extraction_is_redone_without_solving_and_cannot_harm_the_run(project):
    Path("post.sh").write_text("sed s/11/12/ out.csv > report.csv; echo ruined > out.csv")
    project.solver.update(extract="exit 3", extract_needs=["post.sh"])
    project.solver["responses"]["heat"]["file"] = "report.csv"
    (run,) = project.runs()
    assert "`extract` ended with exit code 3" in attempt(project, run).note
    project.solver["extract"] = "true"
    assert "`extract` did not write report.csv" in attempt(project, run).note
    project.solver["extract"] = "bash post.sh"
    assert attempt(project, run).values == {"heat": 12}
    Path("post.sh").write_text("sed s/11/13/ out.csv > report.csv")
    assert attempt(project, run).values == {"heat": 13}
    assert len(project.calls("start")) == 1

    shutil.rmtree(Path("store/runs", run.key))
    project.solver["solve"] += "; echo 3,7,0 >> out.csv"
    assert attempt(project, run).values == {"heat": 7}


def test_modules_are_loaded_before_the_command(project, monkeypatch):
    Path("init").mkdir()
    Path("init/bash").write_text('module() { [ "$2" = abaqus/2024 ] && export LOADED="$*"; }')
    monkeypatch.setenv("MODULESHOME", str(project.folder))
    monkeypatch.delenv("BASH_FUNC_module%%", raising=False)
    project.solver.update(modules=["absent"], solve='echo "${LOADED}" > {project}/loaded', success=[])
    (run,) = project.runs()
    assert "exit code 1" in attempt(project, run).note
    project.solver["modules"] = ["abaqus/2024", "intel"]
    attempt(project, run)
    assert Path("loaded").read_text() == "load abaqus/2024 intel\n"


def test_a_store_of_format_1_opens(project):
    """Users' stores look like this. Change the code to suit the test, never the other way round."""
    folder = Path("store/runs/275dbd32e0b11b6c")
    folder.mkdir(parents=True)
    (folder / "job.sta").write_text("COMPLETED SUCCESSFULLY")
    (folder / "out.csv").write_text("time,heat\n1,4.25\n")
    record = {"format": 1, "id": "0", "inputs": {}, "command": "", "ended": "", "sizes": {"out.csv": 17}}
    (folder / "tundish-run.json").write_text(json.dumps(record))
    (run,) = project.runs()
    assert attempt(project, run).values == {"heat": 4.25}

    (folder / "out.csv").write_text("time,heat\n1,4.")
    assert "out.csv was cut short" in outcome_of(project.checked(), run).note
    (folder / "tundish-run.json").write_text(json.dumps(record | {"format": 2}))
    assert "Upgrade Tundish" in outcome_of(project.checked(), run).note


def test_tickets_ask_for_a_job_only_where_the_store_lacks_a_run(project):
    Path("abort_2_10").touch()
    good, bad, twin = project.runs({"a": 1, "b": 10}, {"a": 2, "b": 10}, {"a": 1, "b": 10})

    def asked(retry_failed=False):
        return tickets(project.checked(), [good, bad, twin], project.folder / "tickets", retry_failed)

    Path("tickets").mkdir()
    first = asked()
    for run, ticket in zip([good, bad], first, strict=True):
        attempt(project, run)
        Path(ticket).touch()
    assert asked() == first
    assert [Path(ticket).exists() for ticket in asked(retry_failed=True)] == [True, False]
    project.solver["memory_mb"] = 9000
    assert [Path(ticket).exists() for ticket in asked()] == [True, False]
    shutil.rmtree(Path("store/runs", good.key))
    assert [Path(ticket).exists() for ticket in asked()] == [False, False]


def deliver(folder, heat):
    (folder / "out.csv").write_text(f"time,heat\n1,{heat}\n")
    (folder / "job.sta").write_text("COMPLETED SUCCESSFULLY")


def test_results_by_hand_belong_to_the_deck_that_they_were_made_from(project):
    solve = project.solver.pop("solve")
    (run,) = project.runs()
    with pytest.raises(
        TundishError, match=f"run 1 waiting: put out.csv, job.sta in store/by_hand/demo/1-{run.key}"
    ):
        settle("demo", project.checked(), collect("demo", project.checked(), [run]), drop=True)
    (old,) = Path("store/by_hand/demo").iterdir()
    deliver(old, 5)
    (old / "job.inp").write_bytes(b"a=1\r\nb=10\r\n")
    assert collect("demo", project.checked(), [run])[0].values == {"heat": 5}

    Path("deck.inp").write_text("a={{ a }}\nb={{ b }}\nc=3\n")
    (changed,) = project.runs()
    assert collect("demo", project.checked(), [changed])[0].state == "waiting"
    shutil.copytree(old, old.with_name(f"1-{changed.key}"), dirs_exist_ok=True)
    assert "another model's" in outcome_of(project.checked(), changed).note

    project.solver["solve"] = solve
    assert attempt(project, run).values == {"heat": 5}
    assert not project.calls()


def test_a_result_by_hand_is_extracted_again_when_it_is_replaced(project):
    del project.solver["solve"]
    project.solver["extract"] = "cp out.csv report.csv"
    project.solver["responses"]["heat"]["file"] = "report.csv"
    (run,) = project.runs()
    collect("demo", project.checked(), [run])
    for heat in (5, 66):
        deliver(*Path("store/by_hand/demo").iterdir(), heat)
        assert attempt(project, run).values == {"heat": heat}


def test_the_runs_command_lists_each_run(project, capsys):
    Path("abort_2_20").touch()
    for run in project.runs({"a": 1, "b": 10}, {"a": 2, "b": 20}):
        attempt(project, run)
    project.save()
    capsys.readouterr()
    parser = ArgumentParser()
    runs_command.add_arguments(parser)
    assert runs_command.run(parser.parse_args([])) == 0
    title, *lines = capsys.readouterr().out.splitlines()
    assert title == "demo: 1 done, 1 failed, 2 waiting"
    assert [line.split()[2] for line in lines] == ["done", "waiting", "waiting", "failed"]
    with pytest.raises(TundishError, match="Did you mean 'demo'"):
        runs_command.run(parser.parse_args(["dmeo"]))
