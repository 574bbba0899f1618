"""Each export is a fixed evaluator, kept beside this file, followed by the model as a literal."""

import json
from pathlib import Path
from typing import Any

from tundish.models.storage import as_plain
from tundish.models.surrogate import Surrogate

HERE = Path(__file__).parent
_CELLS = ("responses", "curves")  # even where there are none


def _filled(template: str, model: Surrogate, comment: str, literal: str) -> str:
    # JSON's escapes keep a line break in a name from ending the comment.
    lines = [f"Inputs:    {json.dumps([[v.name, v.unit] for v in model.inputs])}"]
    lines.append(f"Responses: {json.dumps([[r.variable.name, r.variable.unit] for r in model.responses])}")
    if model.curves:
        lines.append(f"Along:     {json.dumps([[v.name, v.unit] for v in model.alongs])}")
        lines.append(f"Curves:    {json.dumps([[c.variable.name, c.variable.unit] for c in model.curves])}")
    head, tail = (HERE / template).read_text(encoding="utf-8").split("<names>\n")
    return head + "".join(f"{comment} {line}\n" for line in lines) + tail.replace("<model>", literal)


def _python_literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",\n".join(f"{key!r}: {_python_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[" + ",\n".join(map(_python_literal, value)) + "]"
    return ascii(value)


def python_source(model: Surrogate) -> str:
    return _filled("surrogate.py.txt", model, "#", _python_literal(as_plain(model)))


def _matlab_literal(value: Any, key: str = "") -> str:
    """Vectors become columns, and lists of anything but numbers become cell arrays."""
    if isinstance(value, dict):
        fields = (f"'{name}', {{{_matlab_literal(item, name)}}}" for name, item in value.items())
        return "struct(" + ", ...\n".join(fields) + ")"
    if isinstance(value, str):
        if value.isascii() and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return f"native2unicode(uint8({list(value.encode())}), 'UTF-8')"
    if not isinstance(value, list):
        return repr(float(value))
    if (not value and key in _CELLS) or (value and isinstance(value[0], dict | str)):
        return "{" + ", ...\n".join(map(_matlab_literal, value)) + "}"
    rows = (" ".join(map(repr, row)) if isinstance(row, list) else repr(row) for row in value)
    return "[" + "\n".join(rows) + "]"


def matlab_source(model: Surrogate) -> str:
    return _filled("surrogate.m.txt", model, "%", _matlab_literal(as_plain(model)))
