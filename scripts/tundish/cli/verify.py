"""Rebuild the study of an archive in an empty folder, with no solver, and say whether it is identical, the
same within rounding, or differs. It exits with 1 if it differs. Another release's archive is only checked
against itself, and exits with 3 if that holds. No command of it is run, and no code without --allow-code.

With no FILE, it says whether ./results has the published run of the two built-in studies.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from tundish import __version__
from tundish.common.cpu import gives_the_usual_bytes
from tundish.common.plugins import NO_OUTSIDE_CODE
from tundish.common.wording import counted, series
from tundish.errors import TundishError
from tundish.workflow.archive import ARCHIVED, default_run, release
from tundish.workflow.archive.comparison import (
    DIFFERS,
    IDENTICAL,
    VERDICTS,
    FileComparison,
    compare,
    redrawn,
    verdict_of,
)
from tundish.workflow.archive.opening import Opened, prepare, unpack
from tundish.workflow.archive.stored import FAILS, stored_checks

NOT_REBUILT = 3  # an exit status of its own, or a forger would only need to name an earlier release
MOST_NAMED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="one from `tundish archive`")
    parser.add_argument(
        "--into", type=Path, metavar="FOLDER", help="an empty folder, in which to keep the rebuilt study"
    )
    parser.add_argument("--cores", default="all", help="by default, all")
    parser.add_argument(
        "--allow-code",
        action="store_true",
        help="run the archive's Python: a `physics` function, or a paper's folder",
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="rebuild another release's archive too, by today's methods"
    )


def _say(*lines: str) -> None:
    for line in lines:
        print("".join(character if character.isprintable() else "?" for character in line), flush=True)


def _account(outcomes: Sequence[FileComparison]) -> Iterator[str]:
    for each in outcomes:
        if "/" not in each.file or each.verdict == DIFFERS:
            yield f"  {each.file}: {each.verdict}" + (f" ({each.first})" if each.first else "")
    counts = Counter(each.verdict for each in outcomes)
    parts = [f"{counts[own]} {'differing' if own == DIFFERS else own}" for own in VERDICTS if counts[own]]
    yield f"{counted(len(outcomes), 'file')}: {', '.join(parts)}."


def _other_software(manifest: Mapping[str, Any]) -> Iterator[str]:
    here = release.pins({"packages": {each.name: each.version for each in distributions()}})
    other = [f"{name} {own}" for name, own in release.pins(manifest).items() if here.get(name) != own]
    if not release.is_this_code(manifest):
        other.insert(
            0, f"another commit of {__version__}" if release.is_this_release(manifest) else "another release"
        )
    if other:
        yield f"By its manifest, it was made with other software than is here: {series(other, 6)}."
        yield from release.install_advice(manifest).splitlines()
    elif not gives_the_usual_bytes():
        yield "Its software is the same as here. But this CPU or its BLAS kernels round otherwise than x86-64"
        yield "with AVX2 does, which can tip a close choice. Verify it on such a machine to be sure."


def _check_stored(arguments: argparse.Namespace, folder: Path, opened: Opened) -> int:
    manifest, edited = opened
    checks = list(stored_checks(folder / ARCHIVED / manifest["study"]))
    _say(
        f"It is from {release.release_name(manifest)}, and this is {__version__}. Methods change between "
        "releases, so it is not rebuilt.",
        f"  Its files match their checksums: {FAILS if edited else 'holds'}",
        *(f"  {each.claim}: {each.outcome} ({each.detail})" for each in checks),
        "Not checked: that the model and the held-out predictions follow from the data, that the optimum is "
        "the best, and the other tables, the exports, the figures and the report.",
        *release.install_advice(manifest).splitlines(),
    )
    if edited or any(each.outcome == FAILS for each in checks):
        _say(f"{arguments.file} is NOT verified: it {DIFFERS} from what it stored.")
        return 1
    _say(f"{arguments.file} agrees with itself, but was not rebuilt.")
    return NOT_REBUILT


def _rebuild(arguments: argparse.Namespace, folder: Path, opened: Opened) -> int:
    study = opened.manifest["study"]
    skipped = prepare(folder, study, arguments.allow_code, opened.manifest.get("tundish"))
    environment = os.environ | {NO_OUTSIDE_CODE: "" if arguments.allow_code else "1"}
    command = [sys.executable, "-m", "tundish", "run", "--cores", arguments.cores]
    if subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL).returncode:
        _say(*_other_software(opened.manifest))
        raise TundishError(f"{arguments.file} is not verified: its study could not be rebuilt.")
    folders = folder / ARCHIVED / study, folder / "results" / study
    _say(*_account(outcomes := compare(*folders, skipped)))
    if pictures := redrawn(*folders):
        _say(
            f"Not compared: {counted(len(pictures), 'picture file')} whose bytes came out otherwise. "
            "--into keeps both sets to look at."
        )
    if skipped:
        _say(f"Not rebuilt, since they need the archive's code: {series(skipped)}. See --allow-code.")
    if (verdict := verdict_of(outcomes)) == DIFFERS:
        _say(*_other_software(opened.manifest))
    if verdict == DIFFERS or opened.edited:
        _say(f"{arguments.file} is NOT verified: it {DIFFERS}.")
        return 1
    _say(f"{arguments.file} is verified: {verdict}.")
    return 0


def _check_default_run() -> int:
    if not (default_run.RECORD / default_run.DIGESTS).is_file():
        raise TundishError(f"The record of the default run is missing from {default_run.RECORD}.")
    wanted = [Path("results", name) for name in default_run.recorded_studies()]
    if not (folders := [folder for folder in wanted if folder.is_dir()]):
        raise TundishError(
            "Give an archive. Without one, the built-in studies are checked, and ./results has neither. "
            "`tundish run` makes them in a folder that has no config.yaml."
        )
    verdicts = []
    for folder in folders:
        outcomes = list(default_run.against_record(folder))
        alike = sum(each.verdict == IDENTICAL for each in outcomes)
        verdicts.append(verdict_of(outcomes))
        _say(f"{folder.name}: {verdicts[-1]}. {alike} of {len(outcomes)} CSV files have the recorded bytes.")
        differing = [each for each in outcomes if each.verdict == DIFFERS]
        _say(*(f"  {each.file}: {each.first}" for each in differing[:MOST_NAMED]))
        _say(*[f"  and {len(differing) - MOST_NAMED} more"] * (len(differing) > MOST_NAMED))
    if absent := [folder.name for folder in wanted if folder not in folders]:
        _say(f"Not checked, since ./results lacks it: {series(absent)}.")
    if {*verdicts} != {IDENTICAL} and (other := default_run.other_packages()):
        _say(f"The record was made with other packages: {' '.join(other)}")
    return int(DIFFERS in verdicts)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.file:
        return _check_default_run()
    if arguments.into:
        arguments.into.mkdir(parents=True, exist_ok=True)
        if any(arguments.into.iterdir()):
            raise TundishError(f"{arguments.into} is not empty.")
    with tempfile.TemporaryDirectory() as scratch:
        opened = unpack(arguments.file, folder := arguments.into or Path(scratch))
        if opened.edited:
            _say(f"Changed since it was archived: {series(opened.edited)}.")
        rebuilds = arguments.rebuild or release.is_this_release(opened.manifest)
        return (_rebuild if rebuilds else _check_stored)(arguments, folder, opened)
