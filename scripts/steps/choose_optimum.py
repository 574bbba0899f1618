"""Write the best runs of a search."""

from tundish.api.search import best_of_search
from tundish.dataset import Dataset
from tundish.pipeline.job import step

with step(globals()) as job:
    job.save(best_of_search(job.study, Dataset.load(job.input.made)))
