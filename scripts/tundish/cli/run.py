"""Run the studies of ./config.yaml into ./results, on all cores. Only what is out of date is redone.
In a folder with no config.yaml, the two built-in studies are run.

Any further arguments go to Snakemake:
  tundish run mine                       one study
  tundish run results/mine/model.json    one file, and what it needs
  tundish run --cores 4                  fewer cores
  tundish run --dry-run                  show what would be done
  tundish run --profile slurm            submit to a SLURM cluster
  tundish run --verbose                  show all of Snakemake's output
"""

from __future__ import annotations

import argparse
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tundish.cli.progress import ProgressLine
from tundish.common.locations import WORKFLOW
from tundish.errors import TundishError

if TYPE_CHECKING:
    from tundish.config.keys import Study

# With these the user wants to read what Snakemake itself prints. The first kind changes no result.
ONLY_LOOKS = re.compile(
    r"-[a-z]*[nlS][a-z]*|--(dry-?run|summary|detailed-summary|list.*|lint|dag|rulegraph|filegraph|version)(=.*)?"
)
OWN_OUTPUT = re.compile(
    r"-[a-z]*p[a-z]*|--(verbose|printshellcmds|report|unlock|touch|cleanup.*|delete.*|conda-create-envs-only)(=.*)?"
)
CHOOSES_CORES = re.compile(r"-[cj](\d+|all)?|--(cores|jobs|profile|executor)(=.*)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs="*", metavar="ARGUMENT", help="targets and options for Snakemake")


def _studies(words: Sequence[str]) -> tuple[dict[str, Study], list[str]]:
    """The studies of ./config.yaml or the built-in ones, checked now, and the words that select them."""
    from tundish.config.file import read_config
    from tundish.config.studies import load_config

    if any(word.startswith("--configfile") for word in words):
        return {}, []
    if not Path("config.yaml").exists():
        print("There is no config.yaml here, so the built-in studies are used.", file=sys.stderr)
        return load_config(read_config(WORKFLOW / "config.yaml")).studies, []
    studies = load_config(read_config("config.yaml")).studies
    for name, study in studies.items():
        for file in study.table_files:
            if not study.factors and not Path(file).is_file():
                raise TundishError(f"In the config, at studies.{name}.table: there is no file {file}.")
    return studies, ["--configfile", "config.yaml"]


def _with_shipped_profile(words: Sequence[str]) -> list[str]:
    """`--profile slurm` means the one that comes with Tundish, unless a folder here has that name."""
    shipped = {"slurm": str(WORKFLOW / "profiles" / "slurm")} if not Path("slurm").is_dir() else {}
    return [
        shipped.get(word, word) if words[k - 1 : k] == ["--profile"] else word for k, word in enumerate(words)
    ]


def _use_a_writable_cache() -> None:
    """Snakemake stops if it cannot write to the user's cache folder, as with a read-only home."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if not os.access(next(folder for folder in (cache, *cache.parents) if folder.exists()), os.W_OK):
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake", "cache").resolve())


def _print_summaries(studies: dict[str, Study], words: Sequence[str]) -> None:
    """Of the studies that were asked for whole; another's may be out of date."""
    targets = [
        word for word in words if word in studies or word.startswith("results/") or word.endswith("_pilot")
    ]
    for summary in sorted(Path("results").glob("*/summary.txt")):
        name, report = summary.parent.name, summary.with_name("report.html")
        if (name in targets or str(report) in targets or not targets) and (name in studies or not studies):
            lines = [*summary.read_text(encoding="utf-8").splitlines(), f"Report: {report}"]
            print(f"\n{name}", *lines, f"Model:  {summary.with_name('model.json')}", sep="\n  ")


def _follow(command: list[str], progress: ProgressLine | None) -> int:
    output = subprocess.PIPE if progress else None
    signals: list[int] = []
    with subprocess.Popen(command, stdout=output, stderr=output and subprocess.STDOUT) as snakemake:

        def on_signal(number: int, _: object) -> None:
            """Ctrl-C reaches Snakemake by itself. Either way, stay until it has cleaned up."""
            signals.append(number)
            if number != signal.SIGINT:
                snakemake.send_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, on_signal)
        signal.signal(signal.SIGTERM, on_signal)
        for line in snakemake.stdout or []:
            assert progress
            progress.read(line.decode(errors="replace").rstrip())
    interrupted = bool(signals and snakemake.returncode)
    if snakemake.returncode < 0 and not interrupted:
        raise TundishError(f"Snakemake was killed (signal {-snakemake.returncode}). Run again to resume.")
    if progress or interrupted:
        (progress or ProgressLine()).finish(snakemake.returncode, interrupted)
    return 130 if interrupted else snakemake.returncode


def run(arguments: argparse.Namespace) -> int:
    if sys.platform == "win32":
        raise TundishError(
            "`run` needs Linux or macOS. On Windows, install Tundish inside WSL and run it there."
        )
    from tundish.runs.solver.project_tree import (
        announce_call,  # here, so that `tundish --help` starts at once
    )

    words = _with_shipped_profile(arguments.arguments)
    studies, config = _studies(words)
    _use_a_writable_cache()
    announce_call()
    cores = [] if any(map(CHOOSES_CORES.fullmatch, words)) else ["--cores", "all"]
    # These go first, and end on an option with one value, so that they swallow none of the user's words.
    start = [*config, *cores, "--snakefile", str(WORKFLOW / "Snakefile")]
    if any(map(ONLY_LOOKS.fullmatch, words)):
        return _follow([sys.executable, "-m", "snakemake", *start, *words], None)
    driver = [sys.executable, "-m", "tundish.cli.driver"]
    if any(map(OWN_OUTPUT.fullmatch, words)):
        return _follow([*driver, *start, *words], None)
    if not (code := _follow([*driver, "--logger", "tundish", *start, *words], ProgressLine())):
        _print_summaries(studies, words)
    return code
