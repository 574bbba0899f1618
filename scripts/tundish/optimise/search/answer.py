"""What a search found: runs that were made, and how sure it is that they meet the limits."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from tundish.common.wording import listed, series
from tundish.data.dataset import as_frame
from tundish.explain.space import coded
from tundish.optimise import aims
from tundish.optimise.knowledge import AS_PREDICTED
from tundish.optimise.pareto import spread_along_front
from tundish.optimise.search.rounds import SETTLED
from tundish.optimise.search.state import State
from tundish.optimise.verdicts import CONFIRMED, UNCERTAIN


def _refusal(state: State, in_case: np.ndarray) -> str:
    rows, wanted = np.flatnonzero(in_case & state.allowed), state.aims.wanted
    if not len(rows) and (tried := int(in_case.sum())) and not state.solved[in_case].any():
        return f"all of its {tried} runs failed." if tried > 1 else "its only run failed."
    if not len(rows):
        return "it has no run with a result. The limits may be out of its reach, or the `budget` too small."
    if state.meets_limits[rows].any() and state.aims.risks:
        return f"no run holds {series(list(state.aims.risks))} as often as asked, under the scatter."
    if state.meets_limits[rows].any():
        return "an objective has no value, or only a bound, in every run that meets the limits."
    row = state.closest(in_case & state.allowed)
    values, limits = state.values, aims.limits_of(wanted)
    missed = [
        aims.against(limit, values, row, [*state.made.inputs, *state.made.responses])
        for limit, over in zip(limits, state.overshoots[row], strict=True)
        if over > 0
    ]
    return f"no run meets the limits. In the closest, {state.made.runs[row]}, {'; '.join(missed)}."


def leading_runs(state: State) -> np.ndarray:
    """In each case, the best that are sure to meet the limits, or else the best that are likely to."""
    x, likely = state.made.x, state.best_at(AS_PREDICTED)
    return np.append(state.best, likely[~state.aims.same_case(x[likely], x[state.best]).any(axis=1)])


def best_runs(state: State) -> tuple[np.ndarray, list[str]]:
    """Their positions, and a sentence for each case that has none."""
    made, wanted, leading = state.made, state.aims.wanted, leading_runs(state)
    found, notes = [np.empty(0, int)], []
    fixed = [made.input_names.index(name) for name in wanted.for_each]
    for values in product(*wanted.for_each.values()):
        setting = [coded(made.inputs[k], value) for k, value in zip(fixed, values, strict=True)]
        in_case = (made.x[:, fixed] == setting).all(axis=1)
        if len(best := leading[in_case[leading]]):
            found.append(best[spread_along_front(state.costs[best], wanted.proposals)])
        else:
            which = aims.case_name(wanted, values, made.inputs)
            notes.append(f"No optimum{which}: {_refusal(state, in_case)}")
    return np.concatenate(found), notes


def _doubts(state: State, rows: np.ndarray) -> Iterator[str]:
    """By run, why it is not sure to meet the limits. Noise that no repeat has ruled out counts."""
    x, bands = state.made.x, state.estimates_with_noise_in(state.belief.noisy | state.may_be_noisy)
    mean, _, worse = state.aims.outlook(x, bands).columns(state.aims.limit_columns)
    cause = "noise" if state.belief.noisy.any() else "noise, which no repeated run has ruled out,"
    for row in rows:
        overshoots = zip(aims.limits_of(state.aims.wanted), (mean + worse)[row], strict=True)
        unsure = dict.fromkeys(name for (name, _, _), overshoot in overshoots if overshoot > 0)
        noise = [f"{cause} leaves it open whether it meets the limit on {name}" for name in unsure]
        yield "; ".join([*noise, *state.knowledge.doubts(x[row])])


def optimum_table(state: State, rows: np.ndarray) -> pd.DataFrame:
    """With the columns that proposals have after their check runs. The predictions are the true values."""
    made, doubts = state.made, list(_doubts(state, rows))
    columns = {
        f"{name}_{ending}": band[rows, k]
        for k, name in enumerate(made.response_names)
        for ending, band in zip(("pred", "low", "high"), state.estimates, strict=True)
    }
    values = state.aims.quantities(made.x[rows], state.estimates.value[rows])
    columns |= {name: values.cells(name) for name in state.aims.wanted.expressions}
    columns |= {f"{name}_simulated": made.response(name)[rows] for name in made.response_names}
    table = as_frame(made.inputs, made.x[rows]).assign(**columns, meets_limits=True)
    table.insert(0, "run", [made.runs[row] for row in rows])
    verdicts = [UNCERTAIN if doubt else CONFIRMED for doubt in doubts]
    return made.written(table.assign(verdict=verdicts, verdict_reason=doubts))


def _last_gain(state: State) -> str:
    best, earlier, objectives = state.best, state.best_before_last_round, list(state.aims.wanted.objectives)
    if not len(best) == len(earlier) == len(objectives) == 1:
        return "added to the best runs"
    then, now = (state.values.text(objectives[0], row, "{:.5g}".format) for row in (*earlier, *best))
    return f"took {objectives[0]} from {then} to {now}"


def unfinished(state: State) -> Iterator[str]:
    """What a search was still about when its budget ran out."""
    made, best = state.made, state.best
    if not len(best) or not state.searched or not state.has_spent(state.aims.wanted.budget or 0):
        return
    if state.last_gain >= SETTLED:
        yield f"The budget ran out while the search was still gaining: its last round {_last_gain(state)}."
    likely = np.setdiff1d(state.best_at(AS_PREDICTED), leading_runs(state))
    if len(likely) and state.gain_of(likely, best) >= 10 * SETTLED:
        runs = listed("run", [made.runs[row] for row in likely], 3)
        yield f"The budget ran out before {runs}, which would be better, could be shown to hold the limits."
