"""A model as one C99 file. It allocates nothing and keeps no state."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from string import Template

import numpy as np

from tundish.model.export.outline import arguments_of, described
from tundish.model.export.printing import TIGHT, USUAL, Language, Printer, is_vectorised, numbered
from tundish.model.export.recording import Operation, Routine
from tundish.model.export.routines import locating, responses_of
from tundish.model.export.sources import template_text
from tundish.model.surrogate import Surrogate

PER_LINE = 5  # numbers of a table

C = Language(
    USUAL
    | {"power": "pow({}, {})", "where": "({} ? {} : {})", "absolute": "fabs({})", "rint": "rint({})"}
    | {"minimum": "fmin({}, {})", "maximum": "fmax({}, {})"}
    # As a double, or one truth over another would be a division of integers.
    | {"less": "truth({} < {})", "less_equal": "truth({} <= {})", "equal": "truth({} == {})"},
    each="",
    infinity="HUGE_VAL",
    statement="    const double {} = {};\n",
    comment="    /* {} */\n",
    routine="",
    table="{}",
)
# These are also told the width of their last operand.
_SIZED = ("sum", "least", "most", "dot", "interpolate")


def c_name(text: str) -> str:
    """An identifier that is as like the text as it can be."""
    name = re.sub("[^A-Za-z0-9]+", "_", text).strip("_")
    return name if name[:1].isalpha() else f"surrogate_{name}".rstrip("_")


def _in_comment(text: str) -> str:
    """Nothing in it can end the comment or the line, or make a trigraph."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text)


def _string(text: str) -> str:
    """In UTF-8, whatever the compiler takes the file's encoding for."""
    safe = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(safe)}"'


def _number(value: float) -> str:
    return repr(value).replace("inf", C.infinity)


def _table(name: str, table: np.ndarray) -> str:
    numbers = [*map(_number, table.ravel().tolist())]
    lines = (", ".join(numbers[start : start + PER_LINE]) for start in range(0, len(numbers), PER_LINE))
    return f"static const double {name}[] = {{\n    " + ",\n    ".join(lines) + "\n};"


def _read_by(step: Operation, stored: set[Operation]) -> Iterator[Operation]:
    for operand in step.operands:
        yield from [operand] if operand in stored else _read_by(operand, stored)


def _offsets(statements: list[Operation], results: list[Operation]) -> dict[Operation, int]:
    """Of each vector in one work array. A place is used again, or a large model would overflow the stack."""
    stored, offsets = set(statements), dict[Operation, int]()
    last = {read: k for k, step in enumerate(statements) for read in _read_by(step, stored)}
    last |= dict.fromkeys(results, len(statements))
    for k, step in enumerate(statements):
        if step.width:
            start = 0
            for offset, width in sorted((at, own.width) for own, at in offsets.items() if last[own] >= k):
                start = offset + width if offset < start + step.width else start
            offsets[step] = start
    return offsets


class _CPrinter(Printer):
    def formula(self, step: Operation, in_loop: bool = False) -> tuple[str, int]:
        if step.operation == "number":
            return _number(step.value), super().formula(step)[1]
        if step.operation == "item" and step not in self.names:
            return f"{self.formula(step.operands[0])[0]}[{int(step.operands[1].value)}]", TIGHT
        text, binding = super().formula(step, in_loop)
        if step.operation in _SIZED and step not in self.names:
            return f"{text[:-1]}, {step.operands[-1].width})", binding
        return text, binding

    def comment(self, text: str) -> str:
        return C.comment.format(_in_comment(text))

    def _copies(self, target: str, parts: Iterable[Operation]) -> Iterator[str]:
        start = 0
        for part in parts:
            text = self.formula(part)[0]
            yield (
                f"copy({target} + {start}, {text}, {part.width});"
                if part.width
                else f"{target}[{start}] = {text};"
            )
            start += part.width or 1

    def _filling(self, name: str, step: Operation) -> Iterable[str]:
        if is_vectorised(step):
            return [f"for (int i = 0; i < {step.width}; i++) {name}[i] = {self.formula(step, True)[0]};"]
        if step.operation == "join":
            return self._copies(name, step.operands)
        vector, table = (self.formula(operand)[0] for operand in step.operands)
        columns = "" if step.operation == "take" else f", {step.operands[0].width}"
        return [f"{step.operation}({name}, {vector}, {table}, {step.width}{columns});"]

    def statement(self, step: Operation, used: Counter[str]) -> str:
        if not step.width:
            return super().statement(step, used)
        name = numbered(step.name, used)
        lines = [f"double *const {name} = work + {self._offsets[step]};", *self._filling(name, step)]
        self.names[step] = name
        return "".join(f"    {line}\n" for line in lines)

    def routine(self, routine: Routine) -> str:
        """It writes its results one after another."""
        self.names = {step: step.name for step in routine.inputs}
        statements = self.statements(routine, set(), stores_vectors=True)
        self._offsets = _offsets(statements, routine.results)
        size = max((offset + step.width for step, offset in self._offsets.items()), default=0)
        read = {operand for step in routine.steps for operand in step.operands}.union(routine.results)
        arguments = [f"const double *{s.name}" if s.width else f"double {s.name}" for s in routine.inputs]
        return (
            f"\nstatic void {routine.name}({', '.join(arguments)}, double *results)\n{{\n"
            + self.comment(routine.title)
            + f"    double work[{size}];\n" * bool(size)
            + "".join(f"    (void) {step.name};\n" for step in routine.inputs if step not in read)
            + "".join(self.lines(statements, Counter()))
            + "".join(f"    {line}\n" for line in self._copies("results", routine.results))
            + "}\n"
        )


def c_source(model: Surrogate, name: str = "surrogate") -> str:
    """All that it makes public begins with `name`, so that a program can link several models."""
    printer, responses, arguments = _CPrinter(C), responses_of(model), arguments_of(model)
    code = "".join(map(printer.routine, [locating(model.domain), *(each.routine for each in responses)]))
    variables = [each.variable for each in arguments]
    names = [variable.name for variable in variables]
    lists = {
        "input_names": map(_string, names),
        "input_units": (_string(variable.unit) for variable in variables),
        "least": (_number(each.low) for each in arguments),
        "most": (_number(each.high) for each in arguments),
        "response_names": (_string(each.variable.name) for each in responses),
        "response_units": (_string(each.variable.measure) for each in responses),
        "level_counts": (str(len(variable.levels)) for variable in variables),
        "levels": [*(_string(level) for variable in variables for level in variable.levels), "0"],
        "routines": (each.routine.name for each in responses),
        "stations": (str(names.index(each.along.name) if each.along else -1) for each in responses),
    }
    return Template(template_text("surrogate.c.txt")).substitute(
        {key: ", ".join(items) for key, items in lists.items()},
        name=c_name(name),
        NAME=c_name(name).upper(),
        description="\n".join(f" * {_in_comment(line)}" for line in described(model)),
        arguments=len(arguments),
        inputs=len(model.inputs),
        responses=len(responses),
        features=len(model.domain.encoding.column),
        tables=printer.tables(_table),
        code=code,
    )
