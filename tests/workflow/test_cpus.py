"""The same bytes on every x86-64 CPU with AVX2."""

import shutil
import subprocess
import sys

import pytest

from tundish.common.cpu import AVX2_KERNELS, users_environment
from tundish.kernels.jit import CPU_FEATURES
from tundish.runs.solver.process import run_guarded
from workflows import csv_results, run_tundish, snakemake, write_small_study

pytestmark = pytest.mark.skipif("+avx2" not in CPU_FEATURES, reason="this CPU has no AVX2")
# What the libraries of a machine without AVX-512 choose by themselves.
PLAIN_AVX2 = AVX2_KERNELS | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
KERNELS = """
import scipy.linalg, threadpoolctl
from numpy.lib.introspect import opt_func_info
print(*{each["architecture"] for each in threadpoolctl.threadpool_info()})
print(*{loop["current"] for loops in opt_func_info().values() for loop in loops.values()})
"""
SORTING = """
import numpy as np
for values in (np.random.default_rng(0).random(1000), np.random.default_rng(0).integers(0, 99, 1000)):
    assert values[values.argsort()].tolist() == sorted(values)
"""
STUDY = """
import tundish, numpy as np
x = np.random.default_rng(0).integers(100, 300, (14, 3)) / 100
y = (x[:, 0] ** 2 / x[:, 1] + np.exp(x[:, 2])).round(4)
fitted = tundish.fit(dict(zip("abc", x.T), y=y), ["y"], validation={"leave_one_out_up_to": 0, "folds": 3})
for name in ("validation", "sensitivity", "next_runs"):
    print(fitted.table(name).select_dtypes("number").fillna(0).to_csv(header=False, index=False), end="")
"""


def printed(code, *launcher, **environment):
    command = [*launcher, sys.executable, "-c", code]
    return subprocess.check_output(command, env=users_environment() | environment, text=True)


def test_importing_tundish_first_chooses_the_kernels_of_avx2():
    blas, loops = printed("import tundish" + KERNELS).splitlines()
    assert blas == "Haswell" and "512" not in loops and "V4" not in loops


def test_a_users_own_choice_stands():
    assert printed("import tundish" + KERNELS, OPENBLAS_CORETYPE="Sandybridge").startswith("Sandybridge\n")
    assert printed("import numpy, tundish" + KERNELS).split()[0] == printed(KERNELS).split()[0]


def test_a_choice_that_was_made_on_another_machine_is_made_again():
    inherited = {"OPENBLAS_CORETYPE": "Sandybridge", "TUNDISH_CHOSE": "OPENBLAS_CORETYPE"}
    assert printed("import tundish" + KERNELS, **inherited).startswith("Haswell\n")


def test_a_solver_keeps_its_own_kernels(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    monkeypatch.setenv("TUNDISH_CHOSE", "OPENBLAS_CORETYPE")
    assert run_guarded("echo ${OPENBLAS_CORETYPE:-own}", tmp_path / "log", 1, 60) is None
    assert (tmp_path / "log").read_text() == "own\n"


@pytest.mark.slow
def test_a_process_that_loaded_numpy_first_agrees_within_rounding():
    ours, theirs = (printed(start + STUDY).replace(",", " ").split() for start in ("", "import numpy"))
    assert [*map(float, ours)] == pytest.approx([*map(float, theirs)], rel=1e-5, abs=1e-7)


@pytest.mark.exhaustive
def test_plain_snakemake_gives_the_bytes_of_a_cpu_without_avx512(tmp_path):
    for name in ("own", "plain"):
        (tmp_path / name).mkdir()
        write_small_study(tmp_path / name)
    snakemake(tmp_path / "own", env=users_environment())
    run_tundish(tmp_path / "plain", "run", env=users_environment() | PLAIN_AVX2)
    assert csv_results(tmp_path / "own") == csv_results(tmp_path / "plain") != {}


@pytest.mark.exhaustive
@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="needs qemu-user")
@pytest.mark.parametrize(("emulated", "target"), [("Haswell", "haswell"), ("EPYC-Rome", "znver2")])
def test_an_emulated_cpu_gives_the_same_bytes(emulated, target):
    if subprocess.run(["qemu-x86_64", "-cpu", emulated, sys.executable, "-c", SORTING]).returncode:
        pytest.skip("this emulator gets numpy's sorting wrong, as QEMU 7.2 does. QEMU 10 is right")
    compiled = {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": ""}
    printed(STUDY, **compiled)  # the compiler would take minutes in the emulator
    assert printed(STUDY, "qemu-x86_64", "-cpu", emulated, **compiled) == printed(STUDY)
