"""A table of conditions, joined to the curves that one of its columns names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tundish.errors import TundishError
from tundish.readers.table import Table
from tundish.readers.table_cells import ID_NAME, as_label, spelling
from tundish.wording import series

_ENDING = re.compile(r"\.[a-z][a-z0-9_]+$", re.IGNORECASE)
_SPECIMEN = re.compile("file|sheet|specimen|sample|curve|coupon|datei|probe", re.IGNORECASE)
NAMING = re.compile(
    rf"{ID_NAME.pattern}|(data[\s_]?)?(file|sheet|curve|set|sweep|series|scan|datei|probe|coupon|label)s?"
    r"[\s_.-]*(name|id|no\.?|number|#)?|(specimen|sample|test|run)[\s_.-]*(name|label)",
    re.IGNORECASE,
)


def without_ending(name: str) -> str:
    return _ENDING.sub("", name)


def _path_end(depth: int) -> Callable[[str], str]:
    return lambda name: "/".join(map(spelling, re.split(r"\s*[/\\]\s*", without_ending(name))[-depth:]))


@lru_cache(maxsize=10_000)  # each file is compared with all the others
def file_stem(name: str) -> str:
    return _path_end(1)(name)


def _last_number(name: str) -> str:
    return str(int(found[-1])) if (found := re.findall("[0-9]+", without_ending(name))) else ""


class Join(NamedTuple):
    column: str
    rows: list[list[int]]  # by curve, those that name it

    @property
    def merit(self) -> tuple[int, int, bool, bool]:
        """Between columns that fit alike, as `Specimen` and `Order` may, their names decide."""
        counts = list(map(len, self.rows))
        called = bool(_SPECIMEN.search(self.column)), bool(NAMING.fullmatch(self.column))
        return len(counts) - counts.count(0), counts.count(1), *called


def _joins(table: Table, names: Mapping[str, Sequence[str]]) -> Iterator[Join]:
    """The most exact first. `Specimen_RawData_3` is also specimen 3 of a column that numbers them."""
    for form in (str, _path_end(3), _path_end(2), file_stem, _last_number):
        keys = {kind: [form(as_label(name)) for name in own] for kind, own in names.items()}
        for column in table.names:
            cells, rows = table.text(column, gaps=True), defaultdict(list)
            is_naming = NAMING.fullmatch(column) or not table.header[table.names.index(column)]
            for row, cell in enumerate(cells):
                rows[form(cell)].append(row)
            rows.pop("", None)
            for kind, own in keys.items():
                alike = len(set(own)) == len(set(names[kind])) > 1
                if form is _last_number:
                    alike &= bool(is_naming) and all(cell.isdecimal() for cell in filter(None, cells))
                if alike:
                    yield Join(column, [rows.get(key, []) for key in own])


def join(table: Table, names: Mapping[str, Sequence[str]], labels: Sequence[str]) -> Join | None:
    """`names` has, for each kind of name, that of every curve. Most of them must be found."""
    joins = list(_joins(table, names))
    best = max(joins, key=lambda own: own.merit, default=None)
    if best is None or 2 * best.merit[0] <= len(labels):
        return None
    for rival in (own for own in joins if own.merit == best.merit and own.rows != best.rows):
        if rival.column != best.column:
            raise TundishError(
                f"{table.source}: either {best.column!r} or {rival.column!r} could name the curves. "
                "Call the right one `file` or `specimen`."
            )
    if absent := [label for label, rows in zip(labels, best.rows, strict=True) if not rows]:
        raise TundishError(
            f"{table.source}, column {best.column!r}: no row names {series([*map(repr, absent)], most=5)}. "
            "Add a row for each curve, or leave the curve out."
        )
    for label, rows in zip(labels, best.rows, strict=True):
        if len({tuple(cells[row] for cells in table.columns) for row in rows}) > 1:
            raise TundishError(
                f"{table.source}, column {best.column!r}: rows {series([table.rows[k] for k in rows], 3)} "
                f"each name {label!r}. Keep one."
            )
    return best
