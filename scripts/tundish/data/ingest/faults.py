"""What is wrong with a table, gathered so that one message can tell it all."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np

from tundish.common.limits import MAX_LEVELS, MIN_ROWS
from tundish.common.wording import DROP_ADVICE, NO_RESULT_ADVICE, TYPED_ADVICE, listed
from tundish.config.keys import Study
from tundish.data.dataset import Horizons
from tundish.data.ingest.failure_codes import code_faults, undeclared_codes
from tundish.data.ingest.gathered import Gathered
from tundish.data.ingest.slips import slip_faults
from tundish.data.ingest.sources import (
    RawRows,
    gaps_in,
    input_column,
    is_joined_by_run,
    missing_mark,
    read_users_table,
)
from tundish.data.ingest.typed import as_typed, holds_typed
from tundish.errors import MissingColumns, Remediable, TundishError, together
from tundish.readers.table_columns import MOST_CELLS, Table, Unreadable

_INFINITE = re.compile(r"\W?(inf(inity)?|∞)", re.IGNORECASE)
PLAIN_ADVICE = (
    "Bounds and outcomes need a study without `network`, `physics` or a search, since those would "
    "take them for values."
)
CATEGORY_ADVICE = "If the column holds categories, list it under `categorical` in the study."


def table_with_all_columns(study: Study, least_rows: int = MIN_ROWS) -> Table:
    """Where some are missing, the faults of the others are told too."""
    try:
        return read_users_table(study, least_rows)
    except TundishError as error:
        faults = list(error.faults)
    absent = {name for fault in faults if isinstance(fault, MissingColumns) for name in fault.names}
    inputs, responses = ([n for n in names if n not in absent] for names in (study.inputs, study.responses))
    if absent and (inputs or responses):
        rest = study.replacing(inputs=inputs, responses=responses)
        with suppress(TundishError):  # it may follow from the lack of those columns
            table = read_users_table(rest, least_rows)
            faults += table_faults(rest, as_typed(rest, table).table if rest.takes_typed else table)
    raise together(faults)


def table_faults(study: Study, table: Table) -> list[TundishError]:
    """For a study whose readings are columns. If a cell is at fault, the others' values are judged too."""
    is_joined = bool(study.factors) and is_joined_by_run(study, table)
    faults: list[TundishError] = [
        missing_mark(study, name, table.source, table.names)
        for name in study.marks
        if name not in table and not is_joined
    ]
    values = {}
    for name in filter(table.__contains__, [*study.inputs, *study.responses]):
        values[name], found = _checked_column(study, table, name, is_joined)
        faults += found
    if study.group and study.group in table and study.group not in values and not is_joined:
        gaps = np.array(table.levels(study.group, gaps=True), object) == ""
        faults += _gap_faults(study, table, study.group, gaps)
    if faults and not isinstance(table, Gathered):
        owners = {column: name for name, columns in study.replicates.items() for column in columns}
        bounds = {column: study.bounds[name] for column, name in owners.items() if name in study.bounds}
        rows = RawRows(table.source, [], values, {}, {}, "row", table.rows)
        faults += value_faults(study.replacing(bounds=study.bounds | bounds), rows, {}, owners)
    return faults


def _advice(study: Study, table: Table, name: str) -> str:
    if study.keeps_gaps:
        return TYPED_ADVICE
    return PLAIN_ADVICE if not study.takes_typed and holds_typed(table.cells(name)) else NO_RESULT_ADVICE


def _checked_column(
    study: Study, table: Table, name: str, is_joined: bool
) -> tuple[np.ndarray, list[TundishError]]:
    """With a gap for each cell that is at fault, or that holds a failure code."""
    faults: list[TundishError] = []
    is_input, unread = name in study.inputs, []
    try:
        if is_input:
            column = input_column(study, table, name)
        else:
            column = table.numbers(name, gaps=True, advice=_advice(study, table, name))
    except Unreadable as error:
        column, unread = error.values, error.indices
        keys = {"categorical": [*study.categorical, name]}
        may_be_category = is_input and error.has_words and not study.factors
        faults.append(Remediable(error.cause, CATEGORY_ADVICE, keys) if may_be_category else error)
    gaps = gaps_in(column)
    gaps[unread] = False
    if study.keeps_gaps and not is_input:  # infinity is a result, which would be left out for being large
        gaps[gaps] = [bool(_INFINITE.fullmatch(table.cells(name)[row])) for row in np.flatnonzero(gaps)]
    elif study.keeps_gaps:  # rows that were only numbered in advance
        used = [table.cells(own) for own in (*study.inputs, *study.responses) if own in table]
        gaps[gaps] = [any(cells[row] for cells in used) for row in np.flatnonzero(gaps)]
    faults += _gap_faults(study, table, name, gaps, is_joined)
    if is_input:
        return column, faults
    codes = undeclared_codes(study, name, column)
    faults += code_faults(study, table, name, column, codes)
    return np.where(np.isin(column, [*study.failure_codes, *codes]), np.nan, column), faults


def _gap_faults(
    study: Study, table: Table, name: str, gaps: np.ndarray, is_joined: bool = False
) -> Iterator[TundishError]:
    if study.missing != "drop" and (indices := np.flatnonzero(gaps).tolist()):
        run = f"Run {table.text('run', gaps=True)[indices[0]]!r} has no result." if is_joined else ""
        yield Remediable(str(table.gap_error(indices, name, run)), DROP_ADVICE, {"missing": "drop"})


def value_faults(
    study: Study, rows: RawRows, horizons: Horizons, may_be_constant: Collection[str] = ()
) -> Iterator[TundishError]:
    """Gaps are passed over."""
    yield from slip_faults(study, rows)
    for name, column in rows.values.items():
        given, place = column[~gaps_in(column)], f"{rows.source}, column {name!r}"
        if column.dtype == object:
            count, is_catalogue = len(set(given)), name in study.factors and study.factors[name].table
            if (count > MAX_LEVELS or MIN_ROWS <= count == len(column)) and not is_catalogue:
                yield TundishError(
                    f"{place}: {count:,} texts in {len(column):,} rows, such as {given[0]!r}. A category "
                    f"takes at most {MAX_LEVELS} levels, and they must recur. Leave out a column of names, "
                    "dates or remarks."
                )
        elif study.whole.get(name):
            advice = "List its `levels`." if name in study.factors else "Correct it, or change that key."
            rule = "`whole` allows whole numbers only"
            yield from _breaches(rows, name, column, column % 1 > 0, rule, advice)
        elif name in study.responses:
            if name not in may_be_constant and len(given) >= MIN_ROWS and np.ptp(given) == 0:
                yield TundishError(
                    f"{place}: the response is {given[0]:g} in every row, so there is nothing to model."
                )
            least, most = study.bounds.get(name, (-np.inf, np.inf))
            near, far = horizons.get(name, (-np.inf, np.inf))
            seen = column.clip(near, far)
            rule = f"only {least:g} to {most:g} is `physically_possible`"
            yield from _breaches(rows, name, seen, (seen < least) | (seen > most), rule)


def _breaches(
    rows: RawRows, name: str, column: np.ndarray, broken: np.ndarray, rule: str, advice: str = ""
) -> Iterator[TundishError]:
    if broken.any():
        first, *others = dict.fromkeys(rows.numbers[k] for k in np.flatnonzero(broken))
        more = f" See {listed(rows.noun, others, MOST_CELLS)} too." if others else ""
        place = f"{rows.source}, {rows.noun} {first}, column {name!r}"
        yield TundishError(f"{place}: it is {column[broken][0]:.10g}, but {rule}.{more} {advice}".strip())
