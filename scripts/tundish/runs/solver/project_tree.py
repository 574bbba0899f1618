"""The files of the user's project: all that a program which cannot be watched might have read."""

import os
import stat
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import yaml

from tundish.common.files import file_digest
from tundish.config.keys.paths import Kind, with_paths
from tundish.runs.solver.plan import files_under, key_of
from tundish.runs.solver.watch import is_environment

MOST_FILES = 10_000  # those nearest to the project's top
LARGE = 1_000_000  # bytes
STORE_MARK = ".tundish-store"
_LONGEST_TICK_SECONDS = 2
_CALL = "TUNDISH_CALL"
_OWN_FOLDERS = ("results", "searched", "handed_out")
_LOGS = (".log", ".out", ".err", ".tundish.zip")


def announce_call() -> None:
    """Tell the jobs when the user's call began, and into which files its output goes."""
    outputs = []
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            outputs += [status.st_ino] * stat.S_ISREG(status.st_mode)
    os.environ.setdefault(_CALL, " ".join(map(str, [time.time_ns(), *outputs])))


def call_began() -> float:
    return float(os.environ.get(_CALL, "inf").split()[0])


def name_of(path: Path | str) -> str:
    """Relative for a file of the project, so that the project can move."""
    whole = Path(os.path.normpath(Path(path).absolute()))
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole).as_posix()


@lru_cache(maxsize=2 * MOST_FILES)
def _settled_digest(path: Path, *_: int) -> str:
    return file_digest(path)


def _digest(path: Path) -> str:
    """A second edit within one tick of the file system's clock would leave no trace in the dates."""
    if time.time() - (status := path.stat()).st_ctime < _LONGEST_TICK_SECONDS:
        return file_digest(path)
    return _settled_digest(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)


def digest_of(path: Path) -> str:
    """Of a file or a folder, as stores have always held it. Empty if there is none."""
    try:
        files = files_under(path) if path.is_dir() else {"": path}
        return key_of({name: _digest(file) for name, file in files.items()})
    except OSError:
        return ""


def is_workflows(folder: Path) -> bool:
    """Whether it is one that the workflow writes: results, or any study's store."""
    is_store = (folder / STORE_MARK).exists()
    return folder != Path() and (is_store or name_of(folder) in _OWN_FOLDERS)


def _walk(top: Path) -> Iterator[Path]:
    waiting = deque([top])
    while waiting:
        with suppress(OSError):
            for path in sorted(waiting.popleft().iterdir()):
                if path.name.startswith(".") or path.name == "__pycache__":
                    continue
                if path.is_file():
                    yield path
                elif path.is_dir() and not is_environment(path) and not is_workflows(path):
                    # A link to a folder above would never end.
                    waiting += [path] * (not Path(path.parent).resolve().is_relative_to(path.resolve()))


def _in_other_roles(files: list[Path]) -> set[Path]:
    """Configs, and the tables and decks that they name. Tundish reads those itself."""
    found = set()

    def note(kind: Kind, path: str) -> str:
        found.update([Path(name_of(path))] * (kind == "file"))
        return path

    for file in (file for file in files if file.suffix in (".yaml", ".yml")):
        with suppress(OSError, ValueError, yaml.YAMLError, AttributeError, LookupError, TypeError):
            if "studies" in (text := file.read_text(encoding="utf-8")):
                found.add(file)
                for settings in yaml.safe_load(text)["studies"].values():
                    with_paths(settings, note)
    return found


def project_tree(beyond: Sequence[Path] = ()) -> dict[str, os.stat_result]:
    """Without logs, and without what is hidden, installed, or the workflow's own. `beyond` adds folders."""
    files = [Path(name_of(file)) for top in (Path(), *beyond) for file in islice(_walk(top), MOST_FILES)]
    found = {}
    other, outputs = _in_other_roles(files), os.environ.get(_CALL, "").split()[1:]
    for file in files:
        with suppress(OSError):
            status = file.stat()
            if file not in other and not file.name.endswith(_LOGS) and str(status.st_ino) not in outputs:
                found[file.as_posix()] = status
    return found
