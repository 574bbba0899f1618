# The one way in for results, wherever they were made.


include: "inputs/ingest.smk"


rule ingest:
    """Check the results, join them to the design where there is one, and write the dataset."""
    input:
        unpack(ingest_inputs),
    output:
        table="results/{study}/dataset.csv",
        arrays="results/{study}/work/dataset.npz",
    log:
        "results/{study}/logs/ingest.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=ingest_memory,
        runtime=growing(10),
    params:
        study=settings(
            *("source", "table", "sheet", "decimal", "missing", "simulator"),
            *("factors", "inputs", "responses", "categorical", "labels", "units"),
            *("bounds", "whole", "confirmed", "marks", "group", "always_train"),
        ),
        table=lambda wildcards: digests(users_tables(wildcards)),
        code=code_hash("ingest"),
    script:
        "../scripts/steps/ingest.py"
