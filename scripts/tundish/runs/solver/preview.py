"""A study's runs as the config has them now, without running the workflow."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from tundish.config.keys import Study
from tundish.config.keys.solver import Solver
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from tundish.runs.solver.decks import deck_values, write_decks
from tundish.runs.solver.forecast import solves_to_come
from tundish.runs.solver.leaving import leaving_runs
from tundish.runs.solver.plan import Run, deck_sources, read_plan
from tundish.runs.solver.reads import script_ledger


def _rows(study: Study) -> list[dict[str, Any]]:
    return plan_design(study)[["run", *study.factors]].astype({"run": str}).to_dict("records")


def planned_runs(study: Study, solver: Solver) -> list[Run]:
    with tempfile.TemporaryDirectory() as scratch:
        return write_decks(solver, _rows(study), Path(scratch))


def _last_plan_if_current(study: Study, solver: Solver) -> list[Run]:
    plan = Path("results", study.name, "work", "design_plan.json")
    values = [deck_values(row.pop("run"), row, solver.expressions) for row in _rows(study)]
    with suppress(OSError, TundishError):
        runs = read_plan(plan)
        unedited = all(file.stat().st_ctime_ns < plan.stat().st_mtime_ns for file in deck_sources(solver))
        unedited &= script_ledger(study.name).is_as_last_seen()
        if unedited and [run.values for run in runs] == values and solver.deck in runs[0].digests:
            return runs
    return []


def preview(study: Study, solver: Solver) -> tuple[int, str, bool]:
    """The design's solves at most, the same in words, and whether the decks are known.

    It is for a dry run, which must not start the user's script.
    """
    name = study.name
    runs = planned_runs(study, solver) if solver.template else _last_plan_if_current(study, solver)
    if not runs:
        most = len(_rows(study))
        text = (
            f"{name}: the number of solves cannot be known yet, since {solver.script} has to write the decks "
            f"first (`tundish runs {name}` finds out). The design needs at most {most}."
        )
        return most, text, False
    count, text = solves_to_come(name, solver, runs, study.missing == "stop")
    if solver.template and (leaving := len(leaving_runs(study, solver, runs))):
        text += f" {leaving} finished run(s) would leave the dataset, so a real call stops first."
    return count, text, True
