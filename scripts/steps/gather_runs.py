from pathlib import Path

from tundish.files import write_text
from tundish.pipeline.job import step
from tundish.traces import load_traces, save_traces

with step(globals()) as job:
    tables = [Path(path).read_text(encoding="utf-8") for path in job.input.tables]
    header = tables[0].partition("\n")[0] + "\n"
    write_text(job.output.table, header + "".join(table.removeprefix(header) for table in tables))
    save_traces(job.output.curves, load_traces(*job.input.curves))
