# A target for each study.


include: "inputs/targets.smk"


for target_study in CONFIG.studies:

    rule:
        """Everything for one study."""
        name:
            target_study
        input:
            study_targets(STUDIES[target_study]),

    for shared_folder in SHARED_FOLDERS:

        rule:
            """The folder is no rule's output, but it can be asked for by its path all the same."""
            name:
                f"results/{target_study}/{shared_folder}"
            input:
                f"results/{target_study}/{shared_folder}/{MARKER}",


onstart:
    if workflow.local_exec and workflow.cores > 1:
        start_compiling()
    for study in STUDIES.values():
        tidy_results(study)
