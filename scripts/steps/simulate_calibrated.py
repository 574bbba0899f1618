"""Run the proposals through the calibrated simulator."""

from tundish.dataset import Dataset
from tundish.errors import TundishError
from tundish.files import read_json, read_runs_csv, write_csv
from tundish.pipeline.job import step
from tundish.simulators.batch import simulate_batch
from tundish.simulators.physics import Physical

with step(globals()) as job:
    assert job.study.physics
    data = Dataset.load(job.input.dataset)
    runs = read_runs_csv(job.input.runs, [variable.name for variable in data.inputs if variable.levels])
    model, properties = (
        Physical(job.study.physics, data).model,
        read_json(job.input.calibration)["properties"],
    )
    results, failures = simulate_batch(model, runs, properties)
    if failures:
        raise TundishError("\n".join([*failures.values()][:10]))
    write_csv(job.output[0], results[["run", *data.response_names]])
