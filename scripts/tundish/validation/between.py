"""The error between an input's few levels, where no held-out row lies. It is the final model's own doubt."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tundish.models.curves import CurveModel, Points
from tundish.models.domain import Domain
from tundish.models.grid import is_interpolant
from tundish.models.intervals import GAP_WIDTH, HALF_WIDTH
from tundish.models.levels import rms
from tundish.models.response import ResponseModel

STATIONS, LEAST_POINTS = 50, 32
MEAN_SIZE = np.sqrt(2 / np.pi)  # of a normal error, in standard deviations


class Between(NamedTuple):
    """At even points of the region."""

    predicted: np.ndarray
    errors: np.ndarray  # their standard deviations
    interpolated: bool  # the model passes through every run, as no fold with a hole in its grid can

    def added_to(self, measures: dict[str, Any], variance: float) -> dict[str, Any]:
        """The measures to expect, from those at held-out rows. R² is against `variance`."""
        relative = self.errors / np.abs(self.predicted).clip(1e-300)
        own = {"rmse": rms(self.errors), "mre": MEAN_SIZE * relative.mean(), "re_max": relative.max()}
        found = {name: float(np.hypot(measures[name] * (not self.interpolated), own[name])) for name in own}
        r2 = 1 - found["rmse"] ** 2 / variance if variance else np.nan
        return measures | found | {"r2": r2, "between_levels": own["rmse"]}


def _points(domain: Domain) -> np.ndarray:
    """Even points of the region or, where it fills little of its box, those nearest to it."""
    x = domain.typical_points()
    beyond = domain.locate(x).beyond
    return x[beyond <= np.sort(beyond)[LEAST_POINTS]]


def _inside(model: ResponseModel, gaps: bool) -> ResponseModel:
    """Without the widening past the region, and with or without its gaps."""
    return replace(model, interval=replace(model.interval, spread=0.0, gaps=model.interval.gaps * gaps))


def _between(evaluate: Callable[[bool], tuple[np.ndarray, np.ndarray]], interpolated: bool) -> Between:
    (predicted, whole), (_, rest) = evaluate(True), evaluate(False)
    squares = (whole**2 - rest**2).clip(0) / GAP_WIDTH**2 + interpolated * (rest / HALF_WIDTH) ** 2
    return Between(predicted, np.sqrt(squares), interpolated)


def of_number(model: ResponseModel, domain: Domain) -> Between | None:
    if not model.interval.gaps:
        return None
    x = _points(domain)
    position = domain.locate(x)
    return _between(
        lambda gaps: _inside(model, gaps).with_half_width(x, position), is_interpolant(model.terms)
    )


def along_curve(model: CurveModel, domain: Domain, at: np.ndarray) -> Between | None:
    """`at` holds the stations that were scored."""
    if not any(score.interval.gaps for score in model.scores):
        return None
    stations = np.quantile(at, (np.arange(STATIONS) + 0.5) / STATIONS, method="nearest")
    points = Points.on_grid(_points(domain), stations)

    def evaluate(gaps: bool) -> tuple[np.ndarray, np.ndarray]:
        parts = [replace(part, score=_inside(part.score, gaps)) for part in model.parts]
        clock = [_inside(each, gaps) for each in model.clock]
        inside = replace(model, parts=parts, clock=clock, spread=0.0, bounds=np.empty(0))
        value, _, high, _ = inside.evaluate(points, domain)
        return value, high - value

    return _between(evaluate, is_interpolant(model.scores[0].terms))
