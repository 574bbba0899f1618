# Results from a model in Python: a paper's simulator, or the user's function.


include: "inputs/simulate.smk"


rule simulate:
    """Run the study's simulator on a share of a batch of runs."""
    input:
        runs_of,
    output:
        table="results/{study}/work/shares/{batch}.{share}.csv",
        curves="results/{study}/work/shares/{batch}.{share}.npz",
    log:
        "results/{study}/logs/simulate_{batch}.{share}.log",
    wildcard_constraints:
        share=r"\d+of\d+",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 60) | {"runtime": minutes_of_share},
    params:
        **step("simulate", *SIMULATED),
    script:
        "../scripts/steps/simulate.py"


rule gather_runs:
    """Join the shares."""
    input:
        unpack(shares_of),
        runs=runs_of,  # with the parameters, this keeps old results from passing for those of a job that failed
    output:
        table="results/{study}/work/{batch}_results.csv",
        curves="results/{study}/work/{batch}_curves.npz",
    log:
        "results/{study}/logs/gather_runs_{batch}.log",
    wildcard_constraints:
        study=studies_with(lambda study: study.simulator and not study.replays),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("gather_runs", *SIMULATED, "recorded"),
    script:
        "../scripts/steps/gather_runs.py"


rule replay_runs:
    """Take a batch's results from those that an archive recorded."""
    input:
        runs_of,
    output:
        table="results/{study}/work/{batch}_results.csv",
        curves="results/{study}/work/{batch}_curves.npz",
    log:
        "results/{study}/logs/replay_runs_{batch}.log",
    wildcard_constraints:
        study=studies_with("replays"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("replay_runs", *FACTORS, "recorded"),
    script:
        "../scripts/steps/replay_runs.py"
