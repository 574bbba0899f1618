"""Results that an archive recorded, in place of those of a solver or of the user's function."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tundish.common.files import read_json, read_runs_csv, write_bytes
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.join import read_runs
from tundish.data.traces import Trace, Traces, load_traces
from tundish.errors import TundishError

SIMULATED_ROUNDING = 1e-9  # of the largest value


def recorded_file(study: Study, name: str) -> Path:
    if not (path := Path(study.recorded or "", study.name, name)).is_file():
        raise TundishError(f"The recorded results lack {path}.")
    return path


def _recorded_work(study: Study, name: str) -> Path | None:
    path = Path(study.recorded or "", study.name, "work", name)
    return path if study.recorded and path.is_file() else None


def recorded_notes(study: Study, file: str) -> list[str]:
    """Those in a work file. They tell of the user's tables, of which an archive has only clean copies."""
    return read_json(path) if (path := _recorded_work(study, Path(file).name)) else []


def as_first_read(study: Study, data: Dataset) -> Dataset:
    """With the notes and the row numbers of the user's own table, which its clean copy cannot give."""
    if not (path := _recorded_work(study, "dataset.npz")):
        return data
    first = Dataset.load(path)
    return replace(data, notes=first.notes or data.notes, table_rows=first.table_rows)


def recorded_round(study: Study, batch: str, empty: pd.DataFrame) -> pd.DataFrame:
    """The round that ends a search need not be on record."""
    path = Path(study.recorded or "", study.name, "work", f"{batch}_runs.csv")
    return read_runs(path, study) if path.is_file() else empty


def recorded_batch(study: Study, batch: str, runs: Path) -> tuple[pd.DataFrame, Traces]:
    """A check or a confirming run whose setting came out otherwise this time has no result."""
    name, now = runs.relative_to(Path("results", study.name)).as_posix(), read_runs(runs, study)
    # Earlier releases left out the design of an open choice. Its results are compared all the same.
    is_left_out = "/" in study.name and not Path(study.recorded or "", study.name, name).exists()
    then = now if is_left_out else read_runs(recorded_file(study, name), study)
    both, same = now.merge(then, on="run", suffixes=("", " then")), True
    for name in study.factors:
        ours, theirs = both[name], both[f"{name} then"]
        same &= np.isclose(ours, theirs, 1e-6, 0) if ours.dtype.kind in "fi" and len(both) else ours == theirs
    kept = list(both.loc[same, "run"])
    if batch == "design" and len(kept) < len(now):
        raise TundishError("The config gives another design than the one whose results were recorded.")
    results = read_runs_csv(recorded_file(study, f"work/{batch}_results.csv"))
    traces = load_traces(recorded_file(study, f"work/{batch}_curves.npz"))
    traces = {name: {run: own[run] for run in kept if run in own} for name, own in traces.items()}
    return results[results["run"].isin(kept)], traces


def _is_close(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if ours.shape != theirs.shape or {ours.dtype.kind, theirs.dtype.kind} != {"f"}:
        return np.array_equal(ours, theirs)
    room = SIMULATED_ROUNDING * np.nanmax(np.abs(ours), initial=0)
    return np.allclose(ours, theirs, 0, room, equal_nan=True)


def _simulated_arrays(table: Path, curves: Path) -> dict[object, np.ndarray]:
    arrays: dict[object, np.ndarray] = {name: own.to_numpy() for name, own in read_runs_csv(table).items()}
    for name, by_run in load_traces(curves).items():
        for run, trace in by_run.items():
            assert isinstance(trace, Trace)  # no built-in simulator gives a field
            arrays |= {(name, run, "at"): trace.at, (name, run): trace.values}
    return arrays


def keep_recorded_digits(study: Study, *files: Path) -> None:
    """A built-in simulator's fresh table and curves give way to the recorded ones, if only rounding parts
    them. Training would magnify that."""
    recorded = [Path(study.recorded or "", study.name, "work", file.name) for file in files]
    if not all(map(Path.is_file, recorded)):
        return
    ours, theirs = _simulated_arrays(*files), _simulated_arrays(*recorded)
    if list(ours) == list(theirs) and all(_is_close(ours[key], theirs[key]) for key in ours):
        for file, source in zip(files, recorded, strict=True):
            write_bytes(file, source.read_bytes())
