"""Put the optimum and the listed settings under scatter."""

from tundish.api.advice import under_scatter
from tundish.common.files import read_csv
from tundish.data.dataset import Dataset
from tundish.model.storage import load
from tundish.workflow.job import step

with step(globals()) as job:
    data = Dataset.load(job.input.get("made") or job.input.dataset)
    model = load(job.input.model) if job.input.get("model") else None
    job.save(under_scatter(job.study, data, model, read_csv(job.input.validation), job.input.get("optimum")))
