"""The held-out points of curves. They are many, so only the recommended model's are listed."""

import pandas as pd

from tundish.data.dataset import Dataset
from tundish.validation.held_out import HeldOut
from tundish.validation.points import RECOMMENDED, listed_points, scored_points

COLUMNS = ["response", "run", "at", "actual", "predicted", "low", "high", "weight"]


def curve_predictions(data: Dataset, held_out: HeldOut) -> pd.DataFrame:
    """The content of validation_curves.csv."""
    curves = (scored for scored in scored_points(data, held_out) if scored.output.along)
    tables = [pd.DataFrame(listed_points(data, held_out, own, RECOMMENDED))[COLUMNS] for own in curves]
    return pd.concat(tables or [pd.DataFrame()])
