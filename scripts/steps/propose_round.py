"""Choose the runs of one round of a search."""

from itertools import islice

from tundish.analysis.aims import refuse_unanswerable
from tundish.dataset import Dataset
from tundish.files import write_csv
from tundish.ingest.join import read_runs
from tundish.ingest.recorded import recorded_file
from tundish.messages import say
from tundish.pipeline.job import step
from tundish.search.progress import progress_line
from tundish.search.record import read_made, round_table
from tundish.search.rounds import next_round
from tundish.search.state import State

with step(globals()) as job:
    study, planned = job.study, Dataset.load(job.input.planned)
    refuse_unanswerable(study, planned)
    state = State(study, read_made(study, planned, job.input.runs, job.input.results, job.input.curves))
    if study.recorded:  # only those runs have results
        table = read_runs(recorded_file(study, f"work/{job.wildcards.batch}_runs.csv"), study)
    else:
        table = round_table(state, islice(next_round(state), job.params.runs))
    write_csv(job.output[0], table)
    say(progress_line(state, len(table)))
