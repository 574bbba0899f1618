"""What a paper's folder calls its responses and constants, from its optional terms.csv."""

import csv
from typing import NamedTuple

from tundish.common.plugins import paper_folder


class PaperTerm(NamedTuple):
    label: str
    unit: str
    meaning: str  # completes "<label> is ..."


def terms_in(*papers: str | None) -> dict[str, PaperTerm]:
    """By name, which may also be a choice of rows such as `test = 1`.

    The file has the columns name, label, unit and meaning. Cells may be empty.
    """
    files = (paper_folder(paper) / "terms.csv" for paper in papers if paper)
    return {
        row["name"]: PaperTerm(*(row.get(column) or "" for column in PaperTerm._fields))
        for file in files
        if file.is_file()
        for row in csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    }
