"""A worksheet of curves as one of runs, whose columns can then be told apart as usual."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.ingest.conditions import NAMING, without_ending
from tundish.ingest.curve_files import Family, read_family
from tundish.ingest.curve_tables import CurveTable, as_runs, read_curve_table, runs_of
from tundish.ingest.gathered import Gathered
from tundish.ingest.restated import is_named_after, unexplained
from tundish.ingest.run_names import FIELD
from tundish.ingest.specimens import ABOVE, IN_NAME, Naming, Specimens, specimens_of
from tundish.ingest.wide_form import station_columns, with_stations_in_header
from tundish.readers.table import Table, read_table
from tundish.readers.table_cells import Stored
from tundish.readers.table_pieces import read_in_pieces
from tundish.traces import Trace
from tundish.wording import counted, series
from tundish.worksheet.columns import ID_ENDING, REPEAT
from tundish.worksheet.held import ALONG, held_columns
from tundish.worksheet.names import COUNTS, Pattern, pattern_of
from tundish.worksheet.roles import Roles

_MEASURED = re.compile(
    r"\b(max(imum)?|min(imum)?|peak|break|yield|ultimate|uts|modulus|strength|energy|elongation|result)\b",
    re.IGNORECASE,
)
_SIZE = re.compile(r"(?<![a-z])(width|thickness|diameter|length|height|area|mass|weight)(?![a-z])", re.I)
_SCATTER = 1.1  # the largest of sizes that were meant to be equal, over the smallest
_MOST_LISTED = 3  # settings that do not vary, with a line each
_NAMES = "it tells the curves apart"
_NOTHING_ELSE = (
    "it only numbers the curves, but nothing that was set differs between them. The model can show no more "
    "than a drift from test to test, so add a table of conditions if they differed"
)


@dataclass
class CurveSheet:
    table: Table  # each response's column holds the mean of the run's curve
    said: list[str]  # of the axis and the curves
    left_out: dict[str, str] = field(default_factory=dict)  # whatever the design
    origins: dict[str, str] = field(default_factory=dict)  # of the columns that are not the points' own
    naming: Naming = Naming()
    pattern: Pattern | None = None

    def keys(self, inputs: Sequence[str], asked: bool) -> dict[str, Any]:
        """Those that describe the layout. `asked` says that the user gave the pattern."""
        is_read = asked or any(self.origins.get(name) == IN_NAME for name in inputs)
        units = self.pattern.units if self.pattern else {}
        return {
            "run_column": self.naming.column,
            "run_names": is_read and self.naming.pattern,
            "units": {name: unit for name, unit in units.items() if name in inputs},
        }

    def settle(self, roles: Roles, unwanted: Sequence[str]) -> None:
        """Once the inputs are known: what keeps replicates apart, and an input if nothing else varies."""
        table = self.table
        spare = [name for name in roles.left_out if name in table and name not in unwanted]
        counts = {name: len(set(table.cells(name))) for name in spare}
        if not roles.inputs and self.pattern:
            for name in [name for name in self.pattern.counters if counts.get(name) == len(table)][:1]:
                del roles.left_out[name]
                roles.inputs[name] = _NOTHING_ELSE
        own = [name for name in spare if name not in self.origins and counts[name] > 1]
        settings = len(set(zip(*map(table.cells, roles.inputs), strict=True)))
        is_named = self.naming.column or "run" in table
        if own and not is_named and isinstance(table, Gathered) and 0 < settings < len(table):
            self.naming = self.naming._replace(column=(name := max(own, key=counts.__getitem__)))
            roles.left_out[name] = _NAMES


def files_named_in(path: str, along: str, options: Mapping[str, Any]) -> list[str]:
    """The files beside it that a table of conditions names in one column, with or without their ending."""
    with suppress(TundishError):
        table, folder = read_table(path, optional=[along], max_rows=5_000, **options), Path(path).parent
        if along in table:
            return []
        near = [*folder.glob("*.*"), *folder.glob("*/*.*")]
        for cells in table.columns:
            names = [Path(cell.replace("\\", "/")) for cell in dict.fromkeys(cells) if cell]
            found = [[folder / name] if name.suffix and (folder / name) in near else [] for name in names]
            found = [
                own or [file for file in near if name.name in (file.name, file.stem)]
                for own, name in zip(found, names, strict=True)
            ]
            if 2 * sum(len(own) == 1 for own in found) > len(names) > 1:
                return [str(own[0]) for own in found if len(own) == 1]
    return []


def _with_means(found: CurveTable, responses: Sequence[str], along: str) -> tuple[Table, list[str]]:
    table, traces = as_runs(found, responses, along)
    keys = [name for name in table.names if name not in responses]
    means = [[Stored(t.values.mean()) if len(t.at) else "" for t in traces[name]] for name in responses]
    names, columns = [*keys, *responses], [*map(table.cells, keys), *means]
    counts = [max(len(own[k].at) for own in traces.values()) for k in range(len(table))]
    points = " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))
    said = [f"Found {counted(len(table), 'curve')} of {points} points.", f"Axis {along!r}: as you asked."]
    return replace(table, header=names, names=names, columns=columns), said


def _wide(path: Path, responses: Sequence[str], along: str, options: Mapping[str, Any]) -> CurveSheet:
    first = next(read_in_pieces(path, [], optional=[along], **options))
    first = with_stations_in_header(first, responses)
    stations = station_columns(first, responses, along, ())
    taken = {name.casefold() for name in (*responses, along, *first.beside)}
    taken |= {first.names[k].casefold() for own in stations.values() for k in own}
    keys = [name for name in first.names if name.casefold() not in taken]
    table, said = _with_means(read_curve_table(path, keys, [], responses, along, options), responses, along)
    said[1:] = (
        f"Axis {along!r}: the stations of {name!r} are in the headers {first.header[min(own)]!r} to "
        f"{first.header[max(own)]!r}."
        for name, own in stations.items()
    )
    kept = [*keys, *responses]
    table = replace(table, header=kept, names=kept, columns=[*map(table.cells, kept)])
    return CurveSheet(table, said, dict.fromkeys(first.beside, "it stands apart from the table"))


def _naming_column(family: Family, exact: Sequence[str], inputs: Sequence[str]) -> str | None:
    """Of those that are called like a name or that name files, the one with the most values."""

    def is_name(name: str) -> bool:
        cells, is_text = family.keys[name].cells, family.keys[name].numbers is None
        is_called = NAMING.fullmatch(name) or REPEAT.fullmatch(name) or ID_ENDING.search(name)
        is_file = is_text and without_ending(cells[-1]) != cells[-1]
        return bool(is_called or is_file) and len(cells) > 2 and name not in (*family.units, *inputs)

    names = sorted(filter(is_name, exact), key=lambda name: (name != "run", -len(family.keys[name].cells)))
    return next(iter(names), None)


def _ends(traces: Sequence[Trace]) -> Iterator[tuple[str, np.ndarray]]:
    """A curve's first value may well have been set, so no value counts that is usually the first."""
    first = np.array([own.values[0] for own in traces])
    for what, take in {"largest": np.max, "least": np.min, "mean": np.mean, "last": lambda v: v[-1]}.items():
        values = np.array([take(own.values) for own in traces])  # type: ignore[operator]
        if np.median(np.abs(values - first)) > 0.1 * np.median([np.ptp(own.values) for own in traces]):
            yield what, values


