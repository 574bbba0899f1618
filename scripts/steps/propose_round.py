"""Choose the runs of one round of a search."""

from tundish.common.files import write_csv
from tundish.common.messages import say
from tundish.data.ingest.recorded import recorded_round
from tundish.optimise.aims import refuse_unanswerable
from tundish.optimise.search.continuing import chosen_round
from tundish.optimise.search.history import History, search_id
from tundish.optimise.search.progress import progress_line
from tundish.optimise.search.record import read_made, round_table
from tundish.optimise.search.state import State
from tundish.workflow.job import step

with step(globals()) as job:
    study, planned = job.study, job.data
    assert study.optimise
    refuse_unanswerable(study, planned)
    state = State(study, read_made(study, planned, job.input.runs, job.input.results, job.input.curves))
    if study.recorded:  # only those runs have results
        table, recalled = recorded_round(study, job.wildcards.batch, round_table(state, [])), 0
    else:
        history = History(study) if job.input.recalled else None
        most, search = study.optimise.runs_per_round, search_id(study, planned)
        table, recalled = chosen_round(state, job.params.budget, most, history, search)
    write_csv(job.output[0], table)
    say(progress_line(state, len(table), recalled, state.has_spent(job.params.budget)))
