"""Arithmetic that users write in the config, such as `A + B + 0.005`. It is never run as Python."""

import ast
import keyword
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from tundish.common.limits import MAX_EXPRESSION
from tundish.common.lookups import Lookup, lookup_in
from tundish.common.spans import Span, applied
from tundish.errors import TundishError, nearest_hint

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
ONE_ARGUMENT = {
    name: getattr(np, name)
    for name in ("abs", "sqrt", "exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil")
}
MANY_ARGUMENTS = {"min": np.minimum, "max": np.maximum}
CONSTANTS = {"pi": np.pi}
ROUNDING = 1e-12  # numbers that differ by a smaller share are equal
Levels = Mapping[str, Sequence[Any]]  # by name. An empty list stands for levels that are not known yet
_QUOTED = r"""`[^`]+`|'[^']*'|"[^"]*\""""
_WORDS = {"and", "or", "not", "in"}
_RESERVED = rf"\b(?:{'|'.join(word for word in keyword.kwlist if word not in _WORDS)})\b"  # such as yield


def _at_most(a: Any, b: Any) -> Any:
    """0.1 + 0.2 is at most 0.3. What is compared with a missing value is missing."""
    return np.where(np.isnan(a) | np.isnan(b), np.nan, (a <= b) | ((a - b) / np.abs(b) <= ROUNDING))


def _opposite(truth: Any) -> Any:
    return applied(np.subtract, 1.0, truth)


def _all(truths: Iterable[Any]) -> Any:
    return reduce(partial(applied, np.minimum), truths)


def _any(truths: Iterable[Any]) -> Any:
    return reduce(partial(applied, np.maximum), truths)


def _same(a: Any, b: Any) -> Any:
    """As two comparisons, because a span may hold a value that neither of its ends has."""
    return _all([applied(_at_most, a, b), applied(_at_most, b, a)])


def _literal(node: ast.expr) -> str | float | None:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as value)):
            return -value
    return None


def _is_level(level: Any, written: str | float) -> bool:
    try:
        return str(level) == written if isinstance(written, str) else float(level) == written
    except ValueError:
        return False


def _cut(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:60]}..."


