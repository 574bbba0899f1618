"""The levels of `fidelity`, and their costs. The Snakefile imports this, so it stays free of numpy.

The level is among a study's `factors`, since every run is made at one. It is none of its `inputs`, since the
model predicts the best level alone.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from tundish.config.keys import Study
from tundish.config.keys.fidelity import Fidelity
from tundish.doe.factors import Factor, factors_of
from tundish.doe.layout import choose_layout, planned_count
from tundish.readers.table_cells import as_label

STEP = 10  # each level costs so many times the one below, unless the config says
SHARE, FEWEST = 4, 6  # one in so many runs is made again at the next level, and at least so many
MOST_COVERED = 12  # levels of a category, that each get such a run


def is_number(level: Any) -> bool:
    try:
        float(level)
    except ValueError:
        return False
    return True


def level_name(level: Any) -> str:
    """A number has one name, however it is written."""
    return f"{float(level):.12g}" if is_number(level) else as_label(level)


def by_name(keyed: Mapping[Any, Any]) -> dict[str, Any]:
    return {level_name(level): value for level, value in keyed.items()}


def cheapest_first(levels: Sequence[Any], fidelity: Fidelity) -> list[Any]:
    """By their costs, or else numbers by their distance from the best, and words as they are listed."""
    best, costs = level_name(fidelity.best), by_name(fidelity.cost)
    ordered = list(levels)[:: -1 if level_name(levels[0]) == best else 1]
    if costs:
        ordered.sort(key=lambda level: costs[level_name(level)])
    elif all(map(is_number, levels)):
        ordered.sort(key=lambda level: -abs(float(level) - float(best)))
    return sorted(ordered, key=lambda level: level_name(level) == best)


def planned_levels(study: Study) -> list[Any]:
    """A designed study's, as its runs have them, with the cheapest first."""
    assert study.fidelity
    levels = study.factors[study.fidelity.input].levels
    assert isinstance(levels, list)
    is_text = study.fidelity.input in study.categorical or any(isinstance(level, str) for level in levels)
    return [as_label(str(level)) for level in levels] if is_text else levels


def costs_of(names: Sequence[str], fidelity: Fidelity) -> dict[str, float]:
    """Of levels with the cheapest first, as shares of a run at the best."""
    given = by_name(fidelity.cost)
    costs = [given[name] if given else STEP**rank for rank, name in enumerate(names)]
    return {name: cost / costs[-1] for name, cost in zip(names, costs, strict=True)}


def level_costs(study: Study) -> dict[str, float]:
    assert study.fidelity
    return costs_of([*map(level_name, planned_levels(study))], study.fidelity)


def usual_count(below: int, factors: Sequence[Factor]) -> int:
    """How many of a level's settings are run again at the next."""
    categories = (len(factor.levels) for factor in factors if factor.categorical)
    return min(
        below, max(below // SHARE, FEWEST, len(factors) + 2, *(min(n, MOST_COVERED) for n in categories))
    )


def refined_counts(study: Study) -> list[int]:
    """The design's runs at each level above the cheapest."""
    assert study.fidelity
    factors, given, counts = factors_of(study), by_name(study.fidelity.runs), []
    layout, copies = choose_layout(sorted(factors, key=lambda factor: factor.name), study.design)
    below = layout.runs * copies
    for level in planned_levels(study)[1:]:
        counts.append(below := given.get(level_name(level), usual_count(below, factors)))
    return counts


def design_cost(study: Study) -> float:
    """In runs at the best level, without the extra ones."""
    count = planned_count(factors_of(study), study.design)
    if not study.fidelity:
        return count
    pairs = zip([count, *refined_counts(study)], level_costs(study).values(), strict=True)
    return sum(runs * cost for runs, cost in pairs)


def with_level(study: Study) -> Study:
    """As the runs are made and read: with the level as one more input."""
    if not (fidelity := study.fidelity):
        return study
    coded = [] if study.factors else [fidelity.input]
    return study.replacing(
        fidelity=None,
        inputs=[*dict.fromkeys([*study.inputs, fidelity.input])],
        categorical=[*dict.fromkeys([*study.categorical, *coded])],
    )
