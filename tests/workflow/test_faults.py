"""Each fault ends in a clear message or a clean resume, never in a wrong or half-written result."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from workflows import ROOT, csv_results, run_tundish, snakemake_command, write_small_study

pytestmark = pytest.mark.slow
needs_mounts = pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount, in a namespace of its own")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_small_study(folder)
    run_tundish(folder, "run")
    return folder


@pytest.fixture
def folder(tmp_path):
    write_small_study(tmp_path, folds_per_job=2)
    return tmp_path


def start(folder, *words):
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(
        [sys.executable, "-m", "tundish", "run", *words], cwd=folder, start_new_session=True, **output
    )


def descendants(pid):
    """Children first, then theirs."""
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return children + [found for child in children for found in descendants(child)]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.mark.exhaustive
def test_twenty_kills_at_random_moments_change_no_result(folder, finished):
    random, expected, kills = np.random.default_rng(0), csv_results(finished), 0
    while kills < 20:
        run = start(folder)
        # Counted from the first job, so that the kills land in the work on a machine of any speed.
        wait_for(lambda run=run: len(descendants(run.pid)) > 1 or run.poll() is not None)
        time.sleep(random.uniform(0, 4))
        processes = descendants(run.pid)
        if len(processes) > 1:
            victims = [processes[-1:], processes[:1], [run.pid, *processes]][
                kills % 3
            ]  # a job, Snakemake, all
            for pid in victims:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            kills += 1
        if run.wait() == 0:
            assert csv_results(folder) == expected
            shutil.rmtree(folder / "results")
        assert csv_results(folder).items() <= expected.items()
    run_tundish(folder, "run")
    assert csv_results(folder) == expected


def test_a_second_run_in_the_same_folder_is_turned_away(folder, finished):
    first = start(folder, "--cores", "1")
    wait_for(lambda: (folder / "results/mine/dataset.csv").exists())
    os.killpg(first.pid, signal.SIGSTOP)  # or it would end before the others have started
    try:
        assert "Another run is working in this folder" in run_tundish(folder, "run", succeeds=False).stderr
        assert "Another run" in run_tundish(folder, "run", "-p", succeeds=False).stderr
        plain = subprocess.run(snakemake_command(), cwd=folder, capture_output=True, text=True)
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    assert plain.returncode != 0 and "cannot be locked" in plain.stdout + plain.stderr
    assert first.wait() == 0 and csv_results(folder) == csv_results(finished)


def test_ctrl_c_says_so_and_the_run_resumes(folder, finished):
    command = [sys.executable, "-m", "tundish", "run"]
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    run = subprocess.Popen(command, cwd=folder, start_new_session=True, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    wait_for(lambda: any(folder.glob("results/mine/logs/validate*")))
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate()[1]
    assert run.returncode == 130 and "was interrupted" in said and "Traceback" not in said
    assert "steps done: ingest" in said
    run_tundish(folder, "run")
    assert csv_results(folder) == csv_results(finished)


@pytest.mark.parametrize(
    "name",
    [
        "validation.csv",
        *(
            pytest.param(f"work/{name}", marks=pytest.mark.exhaustive)
            for name in ("dataset.npz", "folds.json", "folds/sweep.0-11.npz")
        ),
    ],
)
def test_a_damaged_file_is_named_and_then_rebuilt(finished, tmp_path, name):
    folder = shutil.copytree(finished, tmp_path / "copy")
    damaged = folder / "results" / "mine" / name
    damaged.write_bytes(damaged.read_bytes()[:-7])  # in a CSV, this leaves a file that still reads
    message = run_tundish(folder, "run", succeeds=False).stderr
    assert f"results/mine/{name}" in message and "damaged" in message and "Traceback" not in message
    damaged.unlink()
    run_tundish(folder, "run")
    assert csv_results(folder) == csv_results(finished)


@pytest.mark.exhaustive
def test_concurrent_jobs_fill_a_cold_cache(folder, finished, tmp_path):
    run_tundish(folder, "run", "--cores", "6", env=os.environ | {"TUNDISH_CACHE": str(tmp_path / "cold")})
    assert list((tmp_path / "cold").rglob("*.nbc"))
    assert csv_results(folder) == csv_results(finished)


def in_own_mounts(folder, script, *arguments, env=None):
    command = ["unshare", "--mount", "bash", "-euc", script, "bash", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_mounts
@pytest.mark.parametrize("kilobytes", [24, 120, 700])
@pytest.mark.exhaustive
def test_a_full_disk_is_named_and_the_run_resumes(folder, finished, kilobytes):
    script = """
        mkdir results; mount -t tmpfs -o size=$2k tmpfs results
        if "$1" -m tundish run 2> message.txt; then exit 1; fi
        mkdir stopped; cp -r results stopped
        mount -o remount,size=100m results
        "$1" -m tundish run
        mkdir resumed; cp -r results resumed
    """
    in_own_mounts(folder, script, kilobytes)
    message = (folder / "message.txt").read_text()
    assert "No space left on device" in message and "Traceback" not in message
    assert csv_results(folder / "stopped").items() <= csv_results(finished).items()
    assert csv_results(folder / "resumed") == csv_results(finished)


@needs_mounts
@pytest.mark.exhaustive
def test_a_read_only_install_and_home_change_nothing(folder, finished, tmp_path_factory):
    home, scratch = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("scratch")
    script = """
        for place in "$2" "$3" "$4"; do mount --bind -o ro "$place" "$place"; done
        "$1" -m tundish run
    """
    kept = {
        key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "TUNDISH_", "MPL"))
    }
    in_own_mounts(
        folder, script, ROOT, sys.prefix, home, env=kept | {"HOME": str(home), "TMPDIR": str(scratch)}
    )
    assert csv_results(folder) == csv_results(finished)
