"""Gather a study's exhibits into one page."""

from pathlib import Path

from tundish.files import file_digest, read_json, write_text
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.pipeline.sources import users_files
from tundish.reports.page import render

with step(globals()) as job:
    entries = [entry for path in (*job.input.paper, job.input.exhibits) for entry in read_json(path)]
    sources = [*users_files(job.study), job.input.table, job.input.model]
    hashed = {path: file_digest(Path(path)) for path in sources}
    page = render(job.study, entries, load(job.input.model), hashed, *job.params.citation)
    write_text(job.output[0], page)
