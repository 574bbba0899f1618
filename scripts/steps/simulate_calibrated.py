"""Run the proposals through the calibrated simulator."""

from tundish.api.advice import by_calibrated_physics
from tundish.common.files import read_json, read_runs_csv, write_csv
from tundish.data.dataset import Dataset
from tundish.workflow.job import step

with step(globals()) as job:
    data = Dataset.load(job.input.dataset)
    runs = read_runs_csv(job.input.runs, data.categorical)
    write_csv(job.output[0], by_calibrated_physics(job.study, data, runs, read_json(job.input.calibration)))
