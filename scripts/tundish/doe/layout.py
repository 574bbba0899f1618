"""Which array a study gets, and how many copies. Decided from names alone, while the config is checked."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tundish.common.limits import MAX_ROWS, MAX_SEARCHED_RUNS, MIN_ROWS
from tundish.config.keys.design import Design
from tundish.doe.factors import Factor
from tundish.errors import TundishError

# Listed here, smallest first, so that a longer list in a later pydoe cannot change a study's runs.
TABULATED = (
    "L4(2^3)",
    "L8(2^7)",
    "L9(3^4)",
    "L12(2^11)",
    "L16(4^5)",
    "L16(2^15)",
    "L18(2^1 3^7)",
    "L18(6^1 3^6)",
    "L25(5^6)",
    "L27(3^13)",
    "L32(2^1 4^9)",
    "L32(2^31)",
    "L36(2^11 3^12)",
    "L50(2^1 5^11)",
    "L54(2^1 3^25)",
    "L64(4^21)",
    "L64(2^31)",
    "L81(3^40)",
)
FULL = "full"
HYPERCUBE = "latin_hypercube"
COMPOSITE = "central_composite"
SURFACES = {COMPOSITE: "central composite design", "box_behnken": "Box-Behnken design"}
HALVED_FROM = 5  # factors, from which half of a composite design's corners tell all pairs apart
_BOX_BEHNKEN_RUNS = {3: 12, 4: 24, 5: 40, 6: 48, 7: 56}
CURVED = 3  # the fewest levels that show curvature, and so what a range gets unless told otherwise
_LARGEST_ARRAY = 81


@dataclass(frozen=True)
class DesignShape:
    name: str  # one of TABULATED or SURFACES, FULL or HYPERCUBE
    runs: int  # in one copy
    counts: tuple[int, ...]  # each factor's levels in one copy
    widths: tuple[int, ...]  # the levels of the column that carries it; a wider column is folded

    @property
    def title(self) -> str:
        titles = {FULL: "full factorial", HYPERCUBE: "Latin hypercube", **SURFACES}
        return titles.get(self.name, f"{self.name} array")


def _seated(name: str, factors: Sequence[Factor], fewest: int, evenly: bool) -> DesignShape | None:
    """The factors on this array's columns, or None. `evenly` asks that all levels occur equally often."""
    free = [int(width) for width, times in re.findall(r"(\d+)\^(\d+)", name) for _ in range(int(times))]
    usual = free[-1]
    widths = [0] * len(factors)
    for i in sorted(range(len(factors)), key=lambda i: -(factors[i].count or 0)):
        count = factors[i].count
        if count:
            fitting = sorted((w % count > 0, w) for w in free if w >= count and not (evenly and w % count))
        else:
            fitting = sorted((w != usual, w) for w in free if w >= fewest)
        if not fitting:
            return None
        widths[i] = fitting[0][1]
        free.remove(widths[i])
    counts = tuple(factor.count or width for factor, width in zip(factors, widths, strict=True))
    return DesignShape(name, int(name[1:].partition("(")[0]), counts, tuple(widths))


def _first(names: Sequence[str], factors: Sequence[Factor], fewest: int, evenly: bool) -> DesignShape | None:
    return next(filter(None, (_seated(name, factors, fewest, evenly) for name in names)), None)


def _full(factors: Sequence[Factor]) -> DesignShape:
    counts = tuple(factor.count or CURVED for factor in factors)
    return DesignShape(FULL, math.prod(counts), counts, counts)


def _smallest(factors: Sequence[Factor]) -> DesignShape:
    full = _full(factors)
    even = _first(TABULATED, factors, CURVED, evenly=True)
    if full.runs < even.runs if even else full.runs <= _LARGEST_ARRAY:
        return full  # a larger array could only repeat runs
    layout = even or _first(TABULATED, factors, CURVED, evenly=False)
    if layout is None:
        raise TundishError(
            "no tabulated array holds these factors and levels. Use fewer levels, "
            f"`{{method: {HYPERCUBE}, runs: N}}`, or `{{array: {FULL}}}` ({full.runs:,.10g} runs)."
        )
    return layout


def usual_design(factors: Sequence[Factor], design: Design) -> Design:
    """For runs that are made by hand. Where no array holds the factors, a hypercube tries each level once."""
    try:
        _smallest(factors)
    except TundishError:
        runs = max(MIN_ROWS, 2 * len(factors), *(factor.count or 0 for factor in factors))
        return design.replacing(method=HYPERCUBE, runs=runs)
    return design


