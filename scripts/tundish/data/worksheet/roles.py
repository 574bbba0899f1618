"""Telling factors from bookkeeping, copies, blocks and results."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from tundish.common.grouping import setting_numbers
from tundish.common.wording import TYPED_ADVICE
from tundish.data.ingest.restated import (
    DERIVED_NAME,
    GOAL_OF_FORM,
    as_regressors,
    chance_of_fit,
    form_of,
    is_named_after,
    unexplained,
    was_not_set,
)
from tundish.data.worksheet.balance import find_balance, odd_row, splits_a_surface
from tundish.data.worksheet.bookkeeping import (
    are_copies,
    holds_dates,
    refuse_unfilled,
    why_bookkeeping,
    why_unusable,
)
from tundish.data.worksheet.columns import (
    BLOCK,
    FACTOR_HEADING,
    RESULT_HEADING,
    Column,
    column_of,
    side_by_side,
)
from tundish.doe.recognition import Pattern
from tundish.readers.table import Table

_MOST_ROWS = 2_000  # that are compared
ASKED = "as you asked"
_DATES = "it holds dates. If the runs of one day may be alike, name it with --group"
_VARIES = "it varies, and nothing marks it as a result"


@dataclass
class Roles:
    inputs: dict[str, str] = field(default_factory=dict)  # each with the reason
    left_out: dict[str, str] = field(default_factory=dict)
    block: str | None = None
    pattern: Pattern | None = None
    shown_goals: dict[str, str] = field(default_factory=dict)  # by response, that of an S/N column


class _Reader:
    """Each step moves columns out of `open`, with the reason."""

    def __init__(
        self, table: Table, columns: list[Column], responses: dict[str, list[Column]], inputs: list[str]
    ) -> None:
        self.table, self.open, self.roles, self.insisted = table, columns, Roles(), inputs
        first_response = min(table.names.index(c.name) for taken in responses.values() for c in taken)
        self.leading = table.names[:first_response]  # where factors usually stand
        for column in columns:
            if column.name in self.leading and column.name not in table.beside and not column.is_named_as_id:
                refuse_unfilled(table, column)
        self._leave_out({column: why_unusable(table, column) for column in columns})
        self.readings = {name: side_by_side(taken)[0][:_MOST_ROWS] for name, taken in responses.items()}
        self.rows = min(len(table), _MOST_ROWS)

    def _leave_out(self, reasons: dict[Column, str | None]) -> None:
        self.roles.left_out |= {
            c.name: why for c, why in reasons.items() if why and c.name not in self.insisted
        }
        self.open = [column for column in self.open if column.name not in self.roles.left_out]

    def _others(self, column: Column) -> list[Column]:
        return [other for other in self.open if other is not column]

    def bookkeeping(self) -> None:
        for column in list(self.open):
            unnamed = not self.table.header[self.table.names.index(column.name)]
            self._leave_out({column: why_bookkeeping(column, self._others(column), unnamed)})

    def fill_gaps(self) -> None:
        """The later steps compare whole columns. One that is constant in the first rows is an input."""
        self.open = [column.filled(self.rows) for column in self.open]
        self.roles.inputs = {column.name: _VARIES for column in self.open if len(column.levels) == 1}
        self.open = [column for column in self.open if len(column.levels) > 1]

    def copies(self) -> None:
        for first, second in combinations(self.open, 2):
            if first in self.open and second in self.open and are_copies(first, second):
                kept, copy = sorted((first, second), key=lambda c: (c.name not in self.insisted, c.is_coded))
                self._leave_out({copy: f"it is a {'coded ' * copy.is_coded}copy of {kept.name!r}"})

    def _form(self, column: Column, others: list[Column]) -> str | None:
        x, text = side_by_side(others) if others else (np.empty((self.rows, 0)), [])
        for response, readings in self.readings.items():
            known = ~column.gaps & ~np.isnan(readings).any(axis=1)
            values, count = column.values[known], readings.shape[1]
            runs = np.repeat(setting_numbers(np.column_stack([x[known], values])), count)
            form = form_of(np.repeat(values, count), readings[known].ravel(), runs)
            told = count > 1 or form in GOAL_OF_FORM or is_named_after(column.name, response)
            if form and (told or was_not_set(values, x[known], text)):
                if form in GOAL_OF_FORM:
                    self.roles.shown_goals[response] = GOAL_OF_FORM[form]
                return f"it is worked out from {response} ({form})"
        return None

    def derived(self) -> None:
        few = [column for column in self.open if 2 * len(column.levels) <= self.rows]
        for column in [column for column in self.open if not column.text]:
            why = self._form(column, self._others(column))
            why = why or self._form(column, [other for other in few if other is not column])
            if RESULT_HEADING.search(column.heading):
                why = why or f"it stands under {column.heading!r}"
            if DERIVED_NAME.fullmatch(column.name) and column not in few and column.name not in self.leading:
                why = why or "its name is that of a statistic of the results"
            self._leave_out({column: why})

    @property
    def _means(self) -> list[np.ndarray]:
        means = (Column("", readings.mean(axis=1), False) for readings in self.readings.values())
        return [mean.filled(self.rows).values for mean in means]

    def blocks(self) -> Column | None:
        """By name, or as the one text that splits a response-surface design."""
        for column in self.open:
            named = BLOCK.fullmatch(column.name) and not column.unit and (column.counts_up or column.is_coded)
            recurs = 3 * len(column.levels) <= self.rows
            if (named or column.text) and recurs and column.name not in self.insisted:
                rest = find_balance(self._others(column), self._means)
                if rest and (BLOCK.fullmatch(column.name) or splits_a_surface(column, rest)):
                    return column
        return None

    def balance(self) -> bool:
        if block := self.blocks():
            self.roles.block, self.open = block.name, self._others(block)
        self._leave_out({c: _DATES for c in self.open if c.text and holds_dates(self.table, c.name)})
        found = find_balance(self.open, self._means)
        if not found:
            return False
        for column in self.open:
            if column in found.factors:
                self.roles.inputs[column.name] = f"its {len(column.levels)} levels are part of the design"
            elif owner := next((factor for factor in found.factors if column.follows(factor)), None):
                self.roles.inputs[column.name] = f"it goes with {owner.name!r}, which the design varies"
            elif (row := odd_row(column, found)) is not None:
                number = self.table.rows[row]
                self.roles.inputs[column.name] = f"it is balanced but for row {number}, so check that cell"
            elif column.name in self.leading and column.is_at_set_levels:
                self.roles.inputs[column.name] = "it is not balanced, but is set at levels that recur"
            elif FACTOR_HEADING.search(column.heading):
                self.roles.inputs[column.name] = f"it stands under {column.heading!r}"
            else:
                self._leave_out({column: "it has no part in the design's balance, so it is no factor"})
        self.roles.pattern = found.pattern if len(self.open) == len(found.factors) else None
        return True

    def results(self) -> None:
        """With no design to go by: a column that several before it explain, but not as a plain sum."""
        for column in [c for c in self.open if not c.text and 2 * len(c.levels) > self.rows]:
            before = self.open[: self.open.index(column)]
            if len(before) < 2 or FACTOR_HEADING.search(column.heading):
                continue
            others = as_regressors(*side_by_side(before))
            p, explained = chance_of_fit(column.values, others)
            after_a_response = column.name not in self.leading
            twin = any(unexplained(column.values, other) < 0.1 for other in others.T)
            tied = unexplained(column.values, others) < column.rounding
            follows = explained > 0.5 if after_a_response else explained > 0.9 and not twin and not tied
            if p < 0.001 and follows:
                self._leave_out({column: "it follows from the columns before it, so it is a result"})


def find_roles(table: Table, responses: dict[str, list[str]], taken: list[str], inputs: list[str]) -> Roles:
    """Of all columns but the responses' and those that the user has `taken` for something else."""
    used = {*taken, *(name for columns in responses.values() for name in columns), *responses}
    columns = [column_of(table, name) for name in table.names if name not in used]
    results = {
        name: [Column(own, table.numbers(own, gaps=True, advice=TYPED_ADVICE), False) for own in names]
        for name, names in responses.items()
    }
    reader = _Reader(table, columns, results, inputs)
    reader.bookkeeping()
    reader.fill_gaps()
    reader.derived()
    reader.copies()
    if not reader.balance():
        reader.results()
    for column in reader.open:
        reader.roles.inputs.setdefault(column.name, _VARIES)
    reader.roles.inputs |= dict.fromkeys(inputs, ASKED)
    return reader.roles
