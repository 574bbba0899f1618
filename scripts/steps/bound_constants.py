"""Give the calibrated constants their intervals."""

from tundish.dataset import Dataset
from tundish.files import read_json, write_csv, write_json
from tundish.inference.constants import constant_findings
from tundish.pipeline.job import step
from tundish.validation.folds import Units

with step(globals()) as job:
    data, layout = Dataset.load(job.input.dataset), Units.load(job.input.folds).layout
    findings = constant_findings(job.study, data, layout, read_json(job.input.calibration))
    write_csv(job.output.constants, findings.values)
    write_csv(job.output.correlations, findings.correlations)
    write_csv(job.output.fit, findings.fit)
    write_json(job.output.notes, findings.warnings)
