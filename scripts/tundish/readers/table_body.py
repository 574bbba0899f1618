"""The rows under a header, with a note of those that are left out."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise

from tundish.common.wording import counted, listed
from tundish.errors import TundishError
from tundish.readers.table_cells import ID_NAME, Cells, Row, is_loose, is_number, quoted
from tundish.readers.table_rows import Shape, comments_among, is_marked, last_invalidated, other_table_at
from tundish.readers.table_summaries import end_of_runs, subtotals

_RULE = re.compile(r"[-=_+|: ]*[-=_]{3}[-=_+|: ]*")
_COUNTER = re.compile(r"(time.?)?step|iter(ation)?|inc(rement)?|cycle|frame|node|elem(ent)?|point|mode", re.I)
_REMARKS = re.compile(r"\W*(note|remark|comment|bemerkung|kommentar|observa|备注|備考).*|", re.IGNORECASE)


def has_content(cells: Cells) -> bool:
    """False for an empty row and for a rule drawn under a header."""
    first = next(filter(None, cells), "")
    return bool(first) and not (_RULE.fullmatch(first) and _RULE.fullmatch("".join(cells)))


class Body:
    def __init__(self, source: str, rows: Iterator[Row], header: Sequence[Cells], most: int | None) -> None:
        """A log, or files joined end to end, may repeat the rows of the `header`."""
        self.source, self.rows = source, list(islice(rows, most and most + 1))
        if most and len(self.rows) > most:
            raise TundishError(f"{source} has more than {most:,} rows, which is the limit.")
        self.notes: list[str] = []
        self.ends_early = False
        self._spaced = {number for (last, _), (number, _) in pairwise(self.rows) if number > last + 1}
        comments = comments_among(self.rows)
        stale = last_invalidated(self.rows, comments)
        runs = [n for n, cells in self.rows if n in comments and sum(map(is_number, cells)) > 1]
        self._leave_out(runs, "commented out")
        self.rows = [row for row in self.rows if row[0] not in comments]
        # After a title, the same header may start another table.
        self.titled = {
            n
            for (_, last), (n, cells) in pairwise(self.rows)
            if cells == header[0]
            and (sum(map(bool, last)) < min(2, len(cells) - 1) or any(last[len(cells) :]))
        }
        self.rows = [(n, cells) for n, cells in self.rows if cells not in header or n in self.titled]
        self._leave_out([n for n, _ in self.rows if n < stale], f"invalidated, as row {stale} says")

    def _leave_out(self, numbers: Collection[int], why: str) -> None:
        if numbers:
            self.notes.append(f"Left out as {why}: {listed('row', sorted(numbers))}.")
            gone = set(numbers)
            self.rows = [row for row in self.rows if row[0] not in gone]

    def within(self, beside: set[int]) -> list[Row]:
        if not beside:
            return self.rows
        return [(n, ["" if i in beside else cell for i, cell in enumerate(cells)]) for n, cells in self.rows]

    def trim(self, header: Cells, wanted: Collection[int], beside: set[int], keep_complete: bool) -> None:
        """Keep the runs alone."""
        filled = [row for row in self.within(beside) if any(row[1])]
        shape, numbers = Shape.of(filled, wanted), {number for number, _ in filled}
        self.rows = [row for row in self.rows if row[0] in numbers]
        spaced = self._spaced | {number for number in numbers if beside and number - 1 not in numbers}
        runs = filled[: other_table_at(self.source, header, filled, shape, spaced)]
        if not keep_complete:
            self._leave_out(among := subtotals(runs, shape), "summaries")
            runs = [row for row in runs if row[0] not in among]
        runs = runs[: end_of_runs(self.source, runs, shape, keep_complete)]
        if runs:
            after = [number for number, _ in self.rows if number > runs[-1][0]]
            self.ends_early = bool(after)
            self._leave_out(after, f"not part of the table, which ends at row {runs[-1][0]}")

    def check_count(self, least: int) -> None:
        if (count := len(self.rows)) < least:
            found = f"only {counted(count, 'row')}" if count else "no rows"
            cause = f"{self.source} has {found} of data, and the minimum is {least}."
            raise TundishError(" ".join([cause, *self.notes]))


def lacks_index_name(header: Cells, rows: Sequence[Row], written: Cells) -> bool:
    """R leaves the row names out of the header. Any other row that is too long has lost its place."""
    if len(rows) < 3 or not all(header) or ID_NAME.fullmatch(header[0]) or _COUNTER.fullmatch(header[0]):
        return False
    if any(len(cells) != len(header) + 1 or not cells[-1] for _, cells in rows):
        return False
    names = {cells[0] for _, cells in rows}
    if is_marked(written) or (is_loose(written) and "0" in names):  # R writes no mark, and counts from 1
        return False
    are_numbers = all(name.isdecimal() and int(name) <= 2 * len(rows) for name in names)
    return len(names) == len(rows) and (are_numbers or not any(map(is_number, names)))


def check_names(place: str, header: Cells, rows: Sequence[Row], used: Collection[int]) -> None:
    """Refuse names that may have slid over the `used` columns, or over any if none is asked for."""
    width = max((len(cells) for _, cells in rows), default=len(header))
    if all(map(_REMARKS.fullmatch, spare := header[width:])):
        # A last column of numbers has no name, and the first one counts the rows.
        unnamed = not header[-1] and all(is_number(cells[0]) and is_number(cells[-1]) for _, cells in rows)
        slid = (is_loose(header) and not spare) or (unnamed and lacks_index_name(header[:-1], rows, header))
    else:  # two names in a row may be the halves of one, unless either is asked for
        last = max(used, default=width)
        slid = is_loose(header) or last >= width or any(not {i, i + 1} & {*used} for i in range(last - 1))
    if slid:
        raise TundishError(
            f"{place}: the names {', '.join(map(quoted, filter(None, header)))} do not match the "
            f"{counted(width, 'column')} below them one to one. Give each column one name, in quotation "
            "marks if it holds a space or a separator, and each name a column."
        )


def check_widths(source: str, header: Cells, body: list[Row], last_used: int) -> None:
    """Refuse a row whose cells may have slid into other columns."""
    full = next((cells for _, cells in body if len(cells) >= len(header)), [])
    # A row may stop before a last column of remarks. One that stops before a used column shows as a gap.
    needed = max((i + 1 for i, cell in enumerate(full[: len(header)]) if is_number(cell)), default=0)
    for number, cells in body:
        if any(cells[len(header) :]) or last_used < len(cells) < needed:
            raise TundishError(
                f"{source}, row {number}: there are {len(cells)} cells, from {quoted(cells[0])} to "
                f"{quoted(cells[-1])}, and the header has {len(header)}. Check the separators."
            )