def _named(name: str, factors: Sequence[Factor]) -> DesignShape:
    if name.casefold() == FULL:
        return _full(factors)
    numbers = re.findall(r"\d+", name)
    names = [known for known in TABULATED if numbers in (found := re.findall(r"\d+", known), found[:1])]
    if not names:
        raise TundishError(f"{name!r} is not a tabulated array. Known: {', '.join(TABULATED)}, {FULL}.")
    if all(factor.count == 2 for factor in factors):
        names.sort(key=lambda known: not re.search(r"\(2\^\d+\)", known))
    layout = _first(names, factors, 2, evenly=True) or _first(names, factors, 2, evenly=False)
    if layout is None:
        raise TundishError(
            f"{' or '.join(names)} has too few columns, or too few levels, for these {len(factors)} factors. "
            f"The smallest that fits is the {_smallest(factors).title}."
        )
    return layout


def category_combinations(factors: Sequence[Factor]) -> int:
    return math.prod(len(factor.levels) for factor in factors if factor.categorical)


def _surface(factors: Sequence[Factor], design: Design) -> DesignShape:
    title, numeric = SURFACES[design.method], [factor for factor in factors if not factor.categorical]
    if design.array or design.runs or design.copies:
        raise TundishError(f"a {title} takes no `array`, `runs` or `copies`. `runs_per_setting` repeats it.")
    sizes = _BOX_BEHNKEN_RUNS
    if design.method == COMPOSITE:
        sizes = {count: 2 ** (count - (count >= HALVED_FROM)) + 2 * count for count in range(2, 11)}
    if len(numeric) not in sizes:
        raise TundishError(
            f"a {title} takes {min(sizes)} to {max(sizes)} numeric factors, not {len(numeric)}."
        )
    levels = 5 if design.method == COMPOSITE and design.axial != "faces" else 3
    for factor in numeric:
        if factor.count and (levels, factor.count) != (3, 3):
            listed = ", or three `levels`" if levels == 3 else ", or three `levels` with `axial: faces`"
            raise TundishError(
                f"a {title} sets {factor.name!r} at {levels} levels. Give a plain `range`{listed}."
            )
    counts = tuple(len(factor.levels) or levels for factor in factors)
    return DesignShape(design.method, sizes[len(numeric)] * category_combinations(factors), counts, counts)


def _check_centre(factors: Sequence[Factor]) -> None:
    if all(factor.categorical for factor in factors):
        raise TundishError("categories have no centre. Use `runs_per_setting` instead of `centre_points`.")
    for factor in factors:
        if not factor.categorical and factor.levels and len(factor.levels) % 2 == 0:
            raise TundishError(
                f"{factor.name!r} has no middle level for centre points. Give a `range` with `levels: 2`."
            )


def centre_count(factors: Sequence[Factor], design: Design) -> int:
    return (design.centre_points or 0) * category_combinations(factors)


def choose_layout(factors: Sequence[Factor], design: Design) -> tuple[DesignShape, int]:
    """The layout and its number of copies. A budget sets only the copies, so raising it moves no run."""
    if design.centre_points:
        _check_centre(factors)
    if design.method in SURFACES:
        layout, copies = _surface(factors, design), 1
    elif design.method == HYPERCUBE:
        if not design.runs or design.array:
            raise TundishError("a Latin hypercube takes `runs`, and no `array`.")
        runs, copies = design.runs, design.copies or 1
        for factor in factors:
            if (factor.count or 0) > runs and not factor.is_catalogue:
                raise TundishError(f"{runs} runs cannot hold the {factor.count} levels of {factor.name!r}.")
        layout = DesignShape(HYPERCUBE, runs, tuple(f.count or runs for f in factors), (runs,) * len(factors))
    else:
        if design.runs and design.copies:
            raise TundishError("give `runs` or `copies`, not both.")
        layout = _named(design.array, factors) if design.array else _smallest(factors)
        enough = 1 if design.array else math.ceil(MIN_ROWS / layout.runs / design.replicates)
        copies = design.runs // layout.runs if design.runs else design.copies or enough
        if not copies:
            raise TundishError(
                f"the {layout.title} needs {layout.runs} runs, and the budget is {design.runs}. "
                f"Raise `runs`, or add `method: {HYPERCUBE}`."
            )
    total = copies * layout.runs * design.replicates + centre_count(factors, design)
    if total > (limit := MAX_ROWS if layout.name == FULL or copies == 1 else MAX_SEARCHED_RUNS):
        raise TundishError(f"this makes {total:,.10g} runs, and the limit for such a design is {limit:,}.")
    return layout, copies


def planned_count(factors: Sequence[Factor], design: Design) -> int:
    """The design's runs, without extra ones."""
    layout, copies = choose_layout(sorted(factors, key=lambda factor: factor.name), design)
    return copies * layout.runs * design.replicates + centre_count(factors, design)
