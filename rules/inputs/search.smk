# The inputs and parameters of the rules in search.smk.

from itertools import takewhile

# Without the budget, so that a larger one makes no round again.
AIMS = [f"optimise.{key}" for key in ("objectives", "expressions", "limits", "catalogue", "for_each")]
SEARCHED = ("seed", *BATCH, *AIMS, "scatter", "scatter_at")
MADE = "results/{study}/work/search.npz"


def batch_files(study, rounds):
    batches = [files_of(study, batch) for batch in ("design", *rounds)]
    return {"planned": DATASET.format(study=study)} | {
        key: [own[key] for own in batches] for key in batches[0]
    }


def rounds_before(wildcards):
    return takewhile(wildcards.batch.__ne__, ROUNDS[wildcards.study])


def search_files(wildcards):
    """Up to the first round without runs. Each is known only once those before it are solved."""
    rounds, empty = [], []
    for batch in ROUNDS[wildcards.study]:
        runs = checkpoints.propose_round.get(study=wildcards.study, batch=batch).output[0]
        if Path(runs).is_file() and Path(runs).read_bytes().count(b"\n") == 1:
            empty.append(runs)
            break
        if study_of(wildcards).has_decks:
            # On resuming, Snakemake follows a chain of finished checkpoints only if one job asks for them all.
            checkpoints.write_decks.get(study=wildcards.study, batch=batch)
        rounds.append(batch)
    return batch_files(wildcards.study, rounds) | {"empty": empty}


def scatter_inputs(wildcards):
    study = study_of(wildcards)
    files = {"made": MADE} if study.searches else {"model": MODEL}
    files |= {"optimum": "results/{study}/optimum.csv"} if study.optimise else {}
    return {name: file.format(study=study.name) for name, file in files.items()}
