"""The config's `network`, trained on all rows, as a model that can be stored and exported."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tundish.config.keys import Study
from tundish.config.keys.training import Setting
from tundish.data.dataset import Dataset
from tundish.model.export.weights import weight_table
from tundish.model.intervals import Band, Interval, covering
from tundish.model.response import ResponseModel
from tundish.model.surrogate import Surrogate
from tundish.validation.experiments import fit_setting
from tundish.validation.folds import Units


def _band(errors: pd.DataFrame) -> Band:
    misses = (errors["weight"].fillna(1) * (errors["predicted"] - errors["actual"])).abs().dropna()
    return Band(covering(misses.to_numpy(float), errors["fold"].nunique()))


def configured_network(
    study: Study, data: Dataset, units: Units, model: Surrogate, held_out: pd.DataFrame
) -> dict[str, Any]:
    """Its region is the `model`'s, and its intervals come from its own errors on `held_out` rows."""
    assert study.network
    held_out, responses = held_out[held_out["model"] == "paper"], []
    for own in model.responses:
        name = own.variable.name
        setting = Setting(name, data.input_names, study.network.recipe(name))
        term = fit_setting(data, np.zeros(len(data.runs), bool), setting, 0, study)[0]
        errors = held_out[held_out["response"] == name]
        # A new setting's error holds everywhere, since no run can vouch for a network's fit nearby.
        band = _band(errors[errors["scheme"] == units.headline])
        interval = Interval(
            band, band, float(np.nanstd(data.response(name))), np.zeros(len(model.domain.rarity))
        )
        responses.append(ResponseModel(own.variable, [term], interval, np.empty(0), region=own.region))
    network = replace(model, outputs=responses)
    heading, *rows = weight_table(network)
    return {"network": network, "weights": pd.DataFrame(rows, columns=heading)}
