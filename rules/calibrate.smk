# Constants and unknown inputs from measurements, with their intervals.


include: "inputs/calibrate.smk"


rule calibrate:
    """Fit the constants of the study's `physics` to all of its table."""
    input:
        dataset=DATASET,
    output:
        "results/{study}/work/calibration.json",
    log:
        "results/{study}/logs/calibrate.log",
    wildcard_constraints:
        study=studies_with("physics"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 15),
    params:
        **step("calibrate", "physics"),
    script:
        "../scripts/steps/calibrate.py"


rule bound_constants:
    """Give those constants their intervals."""
    input:
        dataset=DATASET,
        folds=FOLDS,
        calibration=calibration_of,
    output:
        **CALIBRATED,
        fit="results/{study}/calibration_fit.csv",
    log:
        "results/{study}/logs/bound_constants.log",
    wildcard_constraints:
        study=studies_with("physics"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 15),
    params:
        **step("bound_constants", "seed", "physics"),
    script:
        "../scripts/steps/bound_constants.py"


rule find_unknowns:
    """Find the inputs that explain a measurement, through the surrogate."""
    input:
        model=MODEL,
        measured=measured_file,
    output:
        **CALIBRATED,
        fit="results/{study}/work/calibration_fit.csv",
        runs="results/{study}/work/confirm_runs.csv",
    log:
        "results/{study}/logs/find_unknowns.log",
    wildcard_constraints:
        study=studies_with("calibrate"),
    conda:
        ENVIRONMENT
    resources:
        **needs(800, 30),
    params:
        **step("find_unknowns", *MEASURED, "recorded"),
        measured=lambda wildcards: digests([study_of(wildcards).calibrate.measured]),
    script:
        "../scripts/steps/find_unknowns.py"


rule confirm_unknowns:
    """Set a run at the found values beside the measurement. It never enters the dataset."""
    input:
        unpack(confirmation_of),
        fit="results/{study}/work/calibration_fit.csv",
    output:
        "results/{study}/calibration_fit.csv",
    log:
        "results/{study}/logs/confirm_unknowns.log",
    wildcard_constraints:
        study=studies_with("calibrate"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("confirm_unknowns", *BATCH),
    script:
        "../scripts/steps/confirm_unknowns.py"
