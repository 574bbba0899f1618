"""Give the calibrated constants their intervals."""

from functools import partial

from tundish.dataset import Dataset
from tundish.files import read_json, write_csv, write_json
from tundish.inference.constants import constant_findings
from tundish.pipeline.job import step
from tundish.simulators.physics import Physical
from tundish.validation.folds import Units

with step(globals()) as job:
    data, layout = Dataset.load(job.input.dataset), Units.load(job.input.folds).layout
    assert job.study.physics
    refit = partial(Physical(job.study.physics, data).calibration, data)
    findings = constant_findings(job.study, data, layout, read_json(job.input.calibration), refit)
    write_csv(job.output.constants, findings.values)
    write_csv(job.output.correlations, findings.correlations)
    write_csv(job.output.fit, findings.fit)
    write_json(job.output.notes, [*findings.warnings, *findings.remarks])
