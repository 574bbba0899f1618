"""A calibrated model over its measurements."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.style import (
    BLUE,
    COLOURS,
    DENSE,
    GREY,
    VERMILION,
    equal_axes,
    panels,
    shared_legend,
    wrapped,
)


def _curves(top: Axes, bottom: Axes, rows: pd.DataFrame) -> None:
    experiments = list(rows.groupby("experiment", sort=False))
    for k, (name, own) in enumerate(experiments):
        own = own.sort_values("at", kind="stable")  # an experiment may hold several sweeps
        at, predicted, colour = own["at"], own["predicted"], COLOURS[k % len(COLOURS)]
        size = 3 if len(own) < 100 else 1.5
        dots: dict[str, Any] = {"color": colour, "markersize": size, "rasterized": len(rows) > DENSE}
        label = f"Experiment {name}" if 1 < len(experiments) <= len(COLOURS) else "Measured" * (k == 0)
        top.plot(at, own["measured"], "o", label=label, **dots)
        line = colour if len(experiments) > 1 else "black"
        top.plot(at, predicted, color=line, linewidth=0.9, label="Calibrated model")
        bottom.plot(at, own["measured"] - predicted, "o", **dots)
        band, alpha = (own["low"] - predicted, own["high"] - predicted), 0.25 / len(experiments)
        bottom.fill_between(at, *band, color=GREY, alpha=alpha, linewidth=0, label="90% interval")
        if "simulated" in own:
            missed = own["simulated"] - predicted
            bottom.plot(at, missed, "--", color="black", linewidth=0.9, label="Confirming run")


def _numbers(top: Axes, bottom: Axes, rows: pd.DataFrame) -> None:
    predicted, dense = rows["predicted"], len(rows) > DENSE
    top.plot(predicted, rows["measured"], "o", color=BLUE, label="Measured", rasterized=dense)
    top.axline((predicted.mean(),) * 2, slope=1, color="black", linewidth=0.9, label="Calibrated model")
    band = rows["low"] - predicted, rows["high"] - predicted
    bottom.vlines(
        predicted, *band, color=GREY, alpha=0.25, linewidth=4, label="90% interval", rasterized=dense
    )
    bottom.plot(predicted, rows["measured"] - predicted, "o", color=BLUE, rasterized=dense)
    if "simulated" in rows:
        missed = rows["simulated"] - predicted
        bottom.plot(predicted, missed, "x", color="black", markersize=6, label="Confirming run")


def _left_out(top: Axes, at: pd.Series, measured: pd.Series) -> None:
    """Above only, since their residuals would dwarf the others."""
    if len(at):
        dense = len(at) > DENSE
        top.plot(at, measured, "X", color=VERMILION, markersize=5, label="Left out", rasterized=dense)


def overlay(fit: pd.DataFrame, variables: Mapping[str, Variable], alongs: Mapping[str, Variable]) -> Figure:
    """A column for each response, with the residuals below."""
    responses = list(fit.groupby("response", sort=False))
    figure, axes = panels(2 * len(responses), len(responses), (max(6.5 / len(responses), 3.1), 2.4))
    for top, bottom, (name, rows) in zip(axes, axes[len(responses) :], responses, strict=False):
        is_curve = np.isfinite(rows["at"]).all()
        bad = rows["left_out"]
        (_curves if is_curve else _numbers)(top, bottom, rows.assign(measured=rows["measured"].mask(bad)))
        _left_out(top, rows.loc[bad, "at" if is_curve else "predicted"], rows.loc[bad, "measured"])
        if not is_curve:
            equal_axes(top)
            bottom.set_xlim(top.get_xlim())
            top.set_xlabel("Calibrated model")
        bottom.axhline(0, color="black", linewidth=0.6)
        top.set_ylabel(wrapped(variables[str(name)].title, 28))
        bottom.set_xlabel(wrapped(alongs[str(name)].title) if is_curve else "Calibrated model")
        bottom.set_ylabel("Measured − model")
    shared_legend(figure)
    return figure
