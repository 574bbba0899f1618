"""Numbers that a program or a person wrote where a run gave no result."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from tundish.common.wording import listed
from tundish.config.keys import Study
from tundish.errors import Remediable
from tundish.readers.table import Table

_NINES = re.compile(r"-9|-?9{2,}(\.9+)?|-999\.25")
_HUGE = 1e10


def _is_code(value: float, others: np.ndarray) -> bool:
    """It looks like a code, and lies where no result could."""
    if value == 0:
        return bool(others.min() > 1.5 * np.ptp(others))
    if value == -1:
        return bool(others.min() > 0 and ((others % 1).any() or others.min() > 3))
    apart = abs(value) > 5 * np.abs(others).max() or (value < 0 < others.min())
    is_huge = abs(value) >= _HUGE and (abs(value) > 1e30 or math.log10(abs(value)).is_integer())
    return bool(apart and (is_huge or _NINES.fullmatch(f"{value:.10g}")))


def suspects(column: np.ndarray) -> Iterator[float]:
    values = np.unique(column[~np.isnan(column)])
    if len(values) > 4:
        for value, others in ((values[0], values[1:]), (values[-1], values[:-1])):
            if _is_code(value, others):
                yield float(value)


def undeclared_codes(study: Study, name: str, column: np.ndarray) -> list[float]:
    """One code may hide the next."""
    known, found = [*study.failure_codes, *study.confirmed_values(name)], list[float]()
    while further := list(suspects(column[~np.isin(column, [*known, *found])])):
        found += further
    return found


def code_faults(
    study: Study, table: Table, name: str, column: np.ndarray, found: list[float]
) -> Iterator[Remediable]:
    for value in found:
        codes = [*study.failure_codes, int(value) if abs(value) < _HUGE and not value % 1 else value]
        place = f"{table.source}, {listed('row', [table.rows[i] for i in np.flatnonzero(column == value)])}"
        yield Remediable(
            f"{place}, column {name!r}: {value:g} looks like the code of a failed run, not like a result.",
            f"To leave such runs out, add `failure_codes: {codes}` to the study. If the value is right, add "
            f"`confirmed: {{{name!r}: [{codes[-1]}]}}`.",
            # Zero may well be a result, so nothing is to be left out unasked.
            {"failure_codes": codes} if value else {"confirmed": study.confirmed | {name: [0]}},
        )


def failure_notes(study: Study, table: Table, results: Sequence[str]) -> Iterator[str]:
    for name in results:
        column = table.numbers(name, gaps=True)
        if rows := list(compress(table.rows, np.isin(column, study.failure_codes))):
            yield f"A failure code stands for {name} in {listed('row', rows, most=200)}."
