"""Which inputs matter, and how."""

import pandas as pd

from tundish.analysis.along import curve_effects
from tundish.analysis.effects import contour_table, effect_table
from tundish.analysis.importance import importance_table
from tundish.analysis.skill import headline_scores, unskilled
from tundish.analysis.sobol import indices_along, sensitivity_table
from tundish.analysis.space import space_of
from tundish.dataset import Dataset
from tundish.models.surrogate import Surrogate
from tundish.seeds import stream
from tundish.study import Study


def explained(
    study: Study, data: Dataset, model: Surrogate, validation: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    space, random = space_of(model, study), stream(study.seed, study.name, "explain")
    rmse = headline_scores(validation)["rmse"].to_dict()
    sensitivity = sensitivity_table(model, space, rmse, random, unskilled(validation))
    return {
        "sensitivity": sensitivity,
        "effects": effect_table(model, space, random),
        "contours": contour_table(model, space, sensitivity, random),
        "importance": importance_table(data, study),
    }


def explained_along(study: Study, model: Surrogate) -> dict[str, pd.DataFrame]:
    space, random = space_of(model, study), stream(study.seed, study.name, "explain curves")
    return {"indices": indices_along(model, space, random), "effects": curve_effects(model, space, random)}
