"""Write search.csv, and the dataset and folds with the search's runs."""

from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.pipeline.job import step
from tundish.search.folds import with_search_folds
from tundish.search.record import read_made, search_table, with_search_runs
from tundish.search.state import State
from tundish.validation.folds import Units

with step(globals()) as job:
    study, planned = job.study, Dataset.load(job.input.planned)
    state = State(study, read_made(study, planned, job.input.runs, job.input.results, job.input.curves))
    data = with_search_runs(planned, state)
    write_csv(job.output.search, search_table(state))
    write_csv(job.output.table, data.written(data.frame()))
    state.made.save(job.output.made)
    data.save(job.output.arrays)
    with_search_folds(Units.load(job.input.folds), data).save(job.output.folds)
