"""Routines as the cells of one row of a spreadsheet, so that a copy of the row predicts another setting.

A number is a cell, and a short vector is a range of cells. A long one, with a place for each run or node, is
written out in the array formula that sums it. Only functions that Excel 2007 has are used.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from openpyxl.utils import get_column_letter

from tundish.model.export.printing import TIGHT, USUAL, Language, Printer, numbered
from tundish.model.export.recording import Operation, Routine

ROW = "<row>"  # stands for the number of the row
CONSTANTS = "Constants"  # the sheet that has the tables, each after a cell with its name
LARGEST = 1e300  # a spreadsheet has no infinity
LONGEST = 2000  # characters of a part of a formula. Excel takes 8,192 in all

SPREADSHEET = Language(
    {name: spelling.replace(" ", "") for name, spelling in USUAL.items()}
    | {name: name.upper() + "({})" for name in ("exp", "tanh", "sqrt", "sum")}
    | {"less": "IF(({})<({}),1,0)", "less_equal": "IF(({})<=({}),1,0)", "equal": "IF(({})=({}),1,0)"}
    | {"log": "LN({})", "absolute": "ABS({})", "rint": "ROUND({},0)", "where": "IF({},{},{})"}
    | {"power": "POWER({},{})", "least": "MIN({})", "most": "MAX({})"}
    | {"dot": "SUMPRODUCT({},{})", "dots": "MMULT({},{})"},
    each="",
    infinity="1E+300",
    statement="",
    comment="",
    routine="",
    table="",
)
# MIN, MAX and SUMSQ would make one number of a whole vector.
_OF_NUMBERS = {"minimum": "MIN({0},{1})", "maximum": "MAX({0},{1})", "hypot": "SQRT(SUMSQ({0},{1}))"}
_OF_VECTORS = {"minimum": "IF({0}<{1},{0},{1})", "maximum": "IF({0}>{1},{0},{1})"}
_OF_VECTORS["hypot"] = "SQRT(({0})^2+({1})^2)"


class CellRange(NamedTuple):
    """Neighbouring cells of the row, and their one formula."""

    first: int  # column, counted from 1
    width: int
    heading: str
    formula: str

    def place(self, k: int) -> str:
        return f"{get_column_letter(self.first + k)}{ROW}"

    @property
    def cells(self) -> str:
        return self.place(0) + f":{self.place(self.width - 1)}" * (self.width > 1)

    @property
    def is_array(self) -> bool:
        return self.width > 1 or ":" in self.formula


def as_literal(value: float) -> str:
    return repr(float(np.clip(value, -LARGEST, LARGEST))).removesuffix(".0").upper()


class RowPrinter(Printer):
    """Gathers the `blocks` of the row, from some column on, and the `constants`' rows that they refer to."""

    def __init__(self, first_column: int) -> None:
        super().__init__(SPREADSHEET)
        self.blocks: list[CellRange] = []
        self.constants: list[list[str | float]] = []
        self.next_column = first_column
        self._ranges: dict[object, str] = {}
        self._stored: dict[Operation, CellRange] = {}
        self._intervals: dict[tuple[str, str], tuple[str, str]] = {}
        self._used: Counter[str] = Counter()

    def add(self, heading: str, formula: str, width: int = 1) -> CellRange:
        self.blocks.append(block := CellRange(self.next_column, width, heading, formula))
        self.next_column += width
        return block

    def constant(self, name: str, rows: Sequence[Sequence[str | float]]) -> str:
        """The range that holds these."""
        if (key := tuple(map(tuple, rows))) not in self._ranges:
            top, last = len(self.constants) + 1, get_column_letter(len(rows[0]) + 1)
            self.constants += [
                [numbered(name, self._table_names) if k == 0 else "", *row] for k, row in enumerate(rows)
            ]
            self._ranges[key] = f"{CONSTANTS}!$B${top}:${last}${len(self.constants)}"
        return self._ranges[key]

    def _numbers(self, name: str, table: np.ndarray) -> str:
        """A vector runs along a row, and so does each column of a matrix."""
        return self.constant(name, np.atleast_2d(table.T).astype(float).clip(-LARGEST, LARGEST).tolist())

    def _table(self, step: Operation) -> str:
        return self._numbers(step.name, step.value)

    def _interpolated(self, place: str, stations: Operation, values: Operation) -> str:
        at, of = self._table(stations), self._table(values)
        if (place, at) not in self._intervals:
            held = self.add("place", f"MEDIAN({place},MIN({at}),MAX({at}))").cells
            k = self.add("interval", f"MIN(MATCH({held},{at},1),{stations.width - 1})").cells
            share = f"({held}-INDEX({at},{k}))/(INDEX({at},{k}+1)-INDEX({at},{k}))"
            self._intervals[place, at] = k, self.add("share", share).cells
        k, share = self._intervals[place, at]
        return f"(INDEX({of},{k})+{share}*(INDEX({of},{k}+1)-INDEX({of},{k})))"

    def _spelt(self, step: Operation) -> str:
        """What a table of spellings cannot say, or nothing."""
        operation, (first, *others) = step.operation, step.operands
        if operation == "item" and first in self._stored:
            return self._stored[first].place(int(others[0].value))
        if operation == "power" and others[0].value == 0:  # 0 to the power of 0 is an error there
            return "1" if not step.width else f"(1+0*({self.formula(first)[0]}))"
        if operation == "power" and others[0].value == 2 and not step.width:  # POWER fails if it underflows
            return f"SUMSQ({self.formula(first)[0]})"
        if operation in _OF_NUMBERS:
            spelling = (_OF_VECTORS if step.width else _OF_NUMBERS)[operation]
            return spelling.format(*(self.formula(operand)[0] for operand in step.operands))
        if operation not in ("item", "take", "interpolate", "squared_distances"):
            return ""
        text = self.formula(first)[0]
        if operation == "item":
            return f"INDEX({text},1,{int(others[0].value) + 1})"
        if operation == "interpolate":
            return self._interpolated(text, *others)
        if operation == "take" and first.width == 1:
            return f"({text}+0*{self._table(others[0])})"
        if operation == "take":
            return (
                f"LOOKUP({self._table(others[0])},{self._numbers('places', np.arange(first.width))},{text})"
            )
        ones = self._numbers("ones", np.ones(first.width))
        return f"MMULT({ones},({self._table(others[0])}-TRANSPOSE({text}))^2)"

    def formula(self, step: Operation, in_loop: bool = False) -> tuple[str, int]:
        if step.operation == "number":
            return as_literal(step.value), super().formula(step)[1]
        if step.operands and step not in self.names and (text := self._spelt(step)):
            return text, TIGHT
        return super().formula(step)

    def _store(self, step: Operation, heading: str) -> None:
        parts = step.operands if step.operation == "join" else [step]
        formulas = [(self.formula(part)[0], part.width or 1) for part in parts]  # these may add cells too
        first, *_ = [self.add(heading, formula, width) for formula, width in formulas]
        self.bind(step, first._replace(width=step.width or 1))

    def bind(self, step: Operation, block: CellRange) -> None:
        self._stored[step], self.names[step] = block, block.cells

    def _kept(self, routine: Routine) -> Iterator[Operation]:
        """The steps that get cells, each as its turn comes."""
        own, long = set(self.statements(routine, set())), set[Operation]()
        for step in (step for step in routine.steps if step.operands):
            spreads = step.operation in ("dots", "squared_distances") or (
                step.width
                > max((each.width for each in step.operands if each.operation != "table"), default=0)
                and step.operation != "join"
            )
            if step.width and (spreads or not long.isdisjoint(step.operands)):
                long.add(step)
            is_needed = step.operation == "join" or step in routine.results
            if is_needed or (len(self.formula(step)[0]) > LONGEST if step in long else step in own):
                yield step

    def cells_of(self, routine: Routine, arguments: Sequence[CellRange]) -> list[CellRange]:
        """Adds its cells, and gives those of its results."""
        for step, block in zip(routine.inputs, arguments, strict=True):
            self.bind(step, block)
        for step in self._kept(routine):
            self._store(step, f"{step.note}: " * bool(step.note) + numbered(step.name, self._used))
        for step in (step for step in routine.results if step not in self._stored):
            self._store(step, numbered(step.name, self._used))
        return [self._stored[step] for step in routine.results]