def _results(table: Gathered, traces: Mapping[str, list[Trace]]) -> Iterator[tuple[str, str]]:
    """What was measured on a specimen or worked out from its curve, and written beside the conditions."""
    whole = {name: own for name, own in traces.items() if all(len(trace.at) > 1 for trace in own)}
    for name, given in table.given.items():
        if given.origin in ("", IN_NAME) or table.kind(name) != "numeric" or len(set(given.cells)) < 2:
            continue
        values, is_reported = table.numbers(name, gaps=True), given.origin == ABOVE
        if _SIZE.search(name) and np.nanmax(values) < _SCATTER * np.nanmin(values):
            yield name, "it is the specimens' size, which differs only by their scatter"
        for response, own in whole.items():
            for what, ends in _ends(own):
                if np.nanmax(np.abs(values - ends)) <= 0.02 * np.abs(ends).mean() and np.ptp(ends):
                    yield name, f"it is the {what} value of {response}, so it is a result"
        if is_reported and (_MEASURED.search(name) or any(is_named_after(name, own) for own in traces)):
            yield name, "its name is that of a result, which the instrument reports"


def _readings(table: Gathered, logged: Sequence[str]) -> Iterator[tuple[str, str]]:
    numeric = [name for name in table.names if name not in (*logged, "run") and table.kind(name) == "numeric"]
    for name in logged:
        values = table.numbers(name, gaps=True)
        for other in (other for other in numeric if np.isfinite(values).all()):
            target = table.numbers(other, gaps=True)
            if np.abs(values - target).max() < 0.1 * np.ptp(target) and unexplained(values, target) < 0.01:
                yield name, f"it is the logged value of {other!r}"


