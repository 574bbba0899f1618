"""Search the model for the optimum or the Pareto set."""

from tundish.analysis.aims import refuse_unanswerable
from tundish.analysis.optimum import optimise
from tundish.analysis.skill import unskilled
from tundish.analysis.space import space_of
from tundish.dataset import Dataset
from tundish.files import read_csv, write_csv, write_json
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.seeds import stream

with step(globals()) as job:
    study, model = job.study, load(job.input.model)
    data, random = Dataset.load(job.input.dataset), stream(study.seed, study.name, "optimise")
    refuse_unanswerable(study, data)
    guessed = unskilled(read_csv(job.input.validation))
    proposals, notes = optimise(model, space_of(model, study), data, study, random, guessed)
    write_csv(job.output.runs, proposals[["run", *model.input_names]])
    write_csv(job.output.proposals, proposals)
    write_json(job.output.notes, {"missing": notes, "unfinished": []})
