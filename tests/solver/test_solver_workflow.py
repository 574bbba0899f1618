"""The solver's rules, through Snakemake."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

import pytest

from tundish.common.files import read_csv
from workflows import ROOT, snakemake, snakemake_command

RESULTS = "results/demo/work/design_results.csv"


def run(project, *arguments, target=RESULTS, cores=2, **options):
    project.save()
    return snakemake(project.folder, target, *arguments, cores=cores, **options)


def solver_jobs(printed):
    return len(re.findall(r"^(?:local)?rule solve_run:", printed, re.MULTILINE))


def assert_heat(offset=0):
    design, results = read_csv("results/demo/design.csv"), read_csv(RESULTS)
    assert list(results["run"]) == list(design["run"])
    assert list(results["heat"]) == pytest.approx(list(design["a"] + design["b"] + offset))


def most_at_once(project):
    return max(accumulate(1 if call[0] == "start" else -1 for call in project.calls()))


def test_the_licence_cap_holds_and_a_level_never_reaches_the_shell(project):
    levels = ["a b; $(touch hit)", "`touch hit`'{threads}"]
    Path("deck.inp").write_text("a={{ a }}\nb=10\ngrade={{ grade }}\n")
    Path("overlap").touch()
    project.study["factors"] = {"a": {"levels": [1, 2]}, "grade": {"levels": levels}}
    project.solver["licences"] = {"available": 11, "per_run": 5}
    run(project, cores=4)
    assert len(project.calls("end")) == 4
    assert most_at_once(project) <= 2
    decks = [deck.read_text() for deck in Path("store/runs").glob("*/job.inp")]
    assert sorted(decks) == sorted(f"a={a}\nb=10\ngrade={level}\n" for a in (1, 2) for level in levels)
    assert not list(project.folder.rglob("hit"))
    assert "Nothing to be done" in run(project)


@pytest.mark.slow
def test_without_a_cap_the_cores_are_filled(project):
    Path("overlap").touch()
    run(project, cores=4)
    assert most_at_once(project) > 2


@pytest.mark.exhaustive
def test_a_sixth_array_runs_only_its_32_new_simulations(project):
    project.study["factors"] = {name: {"range": [1, 9]} for name in "abc"}
    Path("deck.inp").write_text("a={{ a }}\nb={{ b }}\nc={{ c }}\n")
    project.study["design"] = {"array": "L32", "copies": 5}
    assert solver_jobs(run(project)) == len(project.calls("start")) == 160
    project.study["design"]["copies"] = 6
    assert solver_jobs(run(project)) == 32
    assert len(project.calls("start")) == len(read_csv(RESULTS)) == 192
    assert_heat()


@pytest.mark.slow
def test_only_a_changed_deck_or_mesh_repeats_a_run(project, tmp_path):
    assert re.search(r"tundish: +heat = 11\n", run(project, target="demo_pilot"))
    assert len(project.calls("start")) == 1
    assert solver_jobs(run(project)) == 3

    project.solver.update(threads=2, minutes=5, partition="long")
    assert "Nothing to be done" in run(project)
    project.solver["responses"]["load"] = {"file": "out.csv", "quantity": "load", "reduction": "min"}
    assert solver_jobs(run(project)) == 0
    assert sorted(read_csv(RESULTS)["load"]) == [-40, -20, -20, -10]
    assert solver_jobs(run(project, "--forceall")) == 0

    upgrade = tmp_path / "upgrade"
    shutil.copytree(ROOT, upgrade, ignore=shutil.ignore_patterns(".*", "results", "store", "tests"))
    for source in (upgrade / "scripts").rglob("*.py"):
        source.write_text(source.read_text() + "\n# a later release\n")
    assert solver_jobs(run(project, root=upgrade)) == 0
    for folder in ("results", ".snakemake"):
        shutil.rmtree(folder)
    assert solver_jobs(run(project)) == 0
    assert_heat()

    project.solver["extract"] = "cp out.csv copy.csv"
    run(project)
    assert len(list(Path("store/extracts").glob("*/copy.csv"))) == len(project.calls("start")) == 4

    Path("mesh.inp").write_text("100\n")
    os.utime("mesh.inp", (1e9, 1e9))  # as when an older mesh is copied back
    assert solver_jobs(run(project)) == 4
    assert_heat(offset=100)
    assert len(list(Path("store/runs").iterdir())) == 8


@pytest.mark.slow
def test_a_failed_run_is_retried_named_and_left_out_on_request(project):
    Path("crash_once_1_10").touch()
    Path("abort_2_20").touch()
    project.solver["retries"] = 1
    printed = run(project, succeeds=False)
    assert "demo: 3 done, 1 failed, 0 waiting" in printed
    assert re.search(r"tundish: +run 4 failed: job.sta does not contain .*solve.log", printed)
    assert "mem_mb=4500" in printed
    assert Counter(call[1] for call in project.calls("start")) == {"1_10": 2, "1_20": 1, "2_10": 1, "2_20": 2}
    assert not Path(RESULTS).exists()

    project.study["missing"] = "drop"
    assert solver_jobs(run(project)) == 0
    assert Path(RESULTS).read_text().endswith("\n4,\n")

    project.study["missing"] = "stop"
    Path("abort_2_20").unlink()
    assert solver_jobs(run(project)) == 1
    assert_heat()


@pytest.mark.slow
def test_by_hand_the_workflow_waits_and_then_carries_on(project):
    solve = project.solver.pop("solve")
    printed = run(project, succeeds=False)
    folders = re.findall(r"tundish: +run \d waiting: put out.csv, job.sta in (.*)", printed)
    assert len(folders) == 4
    for folder in folders:
        command = solve.format(deck="job.inp", project=".")
        subprocess.run(command, shell=True, cwd=folder, check=True, env={"OMP_NUM_THREADS": "1"})
    assert solver_jobs(run(project)) == 0
    assert_heat()
    assert "Nothing to be done" in run(project)

    Path(folders[0], "out.csv").write_text("time,heat\n1,-5\n")
    run(project)
    assert read_csv(RESULTS)["heat"][0] == -5
    Path("mesh.inp").write_text("100\n")
    assert "0 done, 0 failed, 4 waiting" in run(project, succeeds=False)


@pytest.mark.slow
def test_a_killed_snakemake_resumes_cleanly(project):
    Path("hang_2_10").touch()
    project.solver["success"] = []
    project.save()
    first = subprocess.Popen(snakemake_command(RESULTS), start_new_session=True)
    while not project.calls("hanging"):
        assert first.poll() is None
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    Path("hang_2_10").unlink()
    run(project, "--unlock")
    run(project)
    assert_heat()
    assert len(project.calls("start")) == 5


@pytest.mark.slow
@pytest.mark.parametrize("rows", ["", "1,1,10\n2,5,10\n"])
def test_the_checks_of_an_optimum_are_a_batch_of_their_own(project, rows):
    Path("results/demo/work").mkdir(parents=True)
    Path("results/demo/work/check_runs.csv").write_text("run,a,b\n" + rows)
    target = "results/demo/work/check_results.csv"
    run(project, "--allowed-rules", "write_decks", "solve_run", "collect_runs", target=target)
    assert Path(target).read_text() == "run,heat\n" + ("1,11.0\n2,15.0\n" if rows else "")


@pytest.mark.slow
def test_a_job_asks_the_cluster_for_what_the_config_says(project):
    licences = {"available": 10, "per_run": 5, "pool": "abaqus", "slurm": "abaqus@flex"}
    project.solver.update(threads=2, memory_mb=3000, minutes=90, partition="long", licences=licences)
    run(project, target="results/demo/work/design_plan.json")
    job = run(project, "--dry-run").partition("rule solve_run:")[2]
    for wanted in (
        "threads: 2",
        "mem_mb=3500",
        "runtime=95",
        "abaqus_licences=5",
        "slurm_partition=long",
        "slurm_extra=--licenses=abaqus@flex:5",
    ):
        assert wanted in job


@pytest.mark.slow
def test_the_rules_work_as_a_module(project):
    project.solver["licences"] = {"available": 1}
    project.save()
    Path("overlap").touch()
    Path("Snakefile").write_text(
        f"module tundish:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: config\n\n"
        "use rule * from tundish as tundish_*\n"
    )
    run(project, "tundish_demo_pilot", root=project.folder)
    assert_heat()
    assert most_at_once(project) == 1
