# The inputs and parameters of the rules in train.smk.

from tundish.common.files import read_json
from tundish.config.keys.training import NEW_SETTING
from tundish.validation.sharing import shares_of

FOLDS_PER_TRAINING_JOB = 32


def unit_counts(wildcards):
    """By scheme, the number of rows or groups that can be held out. The last scheme is the headline."""
    path = checkpoints.find_folds.get(study=wildcards.study).output[0]
    try:
        return read_json(path)["counts"]
    except (ValueError, LookupError):
        return {"row": 1}  # the job that reads it says what is wrong more plainly


def fold_files(study, name, folds, per_job):
    """One for each job, which is named after its first and its last fold."""
    per_job = CONFIG.folds_per_job or per_job
    spans = [f"{first}-{min(first + per_job, folds) - 1}" for first in range(0, folds, per_job)]
    return [f"results/{study}/work/folds/{name}.{span}.npz" for span in spans]


def experiment_of(wildcards):
    return study_of(wildcards).experiments[wildcards.experiment]


@cache
def shares_in(study):
    return shares_of(STUDIES[study].experiments)


def share_of(wildcards):
    return shares_in(wildcards.study)[wildcards.experiment]


def trainer_files(trainers):
    return sorted({f"fitting/trainers/{trainer}.py" for trainer in trainers})


def experiments_trainers(wildcards):
    return trainer_files(setting.recipe.trainer for setting in experiment_of(wildcards).settings)


def trained_folds(wildcards):
    test, counts = experiment_of(wildcards).test, unit_counts(wildcards)
    test = list(counts)[-1] if test == NEW_SETTING else test
    folds = counts.get(test, 1) if isinstance(test, str) else 1
    return {
        name: fold_files(wildcards.study, name, folds, FOLDS_PER_TRAINING_JOB)
        for name in share_of(wildcards).trainers
    }
