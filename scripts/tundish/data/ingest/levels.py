"""From a dataset with the level of `fidelity` as an input, to one of the best level that holds the others."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.common.limits import MIN_CURVES
from tundish.common.wording import counted, series
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.data.ingest.sources import RawRows
from tundish.data.levels import LEAST_BEST_RUNS, LEVEL, levels_of, split_by_level
from tundish.doe.fidelity import by_name, cheapest_first, level_name, planned_levels
from tundish.errors import TundishError


def _best_first(study: Study, names: list[str], source: str) -> list[str]:
    """Of words without costs, the level with the most runs is taken for the cheapest."""
    assert (fidelity := study.fidelity)
    found, best = [name for name, _ in Counter(names).most_common()], level_name(fidelity.best)
    place = f"{source}, column {fidelity.input!r}"
    if best not in found:
        raise TundishError(
            f"{place}: no run with a result is at the best level, {best}. It has {series(found)}."
        )
    known = [*map(level_name, planned_levels(study))] if study.factors else [*by_name(fidelity.cost)]
    for name in (name for name in found if known and name not in known):
        raise TundishError(f"{place}: {name} is none of the levels of `fidelity`, which are {series(known)}.")
    return (known if study.factors else cheapest_first([*sorted(found, key=best.__eq__)], fidelity))[::-1]


def _refuse_too_little(data: Dataset, place: str) -> None:
    for output in data.outputs:
        name, given = output.variable.name, ~np.isnan(output.means)
        if output.variable.outcome:
            raise TundishError(
                f"{place}: {name} is an outcome, and `fidelity` is for numbers. Leave one out."
            )
        least = MIN_CURVES if output.along else LEAST_BEST_RUNS
        if (count := len(np.unique(data.x[given], axis=0))) < least:
            raise TundishError(
                f"{place}: {name} has results at {counted(count, 'setting')} of the best level. It takes "
                f"{least} to tell how the levels differ, and how far off the model is."
            )
        if not np.ptp(output.values[~np.isnan(output.values)]):
            raise TundishError(f"{place}: {name} is the same in every run at the best level.")


def is_at_best(study: Study, rows: RawRows) -> np.ndarray:
    """By row. Without such a row it is all of them, and `by_level` says what is wrong."""
    found = np.zeros(len(rows.runs), bool)
    if fidelity := study.fidelity:
        found |= np.array([*map(level_name, rows.values[fidelity.input])], str) == level_name(fidelity.best)
    return found | ~found.any()


def by_level(study: Study, data: Dataset, source: str) -> Dataset:
    assert (fidelity := study.fidelity)
    k = data.input_names.index(fidelity.input)
    level = Variable("", levels=(*data.inputs[k].levels, *data.untried.get(fidelity.input, ())))

    def names_in(x: np.ndarray) -> list[str]:
        return [*map(level_name, level.values(x.reshape(-1, len(data.inputs))[:, k]))]

    def at_best(x: np.ndarray) -> np.ndarray:
        is_best = np.array([name == level_name(fidelity.best) for name in names_in(x)], bool)
        return np.delete(x.reshape(-1, len(data.inputs))[is_best], k, axis=1)

    plain = replace(
        data,
        inputs=[*data.inputs[:k], *data.inputs[k + 1 :]],
        x=np.delete(data.x, k, axis=1),
        failed=at_best(data.failed),
        waiting=at_best(data.waiting),
        untried={name: levels for name, levels in data.untried.items() if name != fidelity.input},
    )
    found = split_by_level(plain, names_in(data.x), _best_first(study, names_in(data.x), source))
    _refuse_too_little(found, source)
    return found


def every_run(study: Study, data: Dataset) -> pd.DataFrame:
    """The content of dataset.csv."""
    if not study.fidelity:
        return data.typed_frame()
    frames = [level.typed_frame() for level in levels_of(data)]
    return pd.concat(frames[::-1], ignore_index=True).rename(columns={LEVEL: study.fidelity.input})
