"""Recorded routines as source code. A language is a table of spellings, and knows nothing of models."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tundish.model.export.recording import ELEMENTWISE, Operation, Routine
from tundish.model.export.routines import STATION

MOST_OPERATIONS = 6  # on a line
# How tightly operators bind. It is the same in every language so far.
_BINDING = {"less": 0, "less_equal": 0, "equal": 0, "add": 1, "subtract": 1, "negative": 1}
_BINDING |= {"multiply": 2, "divide": 2, "power": 3}
TIGHT = 4
USUAL = {"add": "{} + {}", "subtract": "{} - {}", "negative": "-{}"}
USUAL |= {"multiply": "{} * {}", "divide": "{} / {}", "item": "{}[{}]"}
USUAL |= {"less": "{} < {}", "less_equal": "{} <= {}", "equal": "{} == {}"}
USUAL |= {"absolute": "abs({})", "rint": "round({})", "minimum": "min({}, {})", "maximum": "max({}, {})"}


@dataclass(frozen=True)
class Language:
    operations: dict[str, str]  # any other is a call by its name, to a function of the language's template
    each: str  # a vector of some `width` from the `formula` for its place i; empty if operations take vectors
    infinity: str
    statement: str
    comment: str  # empty for none
    routine: str  # `early` holds the statements that do not depend on the station, and `late` the others
    table: str  # how a routine refers to one


def is_vectorised(step: Operation) -> bool:
    return bool(step.width) and step.operation in ELEMENTWISE


def _late(routine: Routine) -> set[Operation]:
    late = {step for step in routine.inputs if step.name == STATION}
    late.update(step for step in routine.steps if not late.isdisjoint(step.operands))
    return late


def numbered(name: str, used: Counter[str]) -> str:
    """The number also keeps it apart from a language's own words."""
    name = name if name.isascii() and name[:1].isalpha() else "t"
    used[name] += 1
    return f"{name}_{used[name]}"


class Printer:
    """Prints routines, and gathers the tables that they refer to."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._tables: dict[Any, tuple[str, np.ndarray]] = {}
        self._table_names: Counter[str] = Counter()
        self.names: dict[Operation, str] = {}

    @staticmethod
    def statements(routine: Routine, late: set[Operation], stores_vectors: bool = False) -> list[Operation]:
        """The steps that get a line of their own. The others are written out where they are used."""
        uses = Counter(operand for step in routine.steps for operand in step.operands)
        own = {*routine.results, *(step for step in routine.steps if step.name or uses[step] > 1)}
        sizes: dict[Operation, int] = {}
        for step in (step for step in routine.steps if step.operands):
            for operand in step.operands:
                repeated = is_vectorised(step) and not is_vectorised(operand)
                passed = stores_vectors and operand.width and not is_vectorised(step)
                if repeated or passed or (operand in late) != (step in late) or operand.note != step.note:
                    own.add(operand)
            inside = {each: sizes[each] for each in step.operands if each.operands and each not in own}
            while sum(inside.values()) >= MOST_OPERATIONS:
                own.add(longest := max(inside, key=inside.__getitem__))
                del inside[longest]
            sizes[step] = 1 + sum(inside.values())
        return [step for step in routine.steps if step.operands and step in own]

    def tables(self, line: Callable[[str, np.ndarray], str]) -> str:
        return "".join(f"{line(name, table)}\n" for name, table in self._tables.values())

    def _table(self, step: Operation) -> str:
        key = step.name, step.value.shape, str(step.value.dtype), step.value.tobytes()
        if key not in self._tables:
            self._tables[key] = numbered(step.name, self._table_names).upper(), step.value
        return self.language.table.format(self._tables[key][0])

    def formula(self, step: Operation, in_loop: bool = False) -> tuple[str, int]:
        """With how tightly it binds."""
        operation, language = step.operation, self.language
        if operation == "number":
            text = repr(step.value).removesuffix(".0").replace("inf", language.infinity)
            return text, _BINDING["negative"] if text[0] == "-" else TIGHT
        if operation == "table" or step in self.names:
            name = self._table(step) if operation == "table" else self.names[step]
            return f"{name}[i]" if in_loop and step.width else name, TIGHT
        if language.each and is_vectorised(step) and not in_loop:
            return language.each.format(formula=self.formula(step, True)[0], width=step.width), TIGHT
        parts = [self.formula(operand, in_loop) for operand in step.operands]
        spelling = language.operations.get(operation, f"{operation}({', '.join(['{}'] * len(parts))})")
        if operation not in _BINDING or spelling.endswith(")"):
            return spelling.format(*(text for text, _ in parts)), TIGHT
        own = _BINDING[operation]
        chains = operation in ("add", "subtract", "multiply", "divide")  # from the left
        bare = [
            binding > own or (binding == own and chains and k == 0) for k, (_, binding) in enumerate(parts)
        ]
        return spelling.format(*(t if b else f"({t})" for (t, _), b in zip(parts, bare, strict=True))), own

    def comment(self, text: str) -> str:
        # JSON's escapes keep a line break in a name from ending the comment.
        return self.language.comment.format(json.dumps(text)[1:-1])

    def statement(self, step: Operation, used: Counter[str]) -> str:
        formula = self.formula(step)[0]
        self.names[step] = numbered(step.name, used)
        return self.language.statement.format(self.names[step], formula)

    def lines(self, steps: list[Operation], used: Counter[str]) -> Iterator[str]:
        note = ""
        for step in steps:
            if step.note != note:
                yield "\n" + (self.comment(step.note) if step.note else "")
            note = step.note
            yield self.statement(step, used)

    def routine(self, routine: Routine) -> str:
        self.names, late, used = {step: step.name for step in routine.inputs}, _late(routine), Counter[str]()
        statements = self.statements(routine, late)
        return self.language.routine.format(
            name=routine.name,
            title=self.comment(routine.title),
            inputs=", ".join(step.name for step in routine.inputs),
            early_inputs=", ".join(step.name for step in routine.inputs if step not in late),
            early="".join(self.lines([step for step in statements if step not in late], used)),
            late="".join(self.lines([step for step in statements if step in late], used)),
            results=", ".join(self.formula(step)[0] for step in routine.results),
        )
