"""What a study would report for a table, and what its model then does on fresh rows, without the workflow."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

from functions import plain_study
from tables import as_dataset, coded
from tundish.api.folds import validated
from tundish.fitting.building import build_surrogate
from tundish.validation.between import of_number
from tundish.validation.held_out import merged
from tundish.validation.scores import scores, validation_tables
from tundish.validation.structure.units import find_units
from tundish.validation.weights import with_gap_weights


class Outcome(NamedTuple):
    reported: float
    r2: float
    fresh: float
    inside: float
    inside_or_flagged: float


def held_out(data, units, scheme, study):
    return merged(validated(study, data, units, scheme, baselines=False))


def reported_scores(data, units, scheme, study, model):
    """The recommended model's row of validation.csv."""
    needed = units.schemes if units.layout.series else [scheme]
    held = with_gap_weights(
        data, units.layout, {name: held_out(data, units, name, study) for name in needed}
    )[scheme]
    return validation_tables(data, {scheme: held}, units.headline, model)[1].iloc[0]


def least_squares_error(runs, fresh):
    """The fresh RMSE of scikit-learn's quadratic. A text column is a block: it shifts, and does no more."""
    numeric = [name for name in runs.select_dtypes("number") if name != "y"]

    def basis(rows):
        coded = (rows[numeric] - runs[numeric].mean()) / runs[numeric].std()
        blocks = pd.get_dummies(rows.drop(columns=[*numeric, "y"]).assign(none="")).to_numpy(float)
        return np.hstack([PolynomialFeatures(2).fit_transform(coded), blocks])

    return scores(
        fresh["y"].to_numpy(), LinearRegression().fit(basis(runs), runs["y"]).predict(basis(fresh))
    )["rmse"]


def outcome(runs, fresh, seed=0, **more):
    data = as_dataset(runs)
    study = plain_study(len(data.inputs), seed, **more, **({"group": "batch"} if data.marks else {}))
    units, truth = find_units(data, study), fresh["y"].to_numpy()
    model = build_surrogate(data, units.layout, study)
    between = of_number(model.responses[0], model.domain)
    if between and between.interpolated:  # its figures take nothing from the folds, which are spared
        reported = between.added_to({"rmse": 0, "mre": 0, "re_max": 0}, data.y.var())
    else:
        reported = reported_scores(data, units, units.headline, study, model)
    value, low, high, flagged = model.evaluate(coded(fresh, data))
    inside = (low[:, 0] <= truth) & (truth <= high[:, 0])
    error = scores(truth, value[:, 0])["rmse"]
    return Outcome(reported["rmse"], reported["r2"], error, inside.mean(), (inside | flagged).mean())
