"""A table as LaTeX floats, which fit a page of one column or of two."""

import math
from collections.abc import Iterator

from tundish.report.formats import Shown
from tundish.report.journal.latex_text import latex_text
from tundish.report.journal.layout import GAP, SIZE, TableLine, TablePart, lines_in, parts_of

# In points. The first three are those of the class `article`, than which journals' are hardly ever smaller.
COLUMN, PAGE, HEIGHT = 229, 345, 540
WIDE_PAGE = 465  # 164 mm, which a page of two columns has
LEADING, CAPTION_SIZE, CAPTION_LEADING = 9.5, 12, 14.5
AROUND = 45  # the rules, and the space at the caption
# LaTeX stops with an error if too many floats wait, or follow one another with no page between.
_MAKE_ROOM = r"\ifnum\deadcycles>70 \clearpage\fi"
_MAKE_ROOM += r"\expandafter\ifx\csname @freelist\endcsname\empty\clearpage\fi"


def _row(line: TableLine, part: TablePart) -> str:
    if line.kind == "cells":
        cells = zip(line.cells, line.paddings, strict=True)
        padded = (latex_text(cell) + rf"\phantom{{{latex_text(pad)}}}" * bool(pad) for cell, pad in cells)
        return " & ".join(padded) + r" \\"
    style = r"\itshape" if line.kind == "group" else r"\leftskip=1em\relax"
    across = rf"@{{}}>{{\raggedright{style}\arraybackslash}}p{{\linewidth}}@{{}}"
    return rf"\multicolumn{{{len(part.header)}}}{{{across}}}{{{latex_text(line.cells[0])}}} \\"


def _tabular(part: TablePart, lines: list[TableLine]) -> Iterator[str]:
    # Rounded down, so that the shares never add up to more than the line.
    shares = [math.floor(1e3 * width / sum(part.widths)) / 1e3 for width in part.widths]
    room = rf"\dimexpr\linewidth-{GAP * (len(shares) - 1)}pt\relax"
    yield rf"\fontsize{{{SIZE}}}{{{LEADING}}}\selectfont\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}"
    yield r"\begin{tabular}{@{}"
    for share, numeric, inset in zip(shares, part.numeric, part.insets, strict=True):
        alignment = (r"\raggedleft" if numeric else r"\raggedright") + rf"\rightskip={inset}pt" * bool(inset)
        yield rf"  >{{{alignment}\arraybackslash}}p{{{share:.3f}{room}}}"
    yield from ("  @{}}", r"\toprule", " & ".join(map(latex_text, part.header)) + r" \\", r"\midrule")
    for k, line in enumerate(lines):
        yield r"\addlinespace " * bool(k and line.is_set_off) + _row(line, part)
    yield from (r"\bottomrule", r"\end{tabular}")


def _pages(part: TablePart, width: float, caption: str) -> Iterator[list[TableLine]]:
    """A float cannot break. A row stays with its heading and its notes, and a group's heading is repeated."""

    def height(lines: list[TableLine]) -> float:
        return LEADING * sum(part.lines_of(line) + 0.55 * line.is_set_off for line in lines)

    room = HEIGHT - AROUND - LEADING * part.lines_of(TableLine("cells", part.header))
    page: list[TableLine] = []
    group: list[TableLine] = []
    used = CAPTION_LEADING * lines_in(f"Table 00: {caption}", width * SIZE / CAPTION_SIZE)
    for block in part.blocks:
        is_headed = block[0].kind == "group"
        group = block[:1] if is_headed else group
        if page and used + height(block) > room:
            yield page
            page = [] if is_headed else [*group]
            used = CAPTION_LEADING + height(page)
        page, used = page + block, used + height(block)
    yield page


def _floats(parts: list[TablePart], width: float, caption: str) -> Iterator[str]:
    kind, title = "table" if width == COLUMN else "table*", rf"\caption{{{latex_text(caption)}}}"
    for part in parts:
        for lines in _pages(part, width, caption):
            yield from (_MAKE_ROOM, rf"\begin{{{kind}}}[!htbp]", title, r"\smallskip\centering")
            yield from (*_tabular(part, lines), rf"\end{{{kind}}}")
            title = r"{\small\tablename~\thetable{} (continued)\par}"
        caption = ""


def latex(table: Shown, caption: str) -> str:
    """To \\input. It takes one column if it can, and else the page's width, in parts if need be."""
    lines = [r"% Needs \usepackage{array,booktabs}"]
    narrow, usual, wide = (parts_of(table, width) for width in (COLUMN, PAGE, WIDE_PAGE))
    if len(narrow) == 1 and narrow[0].is_at_ease:
        lines += _floats(narrow, COLUMN, caption)
    elif [part.header for part in wide] == [part.header for part in usual]:
        lines += _floats(usual, PAGE, caption)
    else:
        lines += [rf"\ifdim\textwidth<{WIDE_PAGE}pt % for a narrow page", *_floats(usual, PAGE, caption)]
        lines += [r"\else % for a wide page", *_floats(wide, WIDE_PAGE, caption), r"\fi"]
    return "\n".join(lines) + "\n"
