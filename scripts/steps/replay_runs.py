"""Take a batch's results from those that were recorded."""

from pathlib import Path

from tundish.files import write_csv
from tundish.ingest.recorded import recorded_batch
from tundish.pipeline.job import step
from tundish.traces import save_traces

with step(globals()) as job:
    table, traces = recorded_batch(job.study, job.wildcards.batch, Path(job.input[0]))
    write_csv(job.output.table, table)
    save_traces(job.output.curves, traces)
