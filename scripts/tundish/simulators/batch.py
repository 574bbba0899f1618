"""A table of runs through a study's simulator."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tundish.errors import TundishError
from tundish.simulators import Model
from tundish.traces import Trace, Traces, trace_of


def simulate_batch(
    model: Model, runs: pd.DataFrame, properties: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`run` and the responses, with gaps where a run failed; and by run, a line for each of those."""
    if runs.empty:
        return pd.DataFrame(columns=["run", *model.RESPONSES]), {}
    try:
        results = model.simulate({name: runs[name].to_numpy() for name in model.INPUTS}, properties)
    except TundishError as error:
        if len(runs) == 1:
            run, gaps = runs["run"].item(), dict.fromkeys(model.RESPONSES, np.nan)
            return runs[["run"]].assign(**gaps), {run: f"run {run}: {error}"}
        # One failure must not cost the others their results.
        singles = [simulate_batch(model, runs[k : k + 1], properties) for k in range(len(runs))]
        return pd.concat(table for table, _ in singles), dict(
            line for _, own in singles for line in own.items()
        )
    return pd.DataFrame(
        {"run": list(runs["run"])} | {name: list(results[name]) for name in model.RESPONSES}
    ), {}


def simulate_curves(
    model: Any, runs: pd.DataFrame, properties: Mapping[str, Any], names: Collection[str]
) -> Traces:
    """Of runs that are known not to fail."""
    if runs.empty or not names:
        return {name: {} for name in names}
    found = model.simulate_curves({name: runs[name].to_numpy() for name in model.INPUTS}, properties)
    traces = {
        name: [each if isinstance(each, Trace) else trace_of(*each) for each in found[name]] for name in names
    }
    return {name: dict(zip(runs["run"], own, strict=True)) for name, own in traces.items()}
