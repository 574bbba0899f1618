"""Write search.csv, and the dataset and folds with the search's runs."""

from tundish.api.search import gathered
from tundish.optimise.search.record import read_made
from tundish.workflow.job import step

with step(globals()) as job:
    made = read_made(job.study, job.data, job.input.runs, job.input.results, job.input.curves)
    job.save(gathered(job.study, job.data, job.units, made, job.input.curves))
