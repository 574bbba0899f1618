# Planning a study's runs.


include: "inputs/design.smk"


rule design:
    """Expand the factors into a design, and append the user's extra runs."""
    input:
        lambda wildcards: declarable(study_of(wildcards).extra_runs),
    output:
        "results/{study}/design.csv",
    log:
        "results/{study}/logs/design.log",
    wildcard_constraints:
        study=studies_with("factors"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("design", *DESIGN, "table", "responses", "features", "replicates"),
        extra_runs=lambda wildcards: digests(study_of(wildcards).extra_runs),
    script:
        "../scripts/steps/design.py"
