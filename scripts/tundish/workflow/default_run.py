"""The record of the default run that ships with Tundish, and whether a user's run matches it."""

import shutil
from collections.abc import Iterator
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
_SHARED = ("validation.csv", "sensitivity.csv", "optimum.csv", "paper/claims.csv", "paper/table_choices.csv")
HEADLINES = {
    "ladle": (*_SHARED, "paper/table3.csv", "sweep/summary.csv"),
    "pellet": (*_SHARED, "paper/table_schemes.csv", "calibration.csv"),
}


def installed() -> list[str]:
    return [f"{name}=={version(name)}" for name in DECISIVE]


def other_packages(record: Path = RECORD) -> list[str]:
    """Those of the record that are not installed here."""
    return sorted({*(record / PACKAGES).read_text().split()} - {*installed()})


def recorded_digests(study: str, record: Path = RECORD) -> dict[str, str]:
    """By the name below the study's folder."""
    lines = (line.split(f"  results/{study}/") for line in (record / DIGESTS).read_text().splitlines())
    return {parts[1]: parts[0] for parts in lines if parts[1:]}


def write_record(results: Path, record: Path = RECORD) -> None:
    shutil.rmtree(record, ignore_errors=True)
    for study, names in HEADLINES.items():
        for name in names:
            (record / study / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(results / study / name, record / study / name)
    files = sorted(
        file.relative_to(results) for study in HEADLINES for file in (results / study).rglob("*.csv")
    )
    (record / DIGESTS).write_text("".join(f"{file_digest(results / own)}  results/{own}\n" for own in files))
    (record / PACKAGES).write_text("\n".join(installed()) + "\n")


def against_record(folder: Path, record: Path = RECORD) -> Iterator[FileComparison]:
    """Of a study's CSV files. Where only a checksum is recorded, the headline tables speak for the file."""
    for name, digest in recorded_digests(study := folder.name, record).items():
        if not (file := folder / name).is_file():
            yield FileComparison(name, DIFFERS, "it is missing")
        elif file_digest(file) == digest:
            yield FileComparison(name, IDENTICAL)
        elif not is_as_written(file, folder):
            yield FileComparison(name, DIFFERS, "it was edited")
        elif name in HEADLINES[study]:
            yield from compare_files(record / study, folder, [name])
        else:
            yield FileComparison(name, WITHIN_ROUNDING)
