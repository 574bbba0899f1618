"""A whole study of 100 runs, from .vtu files to the report, with 20,000 and with 200,000 nodes."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.usage import timed_run
from benchmarks.verdicts import Figure
from field_problems import PLATE, kirsch, plate_mesh, uniform, write_vtu
from workflows import write_config

MESHES = ((80, 252), (250, 800))  # rings and spokes


def _run(form, rings, spokes, cores):
    """Its usage, and the page's megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, runs = Path(scratch), pd.DataFrame(uniform(PLATE, 100, 1), columns=[*PLATE])
        for k, run in runs.iterrows():
            points, cells = plate_mesh(run.radius, run.centre, rings + k % 3 * (form == "remeshed"), spokes)
            write_vtu(folder / f"{k}.vtu", points, {"quad": cells}, S=kirsch(points, *run))
        runs.assign(file=[f"{k}.vtu" for k in runs.index]).to_csv(folder / "runs.csv", index=False)
        study = {"table": "runs.csv", "inputs": [*PLATE], "responses": ["S", "max(S)"], "over": "file"}
        write_config(folder, {"mine": study})
        return timed_run(folder, cores), (folder / "results/mine/report.html").stat().st_size / 1e6


def figures(arguments):
    for form in filter(arguments.only.search, ("moved", "remeshed")):
        (small, _), (large, page) = (_run(form, *size, arguments.cores) for size in MESHES)
        detail = f"{large.cpu:.0f} s against {small.cpu:.0f}"
        yield Figure(
            f"{form}: CPU time of 200,000 nodes over 20,000", large.cpu / small.cpu, most=10, detail=detail
        )
        rule = max(large.megabytes, key=large.megabytes.get)
        yield Figure(f"{form}: largest job, MB", large.megabytes[rule], most=2000, detail=rule)
        yield Figure(f"{form}: page, MB", page, most=15)
