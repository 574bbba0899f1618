# What matters, what is best, what to run next; and the model for use elsewhere.


rule explain:
    """Sobol indices, effect curves, the strongest interaction, and the importance read from weights."""
    input:
        dataset=modelled_dataset,
        model=MODEL,
        validation=VALIDATION,
    output:
        sensitivity="results/{study}/sensitivity.csv",
        importance="results/{study}/importance.csv",
        effects="results/{study}/work/effects.csv",
        contours="results/{study}/work/contours.csv",
    log:
        "results/{study}/logs/explain.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20, per_input_mb=100),
    params:
        **step("explain", "seed", *FACTORS, "network", reaches=own_trainer),
    script:
        "../scripts/steps/explain.py"


rule explain_curves:
    """Sobol indices along each curve, and how each input moves it."""
    input:
        model=MODEL,
    output:
        indices="results/{study}/sensitivity_along.csv",
        effects="results/{study}/work/curve_effects.csv",
    log:
        "results/{study}/logs/explain_curves.log",
    wildcard_constraints:
        study=studies_with("curves"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20),
    params:
        **step("explain_curves", "seed", *FACTORS),
    script:
        "../scripts/steps/explain_curves.py"


rule optimise:
    """Search the model for the optimum or the Pareto set."""
    input:
        dataset=DATASET,
        model=MODEL,
        validation=VALIDATION,
    output:
        runs="results/{study}/work/check_runs.csv",
        proposals="results/{study}/work/proposals.csv",
        notes="results/{study}/work/optimum_notes.json",
    log:
        "results/{study}/logs/optimise.log",
    wildcard_constraints:
        study=studies_with(optimises_on_the_model),
    conda:
        ENVIRONMENT
    resources:
        **needs(400, 20, per_input_mb=100),
    params:
        **step(
            "optimise",
            "seed",
            *FACTORS,
            "features",
            "optimise",
            "scatter",
            "source",
            "chance_of",
            "responses",
        ),
    script:
        "../scripts/steps/optimise.py"


rule simulate_calibrated:
    """Run the proposals through the simulator that was calibrated on the study's table."""
    input:
        dataset=DATASET,
        runs="results/{study}/work/check_runs.csv",
        calibration=calibration_of,
    output:
        "results/{study}/work/calibrated_results.csv",
    log:
        "results/{study}/logs/simulate_calibrated.log",
    wildcard_constraints:
        study=studies_with(lambda study: study.physics and study.checks_proposals),
    conda:
        ENVIRONMENT
    resources:
        **needs(500, 10),
    params:
        **step("simulate_calibrated", "physics"),
    script:
        "../scripts/steps/simulate_calibrated.py"


rule check_optimum:
    """Judge the proposals by their simulated values, which never enter the dataset."""
    input:
        unpack(check_of),
        dataset=DATASET,
        model=MODEL,
        proposals="results/{study}/work/proposals.csv",
    output:
        "results/{study}/optimum.csv",
    log:
        "results/{study}/logs/check_optimum.log",
    wildcard_constraints:
        study=studies_with(optimises_on_the_model),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("check_optimum", *BATCH, "optimise", "physics", "scatter", "source"),
    script:
        "../scripts/steps/check_optimum.py"


rule propose_runs:
    """The runs to make next, for the objective or for the model's error."""
    input:
        dataset=modelled_dataset,
        model=MODEL,
    output:
        runs="results/{study}/next_runs.csv",
        purposes="results/{study}/work/next_runs.json",
    log:
        "results/{study}/logs/propose_runs.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 10, per_input_mb=100),
    params:
        **step("propose_runs") | {"study": proposing_slice},
    script:
        "../scripts/steps/propose_runs.py"


rule train_network:
    """Train the config's `network` on all rows, and list its weights."""
    input:
        dataset=modelled_dataset,
        folds=modelled_folds,
        model=MODEL,
        held_out="results/{study}/validation_predictions.csv",
    output:
        network="results/{study}/network.json",
        weights="results/{study}/network_weights.csv",
    log:
        "results/{study}/logs/train_network.log",
    wildcard_constraints:
        study=studies_with("trains_network"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20, per_input_mb=100),
    params:
        **step("train_network", "seed", "network", reaches=own_trainer),
    script:
        "../scripts/steps/train_network.py"


rule export_model:
    """The model as a Python function and as a MATLAB or Octave function, neither needing Tundish."""
    input:
        model=MODEL,
    output:
        python="results/{study}/export/surrogate.py",
        matlab="results/{study}/export/surrogate.m",
    log:
        "results/{study}/logs/export_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("export_model", reaches=lambda wildcards: ["model/export"]),
    script:
        "../scripts/steps/export_model.py"


use rule export_model as export_network with:
    input:
        model="results/{study}/network.json",
    output:
        python="results/{study}/export/network.py",
        matlab="results/{study}/export/network.m",
    log:
        "results/{study}/logs/export_network.log",
    wildcard_constraints:
        study=studies_with("trains_network"),
