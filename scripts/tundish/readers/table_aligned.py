"""From lines with only spaces between their cells to rows. A name may hold spaces too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tundish.readers.table_cells import Loose, Row, is_number, is_unit

Cut = list[re.Match[str]]

_MARK = re.compile(r"[#%]+(?=\s|$)")
_LIST = re.compile(r'\((".*")\)\s*')  # Fluent's names
_WORD = re.compile(r'"[^"]*"|\S+(?: [\[(][^\])]*[\])](?!\S))?')
_PHRASE = re.compile(r'"[^"]*"|\S+(?: [^\s"]\S*)*')
# COMSOL leaves one space after a long name, which then ends in its unit or in a point's number.
_UP_TO_UNIT = re.compile(r"\S.*?(?:(?<=\))(?= [A-Za-z])|(?<=: \d)(?= )|(?=  )|$)")
_JOINER = re.compile(r"[-/=:&+*]")


def _unmarked(line: str) -> tuple[str, str]:
    """A comment's mark is no cell, since the comment may be the header."""
    line = line.removesuffix("\n")
    if mark := _MARK.match(line):
        return f"{line[0]} ", " " * mark.end() + line[mark.end() :]
    return "", f" {listed[1]}" if (listed := _LIST.fullmatch(line)) else line


def _numbers(cut: Cut) -> int:
    return sum(is_number(cell[0]) for cell in cut)


def _cuts(line: str) -> list[Cut]:
    """At every space; or only at wider gaps, which lets names hold spaces."""
    words, phrases = list(_WORD.finditer(line)), list(_PHRASE.finditer(line))
    numbers = [sum(map(is_number, phrase[0].split())) for phrase in phrases]
    joins_numbers = max(numbers, default=0) > (len(phrases) > 1)
    return [words] if joins_numbers or len(phrases) == len(words) else [words, phrases]


def _columns(sample: Iterable[str]) -> list[range]:
    """How far each column reaches, in the cut that yields the most numbers."""
    cuts = [
        (cut, 0 if mark else _numbers(cut)) for mark, line in map(_unmarked, sample) for cut in _cuts(line)
    ]
    weights: Counter[int] = Counter()
    for cut, numbers in cuts:
        weights[len(cut)] += 1 + numbers
    widths = {len(cut) for cut, numbers in cuts if numbers} or weights
    width = max(widths, key=lambda width: (weights[width], width), default=0)
    full = [(cut, numbers) for cut, numbers in cuts if len(cut) == width]
    most = max((numbers for _, numbers in full), default=0)
    columns = zip(*(cut for cut, numbers in full if numbers == most), strict=True)
    return [
        range(min(cell.start() for cell in cells), max(cell.end() for cell in cells)) for cells in columns
    ]


def _by_position(cut: Cut, columns: Sequence[range]) -> list[str] | None:
    """With blanks, if each cell stands in exactly one column."""
    cells = [""] * len(columns)
    for cell in cut:
        hit = [i for i, span in enumerate(columns) if cell.start() < span.stop and span.start < cell.end()]
        if len(hit) != 1 or cells[hit[0]]:
            return None
        cells[hit[0]] = cell[0]
    return cells


def _flush(line: str, columns: Sequence[range]) -> list[str] | None:
    """Names that all start, or all end, where their columns do. A long one leaves only one space."""
    words = list(_WORD.finditer(line))
    if "  " not in line.strip() or 2 * _numbers(words) > len(words):
        return None
    for edges, own in (
        ([span.start for span in columns[1:]], {word.start() for word in words}),
        ([span.stop for span in columns[:-1]], {word.end() for word in words}),
    ):
        cells = [line[start:stop].strip() for start, stop in pairwise([0, *edges, len(line)])]
        if own.issuperset(edges) and all(cells) and "  " not in "|".join(cells):
            return cells
    return None


def _is_prose(cut: Cut) -> bool:
    """`Time / Length` is not three names. Among units or numbers, a dash does fill a column."""
    others = [cell[0] for cell in cut if not _JOINER.fullmatch(cell[0])]
    return len(others) < len(cut) and not _numbers(cut) and not all(map(is_unit, others))


def _cells(line: str, columns: Sequence[range]) -> list[str] | None:
    """One for each column. Where a line's words could be counted off or placed, their places decide."""
    words = list(_WORD.finditer(line))
    from_the_left = 0 < len(words) == len(columns) and words[0].start() < columns[0].stop
    if from_the_left and any(is_number(word[0]) for word in words) and ": " not in line:
        return [word[0] for word in words]
    cuts = _cuts(line)
    placed = [_by_position(cut, columns) for cut in reversed(cuts)] if "  " in line else [None]
    if len(cuts[-1]) > 1 and any(placed):
        return next(filter(None, placed))
    if 1 < len(cuts[-1]) < len(words) and words[0].start() > columns[0].stop:
        cuts = cuts[1:]  # or the halves of a name could make up for a first column that has none
    cuts += [list(_UP_TO_UNIT.finditer(line))] if ")" in line else []
    counted = (cut for cut in cuts if len(cut) == len(columns) and not _is_prose(cut))
    return next(([cell[0] for cell in cut] for cut in counted), None) or placed[-1] or _flush(line, columns)


def _loose(line: str) -> list[str]:
    """Cut as well as may be, for a message or a remark."""
    words, phrases = _cuts(line)[0], _cuts(line)[-1]
    return [cell[0] for cell in (phrases if len(phrases) > 1 and not _numbers(words) else words)]


def aligned_rows(sample: Iterable[str], lines: Iterable[str]) -> Iterator[Row]:
    columns = _columns(sample)
    for number, (mark, line) in enumerate(map(_unmarked, lines), 1):
        fitting = _cells(line, columns)
        cells = [cell.strip('"') for cell in fitting or _loose(line)]
        if mark and cells:
            cells[0] = mark + cells[0]
        yield number, cells if fitting else list(map(Loose, cells))
