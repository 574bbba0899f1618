"""Tables and figures: each is written to its files, and listed for the report page."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tundish.common.files import PathLike, csv_text, write_bytes, write_json
from tundish.data.dataset import Variable
from tundish.report.columns import Span, with_raised_powers
from tundish.report.formats import labelled, markdown, shown
from tundish.report.journal.latex import latex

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
        self.spans: list[Span] = []  # of the variables' values, which tell how many digits a number needs
        self.entries: list[dict[str, Any]] = []
        words = {word for variable in self.variables.values() for word in variable.unit.split()}
        self._powers = sorted((word for word in words if "^" in word), key=lambda word: (-len(word), word))

    def _typeset(self, text: Any) -> Any:
        """With the powers in its units raised. It may be a list of texts."""
        if not self._powers or not isinstance(text, str | list):
            return text
        if isinstance(text, list):
            return [*map(self._typeset, text)]
        units = rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, self._powers))})(?!\.?\d)"
        return re.sub(units, lambda unit: with_raised_powers(unit[0]), text)

    def add(self, kind: str, **content: Any) -> None:
        content |= {key: self._typeset(content[key]) for key in {"text", "lines", "caption"} & {*content}}
        self.entries.append({"kind": kind, "section": self.section, **content})

    def text(self, *sentences: str) -> None:
        self.add("text", text=" ".join(sentences))

    def paragraphs(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.text(text)

    def _labelled(self, cell: Any, with_unit: bool) -> Any:
        if cell in self.variables and (with_unit or self.variables[cell].label):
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
        *,
        wording: Mapping[str, Mapping[Any, str]] | None = None,
        p_values: Collection[str] = (),
        for_readers: pd.DataFrame | None = None,
    ) -> None:
        """The CSV keeps the frame's column names, fractions and full precision. The rest is for reading.

        `wording` has, by column, what readers see in place of a value. `for_readers` takes the frame's place.
        """
        read = frame if for_readers is None else for_readers
        worded = {column: own for column, own in (wording or {}).items() if column in read}
        read = read.assign(
            **{column: [own.get(cell, cell) for cell in read[column]] for column, own in worded.items()}
        )
        read = read.assign(
            **{
                column: [self._labelled(cell, "unit" not in read) for cell in read[column]]
                for column in NAMING
                if column in read
            }
        )
        if {"name", "label"} <= {*read}:
            read = read.assign(label=read["label"].where(read["label"] != "", read["name"]))
        titles = {name: variable.title for name, variable in self.variables.items()}
        table = shown(read, {**titles, **(headings or {})}, as_percent, digits, p_values, self.spans)
        table = table._replace(header=self._typeset(table.header), rows=self._typeset(table.rows))
        caption = self._typeset(caption)
        texts = {"csv": csv_text(frame), "md": markdown(table, caption), "tex": latex(table, caption)}
        for suffix, text in texts.items():
            self._keep(self.tables / f"{name}.{suffix}", text.encode())
        self.add("table", name=name, caption=caption, stem=str(self.tables / name), **table._asdict())

    def _keep(self, path: Path, content: bytes) -> None:
        write_bytes(path, content)

    def _keep_figure(self, name: str, figure: Figure) -> None:
        from tundish.plots.style import figure_files  # steps that only write tables are spared matplotlib

        for suffix, content in figure_files(figure):
            self._keep(self.figures / f"{name}.{suffix}", content)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        for text in figure.findobj(lambda artist: hasattr(artist, "set_text")) if self._powers else ():
            text.set(text=self._typeset(text.get_text()))  # type: ignore[attr-defined]
        self._keep_figure(name, figure)
        inches = round(figure.get_figwidth(), 2)
        self.add("figure", name=name, caption=caption, stem=str(self.figures / name), inches=inches)

    def save(self, path: PathLike) -> None:
        write_json(path, self.entries)


class HeldExhibits(Exhibits):
    """The same in memory. Figures are rendered only when their files are asked for."""

    def __init__(self, variables: Iterable[Variable] = ()) -> None:
        super().__init__("tables", "figures", variables=variables)
        self.drawn: dict[str, Figure] = {}
        self._files: dict[Path, bytes] = {}

    def _keep(self, path: Path, content: bytes) -> None:
        self._files[path] = content

    def _keep_figure(self, name: str, figure: Figure) -> None:
        self.drawn[name] = figure

    def content(self, path: Path) -> bytes:
        if path not in self._files:
            super()._keep_figure(path.stem, self.drawn[path.stem])
        return self._files[path]
