# Folds, and the experiments on one network recipe: node sweep, input subsets, comparisons.


include: "inputs/train.smk"


wildcard_constraints:
    experiment=r"sweep|subsets|comparison_\w+",
    span=r"\d+-\d+",


checkpoint find_folds:
    """Decide which rows are held out together. The number of training jobs follows from it."""
    input:
        dataset=DATASET,
    output:
        FOLDS,
    log:
        "results/{study}/logs/find_folds.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("find_folds", "group", "always_train"),
        wants_curves=lambda wildcards: wants_curves(study_of(wildcards)),
    script:
        "../scripts/steps/find_folds.py"


rule train:
    """Train an experiment on some of its folds, but for the networks that an earlier one has."""
    input:
        dataset=DATASET,
        folds=FOLDS,
    output:
        "results/{study}/work/folds/{experiment}.{span}.npz",
    log:
        "results/{study}/logs/train.{experiment}.{span}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(400, 15, per_input_mb=100),
    params:
        **step("train", "seed", reaches=experiments_trainers),
        experiment=lambda wildcards: [share_of(wildcards).own],
    script:
        "../scripts/steps/train.py"


rule score_experiment:
    """Gather an experiment's held-out predictions, and score them."""
    input:
        unpack(trained_folds),
        dataset=DATASET,
    output:
        predictions="results/{study}/{experiment}/predictions.csv",
        scores="results/{study}/{experiment}/scores.csv",
    log:
        "results/{study}/logs/score_experiment.{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("score_experiment"),
        experiment=lambda wildcards: [experiment_of(wildcards), share_of(wildcards)],
    script:
        "../scripts/steps/score_experiment.py"


rule judge_sweep:
    """The sizes that meet the error criteria, or the fewest inputs that suffice."""
    input:
        "results/{study}/{experiment}/scores.csv",
    output:
        "results/{study}/{experiment}/summary.csv",
    log:
        "results/{study}/logs/judge_sweep.{experiment}.log",
    wildcard_constraints:
        experiment="sweep|subsets",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("judge_sweep", "sweep"),
    script:
        "../scripts/steps/judge_sweep.py"


rule guideline:
    """A designed study's PF, and the hidden nodes that a published guideline suggests for it."""
    input:
        "results/{study}/anova.csv",
    output:
        "results/{study}/guideline.csv",
    log:
        "results/{study}/logs/guideline.log",
    wildcard_constraints:
        study=studies_with("factors"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("guideline", "inputs"),
    script:
        "../scripts/steps/guideline.py"
