"""A table of conditions, joined to the curves that one of its columns names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tundish.common.wording import series
from tundish.errors import TundishError
from tundish.readers.table import Table
from tundish.readers.table_cells import ID_NAME, as_label, spelling

_ENDING = re.compile(r"\.[a-z][a-z0-9_]+$", re.IGNORECASE)
_SPECIMEN = re.compile("file|sheet|specimen|sample|curve|coupon|datei|probe", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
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


def _unpadded(name: str) -> str:
    return re.sub(r"(?<![0-9.,])0+(?=[0-9])", "", file_stem(name))


def _last_number(name: str) -> str:
    return str(int(found[-1])) if (found := re.findall("[0-9]+", without_ending(name))) else ""


def _last_code(name: str) -> str:
    return found[-1] if (found := re.findall(r"[0-9]+(?:[.-][0-9]+)+", without_ending(name))) else ""


class Join(NamedTuple):
    column: str
    rows: list[list[int]]  # by curve, those that name it
    is_worded: bool  # its cells hold more than a number, which any counter of the rows would fit too
    is_guess: bool  # nothing but the numbers in those words fits, as that of `Bar 3` fits S3

    @property
    def found(self) -> int:
        return sum(map(bool, self.rows))

    @property
    def standing(self) -> tuple[bool, bool, bool]:
        """Between columns that fit alike, as `Specimen` and `Order` may, their names decide."""
        is_naming = self.is_guess or bool(NAMING.fullmatch(self.column))
        return self.is_worded and not self.is_guess, bool(_SPECIMEN.search(self.column)), is_naming

    @property
    def merit(self) -> tuple[int, ...]:
        return self.found, sum(len(rows) == 1 for rows in self.rows), *self.standing

    def contradicts(self, other: "Join") -> bool:
        return any(a and b and set(a).isdisjoint(b) for a, b in zip(self.rows, other.rows, strict=True))


def _joins(table: Table, names: Mapping[str, Sequence[str]]) -> Iterator[Join]:
    """The most exact first. `Specimen_RawData_3` is also specimen 3 of a column that numbers them."""
    for form in (str, _path_end(3), _path_end(2), file_stem, _unpadded, _last_code, _last_number):
        keys = {kind: [form(as_label(name)) for name in own] for kind, own in names.items()}
        by_number = form in (_last_code, _last_number)
        for column in table.names:
            cells, rows = table.text(column, gaps=True), defaultdict(list)
            is_naming = NAMING.fullmatch(column) or not table.header[table.names.index(column)]
            is_worded = any(map(_LETTER.search, cells))
            is_whole = form is _last_code or all(cell.lstrip("# ").isdecimal() for cell in cells if cell)
            if by_number and not (is_worded or (is_naming and is_whole)):
                continue
            for row, cell in enumerate(cells):
                rows[form(cell)].append(row)
            rows.pop("", None)
            for kind, own in keys.items():
                if len(set(own)) == len(set(names[kind])) > 1:
                    found, is_guess = [rows.get(key, []) for key in own], is_worded and by_number
                    if not is_guess or max(map(len, found)) == 1:
                        yield Join(column, found, is_worded or form is _last_code, is_guess)


def join(table: Table, names: Mapping[str, Sequence[str]], labels: Sequence[str]) -> Join | None:
    """`names` has, for each kind of name, that of every curve. Most of them must be found."""
    joins = [own for own in _joins(table, names) if 2 * own.found > len(labels)]
    best = max((own for own in joins if not own.is_guess), key=lambda own: own.merit, default=None)
    if best is None:
        return None
    for rival in joins:
        if rival.column != best.column and rival.standing >= best.standing and rival.contradicts(best):
            raise TundishError(
                f"{table.source}: either {best.column!r} or {rival.column!r} could name the curves, and they "
                f"disagree. Call the right one `specimen`, and write its names in full, as in {labels[0]!r}."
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
