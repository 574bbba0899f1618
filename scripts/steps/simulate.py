"""Run a share of a batch through the study's simulator."""

from tundish.api.simulation import simulated
from tundish.common.files import write_csv
from tundish.data.ingest.join import read_runs
from tundish.data.traces import save_traces
from tundish.workflow.job import step

with step(globals()) as job:
    share, shares = map(int, job.wildcards.share.split("of"))
    batch = read_runs(job.input[0], job.study)
    table, curves = simulated(job.study, batch, slice(share - 1, None, shares), job.log)
    write_csv(job.output.table, table)
    save_traces(job.output.curves, curves)
