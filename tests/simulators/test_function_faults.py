"""Whatever a function does in one run, it does to that run alone."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tundish.config.studies import load_config
from tundish.runs.functions import caller
from tundish.runs.functions.batch import simulate_batch
from tundish.runs.functions.finding import load_model

MODEL = """import ctypes, decimal, multiprocessing, os, subprocess, sys, tempfile, time
import numpy as np
def square(x):
    return x * x
def f(x, layers=()):
    open("calls.txt", "a").write("x")
    y = x + float(open("k.txt").read())
    if x == 2:
        {odd}
    return {{"y": y}}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.txt").write_text("10")


def simulated(odd, values=(1, 2, 3), **keys):
    Path("model.py").write_text(MODEL.format(odd=odd))
    given = {
        "factors": {"x": {"range": [1, 3]}},
        "responses": ["y"],
        "simulator": {"function": "model.py:f"} | keys,
    }
    simulator = load_config({"studies": {"s": given}}).studies["s"].simulator
    runs = pd.DataFrame({"run": [f"r{k}" for k, _ in enumerate(values, 1)], "x": values})
    table, failures = simulate_batch(load_model(simulator, ["x"], ["y"], []), runs, simulator.properties)
    return list(table["y"]), list(failures.values())


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ("os._exit(0)", "it ended Python, with exit code 0"),
        ("os.abort()", "it crashed: Aborted (model.py, line 9)"),
        ("ctypes.string_at(0)", "it crashed: Segmentation fault (model.py, line 9)"),
        ("sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("input('go?')", "EOFError"),
        ("y = np.ma.masked_invalid([np.nan]).max()", "y = a masked value"),
        ("y = np.ma.masked_equal([5.0], 5)", "y = a masked value"),
        ("y = None", "y = None"),
        ("y = '3.5'", "y = '3.5'"),
        ("y = 1 + 2j", "y = (1+2j)"),
        ("y = 10**400", "not a finite number"),
        ("y = float('inf')", "y = inf"),
    ],
)
def test_a_fault_fails_its_own_run_by_name(odd, cause):
    values, (failure,) = simulated(odd)
    assert np.array_equal(values, [11, np.nan, 13], equal_nan=True)
    assert failure.startswith("run r2: model.py:f failed at x = 2: ") and cause in failure


@pytest.mark.parametrize(
    "odd",
    [
        "os.chdir(tempfile.mkdtemp(dir='.'))",
        "print('hello\\x00\\xff' * 99999); sys.stdout.close()",
        "y = np.array([y])",
        "import pandas; return pandas.Series({'y': y})",
        "y = np.float32(y)",
        "y = decimal.Decimal(y)",
        "y = 8 + multiprocessing.Pool(1).apply(square, [2])",
    ],
)
def test_an_oddity_that_is_no_fault_changes_nothing(odd):
    assert simulated(odd) == ([11, 12, 13], [])


def test_each_call_has_its_own_properties():
    odd = "pass\n    layers.append(x); y = sum(layers)"
    assert simulated(odd, properties={"layers": [100]})[0] == [101, 102, 103]


def test_replicates_are_separate_calls_and_each_is_stored():
    noisy = "y += np.random.default_rng().normal()"
    first, _ = simulated(noisy, (2, 2, 2))
    more, _ = simulated(noisy, (2, 2, 2, 2))
    assert len(set(more)) == 4 and more[:3] == first and Path("calls.txt").read_text() == "xxxx"


def is_running(file):
    status = Path(f"/proc/{Path(file).read_text().strip()}/stat")
    return status.exists() and " Z " not in status.read_text()


def test_a_hang_is_named_stopped_with_its_programs_and_not_sat_through_twice(monkeypatch, capfd):
    monkeypatch.setattr(caller, "PATIENCE_SECONDS", 1)
    hang = "subprocess.run('echo $$ > pid; exec sleep 999', shell=True)"
    values, (failure,) = simulated(hang, minutes=0.1)
    assert np.array_equal(values, [11, np.nan, 13], equal_nan=True) and not is_running("pid")
    assert "x = 2: it was stopped at its time limit" in failure and "line 9" in failure
    assert "still busy with x = 2" in capfd.readouterr().err
    assert simulated(hang, minutes=0.1)[1] == [failure] and Path("calls.txt").read_text() == "xxx"


def test_the_function_does_not_outlive_a_killed_job():
    hang = "open('pid', 'w').write(str(os.getpid())); time.sleep(999)"
    code = f"import runpy; runpy.run_path({__file__!r})['simulated']({hang!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as job:
        while not (Path("pid").exists() and Path("pid").read_text()):
            assert job.poll() is None
            time.sleep(0.05)
        os.kill(job.pid, signal.SIGKILL)
    deadline = time.monotonic() + 20
    while is_running("pid"):
        assert time.monotonic() < deadline
        time.sleep(0.05)
