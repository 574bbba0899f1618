"""Conditions that a curve's name holds, read by a pattern such as `Oven at {T} C`."""

import re
from collections.abc import Sequence

from tundish.errors import TundishError
from tundish.readers.table_cells import Stored

FIELD = re.compile(r"\{([^{}]*)\}")
UNSIGNED = r"(?:[0-9]+(?:[.p][0-9]+|,[0-9]+(?![0-9,]))?(?:[eE][-+]?[0-9]{1,2}(?![0-9]))?)"
_VALUE = rf"((?>-?{UNSIGNED})|(?>[^\W_]+)|\D+?)"  # no number is ever cut in two


def _cell(value: str) -> str:
    """In a name, 0p5 and 0,5 are a half. 1,000 is left for the table's rules to question."""
    if re.fullmatch(r"-?[0-9]+([p.][0-9]+|,(?![0-9]{3}$)[0-9]+)|-?0,[0-9]+", value):
        return Stored(re.sub("[p,]", ".", value))
    return value


def values_in(pattern: str, names: Sequence[str], source: str) -> dict[str, list[str]]:
    """By field of the pattern, its value in each name. `{}` stands for anything."""
    pieces = FIELD.split(pattern)
    fields = [name.strip() for name in pieces[1::2] if name]
    parts = [(_VALUE if own else ".*?") if k % 2 else re.escape(own) for k, own in enumerate(pieces)]
    regex, found = re.compile("".join(parts), re.IGNORECASE), []
    for name in names:
        if not (match := regex.fullmatch(name)):
            raise TundishError(
                f"{source}: a curve is named {name!r}, which does not fit `run_names`, {pattern!r}."
                if name
                else f"{source}: the curves have no names for `run_names` to read. Name their `run_column`."
            )
        found.append(list(map(_cell, match.groups())))
    return {field: [own[k] for own in found] for k, field in enumerate(fields)}
