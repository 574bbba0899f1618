"""A table of runs through a study's simulator."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tundish.data.traces import Traces, trace_of
from tundish.errors import TundishError
from tundish.simulators import Model

REPEAT = "equal runs before"


def repeats_in(settings: pd.DataFrame) -> list[int]:
    """For each row, how many equal ones come before it. A function is called for each of them."""
    return settings.groupby(list(settings), sort=False).cumcount().tolist()


def _outcomes(function: Any, runs: pd.DataFrame, properties: Mapping[str, Any]) -> dict[str, Any]:
    """By run, its results or why it failed."""
    repeats = list(runs[REPEAT]) if REPEAT in runs else repeats_in(runs[list(function.INPUTS)])
    inputs = {name: runs[name].to_numpy() for name in function.INPUTS}
    return dict(zip(runs["run"], function.outcomes(inputs, properties, repeats), strict=True))


def _call_function(
    function: Any, runs: pd.DataFrame, properties: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, str]]:
    outcomes = _outcomes(function, runs, properties)
    failures = {run: f"run {run}: {cause}" for run, cause in outcomes.items() if isinstance(cause, str)}
    columns = {
        name: [np.nan if run in failures else results[name] for run, results in outcomes.items()]
        for name in function.RESPONSES
    }
    return pd.DataFrame({"run": list(outcomes)} | columns), failures


def simulate_batch(
    model: Model, runs: pd.DataFrame, properties: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """`run` and the responses, with gaps where a run failed; and by run, a line for each of those."""
    if runs.empty:
        return pd.DataFrame(columns=["run", *model.RESPONSES]), {}
    if getattr(model, "calls_each_run", False):
        return _call_function(model, runs, properties)
    try:
        results = model.simulate({name: runs[name].to_numpy() for name in model.INPUTS}, properties)
    except TundishError as error:
        if len(runs) == 1:
            run, gaps = runs["run"].item(), dict.fromkeys(model.RESPONSES, np.nan)
            return runs[["run"]].assign(**gaps), {run: f"run {run}: {error}"}
        # One failure must not cost the others their results.
        singles = [simulate_batch(model, runs[k : k + 1], properties) for k in range(len(runs))]
        failures = {run: line for _, own in singles for run, line in own.items()}
        return pd.concat(table for table, _ in singles), failures
    columns = {name: list(results[name]) for name in model.RESPONSES}
    return pd.DataFrame({"run": list(runs["run"])} | columns), {}


def simulate_curves(
    model: Any, runs: pd.DataFrame, properties: Mapping[str, Any], names: Collection[str]
) -> Traces:
    """A run that fails is a TundishError."""
    if runs.empty or not names:
        return {name: {} for name in names}
    if getattr(model, "calls_each_run", False):
        outcomes = _outcomes(model, runs, properties)
        for cause in (each for each in outcomes.values() if isinstance(each, str)):
            raise TundishError(cause)
        return {name: {run: model.whole(each, name) for run, each in outcomes.items()} for name in names}
    found = model.simulate_curves({name: runs[name].to_numpy() for name in model.INPUTS}, properties)
    traces = {name: [trace_of(*each) for each in found[name]] for name in names}
    return {name: dict(zip(runs["run"], own, strict=True)) for name, own in traces.items()}
