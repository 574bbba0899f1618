"""What each feature costs at two sizes, through the command, Snakemake and Python. All are CPU times.

The truths are made up here, and nothing was tuned on them. Kernels are compiled beforehand.
"""

import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.usage import cpu_seconds
from benchmarks.verdicts import Figure
from field_problems import PLATE, kirsch, plate_mesh, uniform, write_vtu
from workflows import snakemake_command, write_config

TUNDISH = [sys.executable, "-m", "tundish"]
# The study of config.yaml, up to its report.
IN_PYTHON = """
import tundish, yaml
tundish.fit(**yaml.safe_load(open("config.yaml"))["studies"]["mine"], name="mine").report("page.html")
"""
MODEL = """
import numpy as np
def drag(a, b, c, d):
    return {"loss": a * np.sqrt(b) / (1 + c) + np.cos(3 * d), "mass": a + b * c + d}
def creep(a, b, c, t):
    return a * t ** (b / 4) + 0.05 * np.expm1(c * t / 2)
"""
RANGES = {name: {"range": [1, 2]} for name in "abcd"}


def _runs(rows, names="abcd"):
    return pd.DataFrame(np.random.default_rng(rows).uniform(1, 2, (rows, len(names))), columns=[*names])


def _truth(folder, name):
    (folder / "model.py").write_text(MODEL)
    return runpy.run_path(folder / "model.py")[name]


def table(folder, rows):
    runs, noise = _runs(rows), np.random.default_rng(0).normal(0, 0.02, rows)
    runs.assign(loss=_truth(folder, "drag")(**runs)["loss"] + noise).to_csv(folder / "runs.csv", index=False)
    return {"table": "runs.csv", "inputs": [*RANGES], "responses": ["loss"]}


def curves(folder, size):
    runs = _runs(size[0], "abc").merge(pd.DataFrame({"t": np.linspace(0, 3, size[1])}), how="cross")
    runs.assign(strain=_truth(folder, "creep")(**runs)).to_csv(folder / "runs.csv", index=False)
    return {"table": "runs.csv", "inputs": [*"abc"], "responses": ["strain"], "along": "t"}


def fields(folder, size):
    runs = pd.DataFrame(uniform(PLATE, size[0], 2), columns=[*PLATE])
    for k, run in runs.iterrows():
        points, cells = plate_mesh(run.radius, run.centre, size[1] // 100, 100)
        write_vtu(folder / f"{k}.vtu", points, {"quad": cells}, S=kirsch(points, *run))
    runs.assign(file=[f"{k}.vtu" for k in runs.index]).to_csv(folder / "runs.csv", index=False)
    return {"table": "runs.csv", "inputs": [*PLATE], "responses": ["S", "max(S)"], "over": "file"}


def search(folder, budget):
    _truth(folder, "drag")
    aims = {"objectives": {"mass": "minimise"}, "limits": {"loss": {"max": 0}}, "budget": budget}
    design = {"method": "latin_hypercube", "runs": budget // 2}
    study = {"factors": RANGES, "design": design, "responses": ["loss", "mass"], "optimise": aims}
    return study | {"simulator": {"function": "model.py:drag"}}


def calibration(folder, points):
    t = np.linspace(0, 3, points)
    strain = _truth(folder, "creep")(1.4, 1.7, 1.2, t) + np.random.default_rng(0).normal(0, 0.01, points)
    pd.DataFrame({"t": t, "strain": strain}).to_csv(folder / "measured.csv", index=False)
    return curves(folder, (20, 40)) | {"calibrate": {"measured": "measured.csv", "unknowns": [*"abc"]}}


def campaign(folder, rows):
    aims = {"optimise": {"objectives": {"loss": "minimise"}}, "propose": {"runs": 4}}
    return (
        {key: value for key, value in table(folder, rows).items() if key != "inputs"}
        | aims
        | {"factors": RANGES}
    )


def solver(folder, runs):
    (folder / "job.txt").write_text("loss\n{{ a }}\n")
    solving = {"template": "job.txt", "solve": "cp job.txt out.csv"}
    solving["responses"] = {"loss": {"file": "out.csv", "quantity": "loss"}}
    design = {"method": "latin_hypercube", "runs": runs}
    return {"factors": {"a": RANGES["a"]}, "design": design, "solver": solving}


WHOLE = {
    "command": [*TUNDISH, "run", "--cores", "1"],
    "Snakemake": snakemake_command(),
    "Python": [sys.executable, "-c", IN_PYTHON],
}
ROUND = {
    "command": [*TUNDISH, "next"],
    "Python": [
        sys.executable,
        "-c",
        IN_PYTHON.replace("fit", "next_round").replace('.report("page.html")', ""),
    ],
}
SOLVES = {
    "command": [*TUNDISH, "run", "--cores", "1", "results/mine/dataset.csv"],
    "Snakemake": snakemake_command("results/mine/dataset.csv"),
}
ARCHIVES = {
    None: WHOLE["command"],
    "archive": [*TUNDISH, "archive", "mine"],
    "verify": [*TUNDISH, "verify", "mine.tundish.zip", "--cores", "1"],
}
FEATURES = {
    "table": (table, (40, 1000), WHOLE),
    "curves": (curves, ((15, 50), (100, 1000)), WHOLE),
    "fields": (fields, ((20, 1000), (60, 50_000)), WHOLE),
    "search": (search, (24, 100), WHOLE),
    "calibration": (calibration, (30, 2000), WHOLE),
    "round": (campaign, (15, 150), ROUND),
    "solver": (solver, (10, 200), SOLVES),
    "archives": (table, (40, 1000), ARCHIVES),
}


def _timed(write, size, ways):
    """Each way in a folder of its own, unless the first only prepares for the others."""
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch, "source")).mkdir()
        write_config(source, {"mine": write(source, size)})
        folders = {
            way: source if None in ways else shutil.copytree(source, Path(scratch, way)) for way in ways
        }
        return {way: cpu_seconds(folders[way], command) for way, command in ways.items()}


def figures(arguments):
    _timed(curves, (8, 10), {"command": WHOLE["command"]})
    for name in filter(arguments.only.search, FEATURES):
        write, sizes, ways = FEATURES[name]
        small, large = (_timed(write, size, ways) for size in sizes)
        for way in filter(None, ways):
            yield Figure(
                f"{name}, {way}: seconds at {sizes[1]}", large[way], detail=f"{small[way]:.1f} at {sizes[0]}"
            )
        if write is solver:
            each = (large["command"] - small["command"]) / (sizes[1] - sizes[0])
            yield Figure("a solve, seconds beyond the solver's own", each, most=0.3)
