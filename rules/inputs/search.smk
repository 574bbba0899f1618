# The inputs and parameters of the rules in search.smk.

from itertools import count

from tundish.optimise.search.schedule import AIMS, budget_by_round, history_edition, is_empty, keeps_history

SEARCHED = ("seed", *BATCH, *(f"optimise.{key}" for key in AIMS), "scatter", "scatter_at")
PROPOSED = (*SEARCHED, "optimise.runs_per_round", "recorded")
MADE = "results/{study}/work/search.npz"
RECALLED = "results/{study}/work/recalled.txt"

# These hold for the length of a run.
edition_of_history = cache(history_edition)


@cache
def budget_after(study, batch):
    return budget_by_round(STUDIES[study], batch)


def batch_files(study, rounds):
    batches = [files_of(study, batch) for batch in ("design", *rounds)]
    return {"dataset": DATASET} | {key: [own[key] for own in batches] for key in batches[0]}


def round_inputs(wildcards):
    before = [f"round{number}" for number in range(1, int(wildcards.batch.removeprefix("round")))]
    recalled = RECALLED if keeps_history(study_of(wildcards)) else []
    return batch_files(wildcards.study, before) | {"recalled": recalled}


def search_files(wildcards):
    """Up to the first round without runs. Each is known only once those before it are solved."""
    rounds = []
    for batch in (f"round{number}" for number in count(1)):
        runs = checkpoints.propose_round.get(study=wildcards.study, batch=batch).output[0]
        if is_empty(Path(runs)) or not Path(runs).exists():
            return batch_files(wildcards.study, rounds) | {"empty": [runs]}
        if study_of(wildcards).has_decks:
            # On resuming, Snakemake follows a chain of finished checkpoints only if one job asks for them all.
            checkpoints.write_decks.get(study=wildcards.study, batch=batch)
        rounds.append(batch)


def scatter_inputs(wildcards):
    study = study_of(wildcards)
    files = {"dataset": MADE} if study.searches else {"dataset": DATASET, "model": MODEL}
    files |= {"optimum": "results/{study}/optimum.csv"} if study.optimise else {}
    return files | {"validation": VALIDATION}


def window_checks(wildcards):
    return files_of(wildcards.study, "window")
