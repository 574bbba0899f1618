"""Find the inputs that explain a measurement."""

from tundish.files import write_csv, write_json
from tundish.inference.measurement import read_measurement
from tundish.inference.unknowns import Unknowns
from tundish.ingest.recorded import recorded_notes
from tundish.models.storage import load
from tundish.pipeline.job import step

with step(globals()) as job:
    model = load(job.input.model)
    records, notes = read_measurement(job.study, model)
    unknowns = Unknowns(job.study, model, records)
    findings = unknowns.findings()
    runs, by_point = unknowns.confirming_runs(findings)
    write_csv(job.output.constants, findings.values)
    write_csv(job.output.correlations, findings.correlations)
    write_csv(job.output.fit, findings.fit.assign(run=by_point))
    notes = [*findings.warnings, *notes, *findings.remarks]
    write_json(job.output.notes, recorded_notes(job.study, job.output.notes) or notes)
    write_csv(job.output.runs, runs)
