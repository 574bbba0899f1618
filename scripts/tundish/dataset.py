"""A study's checked data, in the form that every later stage reads without pandas."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tundish.files import PathLike, write_bytes
from tundish.spans import Span, from_cells
from tundish.traces import Trace, packed, unpacked

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Variable:
    name: str
    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()  # a categorical input; its numeric column holds positions in this tuple
    count: bool = False  # an input that takes whole numbers only
    block: bool = False  # a day or a batch of an experiment, which a prediction need not name
    horizon: tuple[float, ...] = ()  # of a crossing: a value outside these two is only a bound. See `Span.of`

    @property
    def title(self) -> str:
        """The text for an axis or a column head."""
        text = self.label or self.name
        return f"{text} ({self.unit})" if self.unit else text

    def values(self, column: np.ndarray) -> np.ndarray:
        """A numeric column as the user wrote it: level names for a categorical input."""
        return np.array(self.levels, dtype=object)[column.astype(int)] if self.levels else column

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Variable:
        return replace(
            cls(**stored), levels=tuple(stored["levels"]), horizon=tuple(stored.get("horizon", ()))
        )


Horizons = dict[str, tuple[float, ...]]


def horizons_of(variables: Iterable[Variable]) -> Horizons:
    return {variable.name: variable.horizon for variable in variables if variable.horizon}


def as_frame(variables: Sequence[Variable], matrix: np.ndarray) -> pd.DataFrame:
    import pandas as pd  # training jobs use this module and are spared the import

    return pd.DataFrame({v.name: v.values(column) for v, column in zip(variables, matrix.T, strict=True)})


@dataclass(frozen=True)
class Curve:
    """A response that each run gives along time, frequency or position."""

    variable: Variable
    along: Variable
    traces: list[Trace]  # by run, each on rising stations

    def taking(self, rows: np.ndarray) -> Curve:
        """The runs at these positions."""
        return replace(self, traces=[self.traces[row] for row in rows])


@dataclass(frozen=True)
class Dataset:
    runs: list[str]
    inputs: list[Variable]
    responses: list[Variable]
    x: np.ndarray  # rows by inputs, float64
    y: np.ndarray  # rows by responses, float64
    marks: dict[str, list[str]] = field(default_factory=dict)  # columns that pick rows: array, group, ...
    notes: list[str] = field(default_factory=list)  # whole sentences for the report
    curves: list[Curve] = field(default_factory=list)  # `responses` are those that are one number
    failed: np.ndarray = field(
        default_factory=lambda: np.empty(0)
    )  # the settings of runs that gave no result

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    @property
    def response_names(self) -> list[str]:
        return [variable.name for variable in self.responses]

    @property
    def horizons(self) -> Horizons:
        return horizons_of(self.responses)

    @property
    def outputs(self) -> list[Variable]:
        """The responses, curves included."""
        return [*self.responses, *(curve.variable for curve in self.curves)]

    @property
    def categorical(self) -> list[str]:
        return [variable.name for variable in self.inputs if variable.levels]

    @property
    def level_counts(self) -> list[int]:
        """By input; 0 for a number."""
        return [len(variable.levels) for variable in self.inputs]

    def taking(self, chosen: np.ndarray) -> Dataset:
        """The rows under a boolean mask."""
        rows = np.flatnonzero(chosen)
        marks = {name: [cells[row] for row in rows] for name, cells in self.marks.items()}
        runs, curves = [self.runs[row] for row in rows], [curve.taking(rows) for curve in self.curves]
        return replace(self, runs=runs, x=self.x[rows], y=self.y[rows], marks=marks, curves=curves)

    def with_curve_means(self) -> Dataset:
        """With each curve's mean as a response, for checks that look at one number a run."""
        means = [[trace.values.mean() for trace in curve.traces] for curve in self.curves]
        responses = [*self.responses, *(curve.variable for curve in self.curves)]
        return replace(self, responses=responses, y=np.column_stack([self.y, *means]), curves=[])

    def response(self, name: str) -> np.ndarray:
        return self.y[:, self.response_names.index(name)]

    def frame(self) -> pd.DataFrame:
        """The content of dataset.csv, once it is `written`."""
        frame = as_frame([*self.inputs, *self.responses], np.hstack([self.x, self.y]))
        frame.insert(0, "run", self.runs)
        for name, cells in self.marks.items():
            if name not in frame:
                frame[name] = cells
        return frame

    def _bounded_columns(self, table: pd.DataFrame) -> Iterator[tuple[str, tuple[float, ...]]]:
        for name, horizon in self.horizons.items():
            columns = (name + ending for ending in ("", "_pred", "_low", "_high", "_simulated"))
            yield from ((column, horizon) for column in columns if column in table)

    def written(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of runs for the user, with each bound as text, such as >3600."""
        columns = ((name, table[name].to_numpy(float), own) for name, own in self._bounded_columns(table))
        return table.assign(**{name: Span.of(values, own).cells(values) for name, values, own in columns})

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """Undo `written`."""
        return table.assign(**{name: from_cells(table[name]) for name, _ in self._bounded_columns(table)})

    def save(self, path: PathLike) -> None:
        described = asdict(replace(self, curves=[replace(curve, traces=[]) for curve in self.curves]))
        x, y, content = described.pop("x"), described.pop("y"), io.BytesIO()
        described["failed"] = self.failed.tolist()
        text = np.frombuffer(json.dumps(described).encode(), np.uint8)
        points, counts = packed([trace for curve in self.curves for trace in curve.traces])
        np.savez(content, x=x, y=y, points=points, counts=counts, described=text)
        write_bytes(path, content.getvalue())

    @classmethod
    def load(cls, path: PathLike) -> Dataset:
        with np.load(path) as stored:
            described = json.loads(stored["described"].tobytes())
            for key in ("inputs", "responses"):
                described[key] = [Variable.from_dict(variable) for variable in described[key]]
            traces, rows = unpacked(stored["points"], stored["counts"]), len(described["runs"])
            for k, curve in enumerate(described["curves"]):
                variable, along = (Variable.from_dict(curve[key]) for key in ("variable", "along"))
                described["curves"][k] = Curve(variable, along, traces[k * rows : (k + 1) * rows])
            described["failed"] = np.array(described.get("failed", []))
            return cls(x=stored["x"], y=stored["y"], **described)
