"""A study's tables and figures."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TypeVar

from tundish.data.dataset import Variable
from tundish.plots.fonts import use_fonts_for
from tundish.plots.style import styled
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results
from tundish.report.sections import sections_of

Kept = TypeVar("Kept", bound=Exhibits)


def exhibited(results: Results, keeper: Callable[[Iterable[Variable]], Kept]) -> Kept:
    study = results.study
    variables = [*results.variables.values(), *map(results.variable, study.labels)]
    exhibits = keeper(variables)
    with styled():
        texts = (text for v in variables for text in (v.name, v.title, *v.levels))
        use_fonts_for("".join(texts) + str(study.optimise))
        for section in sections_of(study):
            module, _, function = section.writer.partition(".")
            exhibits.section = section.title
            getattr(import_module(f"tundish.report.{module}"), function)(results, exhibits)
    return exhibits
