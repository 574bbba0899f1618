"""The two shipped studies' data, without running the workflow."""

from functools import cache

import numpy as np

from tundish.common.locations import WORKFLOW
from tundish.config.file import read_config
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Variable, numbers
from tundish.data.ingest.build import build_dataset
from tundish.doe.plan import plan_design
from tundish.papers.ladle import simulator as ladle
from tundish.runs.functions.batch import simulate_batch
from tundish.runs.functions.finding import load_model


@cache
def study(name, seed=1):
    return load_config(read_config(WORKFLOW / "config.yaml") | {"seed": seed}).studies[name]


def simulate_linings(x):
    results = ladle.simulate(
        dict(zip(study("ladle").inputs, x.T, strict=True)), study("ladle").simulator.properties
    )
    return np.column_stack([results[name] for name in study("ladle").responses])


def simulated(runs, study):
    model = load_model(study.simulator, study.inputs, study.responses, [])
    return simulate_batch(model, runs, study.simulator.properties)[0][["run", *study.responses]]


def ladle_dataset(x=None):
    """Of these linings; by default, of the design."""
    inputs, responses = (
        [Variable(name) for name in getattr(study("ladle"), key)] for key in ("inputs", "responses")
    )
    x = plan_design(study("ladle"))[study("ladle").inputs].to_numpy(float) if x is None else x
    return Dataset(
        [str(run + 1) for run in range(len(x))], inputs, x, numbers(responses, simulate_linings(x))
    )


def pellet_dataset():
    return build_dataset(study("pellet"))
