# The inputs and parameters of the rules in model.smk and questions.smk.

from tundish.common import costs

FOLDS_PER_VALIDATION_JOB = 5
QUICK_FITS_PER_JOB = 120  # a few seconds. The folds of a small table share their trials within a job
MODEL_SETTINGS = ("seed", "bounds", "monotone", "physics", "fidelity")


def own_trainer(wildcards):
    network = study_of(wildcards).network
    return trainer_files([network.trainer] if network else [])


def own_and_baseline_trainers(wildcards):
    return [*own_trainer(wildcards), *trainer_files(["trainlm"])]


def calibration_of(wildcards):
    return f"results/{wildcards.study}/work/calibration.json" if study_of(wildcards).physics else []


def validated_folds(wildcards):
    study, counts = study_of(wildcards), unit_counts(wildcards)
    quick = (
        list(counts) == ["row"] and counts["row"] <= costs.ONE_BY_ONE and not (study.physics or study.curves)
    )
    per_job = max(quick * QUICK_FITS_PER_JOB // len(study.outputs), FOLDS_PER_VALIDATION_JOB)
    return {
        scheme: fold_files(study.name, f"validation.{scheme}", study.validation.fold_count(units), per_job)
        for scheme, units in counts.items()
    }


def check_of(wildcards):
    study, work = study_of(wildcards), f"results/{wildcards.study}/work"
    if study.physics and study.checks_proposals:
        return {"runs": f"{work}/check_runs.csv", "results": f"{work}/calibrated_results.csv"}
    return files_of(study.name, "check") if study.checks_proposals else {}


def optimises_on_the_model(study):
    return study.optimise and not study.searches


def proposing_slice(wildcards):
    study = study_of(wildcards)
    aims = ["optimise", "scatter", "features", "chance_of", "bounds", "responses", "table"] * (
        study.source == "table"
    )
    return [study.only("name", "seed", *FACTORS, "source", "propose", "input_limits", *aims)]
