"""A batch's results, or a plain account of the runs that stand in their way."""

from collections.abc import Sequence
from typing import NamedTuple

from tundish.config.keys.solver import Solver
from tundish.data.snapshots import Shelved
from tundish.data.traces import ABSENT, Trace
from tundish.errors import TundishError
from tundish.runs.solver.forecast import question
from tundish.runs.solver.plan import Run
from tundish.runs.solver.progress import Progress, Survey
from tundish.runs.solver.responses import Values, read_responses

_LISTED = 40


class RunOutcome(NamedTuple):
    run: str
    state: str  # done, failed or waiting
    note: str
    values: Values

    def trace(self, name: str) -> Trace | Shelved:
        return found if isinstance(found := self.values.get(name), Trace | Shelved) else ABSENT


def _outcome(solver: Solver, run: Run, progress: Progress) -> RunOutcome:
    """A run whose output cannot be read counts as failed."""
    try:
        values = read_responses(solver, progress.folders) if progress.state == "done" else {}
    except TundishError as error:
        return RunOutcome(run.name, "failed", str(error), {})
    return RunOutcome(run.name, progress.state, progress.note, values)


def outcomes_of(solver: Solver, runs: Sequence[Run]) -> list[RunOutcome]:
    survey = Survey(solver)
    return [_outcome(solver, run, survey.of(run)) for run in runs]


def collect(study: str, solver: Solver, runs: Sequence[Run]) -> list[RunOutcome]:
    """Without a `solve` command, this first lays out a folder for each run that the user has to make."""
    survey = Survey(solver)
    if not solver.solve:
        for run in runs:
            if not survey.store.versions(survey.store.solved(run.key)):
                survey.store.hand_over(study, run)
    found = [survey.of(run) for run in runs]
    if asked := question(study, solver, found):
        raise TundishError(asked)
    for run, progress in zip(runs, found, strict=True):
        for stage, folder in zip(("solve", "extract"), progress.folders, strict=False):
            if not survey.store.is_by_hand(folder):
                survey.adopt(stage, run, folder)
    return [_outcome(solver, run, progress) for run, progress in zip(runs, found, strict=True)]


def tally(outcomes: Sequence[RunOutcome]) -> str:
    states = [outcome.state for outcome in outcomes]
    return ", ".join(f"{states.count(state)} {state}" for state in ("done", "failed", "waiting"))


def account(study: str, solver: Solver, outcomes: Sequence[RunOutcome]) -> str:
    """The runs that gave no result, failures first."""
    lacking = sorted((o for o in outcomes if o.state != "done"), key=lambda outcome: outcome.state)
    lines = [f"{study}: {tally(outcomes)}."]
    if not solver.solve and any(outcome.state == "waiting" for outcome in lacking):
        lines.append(f"Solve {solver.deck} in the folder of each waiting run, then run again.")
    lines += [f"  run {outcome.run} {outcome.state}: {outcome.note}" for outcome in lacking[:_LISTED]]
    if len(lacking) > _LISTED:
        lines.append(f"  and {len(lacking) - _LISTED} more; `tundish runs {study}` lists them all.")
    return "\n".join(lines)


def settle(
    study: str, solver: Solver, outcomes: Sequence[RunOutcome], drop: bool, searching: bool = False
) -> str:
    """Stop unless the study can go on. Returns what to tell the user if it goes on without some runs."""
    done = sum(outcome.state == "done" for outcome in outcomes)
    if done == len(outcomes):
        return ""
    text = account(study, solver, outcomes)
    # Each round follows from all runs before it, so none may come in later. A whole round may fail.
    if any(outcome.state == "waiting" for outcome in outcomes) if searching else not done:
        raise TundishError(text)
    if not drop:
        raise TundishError(f"{text}\nFinished runs are kept. To go on without these, set `missing: drop`.")
    if searching:
        return f"{text}\nThe search keeps away from these."
    return f"{text}\nGoing on without these, as `missing: drop` asks."
