"""Fluent's reports of fluxes, and of surface and volume integrals: a value for each zone."""

import re
from collections.abc import Iterator

from tundish.runs.output.blocks import Block
from tundish.runs.output.lines import Lines
from tundish.runs.output.zone_reports import zone_blocks

RULE = r"-{30,} -{15,}"

_UNIT = re.compile(r"\s{2,}[\[(].*")


def _heading(lines: list[str], rule: int) -> str:
    """The kind of integral, if it has a line of its own, and the field. A title is in quotes."""
    above = [line.strip() for line in lines[max(rule - 2, 0) : rule]]
    names = [_UNIT.sub("", line) for line in above if line and line[0] != '"']
    return " ".join(names)


def _values(file: Lines) -> Iterator[tuple[str, str, float]]:
    name = ""
    for index, line in enumerate(file.lines):
        cells = line.split()
        if re.fullmatch(RULE, line.strip()):
            name = _heading(file.lines, index)
        elif not cells or line.strip()[0] == '"':
            name = ""
        elif name and line.strip(" -"):
            # Values are right-aligned, so a whole row is as long as the line above it.
            if file.ends_within(index) and len(line.rstrip()) < len(file.lines[index - 1].rstrip()):
                raise file.cut_short()
            yield name, " ".join(cells[:-1]), file.number(index, cells[-1])


def read_fluent_integrals(file: Lines) -> list[Block]:
    return zone_blocks(file, _values(file))
