# The inputs and parameters of the rules in choices.smk.


def alternative_of(wildcards):
    return study_of(wildcards).alternatives[int(wildcards.number)]


def alternatives_trainers(wildcards):
    experiments = alternative_of(wildcards).experiments.values()
    return trainer_files(setting.recipe.trainer for each in experiments for setting in each.settings)


def alternative_files(wildcards):
    alternatives, work = study_of(wildcards).alternatives, f"results/{wildcards.study}/work"
    return {
        "trained": [
            f"{work}/alternatives/{k}.csv" for k, each in enumerate(alternatives) if each.experiments
        ],
        "validated": [VALIDATION.format(study=each.data) for each in alternatives if each.validates],
    }
