"""Whether a solver reached the end of its run, by the user's checks or else by its own signs."""

import mmap
from collections.abc import Collection, Iterable
from pathlib import Path

from tundish.config.keys.solver import Check, Solver
from tundish.errors import TundishError
from tundish.runs.solver.plan import file_named
from tundish.runs.solver.signs import sign_of_failure


def _holds(path: Path, text: str) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as handle, mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0


def _unmet(checks: Iterable[Check], folder: Path) -> str | None:
    """The first check that the folder fails, in words."""
    for check in checks:
        if not (path := file_named(folder, check.file)):
            return f"{check.file} was not written"
        if check.contains and not _holds(path, check.contains):
            return f"{check.file} does not contain {check.contains!r}"
        if check.lacks and _holds(path, check.lacks):
            return f"{check.file} contains {check.lacks!r}"
    return None


def failure_in(solver: Solver, folder: Path, given: Collection[str] = ()) -> str | None:
    if not solver.success:
        sign = sign_of_failure(folder, given)
        return f"{sign} (to accept this warning, give `success`)" if sign and '"*WARNING' in sign else sign
    try:
        return _unmet(solver.success, folder)
    except TundishError as error:  # a check that fits several files must not cost the run
        return str(error).rstrip(".")


def response_files(solver: Solver) -> list[str]:
    return sorted({response.file for response in solver.responses.values()})


def unwritten(solver: Solver, folder: Path) -> list[str]:
    """The responses' files that a solve should have written, and has not."""
    names = [] if solver.extract else response_files(solver)
    return [name for name in names if not any(folder.glob(name)) and not (folder / name).is_file()]
