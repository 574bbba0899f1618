"""Put the optimum and the listed settings under scatter."""

from tundish.analysis.knowledge import knowledge_of
from tundish.analysis.reliability import Assessment, refuse_curves_alone, settings_of
from tundish.analysis.skill import unskilled
from tundish.dataset import Dataset
from tundish.files import read_csv, write_csv
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.search.state import State

with step(globals()) as job:
    study, guessed = job.study, unskilled(read_csv(job.input.validation))
    refuse_curves_alone(study, data := Dataset.load(job.input.get("made") or job.input.dataset))
    if job.input.get("model"):
        known = knowledge_of(load(job.input.model), data, study, guessed)
    else:
        known = State(study, data, every_response=True).knowledge
    settings = settings_of(study, data.inputs, job.input.get("optimum"))
    for name, table in Assessment(known, guessed).tables(settings).items():
        write_csv(job.output[name], table)
