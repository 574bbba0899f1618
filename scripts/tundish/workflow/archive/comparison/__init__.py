"""Two folders of one study's results, file by file. docs/results.md states the rule."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tundish.errors import TundishError
from tundish.report.journal.word import WORD_FILE
from tundish.runs.solver.plan import files_under
from tundish.workflow.archive.comparison import arrays, models, page, printings, tables, texts
from tundish.workflow.archive.comparison.sides import Sides

IDENTICAL, WITHIN_ROUNDING, DIFFERS = VERDICTS = "identical", "the same within rounding", "differs"
PICTURES = (".png", ".pdf")
DATASET = "work/dataset.npz"


class FileComparison(NamedTuple):
    file: str
    verdict: str
    first: str = ""  # the first difference that matters


def verdict_of(outcomes: Iterable[FileComparison]) -> str:
    """That of the worst file. Nothing to compare proves nothing."""
    return max((each.verdict for each in outcomes), key=VERDICTS.index, default=DIFFERS)


def _listed(folder: Path, skipped: Sequence[str]) -> set[str]:
    names = files_under(folder) if folder.is_dir() else {}
    return {name for name in names if not name.startswith(("work/", "logs/", "decks/", *skipped))}


def _differences(name: str, sides: Sides) -> Iterable[str] | None:
    """None if it is identical, and else those differences that matter."""
    if name == "report.html":
        return printings.copy_differences(sides) or page.differences(sides)
    claimed, trusted = sides.contents(name)
    if claimed == trusted:
        return None
    if name == DATASET:
        return arrays.differences(*sides.paths(name))
    if name.removeprefix("export/").partition(".")[0] == "network":
        sides = replace(sides, model_file="network.json")
    if name in (sides.model_file, "model.arrays.npz"):
        return models.differences(sides)
    if name in models.EXPORTS:
        return models.export_differences(name, sides)
    if name == WORD_FILE:
        return printings.word_differences(sides)
    if name.endswith(".tex"):
        return printings.latex_differences(name, sides)
    if name.endswith(".csv"):
        return tables.differences(name, sides)
    ours, theirs = (path.read_text(encoding="utf-8") for path in sides.paths(name))  # any line endings
    return texts.differences(ours, theirs, tables.shown_in(name, sides))


def _compared(name: str, sides: Sides) -> FileComparison:
    try:
        if (found := _differences(name, sides)) is None:
            return FileComparison(name, IDENTICAL)
        first = next(iter(found), "")
    except (TundishError, ValueError, OSError) as error:
        first = str(error) or "it cannot be read"
    return FileComparison(name, DIFFERS if first else WITHIN_ROUNDING, first)


def compare_files(claimed: Path, trusted: Path, names: Iterable[str]) -> list[FileComparison]:
    sides = Sides(claimed, trusted)
    return [_compared(name, sides) for name in names]


def compare(claimed: Path, trusted: Path, skipped: Sequence[str] = ()) -> list[FileComparison]:
    """Every yardstick comes from `trusted`, so `claimed` cannot widen its own. Nothing in either is run.

    Of pictures, only the names are compared. `skipped` holds the beginnings of names to pass over.
    """
    ours, theirs = _listed(claimed, skipped), _listed(trusted, skipped)
    names = sorted(name for name in ours & theirs if not name.endswith(PICTURES))
    names += [DATASET] * all((folder / DATASET).is_file() for folder in (claimed, trusted))
    return [
        *(FileComparison(name, DIFFERS, "it was not rebuilt") for name in sorted(ours - theirs)),
        *(FileComparison(name, DIFFERS, "it is missing") for name in sorted(theirs - ours)),
        *compare_files(claimed, trusted, names),
    ]


def redrawn(claimed: Path, trusted: Path) -> list[str]:
    """The pictures whose bytes differ, as a font or a version of Matplotlib is enough to make them."""
    sides, names = Sides(claimed, trusted), _listed(claimed, ()) & _listed(trusted, ())
    return sorted(name for name in names if name.endswith(PICTURES) and len({*sides.contents(name)}) > 1)
