"""A whole study of one response, by the number of rows. The kernels are compiled beforehand."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.usage import timed_run
from benchmarks.verdicts import Figure
from functions import SOURCES
from workflows import write_table_study

# 2,000 rows are the most that get Gaussian processes, and 100,000 the limit.
SIZES = (20, 200, 1000, 2000, 10_000, 100_000)


def _run(rows, cores):
    with tempfile.TemporaryDirectory() as scratch:
        write_table_study(Path(scratch), *SOURCES["borehole"].sample(np.random.default_rng(0), rows))
        return timed_run(Path(scratch), cores)


def figures(arguments):
    _run(8, arguments.cores)
    runs = {}
    for rows in SIZES:
        run = runs[rows] = _run(rows, arguments.cores)
        detail = f"{run.cpu:.0f} s of CPU; the largest job took {max(run.megabytes.values())} MB"
        yield Figure(f"{rows:,} rows, seconds", run.wall, detail=detail)
        if smaller := runs.get(rows / 10):
            yield Figure(f"{rows:,} rows over {rows // 10:,}, CPU time", run.cpu / smaller.cpu, most=10)
    yield Figure("largest job, MB", max(run.megabytes.values()), most=4000 / arguments.cores)
