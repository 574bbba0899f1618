"""A study's fitted model: predictions, intervals and the extrapolation flag."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tundish.common.files import PathLike, writing
from tundish.common.messages import say
from tundish.data.dataset import Horizons, Variable, horizons_of
from tundish.errors import TundishError, nearest_hint
from tundish.model.curves import CurveModel, Points
from tundish.model.domain import Domain
from tundish.model.fields import FieldModel
from tundish.model.kinds import KINDS, kind_of
from tundish.model.kinds.kind import Kind
from tundish.model.response import Link, Prediction, ResponseModel
from tundish.model.terms import CHUNK

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Surrogate:
    study: str
    inputs: list[Variable]
    outputs: list[Any]  # a model for each response, of its kind's class
    domain: Domain
    best_level: tuple[str, ...] = ()  # with `fidelity`, what sets the level, and the one that is predicted

    @cached_property
    def responses(self) -> list[ResponseModel]:
        """The numbers and the outcomes, which `evaluate` gives as a matrix."""
        return [model for model in self.outputs if isinstance(model, ResponseModel)]

    @cached_property
    def others(self) -> list[Any]:
        return [model for model in self.outputs if not isinstance(model, ResponseModel)]

    @property
    def curves(self) -> list[CurveModel]:
        """Those that have stations."""
        return [model for model in self.outputs if hasattr(model, "along")]

    @property
    def fields(self) -> list[FieldModel]:
        return [model for model in self.outputs if isinstance(model, FieldModel)]

    @property
    def wholes(self) -> list[CurveModel | FieldModel]:
        """Those with many values a run."""
        return [*self.curves, *self.fields]

    @property
    def kinds(self) -> dict[str, Kind]:
        """By response."""
        return {model.variable.name: kind_of(model) for model in self.outputs}

    @property
    def links(self) -> dict[str, Link]:
        """By response."""
        return {model.variable.name: getattr(model, "link", Link.PLAIN) for model in self.outputs}

    def as_stored(self) -> dict[str, Any]:
        """The parts of model.json, with a list for each kind."""
        lists = {
            k.stored_as: [each for each in self.outputs if type(each) is k.model] for k in KINDS.values()
        }
        level = {"best_level": self.best_level} if self.best_level else {}
        return {"study": self.study, "inputs": self.inputs, "domain": self.domain, **lists} | level

    @classmethod
    def from_stored(cls, plain: dict[str, Any], built: Callable[[Any, Any], Any]) -> Surrogate:
        """`built` makes a part of a given type from its plain values."""
        classes = {kind.stored_as: kind.model for kind in KINDS.values()}
        outputs = [built(own, each) for name, own in classes.items() for each in plain.get(name, ())]
        inputs, domain = built(list[Variable], plain["inputs"]), built(Domain, plain["domain"])
        return cls(str(plain["study"]), inputs, outputs, domain, tuple(plain.get("best_level", ())))

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    @property
    def response_names(self) -> list[str]:
        return [response.variable.name for response in self.responses]

    @property
    def horizons(self) -> Horizons:
        return horizons_of(response.variable for response in self.responses)

    @property
    def alongs(self) -> list[Variable]:
        """What its curves run along."""
        return list({curve.along.name: curve.along for curve in self.curves}.values())

    def evaluate(self, x: np.ndarray) -> Prediction:
        """`x` has a column for each input, with categorical ones as positions among their levels."""
        x = np.asfortranarray(x)  # numpy is far quicker down long columns than along short rows
        position = self.domain.locate(x)
        columns = [response.with_interval(x, position) for response in self.responses]
        value, low, high = np.reshape(columns, (len(columns), 3, len(x))).transpose(1, 2, 0)
        return Prediction(value, low, high, position.extrapolating)

    def _asked(self, stations: dict[str, np.ndarray]) -> list[Any]:
        """The `others`, without fields and the curves that have no stations."""
        others = (each for each in self.others if not isinstance(each, FieldModel))
        return [each for each in others if not hasattr(each, "along") or each.along.name in stations]

    def _side_by_side(self, x: np.ndarray, stations: dict[str, np.ndarray]) -> Prediction:
        found = [self.evaluate(x)] if self.responses else []
        lacking = [response.lacks(x) for response in self.responses]
        for model in self._asked(stations):
            at = stations[model.along.name] if hasattr(model, "along") else np.zeros(len(x))
            found.append(kind_of(model).predict(model, Points.by_row(x, at), self.domain))
        value, low, high, flags = map(np.column_stack, zip(*found, strict=True))
        return Prediction(value, low, high, np.any([*flags.T, *lacking], axis=0))

    def _over_blocks(self, x: np.ndarray, stations: dict[str, np.ndarray]) -> Prediction:
        """Where the rows name no block: the mean of the blocks, with an interval that holds each one's."""
        for k, variable in enumerate(self.inputs):
            if variable.block and np.isnan(x[:, k]).any():
                levels = range(len(variable.levels))
                each = [self._side_by_side(np.where(np.isnan(x), level, x), stations) for level in levels]
                value, low, high, outside = map(np.array, zip(*each, strict=True))
                return Prediction(value.mean(axis=0), low.min(axis=0), high.max(axis=0), outside.min(axis=0))
        return self._side_by_side(x, stations)

    def predicted_columns(
        self, x: np.ndarray, stations: dict[str, np.ndarray] | None = None
    ) -> dict[str, np.ndarray]:
        """A curve is among them if `stations` has a column for what it runs along."""
        stations = stations or {}
        names = self.response_names + [model.variable.name for model in self._asked(stations)]
        if not names and self.fields:
            return {"extrapolating": self.domain.locate(self.complete(x)).extrapolating}
        if not names:
            along, name = self.curves[0].along.name, self.curves[0].variable.name
            raise TundishError(f"{name} is a curve along {along!r}, so each row needs a column of that name.")
        pieces = [
            self._over_blocks(x[rows], {name: column[rows] for name, column in stations.items()})
            for rows in (slice(start, start + CHUNK) for start in range(0, len(x) or 1, CHUNK))
        ]
        *numbers, extrapolating = map(np.concatenate, zip(*pieces, strict=True))
        return {
            f"{name}_{suffix}": values[:, k]
            for k, name in enumerate(names)
            for suffix, values in zip(("pred", "low", "high"), numbers, strict=True)
        } | {"extrapolating": extrapolating}

    def with_predictions(
        self, frame: pd.DataFrame, x: np.ndarray, stations: dict[str, np.ndarray] | None = None
    ) -> pd.DataFrame:
        result = frame.copy()
        for name, values in self.predicted_columns(x, stations).items():
            result[name] = values
        return result

    def level_note(self, columns: Container[str]) -> str:
        if not self.best_level or self.best_level[0] not in columns:
            return ""
        return "Every prediction is for {0} at {1}, whatever the column {0} says.".format(*self.best_level)

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of `frame` with <response>_pred, _low and _high (a 90% interval), and `extrapolating`."""
        from tundish.model.frames import as_rows, input_matrix, stations_in  # jobs are spared pandas

        frame = as_rows(frame)
        say(self.level_note(frame))
        return self.with_predictions(frame, input_matrix(frame, self.inputs), stations_in(frame, self.alongs))

    def field(self, name: str, setting: Any) -> pd.DataFrame:
        """A row for each point, in the mesh's order: coordinates, <name>_pred, _low, _high and the flag."""
        import pandas as pd

        from tundish.model.frames import as_rows, input_matrix

        models = {model.variable.name: model for model in self.fields}
        if name not in models:
            raise TundishError(f"The model has no field {name!r}. {nearest_hint(name, models)}".strip())
        if len(x := input_matrix(as_rows(setting), self.inputs)) != 1:
            raise TundishError(f"A field is predicted for one setting at a time, and this has {len(x)}.")
        mesh, columns = models[name].columns(self.complete(x)[0], self.domain)
        return pd.DataFrame(dict(zip(mesh.axes, mesh.sites.T, strict=True)) | columns)

    def export(self, path: PathLike) -> None:
        """Write it to run without Tundish. The ending says as what: .xlsx, .c, .fmu, .py or .m."""
        from tundish.model.export.files import export

        with writing(path):
            export(self, path)

    def complete(self, x: np.ndarray) -> np.ndarray:
        for variable in (v for v, column in zip(self.inputs, x.T, strict=True) if np.isnan(column).any()):
            raise TundishError(f"A field is predicted for one {variable.name}. Name it too.")
        return x
