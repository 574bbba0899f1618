"""What one part of a paper works with: the study, its results, and results/<study>/paper/ to write into."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import StrictUndefined, Template

from tundish.common.files import read_csv
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.errors import TundishError
from tundish.report.exhibits import Exhibits
from tundish.report.sections import CLAIMS, FINDINGS, OPEN_CHOICES, OVERVIEW, PAPER_FIGURES, PAPER_TABLES
from tundish.reproduction.claims import DIFFERS, VERDICTS, Claim
from tundish.reproduction.paper import CHOICES_PART, DATASET, Part
from tundish.reproduction.printed import Printed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PaperFolder:
    """`origin` says where the study's data came from."""

    def __init__(self, paper: Path, part: Part, study: Study, origin: str) -> None:
        self.paper, self.part, self.study, self.origin = paper, part, study, origin
        self.printed, self.results = Printed(paper), Path("results", study.name)
        self.exhibits = Exhibits(self.results / "paper", self.results / "paper")

    def _declared(self, name: str, key: str, names: Sequence[str]) -> None:
        """What is not declared would not be rebuilt when it should be."""
        if name not in names:
            raise TundishError(
                f"In {self.paper / 'paper.py'}, the part {self.part.name} lacks {name!r} in `{key}`."
            )

    def file(self, name: str) -> Path:
        self._declared(name, "reads", [*self.part.reads, *self.part.writes])
        return self.results / name

    def read(self, name: str, text: Iterable[str] = ()) -> pd.DataFrame:
        return read_csv(self.file(name), text)

    @cached_property
    def data(self) -> Dataset:
        return Dataset.load(self.file(DATASET))

    @property
    def variables(self) -> dict[str, Variable]:
        """From the config alone, so that a schematic waits for no dataset."""
        study = self.study
        names = (*study.inputs, *study.responses)
        return {
            name: Variable(name, study.labels.get(name, name), study.units.get(name, "")) for name in names
        }

    @property
    def labels(self) -> dict[str, str]:
        return {name: variable.label for name, variable in self.variables.items()}

    def _caption(self, name: str) -> str:
        """`snakemake --report` renders the same file, hence the name under which it finds the origin."""
        text = (self.paper / "captions" / f"{name}.rst").read_text(encoding="utf-8")
        template = Template(text, undefined=StrictUndefined)
        return " ".join(template.render(snakemake={"params": {"origin": self.origin}}).split())

    def table(self, name: str, frame: pd.DataFrame, **display: Any) -> None:
        self._declared(name, "tables", self.part.tables)
        self.exhibits.section = OPEN_CHOICES if self.part is CHOICES_PART else PAPER_TABLES
        # Lists of inputs keep the paper's own symbols.
        named = {cell for column in ("response", "input") if column in frame for cell in frame[column]}
        self.exhibits.variables = {cell: self.variables[cell] for cell in named if cell in self.variables}
        self.exhibits.table(name, frame, self._caption(name), **display)

    def figure(self, name: str, figure: "Figure") -> None:
        self._declared(name, "figures", self.part.figures)
        self.exhibits.section = OPEN_CHOICES if self.part is CHOICES_PART else PAPER_FIGURES
        self.exhibits.figure(name, figure, self._caption(name))

    def conclusions(self, findings: Iterable[str], claims: Sequence[Claim], gist: str = "") -> None:
        """`gist` stands on the report's first screen."""
        self.exhibits.section, verdicts = OVERVIEW, [claim.verdict for claim in claims]
        if count := sum(bool(claim.holds_under) for claim in claims if claim.verdict == DIFFERS):
            gist = (
                f"Of those that differ, {count} hold{'s' * (count == 1)} under another valid reading of what "
                f"the paper leaves open. {gist}"
            )
        self.exhibits.add("verdicts", counts={each: verdicts.count(each) for each in VERDICTS}, gist=gist)
        self.exhibits.section = FINDINGS
        for finding in findings:
            self.exhibits.text(finding)
        self.exhibits.section, self.exhibits.variables = CLAIMS, {}
        headings = {name: name.replace("_", " ").capitalize() for name in Claim._fields}
        self.exhibits.table("claims", pd.DataFrame(claims), self._caption("claims"), headings)
