"""The error between an input's few levels, where no held-out row lies. It is the final model's own doubt."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tundish.fitting.grid import is_interpolant
from tundish.fitting.levels import rms
from tundish.model.curves import CurveModel, Points
from tundish.model.domain import Domain
from tundish.model.fields import FieldModel
from tundish.model.intervals import GAP_WIDTH, HALF_WIDTH, error_between
from tundish.model.response import ResponseModel

STATIONS, LEAST_POINTS = 50, 32
MEAN_SIZE = np.sqrt(2 / np.pi)  # of a normal error, in standard deviations


class Between(NamedTuple):
    """At even points of the region."""

    predicted: np.ndarray
    errors: np.ndarray  # their standard deviations
    interpolated: bool  # the model passes through every run, as no fold with a hole in its grid can
    whole: bool = False  # they are a second estimate of all of the error, as a small design has

    def exponentiated(self) -> "Between":
        """Of a model of the logarithm, in the response's own unit."""
        return self._replace(predicted=np.exp(self.predicted), errors=self.errors * np.exp(self.predicted))

    def _combined(self, held_out: float, own: float) -> float:
        if self.whole:  # either can be far too small, and their mean is at least half of the other
            return float(held_out + own) / 2
        return float(own if self.interpolated else np.hypot(held_out, own))

    def added_to(self, measures: dict[str, Any], variance: float) -> dict[str, Any]:
        """The measures to expect, from those at held-out rows. R² is against `variance`."""
        relative = self.errors / np.abs(self.predicted).clip(1e-300)
        own = {"rmse": rms(self.errors), "mre": MEAN_SIZE * relative.mean(), "re_max": relative.max()}
        found = {name: self._combined(measures[name], own[name]) for name in own}
        r2 = 1 - found["rmse"] ** 2 / variance if variance else np.nan
        return measures | found | {"r2": r2, "between_levels": own["rmse"]}


def _points(domain: Domain) -> np.ndarray:
    """Even points of the region or, where it fills little of its box, those nearest to it."""
    x = domain.typical_points()
    beyond = domain.locate(x).beyond
    return x[beyond <= np.sort(beyond)[LEAST_POINTS]]


def _inside(model: ResponseModel, domain: Domain, gaps: bool = False) -> ResponseModel:
    """Without the widening past the region. A small design's band is sized to its `design_error`."""
    interval = replace(model.interval, spread=0.0, gaps=model.interval.gaps * gaps)
    if interval.design_error:
        x, interval = _points(domain), replace(interval, gaps=[])
        width = rms(replace(model, interval=interval).with_half_width(x, domain.locate(x))[1])
        band = interval.row.times(HALF_WIDTH * interval.design_error / (width or 1.0))
        interval = replace(interval, row=band, group=band)
    return replace(model, interval=interval)


def _between(leading: ResponseModel, predicted: np.ndarray, gaps: np.ndarray, band: np.ndarray) -> Between:
    """From the gaps' standard deviations, and the band's half-widths where they are the model's own too."""
    interpolated, whole = is_interpolant(leading.terms), leading.interval.design_error > 0
    own = band / HALF_WIDTH
    return Between(predicted, own if whole else np.hypot(gaps, interpolated * own), interpolated, whole)


def of_number(model: ResponseModel, domain: Domain) -> Between | None:
    if model.cheaper and (cheap := of_number(model.cheaper[0], domain)):
        x = _points(domain)
        return Between(model(x), model.moved_by(x, cheap.predicted, cheap.errors), False)
    if not (model.interval.gaps or model.interval.design_error):
        return None
    x = _points(domain)
    predicted, band = _inside(model, domain).with_half_width(x, domain.locate(x))
    return _between(model, predicted, error_between(model.interval.gaps, x, predicted), band)


def over_field(model: FieldModel, domain: Domain) -> Between | None:
    if not model.gaps:
        return None
    x, sites = _points(domain), model.usual_sites
    errors = np.outer(model.between_levels(x), model.spreads[sites] / (rms(model.spreads[sites]) or 1.0))
    return Between(model(x, sites).ravel(), errors.ravel() * rms(model.spreads), False)


def along_curve(model: CurveModel, domain: Domain, at: np.ndarray) -> Between | None:
    """`at` holds the stations that were scored."""
    if not any(score.interval.gaps or score.interval.design_error for score in model.scores):
        return None
    stations = np.quantile(at, (np.arange(STATIONS) + 0.5) / STATIONS, method="nearest")
    points, leading = Points.on_grid(_points(domain), stations), model.scores[0]
    if leading.interval.design_error:  # the widening comes from held-out curves, which are the other estimate
        model = replace(model, widening=np.ones(len(model.widening)))

    def evaluate(gaps: bool) -> tuple[np.ndarray, np.ndarray]:
        parts = [replace(part, score=_inside(part.score, domain, gaps)) for part in model.parts]
        clock = [_inside(each, domain, gaps) for each in model.clock]
        inside = replace(model, parts=parts, clock=clock, spread=0.0, bounds=np.empty(0))
        value, _, high, _ = inside.evaluate(points, domain)
        return value, high - value

    (predicted, whole), (_, band) = evaluate(True), evaluate(False)
    return _between(leading, predicted, np.sqrt((whole**2 - band**2).clip(0)) / GAP_WIDTH, band)
