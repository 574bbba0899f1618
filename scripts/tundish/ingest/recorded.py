"""Results that an archive recorded, in place of those of a solver or of the user's function."""

from pathlib import Path

import numpy as np
import pandas as pd

from tundish.errors import TundishError
from tundish.files import read_runs_csv
from tundish.ingest.join import read_runs
from tundish.study import Study
from tundish.traces import Traces, load_traces


def recorded_file(study: Study, name: str) -> Path:
    if not (path := Path(study.recorded or "", study.name, name)).is_file():
        raise TundishError(f"The recorded results lack {path}.")
    return path


def recorded_batch(study: Study, batch: str, runs: Path) -> tuple[pd.DataFrame, Traces]:
    """A check or a confirming run whose setting came out otherwise this time has no result."""
    now, then = (
        read_runs(runs, study),
        read_runs(recorded_file(study, runs.relative_to(Path("results", study.name)).as_posix()), study),
    )
    both, same = now.merge(then, on="run", suffixes=("", " then")), True
    for name in study.factors:
        ours, theirs = both[name], both[f"{name} then"]
        same &= np.isclose(ours, theirs, 1e-6, 0) if ours.dtype.kind in "fi" and len(both) else ours == theirs
    kept = list(both.loc[same, "run"])
    if batch == "design" and len(kept) < len(now):
        raise TundishError("The config gives another design than the one whose results were recorded.")
    results, traces = (
        read_runs_csv(recorded_file(study, f"work/{batch}_results.csv")),
        load_traces(recorded_file(study, f"work/{batch}_curves.npz")),
    )
    return results[results["run"].isin(kept)], {
        name: {run: own[run] for run in kept if run in own} for name, own in traces.items()
    }
