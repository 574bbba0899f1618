"""Set the confirming runs beside the measurement."""

from tundish.calibration.unknowns import simulated_at
from tundish.common.files import read_csv, write_csv
from tundish.data.dataset import Dataset
from tundish.data.ingest.batches import read_batch
from tundish.workflow.job import step

with step(globals()) as job:
    fit = read_csv(job.input.fit, ["experiment"])
    if job.input.get("results"):
        files = job.input.runs, job.input.results, job.input.curves
        planned = Dataset.load(job.input.planned)
        fit["simulated"] = simulated_at(fit, read_batch(job.study, planned, *files), planned.horizons)
    write_csv(job.output[0], fit)
