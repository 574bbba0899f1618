"""A study's runs: the content of design.csv."""

import math
from collections.abc import Iterator, Sequence
from operator import ne
from typing import Any

import numpy as np
import pandas as pd

from tundish.common.limits import MIN_CURVES, MIN_ROWS
from tundish.common.seeds import stream
from tundish.common.wording import counted
from tundish.config.keys import Study
from tundish.config.keys.design import Design
from tundish.doe.arrays import array_of, check_balance
from tundish.doe.factors import Factor, factors_of
from tundish.doe.layout import (
    FULL,
    HYPERCUBE,
    SURFACES,
    DesignShape,
    centre_count,
    choose_layout,
    planned_count,
)
from tundish.doe.levels import positions, tidy_levels
from tundish.doe.moving import OPT_OUT, Mover, Planned
from tundish.doe.refinement import at_levels, describe_levels, extra_runs_of
from tundish.doe.spread import arrange_array, arrange_hypercube, placed, shift_array
from tundish.doe.surfaces import centre_runs, surface_runs

_FEW_COMBINATIONS = 4096


def _combinations(factors: Sequence[Factor]) -> float:
    return math.prod(len(factor.levels) or math.inf for factor in factors)


def _coded_copies(
    factors: Sequence[Factor], layout: DesignShape, copies: int, seed: int
) -> Iterator[np.ndarray]:
    """Each copy's level numbers. A copy looks back at the earlier ones and never ahead."""
    array = np.empty(0) if layout.name == HYPERCUBE else array_of(layout)
    earlier = np.empty((0, len(factors)))
    used = np.empty((0, len(factors)), int)
    avoid: set[bytes] = set()
    for copy in range(1, copies + 1):
        rng = stream(seed, "design", copy)
        places = [positions(f, count, copy) for f, count in zip(factors, layout.counts, strict=True)]
        if layout.name == HYPERCUBE:
            codes = arrange_hypercube(layout, places, earlier, rng)
        elif layout.name == FULL:
            codes = array
        elif copy > 1 and _combinations(factors) <= _FEW_COMBINATIONS:
            codes = shift_array(used[: layout.runs], layout.counts, used, rng)
        else:
            codes = arrange_array(array, layout, places, earlier, avoid, rng)
        if layout.name != HYPERCUBE:
            check_balance(codes, layout)
        earlier = np.vstack([earlier, placed(codes, places)])
        if all(factor.levels for factor in factors):  # a range's new levels make every run new
            used = np.vstack([used, codes])
            avoid.update(row.tobytes() for row in codes)
        yield codes


def _column(factor: Factor, count: int, coded: Sequence[np.ndarray], inner: float) -> list[Any]:
    taken: set[float] = set()
    values = []
    for copy, codes in enumerate(coded, 1):
        levels = factor.levels or tidy_levels(factor, positions(factor, count, copy, inner), taken)
        taken.update(levels)
        values += [levels[code] for code in codes]
    return values


def _layout_of(study: Study) -> tuple[list[Factor], DesignShape, int]:
    # By name, so that reordering the config's factors moves no run.
    factors = sorted(factors_of(study), key=lambda factor: factor.name)
    return factors, *choose_layout(factors, study.design)


def _distinct_runs(
    factors: Sequence[Factor], layout: DesignShape, copies: int, design: Design
) -> list[dict[str, Any]]:
    if layout.name in SURFACES:
        return [{"array": 1, **run} for run in surface_runs(factors, design)]
    coded = list(_coded_copies(factors, layout, copies, design.seed or 0))
    columns = {"array": [copy for copy in range(1, copies + 1) for _ in range(layout.runs)]}
    for i, factor in enumerate(factors):
        own = [codes[:, i] for codes in coded]
        columns[factor.name] = _column(factor, layout.counts[i], own, design.inner)
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _runs_and_centres(study: Study) -> tuple[list[Planned], list[Planned], int]:
    """Each once and within the limits, and how many of them were moved for that."""
    factors, layout, copies = _layout_of(study)
    runs = _distinct_runs(factors, layout, copies, study.design)
    is_surface = layout.name in SURFACES
    centres = centre_runs(factors) if study.design.centre_points or is_surface else []
    if not study.design_limits.limits:
        return runs, centres, 0
    mover = Mover(factors, study.design_limits, study.design.seed or 0)
    kept_centres = mover.moved(centres, len(centres), True)
    if is_surface:  # its runs keep clear of its centre, whether or not that is run
        kept = mover.moved([*kept_centres, *runs], len(centres) + len(runs), True)[len(centres) :]
    else:
        kept = mover.moved(runs, layout.runs, layout.name != HYPERCUBE)
    if kept != runs:
        mover.refuse_too_few(runs, kept)
    moved = sum(map(ne, runs, kept)) * study.design.replicates
    return kept, kept_centres, moved + sum(map(ne, centres, kept_centres)) * (study.design.centre_points or 0)


