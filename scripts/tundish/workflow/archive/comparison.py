"""Archived results against rebuilt ones, number by number."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tundish.runs.solver.plan import files_under

SAME, CLOSE, DIFFERENT, ABSENT = "the same", "the same to rounding", "different", "not rebuilt"
ROUNDING = 1e-9  # of a number
TEXTS = (".csv", ".json", ".txt", ".md", ".tex", ".html", ".py", ".m")
_NUMBER = re.compile(r"(-?\d+\.?\d*(?:[eE][+-]?\d+)?)")
# What follows from the software, the paths and the pictures, and not from the study.
_INCIDENTAL = re.compile(
    r'base64,[^"]*|<details class="section" id="provenance">.*</main>|'
    r'"array": "\w*"|'
    r'"tundish": "[^"]*", "sha256": "\w*"|Tundish \d\S*',
    re.DOTALL,
)


class FileComparison(NamedTuple):
    file: str
    verdict: str
    numbers: int
    differing: int = 0
    first: str = ""


def _compared(name: str, archived: str, rebuilt: str) -> FileComparison:
    ours, theirs = (_NUMBER.split(_INCIDENTAL.sub("", text)) for text in (archived, rebuilt))
    if ours == theirs:
        return FileComparison(name, SAME, len(ours) // 2)
    if ours[::2] != theirs[::2]:
        lines = zip(*("".join(parts).splitlines() for parts in (ours, theirs)), strict=False)
        where = next((f"line {k}" for k, (a, b) in enumerate(lines, 1) if a != b), "its end")
        count = len(ours) // 2
        return FileComparison(name, DIFFERENT, count, count, f"its rows or words differ, from {where}")
    before, after = (np.array(parts[1::2], float) for parts in (ours, theirs))
    if not len(off := np.flatnonzero(~np.isclose(before, after, ROUNDING, 0))):
        return FileComparison(name, CLOSE, len(before))
    line = "".join(ours[: 2 * off[0] + 1]).count("\n") + 1
    was, became = (parts[2 * off[0] + 1] for parts in (ours, theirs))
    first = f"{len(off):,} of {len(before):,} numbers; in line {line}, {was} came out as {became}"
    return FileComparison(name, DIFFERENT, len(before), len(off), first)


def compare(archived: Path, rebuilt: Path, skipped: Sequence[str] = ()) -> Iterator[FileComparison]:
    """Figures are drawn from these files, and are not compared themselves."""
    for name, file in files_under(archived).items():
        if file.suffix in TEXTS and not name.startswith(("work/", *skipped)):
            if not (rebuilt / name).is_file():
                yield FileComparison(name, ABSENT, 0)
            else:
                texts = (path.read_text("utf-8", "replace") for path in (file, rebuilt / name))
                yield _compared(name, *texts)
