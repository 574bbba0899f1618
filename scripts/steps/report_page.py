"""Gather a study's exhibits into one page."""

from tundish.files import read_json, write_text
from tundish.models.storage import load
from tundish.pipeline.job import step
from tundish.reports.page import render

with step(globals()) as job:
    entries = [entry for path in (*job.input.paper, job.input.exhibits) for entry in read_json(path)]
    hashed = [*job.params.sources, job.input.table, job.input.model]
    page = render(job.study, entries, load(job.input.model), hashed, *job.params.citation)
    write_text(job.output[0], page)
