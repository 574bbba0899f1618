# The inputs and parameters of the rules in report.smk.

from tundish.reports.sections import sections_of
from tundish.simulators.finding import function_file
from tundish.study import Study

# The exhibits are copied into these, where users keep files too.
SHARED_FOLDERS = ("tables", "figures")


def section_files(wildcards):
    study = study_of(wildcards)
    return sorted(
        {f"results/{study.name}/{file}" for part in sections_of(study) for file in part.reads(study)}
    )


def section_writers(wildcards):
    return [f"reports/{section.writer.partition('.')[0]}.py" for section in sections_of(study_of(wildcards))]


def users_files(wildcards):
    """What the study was made from, for the report to give their hashes."""
    study = study_of(wildcards)
    decks = deck_sources(study.solver) if study.source == "solver" else []
    functions = [
        function_file(model) for model in (study.simulator, study.physics) if model and model.function
    ]
    measured = study.calibrate and study.calibrate.measured
    return [str(file) for file in (study.table, *study.extra_runs, measured, *decks, *functions) if file]


def citation_of(wildcards):
    paper = wildcards.study in PAPER_FOLDERS and paper_in(PAPER_FOLDERS[wildcards.study])
    return [paper.citation, paper.doi] if paper else ["", ""]
