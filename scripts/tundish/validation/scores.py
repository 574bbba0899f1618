"""Error measures, as fractions, and the tables of held-out predictions that they are taken from."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from tundish.dataset import Dataset
from tundish.models.surrogate import Surrogate
from tundish.study.training import Experiment
from tundish.validation.between import Between, along_curve, of_number
from tundish.validation.curves import PREFIX, curve_scores, of_curve
from tundish.validation.folds import LATER
from tundish.validation.held_out import HeldOut

NO_MODELS = ("row", "fold", "alone", "low", "high", "weight")
PREDICTIONS = ["response", "model", "scheme", "run", "fold", "actual", "predicted", "low", "high", "weight"]
MEASURES = ["n", "rmse", "mre", "re_max", "r2", "coverage"]
SCORES = ["response", "model", "scheme", *MEASURES, "method", "headline", "held_out_rmse", "between_levels"]


def scores(actual: np.ndarray, predicted: np.ndarray, weight: np.ndarray | float = 1.0) -> dict[str, float]:
    """Relative errors are NaN if the response touches or crosses zero, where they have no meaning."""
    errors = weight * (actual - predicted)
    squares, spread = float(errors @ errors), float(((actual - actual.mean()) ** 2).sum())
    one_sign = (actual > 0).all() or (actual < 0).all()
    relative = np.abs(errors / actual) if one_sign else np.full(1, np.nan)
    return {
        "n": len(actual),
        "rmse": float(np.sqrt(squares / len(actual))),
        "mre": float(relative.mean()),
        "re_max": float(relative.max()),
        "r2": 1 - squares / spread if spread else np.nan,
        "r2_uncentred": 1 - squares / float(actual @ actual) if actual.any() else np.nan,
    }


def experiment_tables(
    data: Dataset, experiment: Experiment, held_out: HeldOut
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every held-out prediction with how its fit ended, and the scores of each setting and repeat."""
    runs = np.array(data.runs)[held_out["row"]]
    predictions, scored = [], []
    for k, setting in enumerate(experiment.settings):
        actual = data.response(setting.response)[held_out["row"]]
        for repeat in range(experiment.repeats):
            key = {"response": setting.response, **setting.columns, "repeat": repeat}
            fits = {name: held_out[name][k, repeat] for name in ("predicted", "epochs", "stopped")}
            if "epochs" in key:  # the limit is being varied, so the epochs used need another name
                fits["epochs_used"] = fits.pop("epochs")
            predictions.append(pd.DataFrame({**key, "run": runs, "actual": actual, **fits}))
            stopped = ", ".join(np.unique(fits["stopped"]))
            scored.append({**key, **scores(actual, fits["predicted"]), "stopped": stopped})
    return pd.concat(predictions), pd.DataFrame(scored).rename(columns={"r2": "b"})


def _method(scheme: str, held_out: HeldOut) -> str:
    folds = len(np.unique(held_out["fold"]))
    if scheme == LATER:
        return f"{folds}-fold forward"
    return "leave-one-out" if held_out["alone"].all() else f"{folds}-fold"


def _where_due(between: Between | None, headline: bool) -> Between | None:
    """The easier questions are asked at known levels, but an interpolant has one error for all."""
    return between if between and (headline or between.interpolated) else None


def validation_tables(
    data: Dataset, schemes: Mapping[str, HeldOut], headline: str, final: Surrogate
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every held-out prediction of a single number, and validation.csv."""
    predictions, scored = [], []
    for k, response in enumerate(data.response_names):
        for scheme, held_out in schemes.items():
            rows, weight = held_out["row"], held_out["weight"][k]
            actual, runs = data.y[rows, k], np.array(data.runs)[rows]
            between = _where_due(of_number(final.responses[k], final.domain), scheme == headline)
            for model in (name for name in held_out if name not in NO_MODELS and not name.startswith(PREFIX)):
                key = {"response": response, "model": model, "scheme": scheme}
                low, high = (
                    held_out[end][k] if model == "recommended" else np.nan for end in ("low", "high")
                )
                predicted = held_out[model][k]
                columns = {"run": runs, "fold": held_out["fold"], "actual": actual, "predicted": predicted}
                predictions.append(
                    pd.DataFrame({**key, **columns, "low": low, "high": high, "weight": weight})
                )
                covered = np.mean((low <= actual) & (actual <= high)) if model == "recommended" else np.nan
                measures = scores(actual, predicted, weight)
                if between and model == "recommended":
                    measures = between.added_to(measures, actual.var())
                measured = scores(actual, predicted)["rmse"]
                scored.append({**key, **measures, "coverage": covered, "held_out_rmse": measured})
    for (k, curve), (scheme, held_out) in product(enumerate(data.curves), schemes.items()):
        found = of_curve(held_out, k)
        between = along_curve(final.curves[k], final.domain, found["at"][np.isfinite(found["at"])])
        for model, measures in curve_scores(found, _where_due(between, scheme == headline)).items():
            scored.append({"response": curve.variable.name, "model": model, "scheme": scheme, **measures})
    table = pd.DataFrame(scored, columns=SCORES)
    table["method"] = table["scheme"].map({scheme: _method(scheme, own) for scheme, own in schemes.items()})
    table["headline"] = table["scheme"] == headline
    return pd.concat(predictions or [pd.DataFrame(columns=PREDICTIONS)]), table
