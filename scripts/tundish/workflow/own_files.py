"""Files in results/ that share their folder with the user's. A checksum tells which the workflow wrote."""

import filecmp
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from tundish.common.files import file_digest, set_aside, write_text
from tundish.common.messages import say
from tundish.workflow.job import checksum_files, is_as_written

# Snakemake empties a folder that is a rule's output. So the rule has this file in the folder for its output.
MARKER = ".tundish"


def _remove_own(paths: Iterable[Path], study: Path) -> None:
    """Files, or the files in folders. One that was edited is the user's."""
    for file, checksum in list(checksum_files(map(str, paths), study / "logs")):
        if is_as_written(file, study):
            file.unlink()
            checksum.unlink()
            with suppress(OSError):  # up to the first folder that holds anything
                for folder in file.relative_to(study).parents[:-1]:
                    (study / folder).rmdir()


def publish(
    staged: Path, home: Path, study: Path, transfer: Callable[[Path, Path], object] = shutil.copy
) -> None:
    """Replace the workflow's own files in `home` by those in `staged`, and leave the user's."""
    _remove_own([home], study)
    for source in [path for path in staged.rglob("*") if path.is_file()]:
        target = home / source.relative_to(staged)
        if target.exists() and not target.name.startswith(".") and not filecmp.cmp(source, target, False):
            kept = set_aside(target)
            say(f"{target} was not as the workflow wrote it, and is kept as {kept.name}.")
        target.parent.mkdir(parents=True, exist_ok=True)
        transfer(source, target)
        for file, checksum in checksum_files([str(target)], study / "logs"):
            write_text(checksum, file_digest(file))
    write_text(home / MARKER, "")


def remove_stale(study: Path, wanted: Collection[str]) -> None:
    """The workflow's own results that are not `wanted` any more. A marker stands for its whole folder."""
    whole = [study / "logs", study / "work", *(Path(p).parent for p in wanted if Path(p).name == MARKER)]
    waiting, stale = [study], []
    while waiting:
        path = waiting.pop()
        if path.is_dir() and path not in whole and (path == study or not path.is_symlink()):
            waiting += path.iterdir()
        elif path.is_file() and path.as_posix() not in wanted:
            stale.append(path)
    _remove_own(sorted(stale), study)
