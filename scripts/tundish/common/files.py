"""Writing and re-reading the workflow's own files. A file appears whole or not at all."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tundish.common.in_memory import loaded
from tundish.errors import TundishError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | Path

# Columns of our tables that hold users' names, which may look like numbers.
NAME_COLUMNS = ("run", "response", "input", "factor")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def file_digest(path: Path) -> str:
    with path.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def set_aside(path: Path) -> Path:
    """Rename a file that holds the user's work, as `name.yours.csv`, before ours takes its place."""
    names = (path.with_stem(f"{path.stem}.yours{number if number > 1 else ''}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Around the writing of a file that the user has named."""
    if Path(path).is_dir():
        raise TundishError(f"{path} is a folder. Give the name of a file.")
    try:
        yield
    except OSError as error:
        raise TundishError(f"{path} cannot be written: {error.strerror}.") from None


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: PathLike, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: PathLike) -> Any:
    return loaded(path, lambda file: json.loads(Path(file).read_bytes()))


def as_spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return "'" + cell if risky else cell


def from_spreadsheet_text(cell: Any) -> Any:
    """Undo `as_spreadsheet_text`."""
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell) else cell


def _map_text(frame: pd.DataFrame, change: Any) -> pd.DataFrame:
    changed = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "fiub":
            changed.isetitem(position, frame.iloc[:, position].astype(object).map(change))
    return changed.rename(columns=change)


def csv_text(frame: pd.DataFrame) -> str:
    return _map_text(frame, as_spreadsheet_text).to_csv(index=False, lineterminator="\n")


def write_csv(path: PathLike, frame: pd.DataFrame) -> None:
    write_text(path, csv_text(frame))


def _typed(cells: pd.Series) -> pd.Series:
    """Through Python's own conversions, which are exact in every version of pandas."""
    if len(cells) and cells.isin(["True", "False"]).all():
        return cells == "True"
    for kind in (int, float):
        with suppress(ValueError, OverflowError):
            return cells.astype(kind)
    return cells


def _read(path: PathLike, text: Iterable[str]) -> pd.DataFrame:
    import pandas as pd  # training jobs use this module and are spared the import

    source = loaded(path, lambda file: file, lambda table: io.StringIO(csv_text(table)))
    frame = pd.read_csv(source, dtype=object, keep_default_na=False, na_values=[""])
    as_text = {as_spreadsheet_text(name) for name in text}
    typed = {name: cells if name in as_text else _typed(cells) for name, cells in frame.items()}
    return _map_text(pd.DataFrame(typed), from_spreadsheet_text)


def read_csv(path: PathLike, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read back what `write_csv` wrote, bit for bit. `text` names further columns to keep as text."""
    return _read(path, (*NAME_COLUMNS, *text))


def read_runs_csv(path: PathLike, categorical: Iterable[str] = ()) -> pd.DataFrame:
    """The same for a table of runs. Users name its columns, and may well call a number `factor`."""
    return _read(path, ("run", *categorical))
