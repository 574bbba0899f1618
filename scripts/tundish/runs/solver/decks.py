"""Writing one deck for each run, from a template or through the user's script."""

import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tundish.common.expressions import evaluate
from tundish.common.files import file_digest, write_bytes, write_json
from tundish.common.locations import LIBRARY
from tundish.common.lookups import lookup_in
from tundish.config.keys.solver import Solver
from tundish.errors import TundishError
from tundish.runs.solver import watch
from tundish.runs.solver.keyword_decks import refuse_wide_numbers
from tundish.runs.solver.plan import Run, as_file_name, declared_files, files_under, key_of, refuse_absent
from tundish.runs.solver.project_files import trail_of
from tundish.runs.solver.reads import Ledger
from tundish.runs.solver.template import Template, Value
from tundish.runs.solver.watched import Watched, add_note


def _settled(value: Any) -> Value:
    """Twelve digits fit a solver's 20-character fields, and keep rounding noise out of the run's key."""
    if isinstance(value, str):
        return value
    number = float(f"{float(value):.12g}")
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def deck_values(run: str, factors: Mapping[str, Any], expressions: Mapping[str, str]) -> dict[str, Value]:
    values = dict(factors)
    for name, expression in expressions.items():
        lookup = lookup_in(expression)
        values[name] = lookup.cells[values[lookup.factor]] if lookup else float(evaluate(expression, values))
        if not lookup and not math.isfinite(values[name]):
            raise TundishError(f"In run {run}, the expression {name} = {expression} gives {values[name]}.")
    return {name: _settled(value) for name, value in values.items()}


def _is_calculix(solver: Solver) -> bool:
    scripts = [path for path, file in trail_of(solver, solver.solve).files.items() if file.is_script]
    texts = [solver.solve or "", *(Path(path).read_text(errors="replace") for path in scripts)]
    return any(re.search(r"(?<![a-z])ccx(?![a-z])", text, re.IGNORECASE) for text in texts)


def unused_factors(solver: Solver, factors: Iterable[str]) -> list[str]:
    """Factors that reach no placeholder of the template, not even through an expression."""
    if not solver.template:
        return []
    used = Template(Path(solver.template)).placeholders

    def is_used(name: str) -> bool:
        return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for text in used)

    for name, expression in reversed(solver.expressions.items()):
        if is_used(name):
            used.append(lookup.factor if (lookup := lookup_in(expression)) else expression)
    return [name for name in factors if not is_used(name)]


@cache
def _can_be_watched(python: tuple[str, ...]) -> bool:
    try:
        probe = subprocess.run(
            [*python, "-c", "import sys; sys.addaudithook"], stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise TundishError(
            f"The solver's `python`, {python[0]}, cannot be started: {error.strerror}."
        ) from None
    return not probe.returncode


def _interpreter(solver: Solver) -> tuple[tuple[str, ...], str]:
    """The words before the script, and its PYTHONPATH. Another Python must not find our packages first."""
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    if not solver.python:
        ours = (sys.executable,) * solver.writer.endswith(".py")
        return ours, os.pathsep.join([*paths, str(LIBRARY.parent)])
    program, *options = [solver.python] if Path(solver.python).is_file() else shlex.split(solver.python)
    program = str(Path(program).expanduser().absolute()) if "/" in program else program
    return (program, *options), os.pathsep.join(path for path in paths if Path(path) != LIBRARY.parent)


def _run_script(solver: Solver, run: str, values: Mapping[str, Value], folder: Path, notes: Path) -> None:
    python, library = _interpreter(solver)
    if python and (not solver.python or _can_be_watched(python)):
        python += (watch.__file__, str(notes), str(Path.cwd()))
    else:
        add_note(notes, watch.UNSEEN)  # it is no Python, or too old a one
    with tempfile.TemporaryDirectory() as scratch:
        write_json(given := Path(scratch, "values.json"), values)
        for own in (Path(scratch), folder):  # what the workflow makes for a run is none of the user's files
            add_note(notes, watch.WRITTEN, own.absolute())
        done = subprocess.run(
            [*python, str(Path(solver.writer).resolve()), str(given), solver.deck],
            cwd=folder,
            # A fixed hash seed keeps a script that loops over a set to one order, and so to one key.
            env={**os.environ, "PYTHONPATH": library, "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    printed = done.stdout.decode(errors="replace").strip()
    if done.returncode:
        print(printed, file=sys.stderr)
        last_line = printed.rpartition("\n")[2]
        raise TundishError(f"{solver.script} failed on run {run}, exit code {done.returncode}: {last_line}")
    if not (folder / solver.deck).is_file():
        raise TundishError(f"{solver.script} did not write {solver.deck}, its second argument.")


def write_decks(
    solver: Solver,
    rows: Iterable[Mapping[str, Any]],
    home: Path,
    shown: Path | None = None,
    ledger: Ledger | None = None,
) -> list[Run]:
    """Write home/<run>/<deck> for each row of `run` and the factors. They will be moved to `shown`.

    The `ledger` is told what the script has read.
    """
    shared = declared_files(solver.files)
    writer = Path(solver.writer)
    refuse_absent([writer, *shared.values(), *declared_files(solver.script_needs).values()])
    shared_digests = {name: file_digest(path) for name, path in shared.items()}
    template, rows = Template(writer) if solver.template else None, list(rows)
    if template and rows:
        template.refuse_broken([*rows[0].keys() - {"run"}, *solver.expressions])
    # Of Abaqus it is not known that it cuts a mesh's numbers short, and meshers do write longer ones.
    included = (".inp", ".msh", ".nam", ".inc") if _is_calculix(solver) else ()
    for path in [*shared.values(), writer]:
        if path.suffix.lower() in included:
            refuse_wide_numbers(path, str(path))

    def written(row: Mapping[str, Any], parent: Path) -> Run:
        run = row["run"]
        values = deck_values(run, {k: v for k, v in row.items() if k != "run"}, solver.expressions)
        folder = parent / as_file_name(run)
        folder.mkdir()
        if template:
            write_bytes(folder / solver.deck, template.filled(values))
        else:
            _run_script(solver, run, values, folder, notes)
        own = files_under(folder)
        for name, path in own.items():
            if not template and path.suffix.lower() in included:
                refuse_wide_numbers(path, f"{name}, as {writer} wrote it for run {run}")
        if both := own.keys() & shared.keys():
            raise TundishError(f"{writer} writes {min(both)}, which is also one of the solver's `files`.")
        digests = shared_digests | {name: file_digest(path) for name, path in own.items()}
        sources = {name: str(path) for name, path in shared.items()}
        sources |= {name: str((shown or parent) / folder.name / name) for name in own}
        return Run(run, key_of(digests), sources, digests, values)

    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as elsewhere:
        (notes := Path(elsewhere, ".notes")).touch()
        watched = Watched(notes, writer, ledger, None) if ledger and not template else None
        runs = [written(row, home) for row in rows]
        if runs and not template and written(rows[0], Path(elsewhere)).key != runs[0].key:
            raise TundishError(
                f"{writer} wrote two different decks for the same values, so finished runs would not be "
                "recognised. Leave dates, random numbers and the folder's path out of what it writes."
            )
        if ledger and watched:
            ledger.add(watched.so_far({value for run in runs for value in run.values.values()}))
    return runs
