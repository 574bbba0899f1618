"""What a search found: runs that were made."""

from itertools import product

import numpy as np
import pandas as pd

from tundish.analysis import aims
from tundish.analysis.pareto import spread_along_front
from tundish.analysis.space import coded
from tundish.analysis.verdicts import CONFIRMED
from tundish.dataset import as_frame
from tundish.models.surrogate import Surrogate
from tundish.search.state import State
from tundish.seeds import stream
from tundish.wording import series


def _refusal(state: State, in_case: np.ndarray) -> str:
    rows, wanted = np.flatnonzero(in_case & state.allowed), state.aims.wanted
    if not len(rows):
        return "it has no run with a result. The limits may be out of its reach, or the `budget` too small."
    if state.meets_limits[rows].any() and state.aims.risks:
        return (
            f"no run is sure to hold {series(list(state.aims.risks))} as often as asked, under the scatter."
        )
    if state.meets_limits[rows].any():
        return "an objective has no value, or only a bound, in every run that meets the limits."
    row = rows[state.overshoots[rows].clip(0).sum(axis=1).argmin()]
    values, limits = state.aims.quantities(state.made.x, state.made.y), aims.limits_of(wanted)
    missed = [
        aims.against(limit, values, row, [*state.made.inputs, *state.made.responses])
        for limit, over in zip(limits, state.overshoots[row], strict=True)
        if over > 0
    ]
    return f"no run meets the limits. In the closest, {state.made.runs[row]}, {'; '.join(missed)}."


def best_runs(state: State) -> tuple[np.ndarray, list[str]]:
    """Their positions, and a sentence for each case that has none."""
    made, wanted, study = state.made, state.aims.wanted, state.study
    found, notes, random = [np.empty(0, int)], [], stream(study.seed, study.name, "optimise")
    fixed = [made.input_names.index(name) for name in wanted.for_each]
    for values in product(*wanted.for_each.values()):
        setting = [coded(made.inputs[k], value) for k, value in zip(fixed, values, strict=True)]
        in_case = (made.x[:, fixed] == setting).all(axis=1)
        if len(best := state.best[in_case[state.best]]):
            found.append(best[spread_along_front(state.costs[best], wanted.proposals, random)])
        else:
            notes.append(
                f"No optimum{aims.case_name(wanted, values, made.inputs)}: {_refusal(state, in_case)}"
            )
    return np.concatenate(found), notes


def optimum_table(state: State, rows: np.ndarray, model: Surrogate) -> pd.DataFrame:
    """With the columns that proposals have after their check runs."""
    made, values = state.made, state.aims.quantities(state.made.x[rows], state.made.y[rows])
    table = model.predict(as_frame(made.inputs, made.x[rows])).drop(columns="extrapolating")
    table.insert(0, "run", [made.runs[row] for row in rows])
    added = {name: values.cells(name) for name in state.aims.wanted.expressions}
    added |= {f"{name}_simulated": values[name] for name in made.response_names}
    return made.written(table.assign(**added, meets_limits=True, verdict=CONFIRMED, verdict_reason=""))
