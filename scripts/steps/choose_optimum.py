"""Write the best runs of a search."""

from tundish.dataset import Dataset
from tundish.files import write_csv, write_json
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.search.answer import best_runs, optimum_table
from tundish.search.state import State

with step(globals()) as job:
    state = State(job.study, Dataset.load(job.input.made))
    rows, notes = best_runs(state)
    write_csv(job.output.optimum, optimum_table(state, rows, load(job.input.model)))
    write_json(job.output.notes, notes)