def _planned_runs(study: Study) -> Iterator[Planned]:
    """Repeats and centre points have ids of their own, so that more of either moves no run."""
    runs, centres, _ = _runs_and_centres(study)
    for repeat in range(1, study.design.replicates + 1):
        yield from ({"run": f"{n}" + f"r{repeat}" * (repeat > 1), **run} for n, run in enumerate(runs, 1))
    centres = centres * (study.design.centre_points or 0)
    yield from ({"run": f"c{n}", "array": 1, **run} for n, run in enumerate(centres, 1))


def _moved_sentence(study: Study) -> str:
    if not study.design_limits.limits or not (moved := _runs_and_centres(study)[2]):
        return ""
    lost = ", so the factors may no longer be orthogonal" * (_layout_of(study)[1].name != HYPERCUBE)
    return f"{counted(moved, 'run')} had to move to keep {study.design_limits.title}{lost}."


def plan_design(study: Study) -> pd.DataFrame:
    """`run`, `array` and the factors, from factors, categorical, design, design_limits and extra_runs."""
    factors = _layout_of(study)[0]
    runs = list(_planned_runs(study))
    runs = at_levels(study, runs) if study.fidelity else runs
    runs += [{"run": run, "array": None, **values} for run, values in extra_runs_of(study)]
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    # Extra runs are read as floats, which would turn a listed 4 into 4.0 in every row.
    for factor in factors:
        if factor.levels and not factor.categorical and any(isinstance(v, int) for v in factor.levels):
            as_listed = {level: level for level in factor.levels}
            columns[factor.name] = [as_listed.get(value, value) for value in columns[factor.name]]
    return pd.DataFrame(columns).astype({"array": "Int64"})[["run", "array", *study.factors]]


def describe_design(study: Study) -> str:
    """A sentence or two on the planned runs, without the extra ones."""
    factors, layout, copies = _layout_of(study)
    times, centres = study.design.replicates, centre_count(factors, study.design)
    what = f"one {layout.title}" if copies == 1 else f"{copies} interleaved copies of the {layout.title}"
    what += f", made {times} times" * (times > 1)
    what += f", with {counted(centres, 'centre point')}" * (centres > 0)
    runs = planned_count(factors, study.design)
    levels = f" {describe_levels(study, [*_planned_runs(study)])}" if study.fidelity else ""
    return f"The design is {what}: {runs} runs.{levels} {_moved_sentence(study)}".rstrip()


def design_warnings(study: Study, design: pd.DataFrame) -> list[str]:
    """What the user should know before any run is paid for."""
    factors, layout, _ = _layout_of(study)
    found, meant = [], design["run"].str.fullmatch(r"c\d+|\d+r\d+")
    if moved := _moved_sentence(study):
        found.append(f"{moved} To plan without limits, add {OPT_OUT}.")
    if repeats := int(design[~meant].duplicated([*study.factors]).sum()):
        if _combinations(factors) < (~meant).sum():
            cause = f"The listed levels allow only {_combinations(factors)} different runs."
        elif not design[~meant].dropna().duplicated([*study.factors]).any():
            cause = "They come from `extra_runs`."
        elif moved:
            cause = "The limits leave too few settings."
        else:
            cause = f"No arrangement of the {layout.title} was found that avoids it with so few levels."
        found.append(f"{repeats} of the design's {len(design)} runs repeat an earlier run. {cause}")
    for factor, count, width in zip(factors, layout.counts, layout.widths, strict=True):
        if width % count and layout.name != HYPERCUBE:
            found.append(
                f"{factor.name!r} has {count} levels on a column of {width}, so some occur more often."
                + " The factors remain orthogonal." * (not moved)
            )
        if factor.range and (outside := int((~design[factor.name].between(*factor.range)).sum())):
            found.append(f"{outside} of the extra runs lie outside the range of {factor.name!r}.")
    if len(design) * study.readings < (
        least := MIN_ROWS if study.responses or study.features else MIN_CURVES
    ):
        found.append(f"The design has {len(design)} runs, and a model needs {least}. Raise `copies`.")
    return found
