# The tables, figures and claims of each study's `paper`: a rule for each part that the paper declares.


include: "inputs/paper.smk"


for home, part in PAPER_PARTS:

    rule:
        """One part of a paper."""
        name:
            rule_name(home, part)
        input:
            in_results(part.reads),
        output:
            part_files(home, part),
            listing=listing_of(home, part),
        log:
            f"results/{{study}}/logs/{rule_name(home, part)}.log",
        wildcard_constraints:
            study=studies_with(lambda study: PAPER_FOLDERS.get(study.name) == home and part.applies(study)),
        localrule: not part.trains
        conda:
            ENVIRONMENT
        resources:
            **needs(600, 15),
        params:
            **part_settings(home, part),
        script:
            "../scripts/steps/paper_part.py"
