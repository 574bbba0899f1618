from pathlib import Path

from tundish.common.files import write_text
from tundish.data.ingest.recorded import keep_recorded_digits
from tundish.data.traces import load_traces, save_traces
from tundish.workflow.job import step

with step(globals()) as job:
    tables = [Path(path).read_text(encoding="utf-8") for path in job.input.tables]
    header = tables[0].partition("\n")[0] + "\n"
    write_text(job.output.table, header + "".join(table.removeprefix(header) for table in tables))
    save_traces(job.output.curves, load_traces(*job.input.curves))
    if job.study.recorded:
        keep_recorded_digits(job.study, Path(job.output.table), Path(job.output.curves))
