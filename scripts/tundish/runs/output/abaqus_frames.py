"""What the ODB, step and frame that an Abaqus report names say about its numbers."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tundish.errors import TundishError
from tundish.runs.output.blocks import Block, Step, StepKind, refuse_lost_rows, spectrum
from tundish.runs.output.lines import Lines

_SETTING = re.compile(r"(\w+) ?= ?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", re.ASCII)
_FORM = re.compile(r"[ ,;(]*\bComplex ?: *([A-Za-z]+)(?: (?:part|[Aa]ngle|at [Aa]ngle[ =.\d-]*))?\)?")
_COORDINATE = re.compile(r"[XYZ]$|COORD")
_INVARIANT = re.compile(r"magnitude|mises|tresca|prin|inv", re.IGNORECASE)
_SPECTRA = {"Freq": "frequency", "Value": "eigenvalue", "EigenValue": "buckling_factor"}


class Source(NamedTuple):
    odb: str = ""
    step: str = ""
    frame: str = ""  # such as `Increment 4: Step Time = 1.000`, which no language setting translates

    @property
    def number(self) -> int:
        """The number of its increment or mode."""
        digits = re.search(r"\d{1,9}", self.frame.partition("=")[0], re.ASCII)
        return int(digits[0]) if digits else 0

    @property
    def is_harmonic(self) -> bool:
        return not self.frame.startswith("Mode") and "Frequency" in dict(_SETTING.findall(self.frame))


def without_form(text: str) -> tuple[str, str]:
    """A line of a report's head, and the form of complex numbers if it names one."""
    found = _FORM.search(text)
    return (text[: found.start()] + text[found.end() :], found[1]) if found else (text, "")


class Reported(NamedTuple):
    source: Source
    location: str  # such as a shell's face
    block: Block
    form: str = ""  # of complex numbers, where the report says: Real, Imaginary, Magnitude and so on


def _steps(file: Lines, sources: Sequence[Source]) -> dict[str, Step]:
    """Numbered as their names say, else in the order that they come in."""
    odbs: dict[str, str] = {}
    for source in sources:
        if odbs.setdefault(source.step, source.odb) != source.odb:
            raise TundishError(
                f"{file.path} holds the step {source.step} of several ODBs, {odbs[source.step]} and "
                f"{source.odb}. Abaqus appends to a report: write it afresh."
            )
    counted = all(re.fullmatch(r"Step-[0-9]{1,9}", name) for name in odbs)
    return {name: Step(rank, int(name[5:]) if counted else rank + 1, name) for rank, name in enumerate(odbs)}


def _analysed(source: Source, blocks: list[Block]) -> list[Block]:
    settings = {name: float(value) for name, value in _SETTING.findall(source.frame)}
    if source.frame.startswith("Mode"):
        values = {name: [settings[key]] for key, name in _SPECTRA.items() if key in settings}
        shapes = [block.as_shape(source.number) for block in blocks]
        return [spectrum([source.number], **values), *shapes] if values else shapes
    kind = StepKind.HARMONIC if source.is_harmonic else StepKind.INCREMENT
    kind = StepKind.REFERENCE if "Base State" in source.frame else kind
    return [block._replace(kind=kind, time=next(iter(settings.values()), math.nan)) for block in blocks]


def _amplitudes(forms: dict[str, Block], signed: bool) -> Block:
    """From one table of a harmonic response, in each form that was written. `signed` values are none."""
    if "real" in forms and "imaginary" in forms:
        block = forms["real"].with_imaginary(forms["imaginary"])
        # An invariant of each part does not give the peak. That follows from the components.
        columns = {name: column for name, column in block.columns.items() if not _INVARIANT.search(name)}
        if columns:
            return block._replace(columns=columns)
    if "magnitude" in forms or ("" in forms and not signed):
        return forms.get("magnitude") or forms[""]
    form, block = next(iter(forms.items()))
    shown = f"is in the form `Complex: {form.title()}`" if form else "has negative values"
    return block._replace(
        damage=f"this harmonic response {shown}, and so holds no amplitudes. In the viewer's Result Options, "
        "set the complex form to Magnitude, and write the report again."
    )


def _written_twice(first: Block, second: Block) -> Block:
    """Two unmarked reports of one harmonic frame may be its real and its imaginary part."""
    if all(np.array_equal(first.columns[n], column, equal_nan=True) for n, column in second.columns.items()):
        return first
    return second._replace(
        damage="this harmonic frame is reported twice with different values, as its real and imaginary parts "
        "would be. Set the complex form to Magnitude, and write the report to a new file."
    )


def _is_signed(table: Reported) -> bool:
    columns = table.block.columns.items()
    return any((column < 0).any() for name, column in columns if not _COORDINATE.match(name))


def in_order(file: Lines, tables: Sequence[Reported]) -> list[Block]:
    """By step, then by increment, in whatever order they were appended."""
    sources = list(dict.fromkeys(table.source for table in tables))
    steps = _steps(file, sources)
    sources.sort(key=lambda source: (steps[source.step].rank, source.number))
    ranks = {source: rank for rank, source in enumerate(sources)}
    placed = [block._replace(frame=ranks[source], step=steps[source.step]) for source, _, block, _ in tables]
    refuse_lost_rows(file, placed)
    # A report that was written again supersedes the first.
    frames: dict[Source, dict[object, dict[str, Block]]] = {source: {} for source in sources}
    for source, location, block, form in tables:
        key = location, block.place, *block.columns, np.array([*block.labels.values()]).tobytes()
        forms = frames[source].setdefault(key, {})
        if source.is_harmonic and not form and "" in forms:
            block = _written_twice(forms[""], block)
        forms[form.casefold() * source.is_harmonic] = block
    signed = {t.source.step for t in tables if t.source.is_harmonic and not t.form and _is_signed(t)}
    return [
        block._replace(frame=ranks[source], step=steps[source.step])
        for source, written in frames.items()
        for block in _analysed(
            source,
            [_amplitudes(forms, source.is_harmonic and source.step in signed) for forms in written.values()],
        )
    ]
