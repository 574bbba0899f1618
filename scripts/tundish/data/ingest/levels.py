"""From a dataset with the level of `fidelity` as an input, to one of the best level that holds the others."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tundish.common.limits import MIN_CURVES
from tundish.common.wording import counted, series
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.data.ingest.sources import RawRows
from tundish.data.levels import LEAST_BEST_RUNS, LEVEL, chained, level_of, levels_of, split_by_level
from tundish.doe.fidelity import by_name, cheapest_first, level_name, planned_levels
from tundish.errors import TundishError


def _spelt_as_config(study: Study, names: Iterable[Any]) -> list[str]:
    assert study.fidelity
    known = {
        level_name(own).casefold(): level_name(own) for own in (*study.fidelity.cost, study.fidelity.best)
    }
    return [known.get(name.casefold(), name) for name in map(level_name, names)]


def _best_first(study: Study, names: list[str], source: str) -> list[str]:
    """Of words without costs, the level with the most runs is taken for the cheapest."""
    assert (fidelity := study.fidelity)
    counts, best = Counter(names), level_name(fidelity.best)
    found, place = [name for name, _ in counts.most_common()], f"{source}, column {fidelity.input!r}"
    if best not in found:
        raise TundishError(
            f"{place}: no run with a result is at the best level, {best}. It has {series(found)}."
        )
    known = [*map(level_name, planned_levels(study))] if study.factors else [*by_name(fidelity.cost)]
    for name in (name for name in found if known and name not in known):
        cause = f"is none of the levels of `fidelity`, which are {series(known)}"
        raise TundishError(f"{place}: {name} {cause if study.factors else 'has no `cost` under `fidelity`'}.")
    if (
        len(found) > 2
        and not known
        and (lone := [name for name in found if counts[name] == 1 and name != best])
    ):
        raise TundishError(
            f"{place}: only one run is at {series(lone, 4)}. Correct a slip, and give like runs one name. If "
            "it is a level of its own, give each level's `cost`."
        )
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
        found |= np.array(_spelt_as_config(study, rows.values[fidelity.input]), str) == level_name(
            fidelity.best
        )
    return found | ~found.any()


def by_level(study: Study, data: Dataset, source: str) -> Dataset:
    assert (fidelity := study.fidelity)
    k = data.input_names.index(fidelity.input)
    level = Variable("", levels=(*data.inputs[k].levels, *data.untried.get(fidelity.input, ())))

    def names_in(x: np.ndarray) -> list[str]:
        return _spelt_as_config(study, level.values(x.reshape(-1, len(data.inputs))[:, k]))

    def at(x: np.ndarray, own: Dataset) -> np.ndarray:
        is_there = np.array([name == level_of(own) for name in names_in(x)], bool)
        return np.delete(x.reshape(-1, len(data.inputs))[is_there], k, axis=1)

    plain = replace(
        data,
        inputs=[*data.inputs[:k], *data.inputs[k + 1 :]],
        x=np.delete(data.x, k, axis=1),
        untried={name: levels for name, levels in data.untried.items() if name != fidelity.input},
    )
    found = split_by_level(plain, names_in(data.x), _best_first(study, names_in(data.x), source))
    _refuse_too_little(found, source)
    unfinished = (
        replace(own, failed=at(data.failed, own), waiting=at(data.waiting, own)) for own in levels_of(found)
    )
    return chained(list(unfinished))


def every_run(study: Study, data: Dataset) -> pd.DataFrame:
    """The content of dataset.csv."""
    if not study.fidelity:
        return data.typed_frame()
    frames = [level.typed_frame() for level in levels_of(data)]
    return pd.concat(frames[::-1], ignore_index=True).rename(columns={LEVEL: study.fidelity.input})
