"""Print each row of TABLE with <response>_pred, <response>_low and <response>_high (a 90% interval), and
`extrapolating`, as CSV on standard output. TABLE needs the model's inputs. Its columns and headers are kept.
A curve is predicted if TABLE also has a column for what it runs along, such as time.
For an outcome such as pass or fail, the numbers are chances, and standard error says of which word.
With --fields, each row's fields are written as a .vtu file, for ParaView.
"""

import argparse
import gc
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from tundish.cli.predicted_csv import header_line, row_lines
from tundish.cli.predicted_fields import write_fields
from tundish.common.wording import counted
from tundish.errors import TundishError
from tundish.model.frames import refuse_other_units, table_matrix
from tundish.model.storage import load
from tundish.readers.table_pieces import read_in_pieces

HELD_IN_MEMORY = 16_000_000  # bytes of output; more goes to a temporary file


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="CSV, TSV, aligned text or xlsx")
    parser.add_argument("--sheet", help="the workbook's sheet")
    parser.add_argument(
        "--decimal", choices=".,", metavar="MARK", help="'.' or ',', if the table leaves it open"
    )
    parser.add_argument("--encoding", help="of text that is not UTF-8, UTF-16 or Windows-1252, such as gbk")


def table_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: value for key in ("sheet", "decimal", "encoding") if (value := getattr(arguments, key))}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json from results/<study>/")
    add_table_options(parser)
    parser.add_argument("--fields", metavar="FOLDER", type=Path, help="a new folder, for the .vtu files")


@contextmanager
def _paused_collector() -> Iterator[None]:
    """Rows make no cycles, and looking for them among so many lists would double the time to read."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _bound_notes(horizons: Mapping[str, tuple[float, ...]], added: Mapping[str, Any]) -> Iterator[str]:
    for name, (near, far) in horizons.items():
        for end, past in ((near, added[f"{name}_low"] < near), (far, added[f"{name}_high"] > far)):
            if past.any():
                yield f"the runs end at {end:g}. Where the interval of {name} reaches that, it may be never."


def run(arguments: argparse.Namespace) -> int:
    @cache
    def say_once(note: str) -> None:
        print(f"tundish: {note}", file=sys.stderr)

    model, options = load(arguments.model), table_options(arguments)
    for variable in (each.variable for each in model.responses if each.variable.outcome):
        say_once(f"{variable.name}_pred is the {variable.measure}, from 0 to 1.")
    if arguments.fields and not model.fields:
        raise TundishError(f"{arguments.model} has no fields, so --fields has nothing to write.")
    if model.fields and not arguments.fields:
        advice = f"{model.fields[0].variable.name} is a field. For its .vtu files, add --fields FOLDER."
        if len(model.fields) == len(model.outputs):
            raise TundishError(advice)
        say_once(advice)
    settings = []
    needed, blocks = ([v.name for v in model.inputs if v.block == block] for block in (False, True))
    alongs = [along.name for along in model.alongs]
    numeric = {variable.name for variable in model.inputs if not variable.levels} | {*alongs}
    if (
        len(alongs) == 1
        and len(model.curves) == len(model.outputs) - len(model.fields)
        and not arguments.fields
    ):
        needed.append(alongs.pop())
    # A fault in the last row must not leave a file that looks whole, so nothing is printed before the end.
    with SpooledTemporaryFile(HELD_IN_MEMORY) as held, _paused_collector():
        for table in read_in_pieces(arguments.table, needed, optional=blocks + alongs, **options):
            for note in filter(None, [*table.notes, model.level_note(table.names)]):
                say_once(note)
            refuse_other_units(table, [*model.inputs, *model.alongs])
            if len(table):
                stations = {v.name: table.numbers(v.name) for v in model.alongs if v.name in table}
                added = model.predicted_columns(x := table_matrix(table, model.inputs), stations)
                settings += [x] * bool(arguments.fields)
                for note in _bound_notes(model.horizons, added):
                    say_once(note)
                header = "" if held.tell() else header_line(table, added)
                held.write((header + row_lines(table, numeric, added)).encode())
        if settings:
            count = write_fields(model, np.concatenate(settings), arguments.fields)
            say_once(f"wrote {counted(count, 'file')} to {arguments.fields}, numbered by row.")
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout.buffer)
    sys.stdout.flush()
    return 0
