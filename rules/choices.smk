# What the errors depend on: the experiments again, under each alternative of the study's open choices.


include: "inputs/choices.smk"


rule try_alternative:
    """Rerun the experiments that one alternative affects."""
    input:
        dataset=lambda wildcards: DATASET.format(study=alternative_of(wildcards).data),
        folds=lambda wildcards: FOLDS.format(study=alternative_of(wildcards).data),
    output:
        "results/{study}/work/alternatives/{number}.csv",
    log:
        "results/{study}/logs/try_alternative.{number}.log",
    wildcard_constraints:
        number=r"\d+",
    conda:
        ENVIRONMENT
    resources:
        **needs(400, 120, per_input_mb=100),
    params:
        **step("try_alternative", "seed", reaches=alternatives_trainers),
        alternative=lambda wildcards: [alternative_of(wildcards)._replace(choice="", label="")],
        folds=lambda wildcards: study_of(wildcards).open_choices.folds,
    script:
        "../scripts/steps/try_alternative.py"


rule gather_choices:
    """Set their errors side by side. A paper reads the table even if it is empty."""
    input:
        unpack(alternative_files),
    output:
        "results/{study}/work/choices.csv",
    log:
        "results/{study}/logs/gather_choices.log",
    wildcard_constraints:
        study=studies_with(lambda study: study.alternatives or study.paper),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("gather_choices", "alternatives"),
    script:
        "../scripts/steps/gather_choices.py"
