"""A batch of runs through the study's simulator."""

import pandas as pd

from tundish.common.messages import say
from tundish.config.keys import Study
from tundish.data.traces import Traces
from tundish.doe.factors import categorical_factors
from tundish.errors import TundishError
from tundish.runs.functions.batch import REPEAT, repeats_in, simulate_batch, simulate_curves
from tundish.runs.functions.finding import load_model


def simulated(
    study: Study, batch: pd.DataFrame, share: slice = slice(None), log: object = ""
) -> tuple[pd.DataFrame, Traces]:
    """The numbers, and the curves or fields, of a `share` of it. Messages point to any `log`."""
    assert study.simulator
    wholes = study.curves | dict.fromkeys(study.fields, "")
    model = load_model(
        study.simulator, list(study.factors), study.responses, categorical_factors(study), wholes
    )
    repeats = batch.get(REPEAT, repeats_in(batch[list(study.factors)]))  # a round counts the earlier ones too
    runs = batch.assign(**{REPEAT: repeats})[share]
    results, failures = simulate_batch(model, runs, study.simulator.properties)
    if failures:
        first = f"{study.name}: {len(failures)} run(s) failed{f'; see {log}' * bool(log)}."
        message = "\n  ".join([first, *[*failures.values()][:10]])
        if study.missing != "drop":
            raise TundishError(f"{message}\nTo go on without these, set `missing: drop`.")
        say(message)
    finished = runs[~runs["run"].isin(failures)]
    curves = simulate_curves(model, finished, study.simulator.properties, wholes)
    return results[["run", *study.responses]], curves
