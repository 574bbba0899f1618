# The inputs, outputs and parameters of the rules in calibrate.smk.

CALIBRATED = {
    "constants": "results/{study}/calibration.csv",
    "correlations": "results/{study}/calibration_correlations.csv",
    "notes": "results/{study}/work/calibration_notes.json",
}
MEASURED = ("seed", *FACTORS, "calibrate", "curves", "fields", "encoding", "failure_codes", "confirmed")


def measured_file(wildcards):
    """A measurement may come after the runs, so its absence must not hold them up. The job names it."""
    return declarable(filter(lambda path: Path(path).exists(), [study_of(wildcards).calibrate.measured]))


def confirmation_of(wildcards):
    is_confirmed = study_of(wildcards).confirms_calibration
    return files_of(wildcards.study, "confirm") | {"dataset": DATASET} if is_confirmed else {}
