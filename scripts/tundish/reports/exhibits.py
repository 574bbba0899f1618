"""Tables and figures: each is written to its files, and listed for the report page."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tundish.dataset import Variable
from tundish.files import PathLike, write_csv, write_json, write_text
from tundish.reports.formats import labelled, latex, markdown, shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NAMING = (
    "response",
    "input",
    "factor",
    "source",
    "term",
    "actual_term",
    "significant",
    "inputs",
    "constant",
    "other",
)


class Exhibits:
    """`section` is the heading under which the next entries appear in the report."""

    def __init__(
        self, tables: PathLike, figures: PathLike, section: str = "", variables: Iterable[Variable] = ()
    ) -> None:
        """Wherever a table names one of the `variables`, readers see its label and unit."""
        self.variables = {variable.name: variable for variable in variables}
        self.tables, self.figures, self.section = Path(tables), Path(figures), section
        self.entries: list[dict[str, Any]] = []

    def add(self, kind: str, **content: Any) -> None:
        self.entries.append({"kind": kind, "section": self.section, **content})

    def text(self, *sentences: str) -> None:
        self.add("text", text=" ".join(sentences))

    def _labelled(self, cell: Any) -> Any:
        if cell in self.variables and self.variables[cell].label:
            return self.variables[cell].title
        return labelled(cell, self.variables) if isinstance(cell, str) else cell

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        headings: Mapping[str, str] | None = None,
        as_percent: Collection[str] = (),
        digits: Mapping[str, int] | None = None,
    ) -> None:
        """The CSV keeps the frame's column names, fractions and full precision. The rest is for reading."""
        named = {column: frame[column].map(self._labelled) for column in NAMING if column in frame}
        titles = {name: variable.title for name, variable in self.variables.items()}
        table = shown(frame.assign(**named), {**titles, **(headings or {})}, as_percent, digits)
        write_csv(self.tables / f"{name}.csv", frame)
        write_text(self.tables / f"{name}.md", markdown(table, caption))
        write_text(self.tables / f"{name}.tex", latex(table, caption))
        self.add("table", name=name, caption=caption, stem=str(self.tables / name), **table._asdict())

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        from tundish.plots.style import save_figure  # steps that only write tables are spared matplotlib

        save_figure(figure, self.figures / name)
        inches = round(figure.get_figwidth(), 2)
        self.add("figure", name=name, caption=caption, stem=str(self.figures / name), inches=inches)

    def save(self, path: PathLike) -> None:
        write_json(path, self.entries)
