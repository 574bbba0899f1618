"""A whole study of 200 runs, from files to the report, with 1,000 and with 10,000 points a curve."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.usage import USED, timed_run
from benchmarks.verdicts import Figure
from families import RINGING
from workflows import write_config

INPUTS = ["stiffness", "mass", "damping", "force"]


def _write(folder, form, points):
    x, time = RINGING._replace(runs=200).design(1), np.linspace(0, 5, points)
    runs, curves = pd.DataFrame(x, columns=INPUTS), RINGING.function(x, time)
    study = {"table": "runs.csv", "inputs": INPUTS, "responses": ["u"], "along": "time"}
    if form == "long":
        runs = runs.loc[runs.index.repeat(points)].assign(time=np.tile(time, len(x)), u=curves.ravel())
    elif form == "wide":
        runs = runs.join(pd.DataFrame(curves, columns=[f"u_{at:.6f}" for at in time]))
    else:
        for run, values in enumerate(curves):
            (folder / f"run{run}").mkdir()
            np.savetxt(
                folder / f"run{run}/u.csv", np.c_[time, values], "%.7g", ",", header="time,u", comments=""
            )
        runs["folder"] = [f"run{run}" for run in runs.index]
        study["solver"] = {
            "folders": "folder",
            "responses": {"u": {"file": "u.csv", "quantity": "u", "along": study.pop("along")}},
        }
    runs.to_csv(folder / "runs.csv", index=False, float_format="%.7g")
    write_config(folder, {"mine": study})


def _run(form, points, cores):
    """Its usage, and the CPU seconds that reading took."""
    with tempfile.TemporaryDirectory() as scratch:
        _write(folder := Path(scratch), form, points)
        return timed_run(folder, cores), float(
            USED.search((folder / "results/mine/logs/ingest.log").read_text())[1]
        )


def figures(arguments):
    for form in filter(arguments.only.search, ("folders", "long", "wide")):
        (short, read_short), (long, read_long) = (
            _run(form, points, arguments.cores) for points in (1000, 10_000)
        )
        detail = (
            f"{long.cpu - read_long:.0f} s against {short.cpu - read_short:.0f}; reading {read_long:.0f} s"
        )
        ratio = (long.cpu - read_long) / (short.cpu - read_short)
        yield Figure(f"{form}: CPU time of 10,000 points over 1,000", ratio, most=2, detail=detail)
        rule = max(long.megabytes, key=long.megabytes.get)
        yield Figure(f"{form}: largest job, MB", long.megabytes[rule], most=1000, detail=rule)
