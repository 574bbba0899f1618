"""What a catalogue says of an input's levels, in the form that the models take."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Property:
    name: str
    unit: str
    values: tuple[float, ...]  # by level


class Catalogued(int):
    """A number of levels that brings their properties along, to whatever encodes the input."""

    table: list[tuple[float, ...]]  # by property and level


def level_count(levels: Sequence[str], properties: Sequence[Property]) -> int:
    """A search keeps only the first levels of a catalogue, which are those that it may run."""
    if not properties:
        return len(levels)
    count = Catalogued(len(levels))
    count.table = [each.values[:count] for each in properties]
    return count
