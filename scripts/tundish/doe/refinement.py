"""A design at several levels: all its runs at the cheapest, and some again at each costlier one."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.doe.extra import extra_runs
from tundish.doe.factors import Factor, factors_of
from tundish.doe.fidelity import level_name, planned_levels, refined_counts, usual_count, with_level
from tundish.doe.moving import Planned
from tundish.errors import TundishError
from tundish.readers.table import read_table


def _places(runs: Sequence[Planned], factors: Sequence[Factor]) -> np.ndarray:
    """With each range as 1, and any two categories farther apart than all ranges, so that each gets a run."""

    def columns(factor: Factor) -> np.ndarray:
        values = [run[factor.name] for run in runs]
        if factor.range:
            return np.array([*map(factor.position_of, values)])
        if factor.categorical:
            return np.array([[value == level for level in factor.levels] for value in values]) * len(factors)
        return np.interp(values, factor.levels, np.linspace(0, 1, len(factor.levels)))

    return np.column_stack([*map(columns, factors)])


def _spread_among(runs: Sequence[Planned], count: int, factors: Sequence[Factor]) -> list[Planned]:
    """Each is the farthest from those before it, among as few arrays as may be, so that more move none.

    Its `array` is then the last of those.
    """
    places, arrays = _places(runs, factors), np.array([run["array"] for run in runs])
    first = places[arrays == arrays.min()]
    gaps, chosen = 1 / (1 + np.linalg.norm(places - first.mean(axis=0), axis=1)), list[Planned]()
    shares = {array: usual_count(int((arrays <= array).sum()), factors) for array in np.unique(arrays)}
    for k in range(count):
        last = next((array for array, share in shares.items() if share > k), arrays.max() + 1)
        near = np.where(arrays <= last, gaps, 0)
        if not (wanted := near if near.any() else gaps).any():
            break
        chosen.append(runs[pick := int(wanted.round(9).argmax())] | {"array": last})
        away = np.linalg.norm(places - places[pick], axis=1)
        gaps = np.minimum(gaps, away) if k else away
    return chosen


def at_levels(study: Study, runs: list[Planned]) -> list[Planned]:
    """A run that is made again has its level after its id."""
    assert study.fidelity
    name, (cheapest, *costlier) = study.fidelity.input, planned_levels(study)
    factors = sorted(factors_of(study), key=lambda factor: factor.name)
    found, below = [run | {name: cheapest} for run in runs], [run for run in runs if run["run"].isdigit()]
    by_id = {run["run"]: run for run in runs}
    for level, count in zip(costlier, refined_counts(study), strict=True):
        below = _spread_among(below, count, factors)
        found += [
            by_id[run["run"]] | {"run": f"{run['run']}-{level_name(level)}", name: level} for run in below
        ]
    return found


def extra_runs_of(study: Study) -> Iterator[tuple[str, dict[str, Any]]]:
    """A table that names no level is from before there were any, and so is of the cheapest."""
    factors = sorted(factors_of(study), key=lambda factor: factor.name)
    if not study.fidelity:
        yield from extra_runs(study.extra_runs, factors)
        return
    name, levels = study.fidelity.input, {level_name(level): level for level in planned_levels(study)}
    naming = [
        path for path in study.extra_runs if name in read_table(path, [factors[0].name], optional=[name])
    ]
    for run, values in extra_runs([path for path in study.extra_runs if path not in naming], factors):
        yield run, values | {name: planned_levels(study)[0]}
    every = factors_of(with_level(study.replacing(inputs=[])))
    for run, values in extra_runs(naming, sorted(every, key=lambda factor: factor.name)):
        if (level := level_name(values[name])) not in levels:
            raise TundishError(f"In `extra_runs`: {name} is {level}, and its levels are {series([*levels])}.")
        yield run, values | {name: levels[level]}


def describe_levels(study: Study, runs: Sequence[Planned]) -> str:
    assert study.fidelity
    name, (cheapest, *costlier) = study.fidelity.input, planned_levels(study)
    made = at_levels(study, list(runs))
    again = [f"{sum(run[name] == level for run in made)} again at {level}" for level in costlier]
    return f"All are made with {name} at {cheapest}, and {series(again)}."
