"""Error measures, as fractions, and the tables of held-out predictions that they are taken from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tundish.common import tuned
from tundish.common.rounding import mere_rounding, tied
from tundish.config.keys.training import Experiment
from tundish.data.dataset import Dataset
from tundish.errors import TundishError
from tundish.model.response import Link
from tundish.validation.folds import LATER
from tundish.validation.held_out import HeldOut
from tundish.validation.points import MEAN, RECOMMENDED, Scored, listed_points, scored_points
from tundish.validation.skill import FACTORS

if TYPE_CHECKING:  # so that an edit to the fitting does not rerun a paper's experiments
    from tundish.model.surrogate import Surrogate
    from tundish.validation.between import Between

PREDICTIONS = ["response", "model", "scheme", "run", "fold", "actual", "predicted", "low", "high", "weight"]
MEASURES = ["n", "rmse", "mre", "re_max", "r2", "coverage"]
SCORES = ["response", "model", "scheme", *MEASURES, "method", "headline", "held_out_rmse", "between_levels"]


def scores(
    actual: np.ndarray,
    predicted: np.ndarray,
    weight: np.ndarray | float = 1.0,
    shares: np.ndarray | None = None,
    mean: np.ndarray | None = None,
) -> dict[str, float]:
    """Relative errors are NaN if the response touches or crosses zero, where they have no meaning.

    `shares` says how much each point counts. R² is against `mean`, or else that of the actual values.
    """
    errors, centred = weight * (actual - predicted), actual - (actual.mean() if mean is None else mean)
    if shares is None:
        count, squares, spread = len(actual), errors @ errors, (centred**2).sum()
    else:
        count, squares, spread = 1, *(np.average(own**2, weights=shares) for own in (errors, centred))
    one_sign = (actual > 0).all() or (actual < 0).all()
    relative = np.abs(errors / actual) if one_sign else np.full(len(actual), np.nan)
    return {
        "n": len(actual),
        "rmse": float(np.sqrt(squares / count)),
        "mre": float(np.average(relative, weights=shares)),
        "re_max": float(relative.max()),
        "r2": float(1 - squares / spread) if spread else np.nan,
        "r2_uncentred": float(1 - errors @ errors / (actual @ actual)) if actual.any() else np.nan,
    }


def experiment_tables(
    data: Dataset, experiment: Experiment, held_out: HeldOut
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every held-out prediction with how its fit ended, and the scores of each setting and repeat."""
    runs = np.array(data.runs)[held_out["row"]]
    predictions, scored = [], []
    for k, setting in enumerate(experiment.settings):
        actual = data.scalar(setting.response).plain[held_out["row"]]
        own = ~np.isnan(actual) & (held_out["stopped"][k, 0] != "")
        for repeat in range(experiment.repeats if own.any() else 0):
            key = {"response": setting.response, **setting.columns, "repeat": repeat}
            fits = {name: held_out[name][k, repeat, own] for name in ("predicted", "epochs", "stopped")}
            if "epochs" in key:  # the limit is being varied, so the epochs used need another name
                fits["epochs_used"] = fits.pop("epochs")
            predictions.append(pd.DataFrame({**key, "run": runs[own], "actual": actual[own], **fits}))
            stopped = ", ".join(np.unique(fits["stopped"]))
            scored.append({**key, **scores(actual[own], fits["predicted"]), "stopped": stopped})
    if not scored:
        raise TundishError(
            "A sweep or a comparison tests a network on plain numbers, and its held-out rows have only "
            "outcomes, bounds or gaps. Take it out of the study."
        )
    return pd.concat(predictions), pd.DataFrame(scored).rename(columns={"r2": "b"})


def _method(scheme: str, held_out: HeldOut) -> str:
    folds = len(np.unique(held_out["fold"]))
    if scheme == LATER:
        return f"{folds}-fold forward"
    return "leave-one-out" if held_out["alone"].all() else f"{folds}-fold"


def _between(scored: Scored, model: Any, final: Surrogate, headline: bool) -> Between | None:
    """The easier questions are asked at known levels, but an interpolant has one error for all."""
    between = final.kinds[model.variable.name].between(model, final.domain, scored.at)
    return between if between and (headline or between.interpolated) else None


