"""Take a batch's results from those that were recorded."""

from pathlib import Path

from tundish.common.files import write_csv
from tundish.data.ingest.recorded import recorded_batch
from tundish.data.traces import save_traces
from tundish.workflow.job import step

with step(globals()) as job:
    table, traces = recorded_batch(job.study, job.wildcards.batch, Path(job.input[0]))
    write_csv(job.output.table, table)
    save_traces(job.output.curves, traces)
