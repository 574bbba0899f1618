"""The files that a path with `*` stands for."""

import re
from collections.abc import Iterable
from glob import escape, glob
from pathlib import Path


def in_natural_order(files: Iterable[str]) -> list[str]:
    """With specimen 2 before specimen 10."""
    return sorted(files, key=lambda file: (re.sub("[0-9]+", lambda n: n[0].zfill(20), file), file))


def files_matching(path: str) -> list[str]:
    """Without the lock files of open workbooks. A path that matches nothing stays, to be reported."""
    if "*" not in path or Path(path).exists():
        return [path]
    found = glob("*".join(map(escape, path.split("*"))))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    files = [file for file in found if Path(file).is_file() and not Path(file).name.startswith("~$")]
    return in_natural_order(files) or [path]
