# The inputs and parameters of the rules in train.smk.

from tundish.config.batches import NEW_SETTING, spans
from tundish.files import read_json

FOLDS_PER_TRAINING_JOB = 32


def unit_counts(wildcards):
    """By scheme, the number of rows or groups that can be held out. The last scheme is the headline."""
    path = checkpoints.find_folds.get(study=wildcards.study).output[0]
    try:
        return read_json(path)["counts"]
    except (ValueError, LookupError):
        return {"row": 1}  # the job that reads it says what is wrong more plainly


def wants_curves(wildcards):
    return any(experiment["test"] == "group" for experiment in study_of(wildcards)["experiments"].values())


def experiment_of(wildcards):
    return study_of(wildcards)["experiments"][wildcards.experiment]


def trainer_files(recipes):
    return sorted({f"trainers/{recipe['trainer']}.py" for recipe in recipes})


def training_code(wildcards):
    return code_hash("train", *trainer_files(s["recipe"] for s in experiment_of(wildcards)["settings"]))


def trained_folds(wildcards):
    test, counts = experiment_of(wildcards)["test"], unit_counts(wildcards)
    test = list(counts)[-1] if test == NEW_SETTING else test
    folds = counts.get(test, 1) if isinstance(test, str) else 1
    return [
        f"results/{wildcards.study}/work/folds/{wildcards.experiment}.{span}.npz"
        for span in spans(folds, CONFIG.get("folds_per_job", FOLDS_PER_TRAINING_JOB))
    ]
