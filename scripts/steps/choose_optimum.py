"""Write the best runs of a search."""

from tundish.dataset import Dataset
from tundish.files import write_csv, write_json
from tundish.pipeline.job import step
from tundish.search.answer import best_runs, optimum_table, unfinished
from tundish.search.state import State

with step(globals()) as job:
    state = State(job.study, Dataset.load(job.input.made), every_response=True)
    rows, notes = best_runs(state)
    write_csv(job.output.optimum, optimum_table(state, rows))
    write_json(job.output.notes, {"missing": notes, "unfinished": list(unfinished(state))})
