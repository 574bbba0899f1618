"""Where along a curve it can be examined, and how it moves with each input."""

import numpy as np
import pandas as pd

from tundish.explain.space import Space
from tundish.model.curves import CurveModel
from tundish.model.fields import FieldModel
from tundish.model.surrogate import Surrogate

STATIONS, BACKGROUND, LEVELS = 60, 32, 5
COVERED = 0.75  # the share of the runs that must have a station


def usual_stations(curve: CurveModel) -> np.ndarray:
    stations, spans = curve.grid(STATIONS), curve.spans
    if not len(spans.first):
        return stations
    shares = ((spans.first[:, None] <= stations) & (stations <= spans.last[:, None])).mean(axis=0)
    return stations[shares >= COVERED * shares.max()]


def at_usual_places(model: CurveModel | FieldModel, x: np.ndarray) -> np.ndarray:
    """Setting by station, or by site."""
    return model(x, model.usual_sites if isinstance(model, FieldModel) else usual_stations(model))


def curve_effects(model: Surrogate, space: Space, random: np.random.Generator) -> pd.DataFrame:
    """The curve at a few values of each input, with the others in the middle of the region."""
    sample, tables = space.sample(BACKGROUND, random), [pd.DataFrame()] * (not model.curves)
    middle = np.where([bool(v.levels) for v in model.inputs], 0, np.median(sample, axis=0))
    for curve in model.curves:
        first, last = usual_stations(curve)[[0, -1]]
        at = (at := curve.grid(4 * STATIONS))[(first <= at) & (at <= last)]
        for k, axis in enumerate(space.axes):
            x = np.tile(middle, (len(grid := axis.grid(LEVELS)[: 2 * LEVELS]), 1))
            x[:, k] = grid
            key = {"response": curve.variable.name, "input": model.input_names[k]}
            columns = {"value": grid.repeat(len(at)), "at": np.tile(at, len(grid))}
            columns["predicted"] = curve(space.settle(x, [k]), at).ravel()
            tables.append(pd.DataFrame(key | columns))
    return pd.concat(tables)
