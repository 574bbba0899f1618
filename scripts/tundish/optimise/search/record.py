"""A search's runs: from the batches' files, and into search.csv and the dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.common.files import PathLike
from tundish.common.wording import counted, listed
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable, as_frame, numbers
from tundish.data.fields import Field
from tundish.data.ingest.batches import read_batch
from tundish.data.ingest.fields import with_later_runs
from tundish.data.levels import LEVEL, chained, level_of, levels_of, split_by_level
from tundish.data.traces import Traces
from tundish.doe.factors import factors_of
from tundish.doe.fidelity import level_name, planned_levels
from tundish.optimise.search.rounds import ChosenRun
from tundish.optimise.search.state import State
from tundish.readers.table_cells import as_label
from tundish.runs.functions.batch import REPEAT, repeats_in

DESIGN, PURPOSE = "design", "purpose"


def read_made(study: Study, planned: Dataset, *files: Sequence[PathLike]) -> Dataset:
    """From the runs, results and curves of the design and each round. A failed run has NaN responses."""
    found = [read_batch(study, planned, *own) for own in zip(*files, strict=True)]
    batches = [batch.table for batch in found]
    table = pd.concat(batches, ignore_index=True)
    # The design's dataset lacks a level whose runs all failed.
    pairs = zip(planned.inputs, factors_of(study), strict=True)
    inputs = [
        replace(variable, levels=factor.levels if factor.categorical else ()) for variable, factor in pairs
    ]
    x = np.column_stack([table[v.name].map(v.levels.index) if v.levels else table[v.name] for v in inputs])
    y = table[planned.response_names].to_numpy(float, copy=True)
    y[(np.isin(y, study.failure_codes) | np.isnan(y)).any(axis=1)] = np.nan
    rounds = [str(number) for number, batch in enumerate(batches) for _ in range(len(batch))]
    purposes = [*[DESIGN] * len(batches[0]), *(text for batch in batches[1:] for text in batch[PURPOSE])]
    curves = [
        replace(curve, traces=[trace for batch in found for trace in batch.traces[curve.variable.name]])
        for curve in planned.curves
    ]
    outputs, marks = [*numbers(planned.responses, y), *curves], {"round": rounds, PURPOSE: purposes}
    made = Dataset(list(table["run"]), inputs, x.astype(float), outputs, marks)
    if not study.fidelity:
        return made
    best_first = [*map(level_name, planned_levels(study))][::-1]
    return split_by_level(made, [*map(level_name, table[study.fidelity.input])], best_first)


def round_table(state: State, picks: Iterable[ChosenRun]) -> pd.DataFrame:
    """The runs to make. A count, or a level that is listed as a whole number, is written as one."""
    made, chosen = state.made, list(picks)
    table = as_frame(made.inputs, np.reshape([pick.x for pick in chosen], (len(chosen), len(made.inputs))))
    for variable, factor in zip(made.inputs, factors_of(state.study), strict=True):
        whole = variable.count or (factor.levels and all(isinstance(level, int) for level in factor.levels))
        if whole and not (table[variable.name] % 1).any():
            table[variable.name] = table[variable.name].astype(int)
    table.insert(0, "run", [f"s{state.searched + 1 + k}" for k in range(len(table))])
    if fidelity := state.study.fidelity:
        levels = {level_name(level): level for level in planned_levels(state.study)}
        table[fidelity.input] = [levels[pick.level] for pick in chosen]
    table[PURPOSE] = [pick.purpose for pick in chosen]
    earlier = [(*x, level_of(own) if fidelity else "") for own in levels_of(made) for x in own.x]
    repeats = repeats_in(pd.DataFrame([*earlier, *((*pick.x, pick.level) for pick in chosen)]))[
        len(earlier) :
    ]
    return table.assign(**{REPEAT: repeats}) if any(repeats) else table


def _runs_of_level(state: State) -> pd.DataFrame:
    made, values = state.made, state.aims.quantities(state.made.x, state.made.y)
    columns = {"run": made.runs, "round": list(map(int, made.marks["round"])), PURPOSE: made.marks[PURPOSE]}
    cells = {name: values.cells(name) for name in values}
    return pd.DataFrame(columns | cells | {"meets_limits": state.meets_limits, "allowed": state.allowed})


def search_table(state: State) -> pd.DataFrame:
    """The content of search.csv. A run below the best level is not `allowed` to be the answer."""
    if not (fidelity := state.study.fidelity):
        return _runs_of_level(state)
    tables = []
    for level in levels_of(state.made):
        table = _runs_of_level(state if level is state.made else State(state.study, level))
        table.insert(3, fidelity.input, level.marks[LEVEL])
        tables.append(table.assign(allowed=table["allowed"] & (level is state.made)))
    table = pd.concat(tables[::-1], ignore_index=True)
    numbers = table["run"].str[1:].where(table["round"] > 0, "0").astype(int)
    return table.iloc[numbers.argsort(kind="stable")].reset_index(drop=True)


def _coded_as(inputs: Sequence[Variable], before: Sequence[Variable], x: np.ndarray) -> np.ndarray:
    """Under other lists of levels, and without the rows whose level is not among them."""
    columns = [
        pd.Index(now.levels).get_indexer(pd.Index(then.values(column))) if now.levels else column
        for now, then, column in zip(inputs, before, x.T, strict=True)
    ]
    coded = np.column_stack(columns).astype(float)
    return coded[(coded[:, [bool(variable.levels) for variable in inputs]] >= 0).all(axis=1)]


def _later_and_solved(made: Dataset) -> tuple[np.ndarray, np.ndarray]:
    return np.array(made.marks["round"]) != "0", np.isfinite(made.y).all(axis=1)


def with_search_runs(planned: Dataset, state: State, traces: Traces) -> Dataset:
    """The design's dataset, and after it the runs of the search that gave results."""
    inputs, made = list(planned.inputs), [*levels_of(state.made)]
    x = np.vstack([level.x[np.logical_and(*_later_and_solved(level))] for level in made])
    for k, (known, every) in enumerate(zip(planned.inputs, state.made.inputs, strict=True)):
        if known.levels:
            levels = dict.fromkeys([*known.levels, *every.values(x[:, k])])
            inputs[k] = replace(known, levels=tuple(levels))
    if not state.study.fidelity:
        return _extended(planned, state.made, inputs, traces)
    by_level = {level_of(level): level for level in made}
    return chained(
        [_extended(level, by_level[level_of(level)], inputs, traces) for level in levels_of(planned)]
    )