@cache
def _parsed(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body


class Evaluation:
    """One expression over one set of values."""

    def __init__(self, expression: str, values: Mapping[str, Any], levels: Levels) -> None:
        self.expression, self.values, self.levels = expression, values, levels
        self.quoted: dict[str, str] = {}

    def stand_in(self, match: re.Match[str]) -> str:
        if match[0] == "^":  # as engineers write powers. Swapped before parsing, it has the right precedence
            return "**"
        if match[0][0] in "'\"":
            return repr(match[0][1:-1])
        if match[0] in ("is", "if", "else", "True", "False") and match[0] not in self.values:
            return match[0]
        self.quoted[alias := f"_quoted_{len(self.quoted)}"] = match[0].strip("`")
        return alias

    def refuse(self, cause: str) -> TundishError:
        # A column may be named `in`, or `wall thickness`.
        bare = re.sub(_QUOTED, "", self.expression)
        awkward = (name for name in self.values if name in _WORDS or not name.isidentifier())
        if name := next(
            (name for name in awkward if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", bare)), ""
        ):
            cause = f"write the name {name!r} in backticks, as `{name}`."
        return TundishError(f"In the expression {_cut(self.expression)!r}: {cause}")

    def name_of(self, node: ast.expr) -> str:
        return self.quoted.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def is_text(self, name: str) -> bool:
        value = self.values.get(name, 0.0)
        return not isinstance(value, Span) and np.asarray(value).dtype.kind not in "fiu"

    def named(self, name: str) -> Any:
        if name not in self.values and name not in CONSTANTS:
            if any(name in listed for listed in self.levels.values()):
                raise self.refuse(f"write the level {name} in quotes, as {name!r}.")
            raise self.refuse(f"{name!r} is not known. {nearest_hint(name, self.values)}")
        if self.is_text(name):
            raise self.refuse(f"{name!r} is text, not a number. Compare it with a level, by ==, != or `in`.")
        value = self.values[name] if name in self.values else CONSTANTS[name]
        return value if isinstance(value, Span) else np.asarray(value).astype(float)

    def has_level(self, name: str, written: str | float) -> Any:
        listed = self.levels.get(name)
        if isinstance(written, str) and not self.is_text(name):
            if listed is None or listed:
                raise self.refuse(f"{name!r} is a number, and cannot be {written!r}.")
            return 1.0
        if listed and not any(_is_level(level, written) for level in listed):
            hint = nearest_hint(str(written), map(str, listed))
            raise self.refuse(f"{name!r} has no level {written!r}. {hint}")
        if not self.is_text(name):
            return _same(self.named(name), float(written))
        column = np.asarray(self.values[name], object)
        found = (column == level for level in set(column.ravel().tolist()) if _is_level(level, written))
        return sum(found, np.zeros(column.shape))

    def equal(self, left: ast.expr, right: ast.expr) -> Any:
        names = self.name_of(left), self.name_of(right)
        for name, other in zip(names, (right, left), strict=True):
            if name in self.values and (written := _literal(other)) is not None:
                return self.has_level(name, written)
        if all(map(self.is_text, names)):
            return np.asarray(self.values[names[0]] == self.values[names[1]], float)
        # A category goes last, so that a level without its quotes is what the error names.
        return _same(*map(self.value_of, (right, left) if self.is_text(names[0]) else (left, right)))

    def compared(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Any:
        if isinstance(sign, ast.In | ast.NotIn):
            listed = right.elts if isinstance(right, ast.Tuple | ast.List) and right.elts else [right]
            found = _any(self.equal(left, each) for each in listed)
        elif isinstance(sign, ast.Eq | ast.NotEq):
            found = self.equal(left, right)
        elif isinstance(sign, ast.LtE | ast.Gt):
            found = applied(_at_most, self.value_of(left), self.value_of(right))
        elif isinstance(sign, ast.GtE | ast.Lt):
            found = applied(_at_most, self.value_of(right), self.value_of(left))
        else:
            raise self.refuse("write == or != in place of `is`.")
        return _opposite(found) if isinstance(sign, ast.NotIn | ast.NotEq | ast.Gt | ast.Lt) else found

    def truth_of(self, node: ast.expr) -> Any:
        return _opposite(_same(self.value_of(node), 0.0))

    def value_of(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Constant(value=str() as text):
                raise self.refuse(
                    f"the level {text!r} can only be compared with a category, by ==, != or `in`."
                )
            case ast.Name():
                return self.named(self.name_of(node))
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return applied(OPERATORS[type(operator)], self.value_of(left), self.value_of(right))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return applied(OPERATORS[type(sign)], self.value_of(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return _opposite(self.truth_of(operand))
            case ast.BoolOp(word, parts):
                return (_all if isinstance(word, ast.And) else _any)(map(self.truth_of, parts))
            case ast.Compare(left, signs, others):
                return _all(map(self.compared, [left, *others], signs, others))
            case ast.Call(ast.Name(id=name), [argument], []) if name in ONE_ARGUMENT:
                return applied(ONE_ARGUMENT[name], self.value_of(argument))
            case ast.Call(ast.Name(id=name), [_, _, *_] as arguments, []) if name in MANY_ARGUMENTS:
                return reduce(partial(applied, MANY_ARGUMENTS[name]), map(self.value_of, arguments))
        functions = ", ".join([*ONE_ARGUMENT, *MANY_ARGUMENTS])
        raise self.refuse(
            f"{_cut(ast.unparse(node))!r} is not allowed. "
            f"Use + - * / ^, brackets, comparisons and {functions}."
        )

    def result(self) -> Any:
        text = self.expression
        if len(text) > MAX_EXPRESSION:
            raise self.refuse(
                f"it has {len(text):,} characters, and the limit is {MAX_EXPRESSION:,}. Name its parts."
            )
        try:
            with np.errstate(all="ignore"):
                return self.value_of(_parsed(re.sub(rf"{_QUOTED}|\^|{_RESERVED}", self.stand_in, text)))
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            hint = " To compare, write ==." * bool(re.search("(?<![=!<>])=(?!=)", text))
            raise self.refuse(f"it cannot be read as arithmetic.{hint}") from None


def _cells(lookup: Lookup, levels: Any) -> np.ndarray:
    levels = np.asarray(levels, object)
    return np.reshape([lookup.cells.get(level, np.nan) for level in levels.ravel().tolist()], levels.shape)


def evaluate(expression: str, values: Mapping[str, Any], levels: Levels | None = None) -> Any:
    """The value of an expression over numbers, texts, arrays or spans. A comparison gives 0 or 1.

    A name with spaces goes in `backticks`, and a level in quotes. It must be among the `levels`, if given.
    """
    if lookup := lookup_in(expression):
        return _cells(lookup, values[lookup.factor])
    return Evaluation(expression, values, levels or {}).result()


def try_out(expressions: Mapping[str, str], known: Iterable[str], levels: Levels) -> None:
    """Raises the first fault. Each expression must follow from `known` and those before it."""
    values = {name: (levels.get(name) or [1.0])[0] for name in known}
    for name, expression in expressions.items():
        values[name] = evaluate(expression, values, levels)


def names_in(expression: str) -> set[str]:
    """The names that it mentions, other than those of its own functions."""
    if lookup := lookup_in(expression):
        return {lookup.factor}
    calls = rf"(?:{'|'.join([*ONE_ARGUMENT, *MANY_ARGUMENTS])})\s*\("
    found = re.findall(rf"{_QUOTED}|(?<![\w.])(?!{calls})[^\W\d]\w*", expression)
    return {each.strip("`") for each in found if each[0] not in "'\"" and each not in _WORDS}


def names_under(expressions: Mapping[str, str], names: Iterable[str]) -> set[str]:
    """These names, and everything that they are worked out from."""
    found = set(names)
    for name, expression in reversed([*expressions.items()]):
        found |= names_in(expression) if name in found else set()
    return found
