# The inputs and parameters of the rules in ingest.smk.

from tundish.workflow.job import last_failure

SOURCE = ("source", "simulator", "design.seed", "design_limits", "solver.folders", "recorded")
TABLE = (
    "table",
    "further_tables",
    "sheet",
    "decimal",
    "encoding",
    "run_column",
    "run_names",
    "missing",
    "failure_codes",
    "takes_typed",
    "keeps_gaps",
    "runouts",
    "chance_of",
)
COLUMNS = (
    "replicates",
    "blocks",
    "inputs",
    "responses",
    "curves",
    "fields",
    "over",
    "features",
    "labels",
    "units",
    "bounds",
    "whole",
    "confirmed",
    "marks",
    "group",
    "always_train",
)


def ingest_inputs(wildcards):
    study, folder = study_of(wildcards), f"results/{wildcards.study}"
    files = {"design": f"{folder}/design.csv"} if study.factors else {}
    if not study.table:
        files["results"] = f"{folder}/work/design_results.csv"
        files["curves"] = f"{folder}/work/design_curves.npz"
    # Results made by hand come after the design, so their absence must not keep it from being written.
    elif not study.factors or Path(study.table).exists():
        files["table"] = declarable(study.table_files)
    if study.source == "solver" and study.has_decks:
        files["plan"] = f"{folder}/work/design_plan.json"
    return files


def ingest_slice(wildcards):
    study = study_of(wildcards)
    solver = ["solver"] if study.solved_elsewhere else []
    return [study.only("name", *SOURCE, *TABLE, *COLUMNS, *FACTORS, *solver)]


def state_of_sources(wildcards):
    """What the results come from, as far as no date shows it."""
    study, logs = study_of(wildcards), Path("results", wildcards.study, "logs")
    # Snakemake would take the last dataset for up to date once one of these has failed and left nothing.
    state = [last_failure(logs / f"{name}_design.log") for name in ("write_decks", "collect_runs")]
    if study.solved_elsewhere and not study.recorded:
        from tundish.runs.solver.folders import state_of_folders  # other studies are spared its imports

        state.append(state_of_folders(study, study.solver))
    elif isinstance(study.over, str) and not study.recorded:
        from tundish.runs.solver.folders import state_of_files

        state.append(state_of_files(study))
    return state + digests(study.table_files)
