"""Write search.csv, and the dataset and folds with the search's runs."""

from tundish.api.search import gathered
from tundish.data.dataset import Dataset
from tundish.optimise.search.record import read_made
from tundish.validation.folds import Units
from tundish.workflow.job import step

with step(globals()) as job:
    planned = Dataset.load(job.input.planned)
    made = read_made(job.study, planned, job.input.runs, job.input.results, job.input.curves)
    job.save(gathered(job.study, planned, Units.load(job.input.folds), made))
