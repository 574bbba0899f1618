# The recommended model, and its nested validation.


include: "inputs/model.smk"


rule fit_model:
    """Fit the recommended model to all rows."""
    input:
        dataset=modelled_dataset,
        folds=modelled_folds,
        calibration=calibration_of,
    output:
        MODEL,
    log:
        "results/{study}/logs/fit_model.log",
    wildcard_constraints:
        study=studies_with(lambda study: not study.fields),
    priority: 1  # a chain of small jobs waits for it, and can then run beside the folds
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 30, per_input_mb=100),
    params:
        **step("fit_model", *MODEL_SETTINGS),
    script:
        "../scripts/steps/fit_model.py"


use rule fit_model as fit_field_model with:
    output:
        MODEL,
        "results/{study}/model.arrays.npz",
    wildcard_constraints:
        study=studies_with("fields"),


rule validate:
    """Build the recommended model and the baselines from nothing in some folds, and predict those folds."""
    input:
        dataset=modelled_dataset,
        folds=modelled_folds,
    output:
        "results/{study}/work/folds/validation.{scheme}.{span}.npz",
    log:
        "results/{study}/logs/validate.{scheme}.{span}.log",
    wildcard_constraints:
        scheme=r"row|group|later|level\d+",
    priority: 1  # the longest jobs go first
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 60, per_input_mb=100),
    params:
        **step("validate", *MODEL_SETTINGS, "network", "validation", reaches=own_and_baseline_trainers),
    script:
        "../scripts/steps/validate.py"


rule score_validation:
    """Score every model on the same folds."""
    input:
        unpack(validated_folds),
        dataset=modelled_dataset,
        folds=modelled_folds,
        model=MODEL,
    output:
        scores=VALIDATION,
        predictions="results/{study}/validation_predictions.csv",
    log:
        "results/{study}/logs/score_validation.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("score_validation"),
    script:
        "../scripts/steps/score_validation.py"


rule explain_fields:
    """List the held-out points of every field, and work out what the report draws of it."""
    input:
        unpack(validated_folds),
        dataset=modelled_dataset,
        folds=modelled_folds,
        model=MODEL,
    output:
        points="results/{study}/validation_fields.csv",
        views="results/{study}/work/field_views.npz",
    log:
        "results/{study}/logs/explain_fields.log",
    wildcard_constraints:
        study=studies_with("fields"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20, per_input_mb=100),
    params:
        **step("explain_fields", *MODEL_SETTINGS, *FACTORS, "validation"),
    script:
        "../scripts/steps/explain_fields.py"


rule gather_curves:
    """List the held-out points of every curve."""
    input:
        unpack(validated_folds),
        dataset=modelled_dataset,
        folds=modelled_folds,
    output:
        "results/{study}/validation_curves.csv",
    log:
        "results/{study}/logs/gather_curves.log",
    wildcard_constraints:
        study=studies_with("curves"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("gather_curves"),
    script:
        "../scripts/steps/gather_curves.py"
