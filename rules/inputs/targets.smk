# Every file of a study, as it follows from the rules.
#
# Snakemake does not rebuild a missing file while those made from it exist. A job that failed after an edit
# would then leave an old report looking up to date. So a study's target asks for all its stages.

from itertools import product
from types import SimpleNamespace

from tundish.doe.earlier import keep_earlier_design
from tundish.workflow.head_start import start_compiling
from tundish.workflow.own_files import remove_stale
from tundish.optimise.search.schedule import rounds_made
from tundish.runs.solver.store import Store


def study_files(study, rounds=()):
    """The outputs of every rule that serves the study, but for those of single jobs among many."""
    batches = [] if study.table else ["design", "check"] if study.checks_proposals else ["design"]
    batches += ["confirm"] * study.confirms_calibration + ["window"] * bool(study.window_runs)
    values = {"study": [study.name], "experiment": study.experiments, "batch": [*batches, *rounds]}
    files = set()
    for stage in workflow.rules:
        fillings = product(*(values.get(name, []) for name in stage.wildcard_names))
        for output, chosen in product(stage.output, fillings):
            filled = dict(zip(stage.wildcard_names, chosen))
            file = re.sub(r"\{(\w+)(,[^}]*)?\}", lambda wildcard: filled[wildcard[1]], str(output))
            if filled and stage.is_producer(file):
                files.add(file)
    return files


def all_folds(study):
    experiments = [SimpleNamespace(study=study.name, experiment=name) for name in study.experiments]
    trained = [files for each in experiments for files in trained_folds(each).values()]
    validated = validated_folds(SimpleNamespace(study=study.name)).values()
    return [file for files in (*trained, *validated) for file in files]


def all_rounds(study):
    return search_files(SimpleNamespace(study=study.name))["results"] if study.searches else []


def study_targets(study):
    tried = alternative_files(SimpleNamespace(study=study.name)).values()
    return [
        *sorted(study_files(study).union(*tried)),
        lambda _: all_folds(study),
        lambda _: all_rounds(study),
    ]


def tidy_results(study):
    """Before any job: keep the design that may be replaced, and remove results that are no longer asked for."""
    remembered = study.source == "solver" and Store(study.solver.store).design(study.name).exists()
    if study.factors and (study.solver or study.table) and not (remembered or study.recorded):
        keep_earlier_design(study.name)
    remove_stale(Path("results", study.name), study_files(study, [*rounds_made(study)]))
