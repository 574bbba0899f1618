"""Set the simulated values beside the predicted ones, and say whether they bear the proposals out."""

from tundish.api.advice import checked_optima
from tundish.common.files import read_runs_csv, write_csv
from tundish.data.dataset import Dataset
from tundish.data.ingest.batches import read_batch
from tundish.model.storage import load
from tundish.workflow.job import step

with step(globals()) as job:
    data, checks = Dataset.load(job.input.dataset), None
    if job.input.get("results"):
        checks = read_batch(job.study, data, job.input.runs, job.input.results, job.input.get("curves")).table
    proposals = read_runs_csv(job.input.proposals, data.categorical)
    write_csv(job.output[0], checked_optima(job.study, data, load(job.input.model), proposals, checks))
