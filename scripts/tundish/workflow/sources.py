"""The user's files that a study is made from."""

from tundish.config.keys import Study
from tundish.runs.functions.finding import function_file
from tundish.runs.solver.plan import deck_sources


def users_files(study: Study) -> list[str]:
    decks = deck_sources(study.solver) if study.solver and study.source == "solver" else []
    functions = [
        function_file(model) for model in (study.simulator, study.physics) if model and model.function
    ]
    measured = study.calibrate and study.calibrate.measured
    return [str(file) for file in (study.table, *study.extra_runs, measured, *decks, *functions) if file]
