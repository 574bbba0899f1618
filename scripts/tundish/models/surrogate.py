"""A study's fitted model: predictions, intervals and the extrapolation flag."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tundish.dataset import Variable
from tundish.models.domain import Domain, Position
from tundish.models.intervals import Interval
from tundish.models.terms import CHUNK, Term, total, with_disagreement

if TYPE_CHECKING:
    import pandas as pd


class Prediction(NamedTuple):
    value: np.ndarray  # row, response
    low: np.ndarray
    high: np.ndarray
    extrapolating: np.ndarray  # by row


@dataclass(frozen=True)
class ResponseModel:
    variable: Variable
    terms: list[Term]
    interval: Interval
    bounds: np.ndarray  # [least, most] where it has them, else empty

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, *self.bounds) if len(self.bounds) else values

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.bounded(total(self.terms, x))

    def with_interval(self, x: np.ndarray, position: Position) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        value, disagreement = with_disagreement(self.terms, x)
        value = self.bounded(value)
        half = self.interval.half_width(value, disagreement, position)
        return value, self.bounded(value - half), self.bounded(value + half)


@dataclass(frozen=True)
class Surrogate:
    study: str
    inputs: list[Variable]
    responses: list[ResponseModel]
    domain: Domain

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    @property
    def response_names(self) -> list[str]:
        return [response.variable.name for response in self.responses]

    def evaluate(self, x: np.ndarray) -> Prediction:
        """`x` has a column for each input, with categorical ones as positions among their levels."""
        x = np.asfortranarray(x)  # numpy is far quicker down long columns than along short rows
        position = self.domain.locate(x)
        columns = [response.with_interval(x, position) for response in self.responses]
        value, low, high = np.array(columns).transpose(1, 2, 0)
        return Prediction(value, low, high, position.extrapolating)

    def _over_blocks(self, x: np.ndarray) -> Prediction:
        """Where the rows name no block: the mean of the blocks, with an interval that holds each one's."""
        for k, variable in enumerate(self.inputs):
            if variable.block and np.isnan(x[:, k]).any():
                each = [np.where(np.isnan(x), level, x) for level in range(len(variable.levels))]
                value, low, high, outside = map(np.array, zip(*map(self.evaluate, each), strict=True))
                return Prediction(value.mean(axis=0), low.min(axis=0), high.max(axis=0), outside.min(axis=0))
        return self.evaluate(x)

    def predicted_columns(self, x: np.ndarray) -> dict[str, np.ndarray]:
        pieces = [self._over_blocks(x[start : start + CHUNK]) for start in range(0, len(x) or 1, CHUNK)]
        *numbers, extrapolating = map(np.concatenate, zip(*pieces, strict=True))
        return {
            f"{name}_{suffix}": values[:, k]
            for k, name in enumerate(self.response_names)
            for suffix, values in zip(("pred", "low", "high"), numbers, strict=True)
        } | {"extrapolating": extrapolating}

    def with_predictions(self, frame: pd.DataFrame, x: np.ndarray) -> pd.DataFrame:
        result = frame.copy()
        for name, values in self.predicted_columns(x).items():
            result[name] = values
        return result

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of `frame` with <response>_pred, _low and _high (a 90% interval), and `extrapolating`."""
        import pandas as pd  # training jobs use this module and are spared the import

        from tundish.models.frames import input_matrix

        frame = pd.DataFrame(frame)
        return self.with_predictions(frame, input_matrix(frame, self.inputs))
