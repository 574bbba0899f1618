# A user's own solver: write the decks, solve those that the store lacks, and read the responses.


include: "inputs/solver.smk"


if workflow.output_settings.dryrun:
    say_solves_of_dry_run()


checkpoint write_decks:
    """Write each run's deck, and key it by its content and that of its auxiliary files."""
    input:
        runs=runs_of,
        # One that is absent gets a plain message from the job.
        sources=lambda wildcards: [str(file) for file in deck_sources(solver_of(wildcards)) if file.is_file()],
    output:
        plan="results/{study}/work/{batch}_plan.json",
        decks=f"results/{{study}}/decks/{{batch}}/{MARKER}",
    log:
        "results/{study}/logs/write_decks_{batch}.log",
    wildcard_constraints:
        study=studies_with("has_decks"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("write_decks", *DESIGN, *DECKS),
        stamps=lambda wildcards: str([stamp(file) for file in deck_sources(solver_of(wildcards))]),
        read=lambda wildcards: outdated_decks(wildcards.study),
    script:
        "../scripts/steps/write_decks.py"


rule solve_run:
    """Solve one deck in a folder of its own, extract from it, and move it into the store."""
    input:
        unpack(ticket_inputs),
    output:
        "results/{study}/work/tickets/{batch}/{ticket}",
    log:
        "results/{study}/logs/solve_{batch}_{ticket}.log",
    wildcard_constraints:
        study=studies_with("has_decks"),
        ticket=TICKET,
    retries: most_retries()
    conda:
        solver_environment
    threads: lambda wildcards: solver_of(wildcards).threads
    resources:
        **shared_resources(),
        mem_mb=solver_memory,
        runtime=solver_minutes,
        attempt=lambda wildcards, attempt: attempt,
    params:
        **step("solve_run", "solver"),
    script:
        "../scripts/steps/solve_run.py"


rule collect_runs:
    """Read every run's responses from the store, or say which runs failed or are still awaited."""
    input:
        unpack(lambda wildcards: planned(wildcards.study, wildcards.batch)),
        # If the decks of new runs could not be written, this keeps the old results from passing for theirs.
        runs=runs_of,
    output:
        table="results/{study}/work/{batch}_results.csv",
        curves="results/{study}/work/{batch}_curves.npz",
    log:
        "results/{study}/logs/collect_runs_{batch}.log",
    wildcard_constraints:
        study=studies_with("has_decks"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("collect_runs", "missing", *READING),
        store=results_in_store,
        searching=lambda wildcards: study_of(wildcards).searches,
    script:
        "../scripts/steps/collect_runs.py"


for pilot_study in filter(CONFIG.studies.__contains__, SOLVERS):

    rule:
        """Make the design's first run, and print its responses."""
        name:
            f"{pilot_study}_pilot"
        input:
            unpack(lambda wildcards, study=pilot_study: planned(study, "design", count=1)),
        log:
            f"results/{pilot_study}/logs/pilot.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            study=lambda wildcards, name=pilot_study: [STUDIES[name].only("name", "solver")],
        script:
            "../scripts/steps/pilot.py"
