"""`tundish runs`: which of an outside solver's runs are done, failed or waiting."""

import argparse
from pathlib import Path

from tundish.config.file import read_config
from tundish.config.keys import Study
from tundish.config.studies import load_config
from tundish.errors import TundishError, nearest_hint
from tundish.optimise.search.schedule import rounds_made
from tundish.runs.solver.collection import outcomes_of, tally
from tundish.runs.solver.folders import folder_outcomes, folder_table
from tundish.runs.solver.plan import read_plan
from tundish.runs.solver.preview import planned_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", nargs="?", help="one study; by default, all that have a solver")
    parser.add_argument("--configfile", type=Path, default=Path("config.yaml"), help="default: ./config.yaml")


def _studies(path: Path, wanted: str | None) -> dict[str, Study]:
    every = load_config(read_config(path)).studies
    studies = {name: study for name, study in every.items() if study.solver}
    if not studies:
        raise TundishError(f"No study in {path} has a `solver`.")
    if wanted is not None and wanted not in studies:
        raise TundishError(f"{wanted!r} is not a study with a `solver`. {nearest_hint(wanted, studies)}")
    return studies if wanted is None else {wanted: studies[wanted]}


def run(arguments: argparse.Namespace) -> int:
    for name, study in _studies(arguments.configfile, arguments.study).items():
        solver = study.solver
        assert solver
        if solver.folders:
            batches = {name: folder_outcomes(study, solver, folder_table(study, solver))}
        else:  # the decks are written afresh, so that the list follows the config and not the last run
            batches = {name: outcomes_of(solver, planned_runs(study, solver))}
        later = {"check": "checks of the optimum"} if study.checks_proposals else {}
        later |= {"window": "checks of the window"} if study.window_runs else {}
        for batch, title in (later | {b: b.replace("round", "round ") for b in rounds_made(study)}).items():
            if (plan := Path("results", name, "work", f"{batch}_plan.json")).exists():
                batches[f"{name}, {title}"] = outcomes_of(solver, read_plan(plan))
        for title, outcomes in batches.items():
            width = max((len(outcome.run) for outcome in outcomes), default=0)
            print(f"{title}: {tally(outcomes)}")
            for outcome in outcomes:
                print(f"  run {outcome.run:>{width}}  {outcome.state:<7}  {outcome.note}")
    return 0
