"""Settings at which models are tried, and the predictions there that an archive keeps for later releases."""

import numpy as np
import pandas as pd

from tundish.data.dataset import as_frame
from tundish.model.surrogate import Surrogate

PROBES = "work/predictions.csv"
KEPT = 32  # settings
BEYOND = 0.3  # of each range, by which one setting in four may lie outside it


def probe_settings(model: Surrogate) -> np.ndarray:
    x, domain = model.domain.typical_points(), model.domain
    is_number = np.array([not variable.levels for variable in model.inputs])
    x[::4] += 2 * BEYOND * is_number * (x[::4] - (domain.low + domain.high) / 2)
    return x


def probe_stations(model: Surrogate, count: int) -> dict[str, np.ndarray]:
    """One for each setting."""
    random = np.random.default_rng(0)
    return {curve.along.name: random.uniform(curve.ends[0], curve.ends[1], count) for curve in model.curves}


def probe_table(model: Surrogate) -> pd.DataFrame:
    """As `tundish predict` would print it."""
    x, stations = probe_settings(model)[:KEPT], probe_stations(model, KEPT)
    return model.with_predictions(as_frame(model.inputs, x).assign(**stations), x, stations)
