"""Curves that a fold held out whole: predicted at each run's own stations, and scored."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tundish.dataset import Curve, Dataset
from tundish.models import polynomials
from tundish.models.curves import CurveModel, Points
from tundish.models.resampling import resampled
from tundish.models.scaling import fit_encoding
from tundish.models.surface import is_surface
from tundish.models.surrogate import Surrogate
from tundish.models.terms import monomials
from tundish.seeds import stream
from tundish.validation.between import Between
from tundish.validation.held_out import HeldOut
from tundish.validation.weights import rim_weights

POINTS, STATIONS = 400, 200  # that are scored of a run; and that the baselines are fitted at
FEW_RUNS_AN_INPUT, LEAST_WEIGHT = 3, 0.3
PREFIX = "curve."
BASELINES = {"mean": 0, "linear": 1, "quadratic": 2}


def _by_station(train: Dataset, curve: Curve, points: Points) -> Iterator[tuple[str, np.ndarray]]:
    """A least-squares polynomial at each station, of the runs that have it."""
    pooled = np.concatenate([trace.at[:: len(trace.at) // POINTS + 1] for trace in curve.traces])
    stations = np.unique(np.quantile(pooled, np.linspace(0, 1, STATIONS), method="nearest"))
    table = np.array([resampled(trace, stations) for trace in curve.traces])
    patterns, pattern = np.unique(np.isfinite(table), axis=1, return_inverse=True)
    encoding = fit_encoding(train.x, train.level_counts)
    for name, degree in BASELINES.items():
        if degree < 2 or polynomials.affordable(len(encoding.column), degree):
            factors = polynomials.factors_up_to(len(encoding.column), degree) if degree else np.zeros((1, 1))
            known, asked = (monomials(encoding(x), factors) for x in (train.x, points.x))
            fitted = np.empty((len(asked), len(stations)))
            for k, runs in enumerate(patterns.T):
                values = table[np.ix_(runs, own := pattern.ravel() == k)]
                centre = values.mean(axis=0)
                fitted[:, own] = centre + asked @ np.linalg.lstsq(known[runs], values - centre)[0]
            each = (
                np.interp(points.at[points.owner == run], stations, own) for run, own in enumerate(fitted)
            )
            yield name, np.concatenate(list(each))


def _rim_weights(model: Surrogate, fitted: CurveModel, train: Dataset, x: np.ndarray) -> np.ndarray:
    """A few runs all lie on the rim of the others. The fold's own intervals say how much harder that is."""
    settings = np.unique(train.x, axis=0)
    if fitted.parts and is_surface(fitted.parts[0].score.terms):
        return rim_weights(model, fitted.parts[0].score, settings, x)
    varied = np.count_nonzero(np.ptp(settings, axis=0))
    if varied < 2 or len(settings) > FEW_RUNS_AN_INPUT * (1 + varied):
        return np.ones(len(x))
    asked, stations = np.vstack([x, model.domain.typical_points()[:64]]), fitted.grid(24)
    _, low, high, _ = fitted.evaluate(Points.on_grid(asked, stations), model.domain)
    squares = ((high - low) ** 2).reshape(len(asked), -1).mean(axis=1) + 1e-300
    return np.sqrt(squares[len(x) :].mean() / squares[: len(x)]).clip(LEAST_WEIGHT, 1)


def _held_out(model: Surrogate, fitted: CurveModel, train: Dataset, test: Dataset, k: int) -> HeldOut:
    """A point beyond the ends of the model is one that it makes no claim about."""
    asked = [
        trace.sample(POINTS, stream("points", run))
        for run, trace in zip(test.runs, test.curves[k].traces, strict=True)
    ]
    asked = [trace.taking(fitted.past_ends(trace.at) == 0) for trace in asked]
    counts, (at, actual) = np.array([len(trace.at) for trace in asked]), np.hstack(asked)
    points = Points(test.x, np.repeat(np.arange(len(asked)), counts), at)
    value, low, high, _ = fitted.evaluate(points, model.domain)
    columns = {"at": at, "actual": actual, "low": low, "high": high, "recommended": value}
    columns |= {name: fitted.bounded(found) for name, found in _by_station(train, train.curves[k], points)}
    padded = np.full((len(columns), len(asked), POINTS), np.nan)
    padded[:, np.arange(POINTS) < counts[:, None]] = list(columns.values())
    weight = _rim_weights(model, fitted, train, test.x)
    return dict(zip(columns, padded.transpose(0, 2, 1), strict=True)) | {"weight": weight}


def curves_in_fold(model: Surrogate, train: Dataset, test: Dataset) -> HeldOut:
    """Point by run, under keys that start with PREFIX and the curve's position."""
    return {
        f"{PREFIX}{k}.{key}": values
        for k, fitted in enumerate(model.curves)
        for key, values in _held_out(model, fitted, train, test, k).items()
    }


def of_curve(held_out: HeldOut, k: int) -> HeldOut:
    start = f"{PREFIX}{k}."
    return {key.removeprefix(start): values for key, values in held_out.items() if key.startswith(start)}


def curve_scores(found: HeldOut, between: Between | None = None) -> dict[str, dict[str, Any]]:
    """By model. Each run counts alike, and R² is against the mean curve."""
    known = np.isfinite(found["at"])
    shares, actual = (known / known.sum(axis=0).clip(1))[known], found["actual"][known]
    one_sign, scored = (actual > 0).all() or (actual < 0).all(), {}
    spread = np.average((found["mean"][known] - actual) ** 2, weights=shares)
    inside = np.average((found["low"][known] <= actual) & (actual <= found["high"][known]), weights=shares)
    for model in filter(found.__contains__, ("recommended", "linear", "quadratic")):
        errors = (found["weight"] * (found[model] - found["actual"]))[known]
        squares = np.average(errors**2, weights=shares)
        relative = np.abs(errors / actual) if one_sign else np.full(len(errors), np.nan)
        scored[model] = {
            "n": int(known.any(axis=0).sum()),
            "rmse": float(np.sqrt(squares)),
            "mre": float(np.average(relative, weights=shares)),
            "re_max": float(relative.max()),
            "r2": 1 - squares / spread if spread else np.nan,
            "coverage": inside if model == "recommended" else np.nan,
            "held_out_rmse": float(np.sqrt(np.average((found[model][known] - actual) ** 2, weights=shares))),
        }
    if between:
        scored["recommended"] = between.added_to(scored["recommended"], spread)
    return scored


def curve_predictions(data: Dataset, held_out: HeldOut) -> pd.DataFrame:
    """The content of validation_curves.csv."""
    tables = [pd.DataFrame()] * (not data.curves)
    for k, curve in enumerate(data.curves):
        found = of_curve(held_out, k)
        run, point = np.nonzero(np.isfinite(found["at"].T))
        names = {"at": "at", "actual": "actual", "predicted": "recommended", "low": "low", "high": "high"}
        key = {"response": curve.variable.name, "run": np.array(data.runs)[held_out["row"][run]]}
        columns = {name: found[stored][point, run] for name, stored in names.items()}
        tables.append(pd.DataFrame(key | columns | {"weight": found["weight"][run]}))
    return pd.concat(tables)
