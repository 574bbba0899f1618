"""Curves: held out against the truth, and what the inputs do along them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.style import BLUE, COLOURS, GREY, panels, shared_legend, told_apart, wrapped

FEW_POINTS = 40  # are drawn as points


def held_out_curves(shown: Mapping[str, pd.DataFrame], response: Variable, along: Variable) -> Figure:
    """`shown` has a run's points under each title. Their errors go below."""
    figure, axes = panels(2 * len(shown), len(shown), (3.1, 2.0))
    for top, bottom, (title, rows) in zip(axes, axes[len(shown) :], shown.items(), strict=False):
        at, style = rows["at"], "o" if len(rows) < FEW_POINTS else "--"
        for ax, base in ((top, 0), (bottom, rows["predicted"])):
            low, high, predicted, actual = (
                rows[key] - base for key in ("low", "high", "predicted", "actual")
            )
            ax.fill_between(at, low, high, color=BLUE, alpha=0.2, linewidth=0, label="90% interval")
            ax.plot(at, predicted, color=BLUE, linewidth=1.2, label="Predicted without this run")
            ax.plot(at, actual, style, color="black", linewidth=1, label="Actual")
        top.set(title=title)
        bottom.set(xlabel=wrapped(along.title))
    axes[0].set_ylabel(wrapped(response.title, 24))
    axes[len(shown)].set_ylabel("Actual − predicted")
    shared_legend(figure)
    return figure


def indices_along(
    rows: pd.DataFrame, response: Variable, along: Variable, inputs: Sequence[Variable]
) -> Figure:
    figure, (left, right) = panels(2, 2, (4.2, 2.8))
    for k, variable in enumerate(inputs):
        own = rows[rows["input"] == variable.name]
        left.plot(own["at"], own["total"], color=COLOURS[k], label=wrapped(variable.display_name))
    left.set(xlabel=along.title, ylabel="Share of the variance (total)", ylim=(0, 1.02))
    right.plot(own["at"], own["sd"], color=GREY)
    right.set(xlabel=along.title, ylabel=wrapped(f"Standard deviation of {response.title}"), ylim=(0, None))
    shared_legend(figure, 3)
    return figure


def curve_families(
    rows: pd.DataFrame, response: Variable, along: Variable, inputs: Sequence[Variable]
) -> Figure:
    figure, axes = panels(len(inputs), 3, (3.1, 2.4), sharey=True)
    for k, (ax, variable) in enumerate(zip(axes, inputs, strict=True)):
        levels = list(rows[rows["input"] == variable.name].groupby("value"))
        numbers = told_apart([value for value, _ in levels], 3)
        for shade, (value, own), text in zip(np.linspace(0, 0.85, len(levels)), levels, numbers, strict=True):
            label = wrapped(variable.levels[int(value)], 14) if variable.levels else text
            colour = colormaps["viridis"](shade)
            ax.plot(own["at"], own["predicted"], color=colour, linewidth=1.1, label=label)
        ax.legend(fontsize=7, labelspacing=0.2, handlelength=1.2)
        ax.set(title=wrapped(variable.title), xlabel=wrapped(along.title))
        ax.set_ylabel("" if k % 3 else wrapped(response.title, 24))
    return figure
