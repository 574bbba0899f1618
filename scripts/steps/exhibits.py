"""Write a study's tables, figures and methods paragraph."""

from functools import partial

from tundish.api.report import exhibited
from tundish.files import write_text
from tundish.pipeline.job import step
from tundish.pipeline.own_files import publish
from tundish.reports.exhibits import Exhibits
from tundish.reports.methods import methods_paragraph
from tundish.reports.results import Results
from tundish.reports.summary import summary_text

with step(globals()) as job:
    results = Results(job.study, set(job.input))
    exhibits = exhibited(results, partial(Exhibits, job.output.tables, job.output.figures, ""))
    exhibits.save(job.output.index)
    write_text(job.output.methods, methods_paragraph(results) + "\n")
    write_text(job.output.summary, summary_text(results))
    for folder in (exhibits.tables, exhibits.figures):
        publish(folder, job.folder / folder.name, job.folder)
