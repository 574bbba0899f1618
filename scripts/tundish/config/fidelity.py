"""Checks on a study's `fidelity`, and the list of its levels."""

import math
from typing import Any

from tundish.config.keys import Study
from tundish.config.keys.design import FactorSettings
from tundish.config.keys.fidelity import Fidelity
from tundish.config.names import refuse_unknown
from tundish.config.questions import with_questions
from tundish.data.levels import LEAST_BEST_RUNS
from tundish.doe.factors import factors_of
from tundish.doe.fidelity import (
    by_name,
    cheapest_first,
    design_cost,
    is_number,
    level_name,
    planned_levels,
    refined_counts,
)
from tundish.doe.layout import planned_count
from tundish.errors import ConfigError


def _without_constant(study: Study, name: str, path: str) -> tuple[Study, list[Any]]:
    """The value that the solver or the function had so far becomes a level."""
    if (solver := study.solver) and name in solver.expressions:
        if not is_number(text := solver.expressions[name]):
            raise ConfigError(path, f"the expression {name} is {text!r}. A level is a plain number.")
        others = {key: value for key, value in solver.expressions.items() if key != name}
        value = int(number) if (number := float(text)).is_integer() else number
        return study.replacing(solver=solver.replacing(expressions=others)), [value]
    if (simulator := study.simulator) and name in simulator.properties:
        if type(constant := simulator.properties[name]) not in (int, float, str):
            raise ConfigError(path, f"the property {name} is {constant!r}. A level is a number or a word.")
        kept = {key: value for key, value in simulator.properties.items() if key != name}
        return study.replacing(simulator=simulator.replacing(properties=kept)), [constant]
    return study, []


def _with_levels(study: Study, fidelity: Fidelity, path: str) -> Study:
    name, best = fidelity.input, level_name(fidelity.best)
    study, levels = _without_constant(study, name, f"{path}.input")
    if name in study.factors:
        if not isinstance(listed := study.factors[name].levels, list):
            raise ConfigError(f"{path}.input", f"give the factor {name} a list of `levels`, and no `range`.")
        levels, names = listed, [*map(level_name, listed)]
        for key, given in (("best", [best]), ("cost", by_name(fidelity.cost))):
            refuse_unknown(given, names, f"{path}.{key}", f"a level of {name}")
    levels = [*{level_name(level): level for level in [*levels, *fidelity.cost, fidelity.best]}.values()]
    if len(levels) < 2:
        cause = (
            f"{name} has no level but {best}. List its `levels` under `factors`, or give each one's `cost`."
        )
        raise ConfigError(f"{path}.input", cause)
    for level in levels if fidelity.cost else ():
        if level_name(level) not in by_name(fidelity.cost):
            raise ConfigError(f"{path}.cost", f"the level {level} has none. Give it for all, or for none.")
    levels = cheapest_first(levels, fidelity)
    refuse_unknown(by_name(fidelity.runs), [*map(level_name, levels[1:])], f"{path}.runs", "a costlier level")
    others = {key: factor for key, factor in study.factors.items() if key != name}
    if not others:
        raise ConfigError(f"{path}.input", f"{name} is the only factor, so there is nothing to model.")
    return study.replacing(factors=others | {name: FactorSettings(levels=levels)})


def with_fidelity(study: Study, path: str) -> Study:
    """A designed study gets the level as its last factor, with the cheapest first."""
    if not (fidelity := study.fidelity):
        return study
    for key in ("physics", "monotone"):
        if getattr(study, key):
            raise ConfigError(f"{path}.{key}", "this cannot be combined with `fidelity`.")
    path, costs, best = f"{path}.fidelity", by_name(fidelity.cost), level_name(fidelity.best)
    if study.simulator and study.simulator.name:
        raise ConfigError(path, "a paper's simulator has one level. Call it from a `function` of your own.")
    if fidelity.input in (study.blocks, study.group, study.along, *study.responses):
        raise ConfigError(f"{path}.input", f"{fidelity.input!r} already has another role in the study.")
    if costs and costs.get(best, 0) < max(costs.values()):
        raise ConfigError(f"{path}.cost", f"give the best level, {best}, a cost that no other exceeds.")
    if fidelity.runs and not study.factors:
        raise ConfigError(f"{path}.runs", "this needs `factors` to plan runs from.")
    inputs = [*dict.fromkeys([*study.inputs, fidelity.input])] if study.inputs else []
    study = study.replacing(inputs=inputs)
    return _with_levels(study, fidelity, path) if study.factors else study


def without_level(study: Study, fidelity: Fidelity | None, path: str) -> Study:
    """Undo `with_level`."""
    if not fidelity:
        return study
    if not (inputs := [name for name in study.inputs if name != fidelity.input]):
        raise ConfigError(path, "`inputs` is missing: list the study's inputs by name, besides the level.")
    return study.replacing(fidelity=fidelity, inputs=inputs)


def _check_counts(study: Study, path: str) -> None:
    assert study.fidelity
    counts = [planned_count(factors_of(study), study.design), *refined_counts(study)]
    for level, below, count in zip(planned_levels(study)[1:], counts, counts[1:], strict=False):
        if not min(LEAST_BEST_RUNS, below) <= count <= below:
            cause = f"{level} takes {LEAST_BEST_RUNS} or more of the {below} runs of the level below."
            raise ConfigError(f"{path}.fidelity.runs", cause)


def with_weighed_questions(study: Study, path: str) -> Study:
    """`with_questions`, where a search's budget counts runs at the best level."""
    if not (study.fidelity and study.factors):
        return with_questions(study, path)
    _check_counts(study, path)
    if not (wanted := study.optimise) or not wanted.budget:
        return with_questions(study, path)
    if (left := wanted.budget - design_cost(study)) < -1e-9:
        cause = (
            f"it includes the design, which costs as much as {design_cost(study):g} runs at the best level."
        )
        raise ConfigError(f"{path}.optimise.budget", cause)
    in_runs = wanted.replacing(budget=planned_count(factors_of(study), study.design) + math.ceil(left))
    return with_questions(study.replacing(optimise=in_runs), path).replacing(optimise=wanted)