def errors_by_run(points: pd.DataFrame) -> pd.Series:
    """The RMSE of each run's held-out points, the smallest first."""
    errors = np.sqrt(((points["actual"] - points["predicted"]) ** 2).groupby(points["run"]).mean())
    return errors.sort_values(kind="stable", key=lambda own: tied(own, points["actual"].abs().max()))


def _measures(scored: Scored, model: str, between: Between | None) -> dict[str, Any]:
    """Each run counts alike, however many points it has. A bound shows an error only if it is broken."""
    counts, sides, predicted = np.bincount(scored.run), scored.sides, scored.predicted[model]
    tells = (sides * (predicted - scored.actual) <= 0) | sides.all()
    shares, mean = (
        1 / counts[scored.run] if scored.output.scored_points > 1 else None,
        scored.predicted.get(MEAN),
    )
    actual, predicted = scored.actual[tells], predicted[tells]
    measures: dict[str, Any] = scores(actual, predicted, scored.weight[tells], shares, mean) | {
        "n": np.count_nonzero(counts),
        "held_out_rmse": scores(actual, predicted, 1.0, shares)["rmse"],
    }
    centred = scored.actual - (scored.actual.mean() if mean is None else mean)
    # The mean is charged for bounds as the model is, and both sums are spread over the same rows.
    variance = (
        np.average((centred * ((sides * centred >= 0) | sides.all())) ** 2, weights=shares) / tells.mean()
    )
    if sides.any() and variance:
        measures["r2"] = 1 - measures["rmse"] ** 2 / variance
    if model != RECOMMENDED:
        return measures
    slack = mere_rounding(scored.actual)
    low, high = scored.low - slack, scored.high + slack
    inside = ((low <= scored.actual) | (sides > 0)) & ((scored.actual <= high) | (sides < 0))
    measures["coverage"] = np.average(inside, weights=shares)
    return between.added_to(measures, variance) if between else measures


def _measures_of_decades(scored: Scored, model: str, between: Between | None) -> dict[str, Any]:
    """With the usual error as a factor, and R² of the logarithms, which the largest values do not rule."""
    predicted = np.log(scored.predicted[model].clip(scored.actual.min() / tuned.DECADES))
    logs = _measures(
        scored._replace(actual=np.log(scored.actual), predicted={model: predicted}), model, between
    )
    plain = _measures(scored, model, between and between.exponentiated())
    return plain | {"r2": logs["r2"]} | {own: np.exp(logs.get(key, np.nan)) for key, own in FACTORS.items()}


def validation_tables(
    data: Dataset, schemes: Mapping[str, HeldOut], headline: str, final: Surrogate
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every held-out prediction of the responses that have one value a run, and validation.csv."""
    predictions, rows, columns = [], [], dict.fromkeys(SCORES)
    disclosed = PREDICTIONS + ["bound"] * any(scalar.sides is not None for scalar in data.scalars)
    fitted = {model.variable.name: model for model in final.outputs}
    for by_scheme in zip(*(scored_points(data, held_out) for held_out in schemes.values()), strict=True):
        for (scheme, held_out), scored in zip(schemes.items(), by_scheme, strict=True):
            name = scored.output.variable.name
            if not len(scored.actual):
                raise TundishError(
                    f"{name} cannot be validated: the rows that have it belong together, so that none can be "
                    "held out. Measure it in more runs, or take it out of `responses`."
                )
            between = _between(scored, fitted[name], final, scheme == headline)
            measure = _measures_of_decades if final.links[name] == Link.LOG else _measures
            for model in (model for model in scored.predicted if model != MEAN):
                own = final.kinds[name].measures(scored.actual, scored.predicted[model])
                key = {"response": name, "model": model, "scheme": scheme}
                rows.append(key | measure(scored, model, between) | own)
                columns |= dict.fromkeys([*own, *(key for key in FACTORS.values() if key in rows[-1])])
                if scored.output.scored_points == 1:
                    listed = listed_points(data, held_out, scored, model)
                    predictions.append(pd.DataFrame(key | listed)[disclosed])
    table = pd.DataFrame(rows, columns=list(columns))
    table["method"] = table["scheme"].map({scheme: _method(scheme, own) for scheme, own in schemes.items()})
    table["headline"] = table["scheme"] == headline
    return pd.concat(predictions or [pd.DataFrame(columns=PREDICTIONS)]), table