def _extended(planned: Dataset, made: Dataset, inputs: list[Variable], traces: Traces) -> Dataset:
    later, solved = _later_and_solved(made)
    found = made.taking(later & solved)
    fields, unlike = with_later_runs(planned, found, traces)
    found = found.taking(~np.isin(found.runs, unlike))
    x = _coded_as(inputs, found.inputs, found.x)
    # A group that the config names is a factor, or the design's `array`.
    marks = {}
    for name, cells in planned.marks.items():
        more = map(as_label, map(str, found.frame()[name])) if name in found.input_names else [""] * len(x)
        marks[name] = [*cells, *(found.marks[LEVEL] if name == LEVEL else more)]
    notes = [f"The search added {counted(len(x), 'run')} to the design's {len(planned.runs)}."]
    if failed := made.taking(later & ~solved).runs:
        notes.append(f"Left out, since the solver gave no result: {listed('run', failed, most=200)}.")
    if unlike:
        notes.append(f"Left out of the model, since the part has another topology: {listed('run', unlike)}.")
    joined = [
        output.joined(more)
        for output, more in zip(planned.outputs, found.outputs, strict=False)
        if not isinstance(output, Field)
    ]
    return Dataset(
        [*planned.runs, *found.runs],
        inputs,
        np.vstack([planned.x, x]),
        [*joined, *fields],
        marks,
        [*planned.notes, *notes],
        _coded_as(inputs, made.inputs, made.x[~solved]),
    )
