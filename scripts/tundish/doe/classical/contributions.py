"""Each term's share of a response's variation: the content of anova.csv."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tundish.doe.classical.experiment import DesignedRuns
from tundish.doe.classical.fit import LeastSquares
from tundish.doe.classical.model import main_effects_model

COLUMNS = ["factor", "contribution", "scale"]


def plain_shares(table: pd.DataFrame, inputs: Sequence[str]) -> pd.DataFrame:
    """From an ANOVA table. An input that is in no term has none."""
    shares = table[table["term"] != ""].set_index("source")["contribution"]
    shares = pd.concat([shares, pd.Series(0.0, [name for name in inputs if name not in shares])])
    return pd.DataFrame({"factor": shares.index, "contribution": shares.to_numpy(), "scale": "raw"})


def _within(experiment: DesignedRuns, rows: np.ndarray) -> DesignedRuns:
    data = experiment.data.taking(np.isin(np.arange(len(experiment.data.runs)), rows))
    levels = map(np.unique, data.x.T)
    axes = [
        replace(a, levels=v, coded_by=(v[0], v[-1])) for a, v in zip(experiment.axes, levels, strict=True)
    ]
    return replace(experiment, data=data, axes=axes)


def _main_shares(experiment: DesignedRuns, y: np.ndarray) -> np.ndarray:
    """The scatter of each fitted effect. Unlike a sum of squares, it does not shrink when a run is lost."""
    fit = LeastSquares(main_effects_model(experiment).terms, experiment.axes, experiment.data.x, y)
    squares = np.zeros(len(experiment.axes))
    for term, places in fit.places.items():
        squares[term.inputs[0]] = len(y) * np.var(term.columns(fit.axes, fit.x) @ fit.coefficients[places])
    return squares / (squares.sum() + fit.error)


def logarithmic_shares(experiment: DesignedRuns, response: str) -> pd.DataFrame:
    """Of the main effects, averaged over the arrays by their sizes. Raw, if a value is not positive."""
    y = experiment.data.response(response)
    scale = "log" if (y > 0).all() else "raw"
    y = np.log(y) if scale == "log" else y
    parts = [(rows, _within(experiment, rows)) for rows in experiment.arrays if np.ptp(y[rows])]
    usable = [
        (rows, part) for rows, part in parts if len(main_effects_model(part).terms) >= len(part.factors)
    ]
    usable = usable or [(np.arange(len(y)), experiment)]
    shares = [_main_shares(part, y[rows]) for rows, part in usable]
    return pd.DataFrame(
        {
            "factor": experiment.data.input_names,
            "contribution": np.average(shares, axis=0, weights=[len(rows) for rows, _ in usable]),
            "contribution_low": np.min(shares, axis=0),
            "contribution_high": np.max(shares, axis=0),
            "scale": scale,
        }
    )


def shares_by_input(anova: pd.DataFrame, inputs: Sequence[str]) -> pd.DataFrame:
    """The rows of anova.csv for the inputs alone, each with its square."""
    owners = {f"{name}^2": name for name in inputs} | {name: name for name in inputs}
    shares = anova.assign(factor=anova["factor"].map(owners)).drop(columns="scale", errors="ignore")
    return shares.groupby(["response", "factor"], sort=False).sum().reset_index()
