"""The results of a batch of runs after the design: a check, or a round of a search."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.files import PathLike
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.curves import as_they_ran, numbers_of
from tundish.data.ingest.join import join_results, read_runs
from tundish.data.traces import ABSENT, Trace, load_traces
from tundish.readers.table import read_table


class Batch(NamedTuple):
    table: pd.DataFrame  # the runs, with a column for each single number; NaN where a run failed
    traces: dict[str, list[Trace]]


def read_batch(
    study: Study, planned: Dataset, runs: PathLike, results: PathLike, curves: PathLike | None
) -> Batch:
    """Of the study, it reads the factors, the outputs, `categorical`, `missing` and `failure_codes`."""
    table = read_table(results, ["run", *study.responses], decimal=".", min_rows=0, keep="all")
    joined, stored = (
        join_results(read_runs(runs, study), table, study.responses, study.missing == "drop"),
        load_traces(curves) if curves else {},
    )
    units = {curve.along.name: curve.along.unit for curve in planned.curves}
    traces = {
        name: as_they_ran(
            study, name, [stored.get(name, {}).get(run, ABSENT) for run in joined["run"]], units
        )
        for name in study.curves
    }
    found = [curve.variable.name for curve in planned.curves]
    joined = joined.assign(**numbers_of(study, traces, found, planned.horizons))
    for name in found:
        joined.loc[np.array([len(trace.at) < 2 for trace in traces[name]], bool), planned.response_names] = (
            np.nan
        )
    return Batch(joined, {name: [trace.rising() for trace in traces[name]] for name in found})
