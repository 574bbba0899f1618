"""A search's rounds, as far as the Snakefile must know them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from tundish.common.files import read_json, write_json
from tundish.config.keys import Study
from tundish.doe.factors import factors_of
from tundish.doe.fidelity import refined_counts
from tundish.doe.layout import planned_count
from tundish.doe.refinement import extra_runs_of
from tundish.errors import TundishError
from tundish.runs.solver.project_tree import digest_of

# The keys of `optimise` that a search's choices follow from. A larger budget makes no round again.
AIMS = ("objectives", "expressions", "limits", "catalogue", "for_each")


def budget_by_round(study: Study, batch: str) -> int:
    """The most runs that there may be after a round. A larger budget leaves it alone for the early ones."""
    assert study.optimise and study.optimise.budget
    factors, added = factors_of(study), 0
    with suppress(TundishError):  # the job that writes the design says why
        added = sum(1 for _ in extra_runs_of(study))
    added += sum(refined_counts(study)) if study.fidelity else 0
    searched = int(batch.removeprefix("round")) * study.optimise.runs_per_round
    return min(study.optimise.budget, planned_count(factors, study.design) + added + searched)


def round_file(study: str, number: int) -> Path:
    return Path("results", study, "work", f"round{number}_runs.csv")


def is_empty(runs: Path) -> bool:
    """A search ends with a round that has no runs."""
    return runs.is_file() and runs.read_bytes().count(b"\n") == 1


def rounds_made(study: Study) -> Iterator[str]:
    for number in count(1):
        if not study.searches or not (runs := round_file(study.name, number)).is_file() or is_empty(runs):
            return
        yield f"round{number}"


def keeps_history(study: Study) -> bool:
    """A paper's simulator has no store, and its runs cost next to nothing."""
    stores_runs = study.solver is not None or bool(study.simulator and study.simulator.function)
    return study.searches and stores_runs and not study.recorded


def history_file(study: str) -> Path:
    return Path("searched", f"{study}.csv")


def history_mark(study: str) -> Path:
    return Path("results", study, "work", "history.json")


def history_edition(study: str) -> int:
    """A rule's parameter. It rises when the user replaces the history, and not when a search adds to it."""
    if not history_mark(study).exists():
        return 0
    edition, digest = read_json(history_mark(study))
    return edition + (digest != digest_of(history_file(study)))


def mark_history(study: str, edition: int | None = None) -> None:
    """As the workflow has left it."""
    if edition is None:
        edition = read_json(history_mark(study))[0] if history_mark(study).exists() else 0
    write_json(history_mark(study), [edition, digest_of(history_file(study))])
