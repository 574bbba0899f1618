"""Tables in LaTeX and Word. A digit can change their layout, so each must be what its Markdown prints as.

The Markdown files are compared number by number, as any text is.
"""

import re
import zipfile
import zlib
from html import unescape
from pathlib import Path

from tundish.report.formats import Shown, from_markdown
from tundish.report.journal.latex import latex
from tundish.report.journal.word import WORD_FILE, NamedTable, word, word_parts
from tundish.report.page import word_address
from tundish.workflow.archive.comparison import texts
from tundish.workflow.archive.comparison.sides import Sides

_BODY = "word/document.xml"


def _stated(path: Path) -> tuple[Shown, str]:
    return from_markdown(path.with_suffix(".md").read_text(encoding="utf-8"))


def latex_differences(name: str, sides: Sides) -> list[str]:
    claimed, own = (sides.claimed / name).read_text(encoding="utf-8"), latex(*_stated(sides.claimed / name))
    return [] if claimed == own else [f"it is not its Markdown table: {texts.quoted(claimed, own)}"]


def word_differences(sides: Sides) -> list[str]:
    try:
        claimed, trusted = map(word_parts, sides.contents(WORD_FILE))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return ["it is no Word document"]
    names = dict.fromkeys(
        map(unescape, re.findall(r'<w:tblCaption w:val="([^"]*)"', trusted[_BODY].decode()))
    )
    own = word_parts(word([NamedTable(name, *_stated(sides.claimed / f"{name}.md")) for name in names]))
    if claimed.get(_BODY) != own[_BODY]:
        ours, theirs = (
            " ".join(re.sub(b"<[^>]*>", b" ", each.get(_BODY, b"")).decode().split())
            for each in (claimed, own)
        )
        return [f"it is not the Markdown tables: {texts.quoted(ours, theirs)}"]
    return [
        f"its part {name} differs" for name in sorted({*claimed, *own}) if claimed.get(name) != own.get(name)
    ]


def copy_differences(sides: Sides) -> list[str]:
    """The page's own copy of the Word document must be the file beside it."""
    if not all(path.is_file() for path in sides.paths(WORD_FILE)):
        return []  # the listing of the folders tells of that
    claimed, trusted = (
        re.findall(rb'href="(data:application/octet-stream[^"]*)"', page)
        for page in sides.contents("report.html")
    )
    own = [word_address(sides.contents(WORD_FILE)[0]).encode()] * len(trusted)
    return [f"its copy of {WORD_FILE} is not that file"] * (claimed != own)
