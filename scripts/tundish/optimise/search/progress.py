"""What the terminal is told after each round."""

from tundish.common.wording import counted
from tundish.optimise.aims import listing
from tundish.optimise.search.answer import leading_runs
from tundish.optimise.search.schedule import history_file
from tundish.optimise.search.state import State


def progress_line(state: State, coming: int, recalled: int, is_spent: bool) -> str:
    best, objectives = leading_runs(state), state.aims.wanted.objectives
    if len(best) == 1:
        found = f"the best has {listing(state.values, objectives, best[0])}"
        found += ", but is not sure to meet the limits" * (not len(state.best))
    else:
        found = f"{len(best)} are among the best" if len(best) else "none meets the limits yet"
    number = max(state.rounds) + 1
    if recalled:
        then = f"Round {number} takes {recalled} from {history_file(state.study.name)}"
        then += f", and makes {coming - recalled} more" * (coming > recalled)
    elif coming:
        then = f"Round {number} makes {coming} more"
    elif is_spent:
        then = "The `budget` is spent; a larger one goes on from here"
    else:
        then = "No further run promises a gain"
    return f"{state.study.name}: after {counted(len(state.rounds), 'run')}, {found}. {then}."
