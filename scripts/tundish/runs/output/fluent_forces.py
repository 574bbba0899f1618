"""Fluent's report of forces and moments: for each zone, vectors or their parts along a direction."""

import re
from collections import Counter
from collections.abc import Iterator

from tundish.runs.output.blocks import Block
from tundish.runs.output.lines import Lines
from tundish.runs.output.zone_reports import zone_blocks

HEADER = r"Zone( +Pressure +Viscous +Total){2}"

_VALUE = re.compile(r"\([^()]*\)|\S+")


def _values(file: Lines) -> Iterator[tuple[str, str, str, float]]:
    """Each with its name, its zone, and the direction or the centre that the table's title gives."""
    names: list[str] = []
    about = ""
    for index, line in enumerate(map(str.strip, file.lines)):
        if re.fullmatch(HEADER, line):
            kind = "Moments" if "Moments" in file.lines[index - 1] else "Forces"
            names = [f"{group} {part}" for group in (kind, "Coefficients") for part in line.split()[1:4]]
        elif not names and re.match(r"(Forces|Moments)( -|$)", line):
            about = " ".join(re.findall(r"\(.*?\)", line))
        elif names and line.strip(" -"):
            zone, *cells = _VALUE.findall(line)
            if len(cells) != len(names):
                raise file.error(index, f"expected a zone and {len(names)} values, found {len(cells)}.")
            for name, cell in zip(names, cells, strict=True):
                endings = ["_x", "_y", "_z"] if cell[0] == "(" else [""]
                parts = file.numbers([index], [cell.strip("()").split()], len(endings))[0]
                yield from ((name + end, zone, about, part) for end, part in zip(endings, parts, strict=True))
            names = [] if zone == "Net" else names
    if names:
        raise file.cut_short()


def read_fluent_forces(file: Lines) -> list[Block]:
    """Drag and lift differ only by their titles."""
    values = list(_values(file))
    titles = Counter(name for name, _ in {(name, about) for name, _, about, _ in values})
    named = (
        (f"{name} {about}".strip() if titles[name] > 1 else name, zone, value)
        for name, zone, about, value in values
    )
    return zone_blocks(file, named)