def _pattern(
    family: Family, specimens: Specimens, held: Sequence[str], taken: Sequence[str]
) -> Pattern | None:
    """Names are read where no table was joined, and those in a column where nothing else varies."""
    is_described = any(
        given.origin != ABOVE and len(set(given.cells)) > 1 for given in specimens.given.values()
    )
    is_described |= len(family.parts) == 1 and any(np.ptp(family.keys[name].codes) for name in held)
    if is_described or len(specimens.labels) < 2:
        return None
    found = pattern_of(specimens.names.values(), [*taken, *family.keys, *specimens.given])
    return found if any(FIELD.findall(found.text)) else None


def _long(
    family: Family, responses: Sequence[str], inputs: Sequence[str], marks: Sequence[str], names: str | None
) -> CurveSheet:
    exact, logged = held_columns(family)
    column = _naming_column(family, exact, inputs)
    naming = Naming(column if column != "run" else None, names)
    held = [name for name in family.keys if name in (*exact, *logged, *inputs, *marks)]
    specimens = specimens_of(family, naming, [])
    others = [name for name in held if name != column]
    pattern = None if names else _pattern(family, specimens, others, [*responses, family.along])
    if pattern:
        naming = naming._replace(pattern=pattern.text)
        specimens = specimens_of(family, naming, [])
    given = sorted(specimens.given, key=lambda name: specimens.given[name].origin == IN_NAME)
    wanted = [name for name in dict.fromkeys([*held, *given]) if name not in (*responses, family.along)]
    found = runs_of(family, naming, [], wanted, responses)
    assert isinstance(found.table, Gathered)
    logged = [name for name in logged if name not in given]
    twice = {
        name: specimens.given[name].origin
        for name in given
        if name.casefold() in map(str.casefold, (family.along, *family.results))
    }
    titles = {line.text for part in family.parts for line in part.lines}
    left_out = {
        name: "it stands apart from the table" if name in part.head.beside else ALONG
        for part in family.parts
        for name in part.head.names
        if name not in (*wanted, *responses, family.along)
    }
    left_out |= {"run": "it counts the rows"} if "run" in left_out else {}
    left_out |= dict(_results(found.table, found.traces)) | dict(_readings(found.table, logged))
    left_out |= dict.fromkeys(pattern.counters if pattern else (), COUNTS)
    for name in (column, *specimens.joined_by.values()):
        if name and name not in left_out and (name == column or not _is_quantity(found.table, name)):
            left_out[name] = _NAMES
    table, said = _with_means(found, responses, family.along)
    said += [
        f"Left out {n!r} ({place}): the curves have this name. Rename it to use it."
        for n, place in twice.items()
    ]
    hidden = {name for name in held if name in titles and not any(table.cells(name))}
    hidden |= {"run"} - set(held)
    above = {name: own for name, own in specimens.given.items() if own.origin == ABOVE and name not in inputs}
    if len(alike := [name for name, own in above.items() if len(set(own.cells)) == 1]) > _MOST_LISTED:
        said.append(f"Left out as the same above every curve: {series([*map(repr, alike)], most=100)}.")
        hidden |= {*alike} - {*marks}
    kept = [name for name in dict.fromkeys([*wanted, *responses]) if name not in hidden and name in table]
    table = replace(table, header=kept, names=kept, columns=[*map(table.cells, kept)])
    origins = {name: specimens.given[name].origin for name in given if name not in twice}
    origins |= dict.fromkeys(logged, "the mean of what was logged through each curve")
    left_out = {name: why for name, why in left_out.items() if name not in inputs}
    return CurveSheet(table, said, left_out, origins, naming, pattern)


def _is_quantity(table: Table, name: str) -> bool:
    """A table may name its curves by a condition, as 40 names the curve MR_40."""
    return (
        name in table
        and table.kind(name) == "numeric"
        and not re.match(r"column \d", name)
        and not NAMING.fullmatch(name)
    )


def read_curve_worksheet(
    paths: Sequence[str],
    responses: Sequence[str],
    along: str,
    options: Mapping[str, Any],
    *,
    inputs: Sequence[str] = (),
    ignored: Sequence[str] = (),
    marks: Sequence[str] = (),
    names: str | None = None,
) -> CurveSheet:
    """`inputs`, `ignored` and `marks` are columns that the user named, and `names` is a pattern."""
    files, named = [Path(path) for path in paths], [*inputs, *ignored, *marks]
    family = read_family(files, along, responses, named, options, every_column=True)
    sheet = (
        _long(family, responses, inputs, marks, names)
        if family
        else _wide(files[0], responses, along, options)
    )
    known = [*sheet.table.names, *sheet.left_out]
    for name in (name for name in named if name not in known):
        raise TundishError(f"{sheet.table.source}: there is no column {name!r}. {nearest_hint(name, known)}")
    return sheet
