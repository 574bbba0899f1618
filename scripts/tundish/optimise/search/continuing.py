"""A round of a search: the next runs of its history, and then new ones as far as the budget goes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from tundish.doe.fidelity import level_name
from tundish.explain.space import coded
from tundish.optimise.search.history import History
from tundish.optimise.search.record import PURPOSE, round_table
from tundish.optimise.search.rounds import ChosenRun, next_round
from tundish.optimise.search.state import State


def _affordable(state: State, choices: Iterator[ChosenRun], left: float) -> Iterator[ChosenRun]:
    """Only a run at the best level can be the answer, so none is made unless one of those could still be."""
    while left > 1 - 1e-9 and (choice := next(choices, None)):
        yield choice
        left -= state.cost_at(choice.level)


def chosen_round(
    state: State, budget: int, most: int, history: History | None, search: str
) -> tuple[pd.DataFrame, int]:
    """Up to `most` runs, and how many of them were chosen before. The new ones are added to the history."""
    made = state.made
    rows, is_open = history.next_round(state.searched, most, search) if history else ([], True)
    fidelity = state.study.fidelity
    recalled = [
        ChosenRun(
            np.array([coded(v, row[v.name]) for v in made.inputs]),
            row[PURPOSE],
            level_name(row[fidelity.input]) if fidelity else "",
        )
        for row in rows
    ]
    left = budget - state.spent - sum(state.cost_at(choice.level) for choice in recalled)
    # A round that the budget cut short is the start of the longer one.
    fresh = (pick for pick in next_round(state) if not any(np.array_equal(pick.x, old.x) for old in recalled))
    table = round_table(
        state, [*recalled, *islice(_affordable(state, fresh, left), (most - len(rows)) * is_open)]
    )
    if history:
        history.mark_made(state.searched, max(state.rounds))
        history.add(table[len(rows) :].to_dict("records"), search, to_last_round=bool(rows))
        history.save()
    return table, len(rows)
