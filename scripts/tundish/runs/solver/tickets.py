"""Asking Snakemake for the solver jobs that the store calls for, and for no others.

The store is no rule's output, so a job's output is a ticket: a file named <run>.<key>.<number>. A run that
needs work asks for a number that is not yet on disk. Any other run asks for its last ticket, if it has one,
so the list stays the same once the jobs are over, and Snakemake sees no reason to redo what follows.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tundish.config.keys.solver import Solver
from tundish.errors import TundishError
from tundish.runs.solver.plan import Run, as_file_name
from tundish.runs.solver.progress import Survey

TICKET = r"[\w-]+\.[0-9a-f]{16}\.\d+"


def tickets(solver: Solver, runs: Iterable[Run], folder: Path, retry_failed: bool) -> list[str]:
    used: dict[str, int] = defaultdict(int)
    for ticket in folder.glob("[!.]*.*.*"):
        stem, _, digits = ticket.name.rpartition(".")
        used[stem] = max(used[stem], int(digits) if digits.isdecimal() else 0)
    survey, wanted = Survey(solver), []
    first: dict[str, Run] = {}
    for run in runs:
        first.setdefault(run.key, run)  # runs with the same deck share one solve
    found = [survey.of(run) for run in first.values()]
    in_doubt = any(progress.in_doubt for progress in found)  # collect_runs asks about it
    for run, progress in zip(first.values(), found, strict=True):
        stem = f"{as_file_name(run.name)}.{run.key}"
        needs_job = not in_doubt and progress.goal is not None and (retry_failed or not progress.given_up)
        if number := used[stem] + needs_job:
            wanted.append(str(folder / f"{stem}.{number}"))
    return wanted


def run_on(ticket: str, runs: Iterable[Run]) -> Run:
    for run in runs:
        if run.key == ticket.split(".")[1]:
            return run
    raise TundishError("The decks were rewritten while this job waited. Run again.")
