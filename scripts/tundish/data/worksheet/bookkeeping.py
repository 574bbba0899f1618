"""Columns that are no inputs, whatever the response and the design: remarks, counters and copies."""

import re
from string import ascii_uppercase

import numpy as np

from tundish.common.limits import MAX_LEVELS
from tundish.data.ingest.restated import unexplained
from tundish.data.worksheet.columns import CROSSED, POINT_TYPE, REPEAT, SPARE, Column
from tundish.errors import TundishError
from tundish.readers.table import Table
from tundish.readers.table_cells import is_number, is_quantity

_DATE = re.compile(r"(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})([ T][\d:]+)?")


def _holds_codes(table: Table, name: str) -> bool:
    """As 304, 316 and 316L are. A slip such as 1O stands alone, and `5 mm` is a number."""
    words = [cell for cell in table.cells(name) if cell and not is_number(cell)]
    return table.kind(name) == "mixed" and all(words.count(w) > 1 and not is_quantity(w) for w in set(words))


def holds_dates(table: Table, name: str) -> bool:
    """No new run can be made on a past day, so they are no levels of an input."""
    return all(_DATE.fullmatch(cell) for cell in table.cells(name) if cell)


def categorical_among(table: Table, inputs: list[str], insisted: list[str]) -> list[str]:
    return [n for n in inputs if _holds_codes(table, n) or (n in insisted and table.kind(n) == "mixed")]


def refuse_unfilled(table: Table, column: Column) -> None:
    """Merged cells leave such a column when they are saved as text."""
    filled = np.flatnonzero(~np.isnan(column.values))
    steps = np.diff([*filled, len(table)])
    if len(filled) > 1 and filled[0] == 0 and steps[0] > 1 and not np.ptp(steps):
        raise TundishError(
            f"{table.source}, column {column.name!r}: it has one value for every {steps[0]} rows. "
            "If each holds for the rows under it, fill them in, or use the workbook with its merged cells. "
            "Otherwise, name it under --ignore."
        )


def why_unusable(table: Table, column: Column) -> str | None:
    filled = column.values[~np.isnan(column.values)]
    if column.name in table.beside:
        return "it stands apart from the table"
    if not len(filled):
        return "it is empty"
    if 2 * len(filled) < len(table):
        return "most of its cells are empty"
    if len(column.levels) == 1:
        return "it is the same in every row"
    recurring = np.unique(filled, return_counts=True)[1]
    is_remark = len(column.levels) > MAX_LEVELS or 2 * recurring[recurring > 1].sum() <= len(filled)
    return "it holds names, dates or remarks" if table.kind(column.name) == "text" and is_remark else None


def _counts_rows(column: Column, others: list[Column]) -> bool:
    """`Passes` may well run from 1 to 10, and so may each factor of a uniform design."""

    def has_each_once(candidate: Column) -> bool:
        return candidate.counts_up and len(candidate.levels) == len(candidate.values)

    in_order = (np.diff(column.values) == 1).all()
    among_like = all(has_each_once(other) or other.is_named_as_id for other in others)
    return has_each_once(column) and (column.is_coded or in_order) and not among_like


def why_bookkeeping(column: Column, others: list[Column], unnamed: bool) -> str | None:
    name, rows, few = column.name, len(column.values), len(column.levels) <= len(column.values) / 2
    if name in ("run", "array") or (column.is_named_as_id and not column.unit and not few):
        return "it is a row number or an ID"
    if unnamed and len(column.levels) == rows and not (column.levels % 1).any():
        return "it is an index with no name"
    if POINT_TYPE.fullmatch(name):
        return "it marks the kind of design point"
    if REPEAT.fullmatch(name) and few and (column.counts_up or column.text):
        return "it numbers the repeats"
    if SPARE.fullmatch(name) and few and column.is_coded:
        return "it is a column of the array that holds no factor"
    known = {other.name for other in others} | set(ascii_uppercase)
    if (parts := CROSSED.fullmatch(name)) and few and {parts[1], parts[2]} <= known:
        return "it is the array's column for an interaction"
    if column.is_named_as_quantity and not column.is_named_as_id:
        return None
    if _counts_rows(column, others):
        return "it counts the rows"
    fixed = [other for other in others if len(other.levels) < len(column.levels) and other.follows(column)]
    is_label = column.is_named_as_id or (column.is_coded and column.counts_up)
    return "it numbers the settings" if few and is_label and len(fixed) > 1 else None


def are_copies(first: Column, second: Column) -> bool:
    if not first.text and not second.text:
        slack = max(first.rounding, second.rounding)
        for a, b in ((first, second), (second, first)):
            forms = [b.values, *([np.log(b.values)] if a.is_coded and b.levels[0] > 0 else [])]
            if any(unexplained(a.values, form) < slack for form in forms):
                return True
    recurs = 2 * len(first.levels) <= len(first.values)
    one_to_one = recurs and first.follows(second) and second.follows(first)
    return one_to_one and (first.is_coded or second.is_coded or first.text or second.text)
