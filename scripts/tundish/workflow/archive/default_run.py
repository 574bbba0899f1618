"""The record of the default run that ships with Tundish, and whether a user's run matches it."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from tundish.common.files import file_digest
from tundish.common.locations import WORKFLOW
from tundish.workflow.archive.comparison import (
    DIFFERS,
    IDENTICAL,
    WITHIN_ROUNDING,
    FileComparison,
    compare_files,
)
from tundish.workflow.job import is_as_written

RECORD = WORKFLOW / "results" / "default-run"  # no study can have that name
DIGESTS, PACKAGES = "sha256sums", "packages.txt"
DECISIVE = ("llvmlite", "numba", "numpy", "pandas", "scikit-learn", "scipy", "statsmodels")


def installed() -> list[str]:
    return [f"{name}=={version(name)}" for name in DECISIVE]


def other_packages() -> list[str]:
    """Those of the record that are not installed here."""
    return sorted({*(RECORD / PACKAGES).read_text().split()} - {*installed()})


def recorded_studies() -> list[str]:
    return sorted(folder.name for folder in RECORD.iterdir() if folder.is_dir())


def recorded_digests(study: str) -> dict[str, str]:
    """By the name below the study's folder."""
    lines = (line.split(f"  results/{study}/") for line in (RECORD / DIGESTS).read_text().splitlines())
    return {parts[1]: parts[0] for parts in lines if parts[1:]}


def write_record(results: Path, headlines: Mapping[str, Sequence[str]]) -> None:
    """Each study's headline tables are kept whole, and its other CSV files as checksums."""
    shutil.rmtree(RECORD, ignore_errors=True)
    for study, names in headlines.items():
        for name in names:
            (RECORD / study / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(results / study / name, RECORD / study / name)
    files = sorted(
        file.relative_to(results) for study in headlines for file in (results / study).rglob("*.csv")
    )
    (RECORD / DIGESTS).write_text("".join(f"{file_digest(results / own)}  results/{own}\n" for own in files))
    (RECORD / PACKAGES).write_text("\n".join(installed()) + "\n")


def against_record(folder: Path) -> Iterator[FileComparison]:
    """Of a study's CSV files. Where only a checksum is recorded, the headline tables speak for the file."""
    for name, digest in recorded_digests(study := folder.name).items():
        if not (file := folder / name).is_file():
            yield FileComparison(name, DIFFERS, "it is missing")
        elif file_digest(file) == digest:
            yield FileComparison(name, IDENTICAL)
        elif not is_as_written(file, folder):
            yield FileComparison(name, DIFFERS, "it was edited")
        elif (RECORD / study / name).is_file():
            yield from compare_files(RECORD / study, folder, [name])
        else:
            yield FileComparison(name, WITHIN_ROUNDING)
