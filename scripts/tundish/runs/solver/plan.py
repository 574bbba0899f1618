"""A batch's runs, each with the key of what the solver will be given."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tundish.common.files import PathLike, file_digest, read_json, write_json
from tundish.config.keys.solver import Solver
from tundish.errors import TundishError


class Run(NamedTuple):
    name: str
    key: str
    sources: dict[str, str]  # where each file of the run's folder comes from
    digests: dict[str, str]  # and its SHA-256
    values: dict[str, int | float | str]  # of the factors and expressions


def key_of(digests: Mapping[str, str]) -> str:
    """Every store depends on this staying as it is: a change would have all runs solved again."""
    return hashlib.sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()[:16]


def as_file_name(run: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", run)


def files_under(folder: Path) -> dict[str, Path]:
    """By path relative to the folder. Hidden files are left out: editors and file managers drop them."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def file_named(folder: Path, name: str) -> Path | None:
    """A name with a `*` must match just one file."""
    matches = [path for path in sorted(folder.glob(name)) if path.is_file()] if "*" in name else []
    if len(matches) > 1:
        raise TundishError(f"In {folder}, {name} could be {' or '.join(path.name for path in matches)}.")
    return matches[0] if matches else folder / name if (folder / name).is_file() else None


def declared_files(paths: Iterable[str]) -> dict[str, Path]:
    """The user's files by the name that they take in a run's folder. They may not exist."""
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if path.is_dir():
            files |= {f"{path.name}/{name}": file for name, file in files_under(path).items()}
        else:
            files[path.name] = path
    return files


def deck_sources(solver: Solver) -> list[Path]:
    paths = [solver.writer, *solver.script_needs, *solver.files]
    return [file for path in paths for file in declared_files([path]).values()]


def refuse_absent(files: Iterable[Path]) -> None:
    for path in files:
        if not path.is_file():
            raise TundishError(f"The solver's settings name {path}, which is not in {Path.cwd()}.")


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes with any edit, also one that leaves an older date, and costs no read."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def lay_out(run: Run, folder: Path) -> None:
    """Copy the deck and its files. They are checked, or a late edit would be stored under the old key."""
    for name, source in run.sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
        if file_digest(folder / name) != run.digests[name]:
            raise TundishError(
                f"{source} has changed since the decks were written. "
                "Run again with `--forcerun write_decks`; no finished run is lost."
            )


def write_plan(path: PathLike, runs: Iterable[Run]) -> None:
    write_json(path, [run._asdict() for run in runs])


def read_plan(path: PathLike) -> list[Run]:
    try:
        return [Run(**run) for run in read_json(path)]
    except (ValueError, TypeError):
        raise TundishError(f"{path} is damaged. Delete it and run again to have it rebuilt.") from None
