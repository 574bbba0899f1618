"""A table as people read it. The page, Markdown, LaTeX and Word all print this one statement."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tundish.data.dataset import Variable
from tundish.report.columns import (
    Span,
    is_number,
    p_value,
    paddings,
    printed_column,
    typeset,
    with_raised_powers,
)

SHORT_CELL = 20  # letters


class Shown(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]  # by column

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "Shown":
        return cls(*(entry[field] for field in cls._fields))

    def column(self, k: int) -> list[str]:
        return [row[k] for row in self.rows]

    def paddings(self) -> list[list[str]]:
        """By column and row, what lines up the decimal points."""
        return [
            paddings(self.column(k)) if own else [""] * len(self.rows) for k, own in enumerate(self.numeric)
        ]


def labelled(text: str, variables: Mapping[str, Variable], in_equation: bool = False) -> str:
    """With labels for names, also in a term such as A:B, A^2 or A[level], and in a list such as A, B.

    An equation keeps the names. There, and in a product or a power, one with an operator in it has brackets.
    """
    names = "|".join(map(re.escape, sorted((name for name in variables if name in text), key=len)[::-1]))
    factor = rf"(ln\()?({names})(?(1)\))(\[.*?\])??(\^\d+)?(:|, | \+ |$)"
    found = list(re.finditer(factor, text)) if names else []
    if "".join(each[0] for each in found) != text:
        return text
    written, before = "", ""
    for log, name, level, power, after in (each.groups("") for each in found):
        name = name if in_equation else variables[name].display_name
        is_operand = in_equation or power or ":" in (before, after)
        if log or (is_operand and re.search("[+−*/×·^:=]|" + ("-" if in_equation else " - "), name)):
            name = f"{log or '('}{name})"
        written += name + level + with_raised_powers(power) + after.replace(":", " × ")
        before = after
    return written


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def _word(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return "" if pd.isna(value) else typeset(_one_line(value))


def _cells(values: pd.Series, figures: int, groups: np.ndarray, spans: Sequence[Span]) -> list[str]:
    floats = np.array([value if isinstance(value, float) else np.nan for value in values], float)
    cells = zip(values, printed_column(floats, figures, groups, spans), strict=True)
    return [printed if isinstance(value, float) else _word(value) for value, printed in cells]


def _is_mostly_numbers(cells: Sequence[str]) -> bool:
    """Beside them it may have short remarks, such as `none` or `1.25 (holds)`."""
    filled = [cell for cell in cells if cell]
    return 3 * sum(map(is_number, filled)) > 2 * len(filled) and max(map(len, filled)) <= SHORT_CELL


def shown(
    frame: pd.DataFrame,
    headings: Mapping[str, str],
    as_percent: Collection[str] = (),
    digits: Mapping[str, int] | None = None,
    p_values: Collection[str] = (),
    spans: Sequence[Span] = (),
) -> Shown:
    """Columns in `as_percent` hold fractions. Numbers get 4 significant figures unless `digits` says.

    `spans` are those of the study's variables. Numbers within one that is far from zero get more.
    """
    header, columns, numeric = [], [], []
    kinds = [column for column in ("response", "constant", "unit") if column in frame]
    for name, values in frame.items():
        name, relative = str(name), name in as_percent
        header.append(_one_line(headings.get(name, name) + (" (%)" if relative else "")))
        if name in p_values:
            cells = [p_value(value) for value in values]
        else:
            figures = (digits or {}).get(name, 3 if relative else 4)
            by = ["factor"] if name == "level" and "factor" in frame else kinds
            groups = frame.groupby(by, dropna=False).ngroup().to_numpy() if by else np.zeros(len(frame))
            cells = _cells(100.0 * values if relative else values, figures, groups, () if relative else spans)
        columns.append(cells)
        numeric.append(values.dtype.kind in "fiu" or _is_mostly_numbers(cells))
    return Shown(header, [list(row) for row in zip(*columns, strict=True)], numeric)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))


def markdown(table: Shown, caption: str) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    lines = [list(map(markdown_text, table.header)), rule, *(map(markdown_text, row) for row in table.rows)]
    return markdown_text(caption) + "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def from_markdown(text: str) -> tuple[Shown, str]:
    """The table and the caption that `markdown` was given."""

    def plain(cell: str) -> str:
        return re.sub(r"\\(.)", r"\1", cell)

    caption, _, *lines = text.splitlines()
    header, rule, *rows = ([plain(cell) for cell in line[2:-2].split(" | ")] for line in lines)
    if any(len(row) != len(header) for row in (rule, *rows)):
        raise ValueError("its rows are not of one length")
    return Shown(header, rows, [each.endswith(":") for each in rule]), plain(caption)
