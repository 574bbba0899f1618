"""A study's tables and figures."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TypeVar

import numpy as np

from tundish.data.dataset import Dataset, Variable
from tundish.plots.fonts import use_fonts_for
from tundish.plots.style import styled
from tundish.report.columns import Span
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results
from tundish.report.sections import sections_of

Kept = TypeVar("Kept", bound=Exhibits)


def _spans(data: Dataset) -> list[Span]:
    columns = (*data.x.T, *(output.values for output in data.outputs))
    return [(float(np.nanmin(own)), float(np.nanmax(own))) for own in columns if np.isfinite(own).any()]


def exhibited(results: Results, keeper: Callable[[Iterable[Variable]], Kept]) -> Kept:
    study = results.study
    variables = [*results.variables.values(), *map(results.variable, study.labels)]
    exhibits = keeper(variables)
    exhibits.spans = _spans(results.data)
    with styled():
        texts = (text for v in variables for text in (v.name, v.title, *v.levels))
        use_fonts_for("".join(texts) + str(study.optimise))
        for section in sections_of(study):
            module, _, function = section.writer.partition(".")
            exhibits.section = section.title
            getattr(import_module(f"tundish.report.{module}"), function)(results, exhibits)
    return exhibits
