"""An input whose levels come from a catalogue has all of them, whether or not they were run."""

from dataclasses import replace

from tundish.config.keys import Study
from tundish.config.keys.design import Catalogue
from tundish.data.catalogue import Property
from tundish.data.dataset import Variable
from tundish.errors import TundishError, nearest_hint


def with_catalogue(variable: Variable, study: Study, source: str) -> Variable:
    if not isinstance(given := study.factors.get(variable.name), Catalogue) or not given.columns:
        return variable
    levels = tuple(next(iter(given.columns.values())).cells)
    for level in (level for level in variable.levels if level not in levels):
        raise TundishError(
            f"{source}: {variable.name} is {level!r} in some runs, and {given.table} has no complete row "
            f"of that name. {nearest_hint(level, levels)}".strip()
        )
    properties = tuple(
        Property(name, column.unit, tuple(column.cells.values()))
        for name, column in given.columns.items()
        if not column.is_text and (given.properties is None or name in given.properties)
    )
    return replace(variable, levels=levels, properties=properties) if properties else variable
