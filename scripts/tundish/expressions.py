"""Arithmetic that users write in the config, such as `A + B + 0.005`. It is never run as Python."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np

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


def evaluate(expression: str, values: Mapping[str, Any]) -> Any:
    """The value of an expression over numbers or arrays. A name with spaces goes in `backticks`."""
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        alias = f"_quoted_{len(quoted)}"
        quoted[alias] = match[1]
        return alias

    def refuse(cause: str) -> TundishError:
        return TundishError(f"In the expression {expression!r}: {cause}")

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=alias):
                name = quoted.get(alias, alias)
                if name not in values and name not in CONSTANTS:
                    raise refuse(f"{name!r} is not known. {nearest_hint(name, values)}")
                value = np.asarray(values[name] if name in values else CONSTANTS[name])
                if value.dtype.kind not in "fiu":
                    raise refuse(f"{name!r} is text, not a number.")
                return value.astype(float)
            case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
                return OPERATORS[type(operator)](value_of(left), value_of(right))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](value_of(operand))
            case ast.Call(ast.Name(id=name), [argument], []) if name in ONE_ARGUMENT:
                return ONE_ARGUMENT[name](value_of(argument))
            case ast.Call(ast.Name(id=name), [_, _, *_] as arguments, []) if name in MANY_ARGUMENTS:
                return reduce(MANY_ARGUMENTS[name], map(value_of, arguments))
        functions = ", ".join([*ONE_ARGUMENT, *MANY_ARGUMENTS])
        raise refuse(f"{ast.unparse(node)!r} is not allowed. Use + - * / ^, brackets and {functions}.")

    # Engineers write powers with ^. Swapping it before parsing also gives it the right precedence.
    text = re.sub(r"`([^`]+)`", stand_in, expression).replace("^", "**")
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError):
        raise refuse("it cannot be read as arithmetic.") from None
    with np.errstate(all="ignore"):
        return value_of(tree.body)


def names_in(expression: str) -> set[str]:
    """The names that it mentions, those of functions among them."""
    return {quoted or plain for quoted, plain in re.findall(r"`([^`]+)`|(?<![\w.])([^\W\d]\w*)", expression)}


def check_names(expressions: Mapping[str, str], known: Iterable[str]) -> None:
    """Refuse a set of named expressions unless each can be worked out from `known` and those before it."""
    values = dict.fromkeys(known, 1.0)
    for name, expression in expressions.items():
        values[name] = evaluate(expression, values)
