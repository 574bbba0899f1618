"""A study's tables as one Word document."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from tundish.report.formats import Shown
from tundish.report.journal.layout import GAP, TableLine, TablePart, parts_of

WORD_FILE = "tables.docx"
WIDTH, SIZE = 481, 8  # points: A4 less margins of 20 mm, and the type
ROOMY = 1.15  # where Times is not installed a wider font stands in, and Word would break the numbers
TWIPS = 20  # to a point
_SPACES = str.maketrans(
    {".": "\N{PUNCTUATION SPACE}"}
    | dict.fromkeys("⁻⁰", "\N{THREE-PER-EM SPACE}")
    | dict.fromkeys("0×", "\N{FIGURE SPACE}")
)
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


class NamedTable(NamedTuple):
    name: str  # of its other files within the study's folder, such as tables/anova
    table: Shown
    caption: str

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "NamedTable":
        name = "/".join(Path(entry["stem"]).parts[-2:])
        return cls(name, Shown.of(entry), " ".join(entry["caption"].split()))


def _run(text: str, properties: str = "") -> str:
    words = escape(_NOT_XML.sub(" ", text))
    return f'<w:r>{properties}<w:t xml:space="preserve">{words}</w:t></w:r>' * bool(text)


def _paragraph(style: str, content: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="000000"/>'


def _cells(line: TableLine, part: TablePart, is_head: bool, is_kept: bool) -> Iterator[str]:
    """Points are lined up by spaces. In many countries a decimal tab would look for a comma."""
    above = "<w:keepNext/>" * is_kept + '<w:spacing w:before="80"/>' * line.is_set_off
    if line.kind != "cells":
        run = _run(line.cells[0], "<w:rPr><w:i/></w:rPr>" * (line.kind == "group"))
        text = _paragraph("TableText", run, above + '<w:ind w:left="170"/>' * (line.kind == "note"))
        yield f'<w:tc><w:tcPr><w:gridSpan w:val="{len(part.header)}"/></w:tcPr>{text}</w:tc>'
        return
    head = f'<w:tcPr><w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>'
    for cell, padding, numeric, inset in zip(
        line.cells, line.paddings, part.numeric, part.insets, strict=True
    ):
        spaces = "".join(
            sorted(padding.translate(_SPACES), key="\N{FIGURE SPACE}".__eq__)
        )  # it is never trimmed
        place = f'<w:ind w:right="{TWIPS * inset}"/>' * bool(inset) + '<w:jc w:val="right"/>' * numeric
        yield f"<w:tc>{head * is_head}{_paragraph('TableText', _run(cell + spaces), above + place)}</w:tc>"


def _row(line: TableLine, part: TablePart, is_kept: bool, is_head: bool = False) -> str:
    cells = "".join(_cells(line, part, is_head, is_kept))
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * is_head}</w:trPr>{cells}</w:tr>"


def _table(name: str, part: TablePart) -> str:
    """With a journal's three rules. Its head is repeated on each page, and a short one stays on one."""
    widths = [round(TWIPS * ROOMY * (width + GAP)) for width in part.widths]
    margins = "".join(f'<w:{side} w:w="{TWIPS * GAP // 2}" w:type="dxa"/>' for side in ("left", "right"))
    rows = [_row(TableLine("cells", part.header, [""] * len(widths)), part, True, True)]
    for k, block in enumerate(part.blocks, 1):
        goes_on = k < len(part.blocks) <= 20
        rows += [_row(line, part, goes_on or line is not block[-1]) for line in block]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblBorders>{_rule("top", 8)}{_rule("bottom", 8)}</w:tblBorders><w:tblLayout w:type="fixed"/>'
        f'<w:tblCellMar>{margins}</w:tblCellMar><w:tblCaption w:val="{escape(name)}"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _body(tables: Iterable[NamedTable]) -> Iterator[str]:
    for count, (name, table, caption) in enumerate(tables, 1):
        counter = rf'<w:fldSimple w:instr=" SEQ Table \* ARABIC ">{_run(str(count))}</w:fldSimple>'
        title = _run("Table ") + counter + _run(f". {caption}")
        for part in parts_of(table, WIDTH / ROOMY - GAP):
            yield _paragraph("Caption", title) + _table(name, part)
            title = _run(f"Table {count} (continued)")
    yield "<w:p/>"  # Word wants a paragraph after the last table


def _blank() -> Document:
    document = docx.Document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    text, caption = styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH), styles["Caption"]
    for style, size, before, after in ((text, SIZE, 1, 1), (caption, 9, 18, 4)):
        style.font.name, style.font.size, style.font.bold = "Times New Roman", Pt(size), False
        style.font.color.rgb, spacing = RGBColor(0, 0, 0), style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    caption.paragraph_format.keep_with_next = True
    document.core_properties.author = document.core_properties.comments = ""
    return document


def word_parts(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def word(tables: Sequence[NamedTable]) -> bytes:
    """The same bytes on every run. Rows are written as XML: cell by cell they would take seconds."""
    document = _blank()
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{''.join(_body(tables))}</w:body>")
    document.save(dated := io.BytesIO())
    with zipfile.ZipFile(undated := io.BytesIO(), "w") as package:
        for name, content in word_parts(dated.getvalue()).items():
            member = zipfile.ZipInfo(name)
            member.create_system = 0  # else it tells Windows from the rest
            package.writestr(member, content, zipfile.ZIP_DEFLATED)
    return undated.getvalue()
