"""Write a study's tables, figures and methods paragraph."""

from importlib import import_module

from tundish.files import write_text
from tundish.pipeline.job import step
from tundish.pipeline.own_files import publish
from tundish.plots.fonts import use_fonts_for
from tundish.reports.exhibits import Exhibits
from tundish.reports.methods import methods_paragraph
from tundish.reports.results import Results
from tundish.reports.sections import sections_of
from tundish.reports.summary import summary_text

with step(globals()) as job:
    results = Results(job.study, set(job.input))
    variables = [*results.variables.values(), *map(results.variable, job.study.labels)]
    exhibits = Exhibits(job.output.tables, job.output.figures, variables=variables)
    use_fonts_for(
        "".join(text for v in variables for text in (v.name, v.title, *v.levels)) + str(job.study.optimise)
    )
    for section in sections_of(job.study):
        module, _, function = section.writer.partition(".")
        exhibits.section = section.title
        getattr(import_module(f"tundish.reports.{module}"), function)(results, exhibits)
    exhibits.save(job.output.index)
    write_text(job.output.methods, methods_paragraph(results) + "\n")
    write_text(job.output.summary, summary_text(results))
    for folder in (exhibits.tables, exhibits.figures):
        publish(folder, job.folder / folder.name, job.folder)
