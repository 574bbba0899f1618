"""Where a study's settings name the user's files. Pages and archives leave out where those lie."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from tundish.common.locations import BUILT_IN
from tundish.common.plugins import shipped_papers

# Tundish opens a `file` itself. What is `read` is opened by the user's own program.
Kind = Literal["file", "read", "store", "command", "property"]
Change = Callable[[Kind, str], str]

_SHARED = {"reads": "read", "store": "store"}
_MODEL = _SHARED | dict.fromkeys(("name", "function", "folder"), "file") | {"properties": "property"}
_SOLVER = (
    _SHARED
    | dict.fromkeys(("template", "script", "script_needs", "files", "extract_needs", "environment"), "file")
    | dict.fromkeys(("solve", "same_model_as", "extract", "python"), "command")
)
_KINDS: dict[str, Any] = dict.fromkeys(("table", "extra_runs", "paper"), "file") | {
    "factors": {None: {"table": "file"}},
    "calibrate": {"measured": "file"},
    "simulator": _MODEL,
    "physics": _MODEL,
    "solver": _SOLVER,
}
_KINDS["open_choices"] = {"choices": {None: {None: _KINDS}}}  # None stands for any key
_ABSOLUTE = re.compile(r"""(["'])~?/[^"'\s/]+/[^"'\n]*\1|(?<![\w./}~:])(?!/dev/)~?(?:/[\w.@+*-]+){2,}""")


def with_paths(settings: Any, change: Change, kinds: Any = _KINDS) -> Any:
    """The settings as a config has them, with `change` made to each text that is or may hold a path."""
    if isinstance(settings, Mapping):
        below = kinds if isinstance(kinds, Mapping) else {None: kinds}
        return {
            key: with_paths(item, change, below.get(key, below.get(None))) for key, item in settings.items()
        }
    if isinstance(settings, list):
        return [with_paths(item, change, kinds) for item in settings]
    if not isinstance(settings, str) or not isinstance(kinds, str):
        return settings
    if kinds == "file" and (settings.startswith(BUILT_IN) or settings in shipped_papers()):
        return settings
    kind: Any = kinds
    path, colon, function = (
        settings.rpartition(":") if re.search(r"\.py:\w+$", settings) else (settings, "", "")
    )
    return change(kind, path) + colon + function


def is_absolute(text: str) -> bool:
    """Not a unit such as `/s`."""
    return bool(re.match(r"~/|/[^/]+/.", text))


def with_absolute_paths(text: str, change: Callable[[str], str]) -> str:
    """With `change` made to each of them."""

    def changed(found: re.Match[str]) -> str:
        quote = found[1] or ""
        return quote + change(found[0].strip(quote)) + quote

    return _ABSOLUTE.sub(changed, text)


def in_command(command: str, change: Callable[[str], str]) -> str:
    """The same, with the project's own folder as {project}."""
    project = re.escape(str(Path.cwd())) if Path.cwd().name else "(?!)"
    return with_absolute_paths(re.sub(rf"(?<![\w./-]){project}(?![\w.-])", "{project}", command), change)


def portable(kind: Kind, text: str) -> str:
    """A file of the project goes by its place there, and any other by its name."""
    if kind == "command":
        return in_command(text, lambda path: Path(path).name)
    if not (is_absolute(text) or (kind != "property" and text.startswith("/"))):
        return text
    whole = Path(text).expanduser()
    inside = next((path for path in (whole, whole.resolve()) if path.is_relative_to(Path.cwd())), None)
    return inside.relative_to(Path.cwd()).as_posix() if inside else whole.name
