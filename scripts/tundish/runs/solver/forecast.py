"""What a call is about to spend, said before any solve."""

import json
from collections.abc import Sequence
from pathlib import Path

from tundish.config.keys.solver import Solver
from tundish.runs.solver.plan import Run
from tundish.runs.solver.progress import Progress, Survey
from tundish.runs.solver.reads import ask_about


def question(study: str, solver: Solver, found: Sequence[Progress]) -> str:
    """Empty unless something has changed for stored runs, which only the user can judge."""
    asked = [progress.other_command for progress in found if progress.other_command]
    if not asked:
        doubted = sorted({name for progress in found for name in progress.doubted})
        return f"{study}: {ask_about(doubted, '`solve`', 'solver')}" if doubted else ""
    earlier = list(dict.fromkeys(asked))
    stores = (f"{solver.store}-{number}" for number in range(2, 10_000))
    fresh = next(store for store in stores if not Path(store).exists())
    return "\n".join(
        [
            f"{study}: {len(asked)} stored run(s) were solved by another command, so nothing is solved now.",
            *(f"  then: {command}" for command in earlier),
            f"  now:  {solver.solve}",
            "If the model is the same, keep them with this line under `solver`:",
            f"  same_model_as: {json.dumps([*solver.same_model_as, *earlier], ensure_ascii=False)}",
            "If it is another model, solve it afresh with this one. The stored runs stay where they are:",
            f"  store: {json.dumps(fresh, ensure_ascii=False)}",
        ]
    )


def solves_to_come(study: str, solver: Solver, runs: Sequence[Run], retry_failed: bool) -> tuple[int, str]:
    """Their number, and the same in words."""
    found = list(map(Survey(solver).of, {run.key: run for run in runs}.values()))
    if asked := question(study, solver, found):
        return 0, asked
    if not solver.solve:
        waiting = sum(not progress.folders for progress in found)
        return 0, f"{study}: {waiting} of {len(found)} runs are still to be solved by hand."
    coming = [p for p in found if p.needs_solve and (retry_failed or not p.given_up)]
    stored = sum(bool(progress.folders) or progress.recoverable for progress in found)
    text = f"{study}: {len(coming)} solve{'s' * (len(coming) != 1)} to come, and {stored} in the store."
    if edited := sorted({path for progress in coming for path in progress.edited}):
        again = sum(bool(progress.edited) for progress in coming)
        text += f" {again} are solved again, because {', '.join(edited)} changed."
    return len(coming), text
