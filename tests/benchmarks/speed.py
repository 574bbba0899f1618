"""What a user waits for, against earlier releases and SMT's kriging. All times are CPU times."""

import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from smt.surrogate_models import KRG

from benchmarks.released import checkout, fits_by
from benchmarks.usage import cpu_seconds, environment_of, timed_run
from benchmarks.verdicts import Figure
from functions import SOURCES
from workflows import ROOT, write_config

FUNCTIONS = ("borehole", "otl_circuit", "noisy_friedman")
SIZES, KRIGED_UP_TO = (24, 60, 200, 1600), 200
INPUTS, RESPONSES = ["a", "b", "c", "d", "e"], ["u", "v", "w"]
LAST_RELEASE = "8e2f5aa"
FIT = """
import tundish
tundish.fit("runs.csv", ["u", "v", "w"], name="mine").validation
"""
USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def _kriging_seconds(x, y):
    start, model = time.process_time(), KRG(print_global=False)
    model.set_training_values(x, y)
    model.train()
    return time.process_time() - start


def fit_figures(released, seeds):
    gains, over_kriging = [], []
    for rows in SIZES:
        tables = []
        for seed, name in product(range(seeds), FUNCTIONS):
            x, y = SOURCES[name].sample(np.random.default_rng(seed), rows)
            tables.append((x, y, x[:1], seed))
        ours, theirs = (np.array([fit[0] for fit in fits_by(folder, tables)]) for folder in (ROOT, released))
        gains.append(theirs / ours)
        detail = f"{gmean(ours):.2f} against {gmean(theirs):.2f} s"
        if rows <= KRIGED_UP_TO:
            kriged = [_kriging_seconds(*table[:2]) for table in tables[: len(FUNCTIONS)]]
            over_kriging.append(kriged / ours[: len(FUNCTIONS)])
            detail += f"; SMT {gmean(kriged):.1f} s"
        yield Figure(f"a fit of {rows} rows, speed over 0.1.0", gmean(gains[-1]), detail=detail)
    by_function = gmean(np.reshape(gains, (-1, len(FUNCTIONS))))
    detail = ", ".join(f"{name} {gain:.1f}" for name, gain in zip(FUNCTIONS, by_function, strict=True))
    yield Figure("a fit, speed over 0.1.0", gmean(by_function), least=5, detail=detail)
    yield Figure("a fit, speed over SMT's KRG", gmean(over_kriging, axis=None), least=3)


def _save(path, columns, names, **more):
    np.savetxt(path, np.column_stack(columns), delimiter=",", header=",".join(names), comments="", **more)


def _study(folder, library, rows=24):
    random = np.random.default_rng(0)
    a, b, c, d, e = x = random.uniform(1, 2, (rows, 5)).T
    y = a**2 / b + c * np.sin(2 * d), np.exp(a * e / 2) + b, 10 * a - 3 * b * c + random.normal(0, 0.3, rows)
    folder.mkdir()
    _save(folder / "runs.csv", [*x, *y], INPUTS + RESPONSES)
    write_config(folder, {"mine": {"table": "runs.csv", "inputs": INPUTS, "responses": RESPONSES}})
    return timed_run(folder, 2, folder.parent / "cache", library)


def _prediction(folder, library, table):
    """CPU seconds, and MB. From a small process, since a child's peak memory starts at its parent's."""
    command = [sys.executable, "-m", "tundish", "predict", folder / "results/mine/model.json", table]
    environment = environment_of(folder.parent / "cache", library)
    return map(
        float, subprocess.check_output([sys.executable, "-c", USAGE, *command], env=environment).split()
    )


def study_figures(released, scratch):
    first = _study(scratch / "first", ROOT)
    _study(scratch / "compiling", released, rows=8)
    ours, _ = _study(scratch / "ours", ROOT), _study(scratch / "theirs", released)
    yield Figure("a first run's wait for the compiler, seconds", first.wall - ours.wall)

    table = scratch / "new.csv"
    _save(table, np.random.default_rng(1).uniform(1, 2, (5, 10**6)), INPUTS, fmt="%.6g")
    seconds, megabytes = _prediction(scratch / "ours", ROOT, table)
    before, held = _prediction(scratch / "theirs", released, table)
    detail = f"{seconds:.1f} against {before:.1f} s"
    yield Figure("a million predictions, speed over 0.1.0", before / seconds, least=5, detail=detail)
    yield Figure("a million predictions, MB", megabytes, most=400, detail=f"against {held:.0f}")


def _share(name, ours, theirs, most):
    detail = f"{ours:.1f} against {theirs:.1f} s"
    return Figure(f"{name}, share of {LAST_RELEASE}'s time", ours / theirs, most=most, detail=detail)


def _example(folder, library):
    shutil.copytree(ROOT / "examples/thermocouple", folder)
    return timed_run(folder, 2, folder.parent / "cache", library)


def _default(folder, library):
    folder.mkdir()
    return timed_run(folder, 2, folder.parent / "cache", library)


def release_figures(released, scratch, only):
    def both(run, name):
        return [run(scratch / f"{name}{k}", library).cpu for k, library in enumerate((ROOT, released))]

    both(_study, "compiling")
    if only.search("table"):
        ours, theirs = np.median([both(_study, f"table{k}") for k in range(3)], axis=0)
        yield _share("24 rows and 3 responses", ours, theirs, 0.45)
        fit = scratch / "table00", [sys.executable, "-c", FIT], environment_of(scratch / "cache", ROOT)
        yield _share(
            "`tundish.fit` of those, validated", np.median([cpu_seconds(*fit) for _ in "abc"]), theirs, 0.2
        )
    if only.search("thermocouple"):
        yield _share("the thermocouple example", *both(_example, "example"), 0.5)
    if only.search("default"):
        yield _share("the default run", *both(_default, "default"), 0.7)


def figures(arguments):
    with checkout(LAST_RELEASE) as released, tempfile.TemporaryDirectory() as scratch:
        yield from release_figures(released, Path(scratch), arguments.only)
    if arguments.only.search("fits"):
        with checkout() as released, tempfile.TemporaryDirectory() as scratch:
            yield from study_figures(released, Path(scratch))
            yield from fit_figures(released, min(arguments.seeds, 2))
