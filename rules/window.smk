# The operating window, and its check by runs.

WINDOW = (*SEARCHED, "source", "window", "optimise.budget", "input_limits")


rule find_window:
    """The widest ranges of the inputs about each chosen design, within which all limits hold."""
    input:
        unpack(scatter_inputs),
    output:
        window="results/{study}/window.csv",
        notes="results/{study}/work/window_notes.json",
    log:
        "results/{study}/logs/find_window.log",
    wildcard_constraints:
        study=studies_with(lambda study: study.has_window and not study.window_runs),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20, per_input_mb=100),
    params:
        **step("find_window", *WINDOW),
    script:
        "../scripts/steps/find_window.py"


use rule find_window as propose_window with:
    output:
        window="results/{study}/work/window_unchecked.csv",
        notes="results/{study}/work/window_unchecked.json",
        runs="results/{study}/work/window_runs.csv",
    wildcard_constraints:
        study=studies_with("window_runs"),


rule check_window:
    """Judge each window by runs at its riskiest settings, and narrow it if one breaks a limit."""
    input:
        unpack(scatter_inputs),
        unpack(window_checks),
        window="results/{study}/work/window_unchecked.csv",
        notes="results/{study}/work/window_unchecked.json",
    output:
        window="results/{study}/window.csv",
        notes="results/{study}/work/window_notes.json",
        runs="results/{study}/window_runs.csv",
    log:
        "results/{study}/logs/check_window.log",
    wildcard_constraints:
        study=studies_with("window_runs"),
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 20, per_input_mb=100),
    params:
        **step("check_window", *WINDOW),
    script:
        "../scripts/steps/check_window.py"
