"""Runs that were solved elsewhere: a table of inputs with a column of folders, which are only read."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tundish.config.keys import Study
from tundish.config.keys.solver import Solver
from tundish.errors import TundishError
from tundish.readers.table import Table, read_table
from tundish.readers.table_cells import Stored
from tundish.runs.solver.collection import RunOutcome, settle
from tundish.runs.solver.plan import file_named, stamp
from tundish.runs.solver.responses import read_responses
from tundish.runs.solver.success import failure_in, response_files


def folder_table(study: Study, solver: Solver) -> Table:
    column = solver.folders or ""
    return read_table(
        study.table or "", [column], optional=study.inputs, sheet=study.sheet, encoding=study.encoding
    )


def path_in(cell: str, table: Path, what: str = "folder") -> Path:
    """A relative path may start from the folder that the workflow runs in, or from the table's."""
    if not cell:
        raise TundishError(f"no {what} is named")
    path = Path(cell.replace("\\", "/")).expanduser()
    is_there = Path.is_dir if what == "folder" else Path.is_file
    found = {place.resolve(): place for place in (table.parent / path, path) if is_there(place)}
    if not found:
        raise TundishError(f"there is no {what} {path}")
    if len(found) > 1:
        raise TundishError(f"{cell} could be {' or '.join(map(str, found))}. Give the whole path")
    return found.popitem()[1]


def _outcome(solver: Solver, cell: str, table: Path, seen: set[Path]) -> RunOutcome:
    try:
        folder = path_in(cell, table)
        if folder.resolve() in seen:
            raise TundishError("an earlier row names the same folder")
        seen.add(folder.resolve())
        if problem := failure_in(solver, folder):
            raise TundishError(f"{problem}, in {folder}")
        return RunOutcome(cell, "done", str(folder), read_responses(solver, [folder]))
    except (TundishError, OSError) as error:
        return RunOutcome(cell or "?", "failed", str(error), {})


def folder_outcomes(study: Study, solver: Solver, table: Table) -> list[RunOutcome]:
    file, seen = Path(study.table or ""), set[Path]()
    return [_outcome(solver, str(cell), file, seen) for cell in table.cells(solver.folders or "")]


def with_responses(study: Study, solver: Solver, table: Table) -> tuple[Table, dict[str, list[Any]], str]:
    """The table with a column for each single number; the others; and what to say of runs that lack them."""
    names = [name for name, response in solver.responses.items() if response.is_number]
    outcomes = folder_outcomes(study, solver, table)
    for name in solver.responses:
        if name in table:
            raise TundishError(
                f"{table.source} has a column {name!r}, which is also one of the solver's responses. "
                "Rename one of them."
            )
    left_out = settle(study.name, solver, outcomes, drop=study.missing == "drop")
    columns = [[Stored(o.values[name]) if o.values else "" for o in outcomes] for name in names]
    wider = replace(table, header=table.header + names, names=table.names + names)
    curves = {name: [o.trace(name) for o in outcomes] for name in solver.responses if name not in names}
    return replace(wider, columns=table.columns + columns), curves, left_out


def state_of_files(study: Study) -> str:
    """Changes with any of the files that a table of fields names."""
    state, column = hashlib.sha256(), str(study.over)
    with suppress(TundishError):
        table = read_table(
            study.table or "", [column], optional=study.inputs, sheet=study.sheet, encoding=study.encoding
        )
        for cell in table.cells(column):
            with suppress(TundishError, OSError):
                state.update(ascii(stamp(path_in(cell, Path(study.table or ""), "file"))).encode())
    return state.hexdigest()[:16]


def state_of_folders(study: Study, solver: Solver) -> str:
    """Changes whenever reading the folders could give something else."""
    names = [*response_files(solver), *(check.file for check in solver.success)]
    state = hashlib.sha256()
    with suppress(TundishError):
        for cell in folder_table(study, solver).cells(solver.folders or ""):
            with suppress(TundishError, OSError):
                folder = path_in(cell, Path(study.table or ""))
                files = {*folder.glob("[!.]*"), *filter(None, (file_named(folder, name) for name in names))}
                state.update(ascii([(str(file), stamp(file)) for file in sorted(files)]).encode())
    return state.hexdigest()[:16]
