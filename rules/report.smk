# Every study's tables, figures and report.


include: "inputs/report.smk"


rule exhibits:
    """The study's tables, figures and methods paragraph, ready for the user's own paper."""
    input:
        section_files,
        planned=DATASET,
        dataset=modelled_dataset,
        folds=FOLDS,
        model=MODEL,
    output:
        tables=directory("results/{study}/work/tables"),
        figures=report(
            directory("results/{study}/work/figures"),
            patterns=["{name}.png"],
            caption="../resources/captions/figures.rst",
            category="{study}",
            subcategory="Surrogate",
        ),
        copies=[f"results/{{study}}/{folder}/{MARKER}" for folder in SHARED_FOLDERS],
        methods="results/{study}/methods.txt",
        summary="results/{study}/summary.txt",
        index="results/{study}/work/exhibits.json",
    log:
        "results/{study}/logs/exhibits.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(600, 10, per_input_mb=100),
    params:
        **step("exhibits", *Study.model_fields, reaches=section_writers),
    script:
        "../scripts/steps/exhibits.py"


rule report_page:
    """One self-contained page, and its tables for Word."""
    input:
        exhibits="results/{study}/work/exhibits.json",
        figures="results/{study}/work/figures",
        tables="results/{study}/work/tables",
        paper=paper_listings,
        table="results/{study}/dataset.csv",
        model=MODEL,
    output:
        word="results/{study}/tables.docx",
        page=report(
            "results/{study}/report.html",
            caption="../resources/captions/report.rst",
            category="{study}",
            subcategory="Surrogate",
        ),
    log:
        "results/{study}/logs/report_page.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **step("report_page", *Study.model_fields, reaches=lambda wildcards: ["report/page", "model/export"]),
        citation=citation_of,
    script:
        "../scripts/steps/report_page.py"
