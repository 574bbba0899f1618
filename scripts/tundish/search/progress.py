"""What the terminal is told after each round."""

from tundish.analysis.aims import listing
from tundish.search.state import State
from tundish.wording import counted


def progress_line(state: State, coming: int) -> str:
    made, best, objectives = state.made, state.best, state.aims.wanted.objectives
    if len(best) == 1:
        found = f"the best has {listing(state.aims.quantities(made.x, made.y), objectives, best[0])}"
    else:
        found = f"{len(best)} are among the best" if len(best) else "none meets the limits yet"
    then = (
        f"Round {int(made.marks['round'][-1]) + 1} makes {coming} more"
        if coming
        else "No further run promises a gain"
    )
    return f"{state.study.name}: after {counted(len(made.runs), 'run')}, {found}. {then}."
