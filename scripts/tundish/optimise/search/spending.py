"""For a dry run: how many solves a study would make, to the end of its budget."""

import math

from tundish.common.wording import counted, series
from tundish.config.keys import Study
from tundish.doe.fidelity import level_costs, level_name
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from tundish.optimise.search.history import History
from tundish.optimise.search.rounds import MOST_CHEAP
from tundish.optimise.search.schedule import keeps_history
from tundish.runs.functions.batch import repeats_in
from tundish.runs.functions.function_runs import FunctionRuns, call_key
from tundish.runs.solver.preview import preview


def _of_function(study: Study) -> tuple[int, str, bool]:
    assert study.simulator
    runs, design = FunctionRuns(study.simulator), plan_design(study)[list(study.factors)]
    stored, rows = runs.stored(), zip(design.to_dict("records"), repeats_in(design), strict=True)
    keys = [call_key(row | study.simulator.properties, repeat) for row, repeat in rows]
    runs.refuse_doubts(stored, coming := [key for key in keys if key not in stored.runs])
    stale = [stored.outdated[key] for key in coming if key in stored.outdated]
    text = (
        f"{counted(len(coming), 'call')} of the function to come, and {len(keys) - len(coming)} in the store."
    )
    if edited := sorted({name for run in stale for name in run.edited}):
        text += f" That is because {series(edited, 8)} changed."
    return len(coming), f"{study.name}: {text}", True


def _of_search(study: Study, is_known: bool) -> tuple[int, str]:
    assert study.optimise and study.optimise.budget
    design, history = plan_design(study), History(study)
    by_script = bool(study.solver and study.solver.script)
    again = history.recall(design, "", write=not by_script) if is_known else len(history.in_use)
    new = max(study.optimise.budget - len(design) - len(history.in_use), 0)
    weighed = ""
    if fidelity := study.fidelity:
        costs, levels = (
            level_costs(study),
            [*design[fidelity.input], *(row[fidelity.input] for row in history.in_use)],
        )
        left = max(study.optimise.budget - sum(costs.get(level_name(level), 0) for level in levels), 0)
        new = min(int(left / min(costs.values())), (MOST_CHEAP + 1) * math.ceil(left)) * (left >= 1)
        weighed = (
            f", of which at most {int(left + 1e-9)} new ones have {fidelity.input} at {fidelity.best}"
            * bool(new)
        )
    text = " The search then makes " + (f"up to {counted(again + new, 'run')}" if again + new else "no run")
    text += weighed
    if kept := len(history.in_use) - again:
        text += f", beside {kept} that it has finished"
    return again + new, f"{text}."


def solves_of_dry_run(study: Study) -> str:
    try:
        total, text, is_known = preview(study, study.solver) if study.solver else _of_function(study)
        design = total
        if keeps_history(study):
            searched, sentence = _of_search(study, is_known)
            total, text = total + searched, text + sentence
    except TundishError as error:
        return f"{study.name}: the number of solves cannot be known yet. {error}"
    cases = math.prod(map(len, study.optimise.for_each.values())) if study.optimise else 0
    if study.checks_proposals and (wanted := study.optimise):
        total += (checks := cases * (wanted.proposals if len(wanted.objectives) > 1 else 1))
        text += f" Up to {counted(checks, 'run')} then check the optimum."
    if checks := study.window_runs * (1 if study.window.about else cases):
        total, text = total + checks, f"{text} Up to {counted(checks, 'run')} check the operating window."
    text += f" That is at most {counted(total, 'solve')} in all." * (total > design)
    return text + " A run for each measured experiment confirms the calibration." * study.confirms_calibration
