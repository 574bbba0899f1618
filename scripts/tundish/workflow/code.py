"""A fingerprint of the code behind a step, so that an edit reruns exactly what it can change."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tundish.common.locations import LIBRARY
from tundish.common.plugins import paper_folder, shipped_papers
from tundish.config.keys.simulators import Simulator
from tundish.runs.functions.finding import simulator_file
from tundish.runs.functions.function_runs import FunctionRuns
from tundish.runs.solver.plan import files_under

_IMPORT = re.compile(r"^\s*from (tundish\b|\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:.*\n(    .*\n)+", re.MULTILINE)
# These decide how a job starts and stops, never what it computes.
_NEUTRAL = {
    LIBRARY / name
    for name in ("__init__.py", "workflow/job.py", "errors.py", "common/messages.py", "common/locks.py")
}
_KEYS, _HELP_PLACES = LIBRARY / "config/keys/fields.py", {"key": 1, "part": 0}
_NO_DATA = ("printed", "captions", "results", "store", "config.yaml")


def _imported_by(source: Path) -> Iterator[Path]:
    text = _TYPES_ONLY.sub("", source.read_text(encoding="utf-8", errors="replace"))
    for start, dotted, names in _IMPORT.findall(text):
        package = LIBRARY if start == "tundish" else source.parents[len(start) - 1]
        module = package.joinpath(*dotted.split("."))
        if (file := Path(f"{module}.py")).is_file():
            yield file
            continue
        for candidate in (module, *(module / name for name in re.findall(r"\w+", names))):
            yield from filter(Path.is_file, (Path(f"{candidate}.py"), candidate / "__init__.py"))


@cache
def _direct(source: Path) -> frozenset[Path]:
    return frozenset(_imported_by(source)) - _NEUTRAL if source.suffix == ".py" else frozenset()


def sources_of(*roots: Path) -> set[Path]:
    """These files, all in these folders, and every module that they reach by import."""
    waiting = [file for root in roots for file in (files_under(root).values() if root.is_dir() else [root])]
    found: set[Path] = set()
    while waiting:
        source = waiting.pop()
        if source not in found and source.is_file():
            found.add(source)
            waiting.extend(_direct(source))
    return found


def _without_help(source: bytes) -> bytes:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in _HELP_PLACES:
            del node.args[_HELP_PLACES[name] :]
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "about"]
    return ast.unparse(tree).encode()


@cache
def _digest(source: Path) -> bytes:
    """Nearly every step imports the config's keys, and their help changes nothing that it computes."""
    content = source.read_bytes()
    declares_keys = source.suffix == ".py" and _KEYS in _direct(source)
    return hashlib.sha256(_without_help(content) if declares_keys else content).digest()


def _hash(*roots: Path) -> str:
    digests = sorted(map(_digest, sources_of(*roots)))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def code_hash(*roots: str | Path) -> str:
    """A step's script, and what it finds by name and not by import: a trainer's file, or templates."""
    return _hash(*(LIBRARY / root for root in roots))


def _simulator_hash(name: str) -> str:
    """A folder of the user's may hold the simulator's data too."""
    files = {} if name in shipped_papers() else files_under(paper_folder(name))
    data = [
        file
        for own, file in files.items()
        if file.suffix not in (".py", ".md", ".log", ".zip") and own.partition("/")[0] not in _NO_DATA
    ]
    return _hash(simulator_file(name), *data)


_MODELS: dict[str, str] = {}


def model_hash(model: Simulator, only_looking: bool) -> str:
    """The same for a paper's simulator or the user's function. It holds for the length of a run."""
    if (key := repr(model)) not in _MODELS:
        _MODELS[key] = _simulator_hash(model.name) if model.name else FunctionRuns(model).state(only_looking)
    return _MODELS[key]
