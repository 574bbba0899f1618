"""A sheet, cut into blocks that each have one header of curves: stacked, side by side, or both."""

from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import NamedTuple

from tundish.readers.sheet_columns import Names, side_by_side
from tundish.readers.table_body import has_content
from tundish.readers.table_cells import Cells, Row, cell_at, is_gap, is_number

_TOP = 400  # rows that may stand above a header
_NEAR = 100  # of them, those that may help to name its columns
_BATCH = 2_000


class Block(NamedTuple):
    above: list[Row]  # titles, settings and other tables
    rows: Iterator[Row]  # what its table is read from
    label: str = ""  # from its header, as in MR_40


def _title_start(rows: list[Row], numeric: list[int]) -> int:
    """Where the title of the next block starts. What hangs on under the last point is no part of it."""

    def is_point(cells: Cells) -> bool:
        own = [cell_at(cells, i) for i in numeric]
        return sum(map(is_number, own)) > 1 and all(is_number(cell) or is_gap(cell) for cell in own)

    end = next((k + 1 for k in reversed(range(len(rows))) if is_point(rows[k][1])), len(rows))
    filled = [has_content(cells) for _, cells in rows[end:]]
    gap = filled.index(False) if False in filled else len(filled)
    return end + gap * any(filled[gap:])


def _stacked(
    held: list[Row], at: int, later: Iterator[Row], axis: int, names: Names
) -> Iterator[tuple[int, list[Row]]]:
    """Batches of rows, by the number of the header that they belong to. The first is `held[at]`.

    A header that is only repeated, as on the pages of a log, starts no block.
    """
    (number, header), start = held[at], at + 1
    points = next((cells for _, cells in held[start:] if is_number(cell_at(cells, axis))), [])
    numeric = [i for i, cell in enumerate(points) if is_number(cell)]
    while True:
        worded = [r for r in held[start:] if len(r[1]) > axis and r[1][axis][:1] not in "0123456789+-."]
        for row in worded:
            if row[0] > number + 1 and names.in_header(row[1]):
                title = _title_start(before := held[: held.index(row)], numeric)
                if row[1] != header or any(has_content(cells) for _, cells in before[title:]):
                    yield number, held[:title]
                    (number, header), held = row, held[title:]
        yield number, held[:-_TOP]
        start = len(held := held[-_TOP:])
        if len(held := held + list(islice(later, _BATCH))) == start:
            yield number, held
            return


def _blocks(source: str, number: int, rows: Iterator[Row], names: Names) -> Iterator[Block]:
    """Of rows in which the one with this `number` is a header."""
    top = list(islice(rows, 2 * _TOP))
    at = next(k for k, row in enumerate(top) if row[0] == number)
    above, header, below = top[:at], top[at][1], [cells for _, cells in top[at + 1 :]]
    found = names.in_header(header, next(iter(below), ()))
    if max(map(len, found.values())) > 1:
        rows = iter(whole := [*top, *rows])
        columns = side_by_side(source, above, whole[at:], found, names.along)
        told = {(own.label, *("".join(cells) for _, cells in own.above)) for own in columns}
        if len(found[names.along]) > 1 or len(told) > 1:  # otherwise a column is merely named twice
            yield from (Block(own.above, iter(own.rows), own.label) for own in columns)
            return
        top = []
    if header[0] and not any(cell_at(cells, 0) for cells in below):  # a specimen's number, in the corner
        above = [*above, (number, header[:1])]
    yield Block(above, chain(top[max(at - _NEAR, 0) :], rows))


def blocks_of(source: str, rows: Iterator[Row], names: Names) -> Iterator[Block]:
    """Each must be read before the next is asked for. A sheet with no such header is one block."""
    top = list(islice(rows, _TOP))
    for at, ((_, cells), (_, below)) in enumerate(pairwise(top)):
        if not all(is_number(cell) for cell in cells if cell) and (found := names.in_header(cells, below)):
            batches = _stacked(top, at, rows, found[names.along][0].position, names)
            for number, own in groupby(batches, itemgetter(0)):
                yield from _blocks(source, number, chain.from_iterable(map(itemgetter(1), own)), names)
            return
    yield Block([], chain(top, rows))
