"""The held-out points of curves and fields. They are many, so only the recommended model's are listed."""

from collections.abc import Sequence

import pandas as pd

from tundish.data.dataset import Dataset, Output
from tundish.validation.held_out import HeldOut
from tundish.validation.points import RECOMMENDED, listed_points, scored_points

COLUMNS = ["response", "run", "at", "actual", "predicted", "low", "high", "weight"]


def point_predictions(data: Dataset, held_out: HeldOut, outputs: Sequence[Output]) -> pd.DataFrame:
    """The content of validation_curves.csv or validation_fields.csv."""
    names = [output.variable.name for output in outputs]
    wanted = (scored for scored in scored_points(data, held_out) if scored.output.variable.name in names)
    tables = [pd.DataFrame(listed_points(data, held_out, own, RECOMMENDED))[COLUMNS] for own in wanted]
    return pd.concat(tables or [pd.DataFrame()])
