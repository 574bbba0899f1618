"""A table of any length, read in bounded memory as a series of shorter ones.

Each piece is read as if it stood right under the top of the sheet, so the rules for a whole table hold.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tundish.common.files import PathLike
from tundish.errors import TundishError
from tundish.readers.table import table_of
from tundish.readers.table_body import has_content
from tundish.readers.table_cells import Row, is_number
from tundish.readers.table_columns import Table, plain_numbers
from tundish.readers.table_rows import Shape, is_marked
from tundish.readers.table_sheet import Request, Sheet, opened, unescaped

PIECE_CELLS = 100_000
_EMPTY_OR_MARKED = re.compile(r"\n[\n#%/]")


def _pieces(sheet: Sheet) -> Iterator[list[Row]]:
    """Each ends on a run, if one is near: any other row there would be taken for a footnote."""
    size, shape = max(PIECE_CELLS // max(len(sheet.heads), 1), 1), Shape.of(sheet.top[-6:], ())
    while piece := list(islice(sheet.rest, size)):
        for row in islice(sheet.rest, size):
            piece.append(row)
            if has_content(row[1]) and shape.is_run(row[1]) and not is_marked(row[1]):
                break
        yield piece


def _nothing_but_runs(first: Table, piece: list[Row], wanted: Sequence[str]) -> Table | None:
    """The quick way, column by column. Rows that are full and hold a number need no closer look."""
    numbers, rows = zip(*piece, strict=True)
    if first.beside or set(map(len, rows)) != {len(first.names)}:
        return None
    columns = [unescaped(list(cells)) for cells in zip(*rows, strict=True)]
    used = [cells for name, cells in zip(first.names, columns, strict=True) if name in wanted]
    if not all(map(all, used)) or _EMPTY_OR_MARKED.search("\n".join(["", *columns[0], ""])):
        return None
    if not any(plain_numbers(cells) is not None or all(map(is_number, cells)) for cells in used):
        return None
    return replace(first, columns=columns, rows=list(numbers), notes=[])


def _under(first: Table, last: Row, table: Table) -> Table:
    """`table` has the top of the sheet and the `last` row of the piece before. They are taken off."""
    known = sum(number <= last[0] for number in table.rows)
    if table.rows[0] != first.rows[0] or table.names != first.names:
        raise TundishError(
            f"{table.source}: below row {last[0]}, the table takes on a column without a name, or says that "
            "the rows above no longer hold. Name the column, or delete those rows."
        )
    return replace(table, columns=[cells[known:] for cells in table.columns], rows=table.rows[known:])


def _tables(sheet: Sheet, request: Request) -> Iterator[Table]:
    pieces = _pieces(sheet)
    before = next(pieces, [])
    table = first = table_of(sheet, before, request)
    yield first
    for piece in pieces:
        if table.ends_early:
            note = f"Left out as not part of the table: all that follows row {before[-1][0]}."
            yield replace(first, columns=[[] for _ in first.names], rows=[], notes=[note])
            return
        quick = _nothing_but_runs(first, piece, request.wanted)
        table = quick or _under(first, before[-1], table_of(sheet, [before[-1], *piece], request))
        before = piece
        yield table


def pieces_of(sheet: Sheet, request: Request) -> Iterator[Table]:
    mark, pointed = None, set[str]()
    for piece in _tables(sheet, request):
        table = replace(piece, mark_above=mark)
        for name in filter(table.__contains__, request.wanted):
            if not table.has_decimal_comma(name):
                pointed |= {name} if "." in "".join(table.cells(name)) else set()
            elif name in pointed and table.kind(name) == "numeric":
                cause = "decimal commas start near here, and points stand above. Set --decimal."
                raise table.error(0, name, cause)
        mark = table.mark_of_file
        yield table


def read_in_pieces(
    path: PathLike,
    columns: Sequence[str],
    *,
    optional: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Iterator[Table]:
    """Every complete row, as `read_table` would give them. All pieces have the same columns."""
    request = Request(columns, optional, decimal, 1, None, "complete")
    with opened(Path(path), request, sheet, encoding) as found:
        yield from pieces_of(found, request)
