"""One study's finished results, as the parts of its report read them."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tundish.common.files import read_csv, read_runs_csv
from tundish.common.in_memory import held, loaded
from tundish.common.wording import in_full, number, series
from tundish.config.keys import Study
from tundish.config.keys.questions import Optimise
from tundish.data.dataset import Dataset, Variable
from tundish.doe.classical.analysis import ANALYSES, Analysis, candidates_of
from tundish.doe.outer_array import outer_array_of
from tundish.model.response import Link
from tundish.model.storage import load
from tundish.model.surrogate import Surrogate
from tundish.optimise.aims import Values, quantities_in
from tundish.simulators.terms import PaperTerm, terms_in
from tundish.validation.folds import LATER, Units
from tundish.validation.skill import unskilled
from tundish.validation.unrun import input_held_out

T = TypeVar("T")
HEADINGS = {
    "response": "Response",
    "input": "Input",
    "factor": "Factor",
    "model": "Model",
    "run": "Run",
    "unit": "Unit",
    "question": "Predicting",
    "hidden": "Hidden nodes",
    "rmse": "RMSE",
    "mre": "Mean relative error",
    "re_max": "Largest relative error",
    "r2": "R²",
    "b": "R²",
    "re_max_limit": "Limit on the largest",
    "mre_limit": "Limit on the mean",
    "b_limit": "Limit on R²",
}
RELATIVE = ("mre", "re_max", "coverage", "mre_limit", "re_max_limit", "least_re_max", "called_right")


@dataclass(frozen=True)
class Results:
    study: Study
    files: Container[str]  # those that the sections declare
    _found: dict[Any, Any] = field(default_factory=dict, init=False)

    def once(self, find: Callable[["Results"], T]) -> T:
        """For what several sections need."""
        if find not in self._found:
            self._found[find] = find(self)
        return self._found[find]

    def file(self, name: str) -> str:
        if (path := f"results/{self.study.name}/{name}") not in self.files:
            raise LookupError(f"no section of the report declares that it reads {name}")
        return path

    def loaded(self, name: str, read: Callable[[str], T]) -> T:
        return loaded(self.file(name), read)

    @cached_property
    def planned(self) -> Dataset:
        """Without the runs of a search. `units` are those of these rows."""
        return self.loaded("work/dataset.npz", Dataset.load)

    @cached_property
    def data(self) -> Dataset:
        return self.loaded("work/searched_dataset.npz", Dataset.load) if self.study.searches else self.planned

    @cached_property
    def model(self) -> Surrogate:
        return self.loaded("model.json", load)

    @cached_property
    def links(self) -> dict[str, Link]:
        return self.model.links

    @property
    def decades(self) -> list[str]:
        """The responses that are modelled by their logarithm."""
        return [name for name, link in self.links.items() if link == Link.LOG]

    @cached_property
    def units(self) -> Units:
        return self.loaded("work/folds.json", Units.load)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        alongs = (curve.along for curve in self.data.curves)
        noise = (replace(self._declared(v.name), levels=v.levels) for v in outer_array_of(self.study).inputs)
        return {variable.name: variable for variable in (*self.data.inputs, *alongs, *self.outputs, *noise)}

    @property
    def outputs(self) -> list[Variable]:
        """The responses of every kind."""
        return [output.variable for output in self.data.outputs]

    @cached_property
    def questions(self) -> dict[str, str]:
        """By validation scheme, the question that its error answers. That of a new setting is first."""
        held = {scheme: k for scheme in self.units.schemes if (k := input_held_out(scheme)) is not None}
        names = {scheme: self.label(self.planned.input_names[k]) for scheme, k in held.items()}
        return self._usual_questions | {
            key: f"A level of {name} that was never run" for key, name in names.items()
        }

    @property
    def _usual_questions(self) -> dict[str, str]:
        if LATER in self.units.schemes:
            return {LATER: "A later row", "row": "A gap between logged rows"}
        if "group" not in self.units.schemes:
            return {"row": "A new run"}
        if not self.study.group:
            return {"group": "A new condition", "row": "A new point on a known curve"}
        group = self.label(self.study.group)
        return {"group": f"A new {group}", "row": f"A new run of a known {group}"}

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """The recommended model's held-out predictions."""
        return self.table("validation_predictions.csv").query("model == 'recommended'")

    @cached_property
    def unskilled(self) -> list[str]:
        return unskilled(self.table("validation.csv"))

    @property
    def wanted(self) -> Optimise:
        assert self.study.optimise
        return self.study.optimise

    @cached_property
    def optimum(self) -> pd.DataFrame:
        return self.runs("optimum.csv")

    @cached_property
    def candidate_analyses(self) -> list[Analysis]:
        return held(f"results/{self.study.name}/{ANALYSES}") or candidates_of(self.study, self.planned)

    @property
    def analyses(self) -> list[Analysis]:
        return [analysis for analysis in self.candidate_analyses if analysis.supported]

    def said_of(self, analyses: Sequence[Analysis], say: Callable[[Analysis], Iterable[str]]) -> list[str]:
        """Each sentence once, naming its responses unless it holds for all. Their rows may differ."""
        names: dict[str, list[str]] = {}
        for analysis in analyses:
            for sentence in say(analysis):
                names.setdefault(sentence, []).append(self.label(analysis.response.name))
        every = len(analyses)
        return [text if len(own) == every else f"For {series(own)}: {text}" for text, own in names.items()]

    @cached_property
    def terms(self) -> dict[str, PaperTerm]:
        models = (model.name for model in (self.study.simulator, self.study.physics) if model)
        return terms_in(*models, self.study.paper)

    def _declared(self, name: str) -> Variable:
        label, unit, _ = self.terms.get(name, ("", "", ""))
        return Variable(name, self.study.labels.get(name, label), self.study.units.get(name, unit))

    def variable(self, name: str) -> Variable:
        """An expression may have a label and a unit too."""
        return self.variables.get(name) or self._declared(name)

    def label(self, name: str) -> str:
        return self.variable(name).display_name

    def quantity(self, name: str) -> str:
        """The label of what a value or a limit is of. For an outcome, that is a chance."""
        variable = self.variable(name)
        return variable.title if variable.outcome else variable.display_name

    def titles(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.variable(name).title for name in names}

    def quantities(self, runs: pd.DataFrame, ending: str = "") -> Values:
        """With the expressions of `optimise`. The responses' columns have this ending."""
        return quantities_in(runs, ending, self.data, self.wanted)

    @cached_property
    def _ranges(self) -> dict[str, float]:
        columns = dict(zip(self.data.input_names, self.data.x.T, strict=True))
        columns |= {output.variable.name: output.values for output in self.data.outputs}
        if self.study.optimise and self.wanted.expressions:
            values = self.quantities(self.data.frame())
            columns |= {
                name: pd.to_numeric(values[name], errors="coerce") for name in self.wanted.expressions
            }
        known = {name: own[np.isfinite(own)] for name, own in columns.items()}
        return {name: float(np.ptp(own)) for name, own in known.items() if len(own)}

    def shared_digits(self, name: str, value: float) -> int:
        """How many more it needs if it lies far from zero, since its first ones are those of every run."""
        times = abs(value) / (self._ranges.get(name) or np.inf)
        return int(np.log10(times)) - 1 if 100 <= times < 1e12 else 0

    def printed(self, name: str, value: float, digits: int = 3) -> str:
        """With every digit before the point, for text that goes into a CSV file."""
        return in_full(value, digits + self.shared_digits(name, value))

    def rounded(self, name: str, value: float, digits: int = 3) -> str:
        """For readers."""
        return number(value, digits + self.shared_digits(name, value))

    def amount(self, name: str, value: float, digits: int = 3) -> str:
        return f"{self.rounded(name, value, digits)} {self.variable(name).unit}".strip()

    def as_typed(self, name: str, value: float) -> str:
        """A number from the config, such as a limit, with all of its digits."""
        return f"{value:.12g} {self.variable(name).unit}".strip()

    def digits(self, table: pd.DataFrame, least: int = 4) -> dict[str, int]:
        """For a table with a column for each input or response."""
        sizes = table.select_dtypes("number").abs().max()
        return {name: least + self.shared_digits(name, size) for name, size in sizes.items()}

    def setting(self, x: np.ndarray) -> str:
        """The inputs that are not NaN."""
        return ", ".join(
            f"{v.display_name} = {v.levels[int(value)] if v.levels else self.amount(v.name, value, 4)}"
            for v, value in zip(self.data.inputs, x, strict=True)
            if not np.isnan(value)
        )

    def table(self, name: str, text: Iterable[str] = ()) -> pd.DataFrame:
        return read_csv(self.file(name), text)

    def runs(self, name: str) -> pd.DataFrame:
        return self.data.read(read_runs_csv(self.file(name), self.data.categorical))

    def file_name(self, stem: str, response: Variable) -> str:
        """The number keeps two responses apart even when their names reduce to the same letters."""
        letters = re.sub(r"[^a-z0-9]+", "_", response.name.lower())[:40].strip("_")
        return f"{stem}_{self.outputs.index(response) + 1}_{letters}".rstrip("_")
