"""A study's checked data, in the form that every later stage reads without pandas."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tundish.common.arrays import ArrayFile, array_file
from tundish.common.files import PathLike
from tundish.common.seeds import stream
from tundish.common.spans import Span, from_cells
from tundish.data.catalogue import Property, level_count
from tundish.data.fields import Field
from tundish.data.traces import Trace, packed, unpacked

if TYPE_CHECKING:
    import pandas as pd

NUMBER, OUTCOME, CURVE = "number", "outcome", "curve"  # kinds of response; model/kinds has what each does


@dataclass(frozen=True)
class Variable:
    name: str
    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()  # a categorical input; its numeric column holds positions in this tuple
    count: bool = False  # an input that takes whole numbers only
    block: bool = False  # a day or a batch of an experiment, which a prediction need not name
    horizon: tuple[float, ...] = ()  # of a crossing: a value outside these two is only a bound. See `Span.of`
    outcome: tuple[str, ...] = ()  # the words for 0 and 1, of a response that is one or the other
    properties: tuple[Property, ...] = ()  # of the levels, if they come from a catalogue

    @property
    def display_name(self) -> str:
        return self.label or self.name

    @property
    def measure(self) -> str:
        """What its predictions are in."""
        return f"chance of {self.outcome[1]}" if self.outcome else self.unit

    @property
    def title(self) -> str:
        """The text for an axis or a column head."""
        return f"{self.display_name} ({self.measure})" if self.measure else self.display_name

    @property
    def level_count(self) -> int:
        """0 for a number."""
        return level_count(self.levels, self.properties)

    def values(self, column: np.ndarray) -> np.ndarray:
        """A numeric column as the user wrote it: level names for a categorical input."""
        return np.array(self.levels, dtype=object)[column.astype(int)] if self.levels else column

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Variable:
        tuples: dict[str, Any] = {key: tuple(own) for key, own in stored.items() if isinstance(own, list)}
        listed = stored.get("properties", ())
        tuples["properties"] = tuple(Property(**own | {"values": tuple(own["values"])}) for own in listed)
        return cls(**stored | tuples)


Horizons = dict[str, tuple[float, ...]]


def horizons_of(variables: Iterable[Variable]) -> Horizons:
    return {variable.name: variable.horizon for variable in variables if variable.horizon}


def as_frame(variables: Sequence[Variable], matrix: np.ndarray) -> pd.DataFrame:
    import pandas as pd  # training jobs use this module and are spared the import

    return pd.DataFrame({v.name: v.values(column) for v, column in zip(variables, matrix.T, strict=True)})


@dataclass(frozen=True)
class Scalar:
    """A response that has one value a run."""

    variable: Variable
    values: np.ndarray  # NaN where a run has none
    kind: str = NUMBER
    sides: np.ndarray | None = None  # if some are bounds: 1 where the truth lies above, -1 below, else 0
    along: ClassVar[None] = None
    scored_points: ClassVar[int] = 1

    @property
    def means(self) -> np.ndarray:
        return self.values

    @property
    def span(self) -> Span:
        low, high = Span.of(self.values, self.variable.horizon)
        if self.sides is None:
            return Span(low, high)
        return Span(np.where(self.sides < 0, -np.inf, low), np.where(self.sides > 0, np.inf, high))

    @property
    def is_typed(self) -> bool:
        """Whether some of its `values` only stand for what the user typed: a word, or a bound."""
        return bool(self.variable.outcome) or self.sides is not None

    @property
    def plain(self) -> np.ndarray:
        """For a fit that knows only numbers: NaN for a word or a typed bound too."""
        is_number = not self.variable.outcome and (self.sides is None or self.sides == 0)
        return np.where(is_number, self.values, np.nan)

    @property
    def cells(self) -> np.ndarray:
        """As the user would type them."""
        if words := self.variable.outcome:
            return np.array([*words, ""], object)[np.nan_to_num(self.values, nan=2).astype(int)]
        return self.span.cells(self.values)

    def taking(self, rows: np.ndarray) -> Scalar:
        """The runs at these positions."""
        return replace(self, values=self.values[rows], sides=None if self.sides is None else self.sides[rows])

    def joined(self, later: Any) -> Scalar:
        return replace(self, values=np.append(self.values, later.values))

    def scored(self, runs: Sequence[str]) -> np.ndarray:
        """The stations and the values that are scored, each point by run. NaN where there is none."""
        return np.array([np.zeros(len(runs)), self.values])[:, None]

    def located(self, at: np.ndarray, run: np.ndarray) -> np.ndarray:
        """Those stations, as its model is asked for them."""
        return at


@dataclass(frozen=True)
class Curve:
    """A response that each run gives along time, frequency or position. Its methods are a `Scalar`'s."""

    variable: Variable
    along: Variable
    traces: list[Trace]  # by run, each on rising stations
    kind: str = CURVE
    scored_points: ClassVar[int] = 400

    @property
    def values(self) -> np.ndarray:
        return np.concatenate([trace.values for trace in self.traces])

    @property
    def means(self) -> np.ndarray:
        return np.array([trace.values.mean() for trace in self.traces])

    def taking(self, rows: np.ndarray) -> Curve:
        return replace(self, traces=[self.traces[row] for row in rows])

    def joined(self, later: Any) -> Curve:
        return replace(self, traces=[*self.traces, *later.traces])

    def scored(self, runs: Sequence[str]) -> np.ndarray:
        padded = np.full((2, self.scored_points, len(runs)), np.nan)
        for k, (run, trace) in enumerate(zip(runs, self.traces, strict=True)):
            points = trace.sample(self.scored_points, stream("points", run))
            padded[:, : len(points.at), k] = points
        return padded

    def located(self, at: np.ndarray, run: np.ndarray) -> np.ndarray:
        return at


