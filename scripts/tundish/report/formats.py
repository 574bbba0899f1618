"""Numbers and tables as people read them: display text, Markdown and LaTeX."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tundish.common.wording import number
from tundish.data.dataset import Variable

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ these would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "√": r"$\surd$",
    "→": r"$\rightarrow$",
    "⁻": "$^{-}$",
    "ς": r"$\varsigma$",
    **{raised: f"$^{digit}$" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{lowered: f"$_{digit}$" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        letter: "$\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: "$\\" + unicodedata.name(letter).split()[-1].title().replace("Lamda", "Lambda") + "$"
        for letter in "ΓΔΘΛΞΠΣΦΨΩ"
    },
}
WIDE_CELL = 28  # characters; a column with longer cells is wrapped in LaTeX


class Shown(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]  # by column


def labelled(text: str, variables: Mapping[str, Variable]) -> str:
    """With labels for names, also in a term such as A:B, A^2 or A[level], and in a list such as A, B."""
    parts = [text] if text in variables else re.split(r"(:|, | \+ |\^\d+|\[[^]]*\])", text)
    if not all(part in variables or not part for part in parts[::2]):
        return text
    parts[::2] = [part and (variables[part].display_name) for part in parts[::2]]
    return text if "".join(parts) == text else "".join(" × " if part == ":" else part for part in parts)


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return ""
    return number(value, digits) if isinstance(value, float) else " ".join(str(value).split())


def shown(
    frame: pd.DataFrame,
    headings: Mapping[str, str],
    as_percent: Collection[str] = (),
    digits: Mapping[str, int] | None = None,
) -> Shown:
    """Columns in `as_percent` hold fractions. Numbers get 4 significant figures unless `digits` says."""
    header, columns = [], []
    for name, values in frame.items():
        name, relative = str(name), name in as_percent
        header.append(headings.get(name, name) + (" (%)" if relative else ""))
        figures = (digits or {}).get(name, 3 if relative else 4)
        columns.append([_cell(100.0 * value if relative else value, figures) for value in values])
    numeric = [dtype.kind in "fiu" for dtype in frame.dtypes]
    return Shown(header, [list(row) for row in zip(*columns, strict=True)], numeric)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))


def markdown(table: Shown, caption: str) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    lines = [list(map(markdown_text, table.header)), rule, *(map(markdown_text, row) for row in table.rows)]
    return markdown_text(caption) + "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def latex(table: Shown, caption: str) -> str:
    """A longtable to \\input. Headings and long cells wrap, so that the table keeps to the line."""
    lengths = [
        min(max([2, *map(len, heading.split()), *(len(row[k]) for row in table.rows)]), WIDE_CELL) + 2
        for k, heading in enumerate(table.header)
    ]
    size = r"\small" if sum(lengths) < 75 else r"\scriptsize" if sum(lengths) < 110 else r"\tiny"
    # Text that follows a right-aligned number is indented, or the two would read as one cell.
    alignments = [
        r"\raggedleft" if numeric else r"\raggedright" + r"\setlength{\leftskip}{0.7em}" * after_number
        for numeric, after_number in zip(table.numeric, [False, *table.numeric], strict=False)
    ]
    layout = "".join(
        rf">{{{alignment}\arraybackslash}}"
        rf"p{{\dimexpr {length / max(sum(lengths), 50):.4f}\linewidth-2\tabcolsep\relax}}"
        for length, alignment in zip(lengths, alignments, strict=True)
    )
    header, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        rf"\begingroup{size}\setlength{{\tabcolsep}}{{2pt}}",
        rf"\begin{{longtable}}{{{layout}}}",
        rf"\caption{{{latex_text(caption)}}} \\",
        rf"\toprule {header} \midrule \endfirsthead",
        rf"\toprule {header} \midrule \endhead",
        *rows,
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"
