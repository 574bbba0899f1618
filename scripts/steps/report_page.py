"""Gather a study's exhibits into one page, and its tables into one Word document."""

from pathlib import Path

from tundish.common.files import file_digest, read_json, write_bytes, write_text
from tundish.report.page import render, word_file
from tundish.workflow.job import step
from tundish.workflow.sources import users_files

with step(globals()) as job:
    entries = [entry for path in (*job.input.paper, job.input.exhibits) for entry in read_json(path)]
    sources = [*users_files(job.study), job.input.table, job.input.model]
    hashed = {path: file_digest(Path(path)) for path in sources}
    write_bytes(job.output.word, for_word := word_file(entries))
    citation, doi = job.params.citation
    page = render(job.study, entries, job.model, hashed, citation, doi, for_word=for_word)
    write_text(job.output.page, page)