Output = Scalar | Curve | Field


def numbers(variables: Sequence[Variable], y: np.ndarray) -> list[Output]:
    """From a matrix of rows by responses."""
    return [Scalar(variable, column) for variable, column in zip(variables, y.T, strict=True)]


def _matrix(outputs: Iterable[Output], rows: int) -> np.ndarray:
    return np.column_stack([np.empty((rows, 0)), *(output.values for output in outputs)])


@dataclass(frozen=True)
class Dataset:
    runs: list[str]
    inputs: list[Variable]
    x: np.ndarray  # rows by inputs, float64
    outputs: list[Output]  # the responses of every kind, with curves and then fields last
    marks: dict[str, list[str]] = field(default_factory=dict)  # columns that pick rows: array, group, ...
    notes: list[str] = field(default_factory=list)  # whole sentences for the report
    # The settings of runs that gave no result.
    failed: np.ndarray = field(default_factory=lambda: np.empty(0))
    waiting: np.ndarray = field(default_factory=lambda: np.empty(0))  # and of those that have none yet
    # By input, the levels that no result has. In those two, they are numbered on from the input's own.
    untried: dict[str, list[str]] = field(default_factory=dict)
    cheaper: Dataset | None = None  # with `fidelity` these runs are the best level's, and this the next one's
    # By run, its row in the user's table, if that does not name its runs.
    table_rows: dict[str, int] = field(default_factory=dict)

    @cached_property
    def responses(self) -> list[Variable]:
        """The numbers and the outcomes, for the code that works on a matrix of them."""
        return [output.variable for output in self.outputs if output.kind in (NUMBER, OUTCOME)]

    @cached_property
    def y(self) -> np.ndarray:
        """Rows by `responses`."""
        return _matrix(
            (output for output in self.outputs if output.variable in self.responses), len(self.runs)
        )

    @property
    def scalars(self) -> list[Scalar]:
        return [output for output in self.outputs if isinstance(output, Scalar)]

    @property
    def curves(self) -> list[Curve]:
        return [output for output in self.outputs if isinstance(output, Curve)]

    @property
    def fields(self) -> list[Field]:
        return [output for output in self.outputs if isinstance(output, Field)]

    @property
    def has_wholes(self) -> bool:
        """Whether some response has many values a run."""
        return len(self.scalars) < len(self.outputs)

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
    def categorical(self) -> list[str]:
        return [variable.name for variable in self.inputs if variable.levels]

    @property
    def level_counts(self) -> list[int]:
        """By input; 0 for a number."""
        return [variable.level_count for variable in self.inputs]

    @property
    def tried(self) -> tuple[np.ndarray, np.ndarray]:
        """The settings of all runs that were made, and which of them failed to give some result."""
        failed = self.failed.reshape(-1, len(self.inputs))
        lost = {*map(tuple, failed)}
        is_listed = np.isnan(self.y).any(axis=1) & np.array([tuple(row) in lost for row in self.x], bool)
        x = np.vstack([self.x[~is_listed], failed])
        return x, np.arange(len(x)) >= len(x) - len(failed)

    def taking(self, chosen: np.ndarray) -> Dataset:
        """The rows under a boolean mask."""
        rows = np.flatnonzero(chosen)
        marks = {name: [cells[row] for row in rows] for name, cells in self.marks.items()}
        runs, outputs = [self.runs[row] for row in rows], [output.taking(rows) for output in self.outputs]
        return replace(self, runs=runs, x=self.x[rows], outputs=outputs, marks=marks)

    def as_means(self) -> Dataset:
        """With each response as one plain number a run, for the checks that look at no more."""
        return replace(self, outputs=[Scalar(o.variable, self._filled(o.means)) for o in self.outputs])

    def _filled(self, values: np.ndarray) -> np.ndarray:
        """A gap takes the nearest run's value, which can only make rows look more alike."""
        if not (gaps := np.isnan(values)).any():
            return values
        from scipy.spatial import KDTree

        points, filled = self.x / np.ptp(self.x, axis=0).clip(1e-300), values.copy()
        filled[gaps] = values[~gaps][KDTree(points[~gaps]).query(points[gaps])[1]]
        return filled

    def response(self, name: str) -> np.ndarray:
        return self.y[:, self.response_names.index(name)]

    def given(self, name: str) -> Dataset:
        return self.taking(~np.isnan(self.response(name)))

    def scalar(self, name: str) -> Scalar:
        return next(scalar for scalar in self.scalars if scalar.variable.name == name)

    def typed_frame(self) -> pd.DataFrame:
        """The content of dataset.csv."""
        return self.frame().assign(**{scalar.variable.name: scalar.cells for scalar in self.scalars})

    def frame(self) -> pd.DataFrame:
        """With bounds and outcomes as plain numbers."""
        variables = [*self.inputs, *(scalar.variable for scalar in self.scalars)]
        frame = as_frame(variables, np.hstack([self.x, _matrix(self.scalars, len(self.runs))]))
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
        with array_file(path) as file:
            self._add_to(file, "")

    def _add_to(self, file: ArrayFile, prefix: str) -> None:
        described = {
            "runs": self.runs,
            "inputs": [asdict(variable) for variable in self.inputs],
            "responses": [asdict(scalar.variable) for scalar in self.scalars],
            "kinds": [scalar.kind for scalar in self.scalars],
            "curves": [asdict(replace(curve, traces=[])) for curve in self.curves],
            "marks": self.marks,
            "notes": self.notes,
            "failed": self.failed.tolist(),
            "waiting": self.waiting.tolist(),
            "untried": self.untried,
            "table_rows": self.table_rows,
            "sides": {s.variable.name: s.sides.tolist() for s in self.scalars if s.sides is not None},
        }
        points, counts = packed([trace for curve in self.curves for trace in curve.traces])
        y = _matrix(self.scalars, len(self.runs))
        for name, array in {"x": self.x, "y": y, "points": points, "counts": counts}.items():
            file.add(array, prefix + name)
        fields = [[asdict(each.variable), each.as_stored(file.add)] for each in self.fields]
        file.add_text(json.dumps(described | {"fields": fields}), f"{prefix}described")
        if self.cheaper:
            self.cheaper._add_to(file, f"{prefix}cheaper.")

    @classmethod
    def load(cls, path: PathLike) -> Dataset:
        with np.load(path) as stored:
            return cls._taken_from(stored, "")

    @classmethod
    def _taken_from(cls, stored: Any, prefix: str) -> Dataset:
        """Earlier releases wrote no kinds, no sides and no unfinished runs."""
        text, x, y, *points = (stored[prefix + key] for key in ("described", "x", "y", "points", "counts"))
        described, traces, below = json.loads(text.tobytes()), unpacked(*points), f"{prefix}cheaper."
        fields = [
            Field.from_stored(Variable.from_dict(v), own, stored) for v, own in described.get("fields", ())
        ]
        cheaper = cls._taken_from(stored, below) if f"{below}x" in stored else None
        inputs, responses = ([*map(Variable.from_dict, described[key])] for key in ("inputs", "responses"))
        sides = {name: np.array(own) for name, own in described.get("sides", {}).items()}
        kinds, by_response = described.get("kinds", repeat(NUMBER)), (sides.get(v.name) for v in responses)
        outputs: list[Output] = [*map(Scalar, responses, y.T, kinds, by_response)]
        for k, curve in enumerate(described["curves"]):
            variable, along = (Variable.from_dict(curve[key]) for key in ("variable", "along"))
            outputs.append(
                Curve(variable, along, traces[k * len(x) : (k + 1) * len(x)], curve.get("kind", CURVE))
            )
        failed, waiting = (np.array(described.get(key, [])) for key in ("failed", "waiting"))
        runs, marks, notes = (described[key] for key in ("runs", "marks", "notes"))
        untried, rows = described.get("untried", {}), described.get("table_rows", {})
        return cls(runs, inputs, x, outputs + fields, marks, notes, failed, waiting, untried, cheaper, rows)
