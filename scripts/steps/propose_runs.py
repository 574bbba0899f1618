"""Write the runs to make next: those that serve a table's objective, then those that reduce the error."""

import numpy as np

from tundish.analysis.aims import refuse_unanswerable
from tundish.analysis.next_runs import propose_runs
from tundish.analysis.next_trials import promising_runs
from tundish.analysis.skill import unskilled
from tundish.analysis.space import space_of
from tundish.dataset import Dataset, as_frame
from tundish.files import read_csv, write_csv, write_json
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.seeds import stream

with step(globals()) as job:
    study, model = job.study, load(job.input.model)
    data, random = Dataset.load(job.input.dataset), stream(study.seed, study.name, "propose")
    space, first = space_of(model, study), np.empty((0, len(model.inputs)))
    if job.input.validation:
        refuse_unanswerable(study, data)
        first = promising_runs(model, space, data, study, random, unskilled(read_csv(job.input.validation)))
    runs = propose_runs(model, space, data, study.propose.runs, random, first)
    write_csv(job.output.runs, as_frame(model.inputs, runs))
    write_json(job.output.purposes, {"for_the_objective": len(first)})
