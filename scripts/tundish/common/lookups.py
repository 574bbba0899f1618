"""A column of a catalogue, as a text that can stand wherever an expression or a function's property can."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

_MARK = "by level: "


class Lookup(NamedTuple):
    factor: str
    cells: dict[str, Any]  # by level

    @property
    def text(self) -> str:
        return _MARK + json.dumps(self, ensure_ascii=False)


@cache
def _read(text: str) -> Lookup:
    return Lookup(*json.loads(text.removeprefix(_MARK)))


def lookup_in(value: object) -> Lookup | None:
    return _read(value) if isinstance(value, str) and value.startswith(_MARK + '["') else None


def looked_up(values: Mapping[str, Any]) -> dict[str, Any]:
    """One run's values, with each lookup's cell in its place."""
    return {
        name: own.cells.get(values[own.factor]) if (own := lookup_in(value)) else value
        for name, value in values.items()
    }
