"""Curves as rows, with the station as the last input: the form in which `physics` takes them."""

from typing import NamedTuple

import numpy as np

from tundish.common.seeds import stream
from tundish.data.dataset import Dataset, Output, Scalar

POINTS = 400  # of all runs together
LEAST_POINTS, MOST_POINTS = 6, 50  # of one run


class StationRows(NamedTuple):
    data: Dataset  # each curve is one of its `responses`
    run: np.ndarray  # by row


def station_rows(data: Dataset) -> StationRows:
    """At some of the first curve's stations that all curves reach. Without curves, the rows as they are."""
    if not (curves := data.curves):
        return StationRows(data, np.arange(len(data.runs)))
    count, stations = int(np.clip(POINTS // len(data.runs), LEAST_POINTS, MOST_POINTS)), []
    for name, *traces in zip(data.runs, *(curve.traces for curve in curves), strict=True):
        at = traces[0].at
        shared = np.all([(trace.at[0] <= at) & (at <= trace.at[-1]) for trace in traces], axis=0)
        stations.append(traces[0].taking(shared).sample(count, stream("points", name)).at)
    outputs: list[Output] = []
    for curve in curves:
        values = [np.interp(at, *trace) for at, trace in zip(stations, curve.traces, strict=True)]
        outputs.append(Scalar(curve.variable, np.concatenate(values)))
    run = np.repeat(np.arange(len(stations)), [len(at) for at in stations])
    x = np.column_stack([data.x[run], np.concatenate(stations)])
    return StationRows(Dataset([data.runs[k] for k in run], [*data.inputs, curves[0].along], x, outputs), run)
