"""Writing an export, in the form that the file's ending names."""

import keyword
import re
import sys
from collections.abc import Callable
from pathlib import Path

from tundish.common.files import PathLike, write_bytes
from tundish.common.wording import series
from tundish.errors import TundishError
from tundish.model.export.c_source import c_name, c_source
from tundish.model.export.fmu import fmu
from tundish.model.export.sources import matlab_source, python_source
from tundish.model.surrogate import Surrogate

MATLAB_WORDS = (
    "break case catch classdef continue else elseif end for function global if otherwise parfor persistent "
    "return spmd switch try while"
)


def _workbook(model: Surrogate, name: str) -> bytes:
    from tundish.model.export.workbook import workbook  # the others are spared openpyxl

    return workbook(model)


WRITERS: dict[str, Callable[[Surrogate, str], str | bytes]] = {
    ".xlsx": _workbook,
    ".c": c_source,
    ".fmu": fmu,
    ".py": python_source,
    ".m": matlab_source,
}


def _is_taken(model: Surrogate, name: str, ending: str) -> bool:
    """By the language, or by what the file itself calls."""
    if ending == ".py":
        return keyword.iskeyword(name) or name in sys.stdlib_module_names
    code = re.sub(r"(?m)^%.*|'.*?'", "", matlab_source(model, "_"))
    return name in MATLAB_WORDS.split() or bool(re.search(rf"\b{name}\(", code))


def refuse_unexportable(model: Surrogate, path: Path) -> None:
    if (ending := path.suffix.lower()) not in WRITERS:
        raise TundishError(f"{path}: the ending says what to write. It must be one of {series([*WRITERS])}.")
    is_name = re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII)
    if ending in (".py", ".m") and (not is_name or _is_taken(model, path.stem, ending)):
        better = c_name(path.stem) + "_model" * bool(is_name) + ending
        raise TundishError(f"{path}: a program calls this file by its name, so give it one such as {better}.")
    if not model.responses and not model.curves:
        raise TundishError(
            "This model has only fields, and an export holds numbers, outcomes and curves. Add a response "
            f"such as max({model.fields[0].variable.name}), or use `tundish predict --fields`."
        )


def export(model: Surrogate, path: PathLike) -> None:
    refuse_unexportable(model, path := Path(path))
    content = WRITERS[path.suffix.lower()](model, path.stem)
    write_bytes(path, content.encode() if isinstance(content, str) else content)
