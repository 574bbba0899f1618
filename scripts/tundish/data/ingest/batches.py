"""The results of a batch of runs after the design: a check, or a round of a search."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.files import PathLike
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.curves import as_they_ran, numbers_of
from tundish.data.ingest.field_numbers import field_numbers
from tundish.data.ingest.join import join_results, read_results
from tundish.data.traces import ABSENT, Trace, load_traces


class Batch(NamedTuple):
    table: pd.DataFrame  # the runs, with a column for each single number; NaN where a run failed
    traces: dict[str, list[Trace]]


def read_batch(
    study: Study, planned: Dataset, runs: PathLike, results: PathLike, curves: PathLike | None
) -> Batch:
    """Of the study, it reads the factors, the outputs, `categorical`, and its keys on gaps and failures."""
    joined = join_results(study, runs, read_results(results, study))
    stored = load_traces(curves) if curves else {}
    units = {curve.along.name: curve.along.unit for curve in planned.curves}
    given = {name: [stored.get(name, {}).get(run, ABSENT) for run in joined["run"]] for name in study.curves}
    traces = {name: as_they_ran(study, name, own, units) for name, own in given.items()}
    for name in study.fields:
        own = [stored.get(name, {}).get(run) for run in joined["run"]]
        joined = joined.assign(**field_numbers(name, own, study.features))
    found = [curve.variable.name for curve in planned.curves]
    joined = joined.assign(**numbers_of(study, traces, found, planned.horizons))
    for name in found:
        lacking = np.array([len(trace.at) < 2 for trace in traces[name]], bool)
        joined.loc[lacking, planned.response_names] = np.nan
    return Batch(joined, {name: [trace.rising() for trace in traces[name]] for name in found})
