"""A search's progress, and results under scatter."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from tundish.plots.style import BLUE, GREY, VERMILION, log_axis, panels, shared_legend, wrapped

PERCENTS = (0.1, 1, 10, 50, 90, 99, 99.9)
WIDE = 20  # a ratio of largest to smallest, above which an axis is logarithmic


def progress(runs: pd.DataFrame, best: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    """`runs` is search.csv, and `best` has the best value so far of each objective."""
    figure, axes = panels(len(titles), size=(5.2, 3.0) if len(titles) == 1 else (3.1, 2.8))
    number, met, planned = np.arange(1, len(runs) + 1), runs["meets_limits"], (runs["round"] == 0).sum()
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        values = runs[name]
        ax.axvspan(0.5, planned + 0.5, color="#f0f0f0", zorder=0, label="The planned runs")
        ax.plot(
            number[met], values[met], "o", color=BLUE, label="Meets the limits" if (~met).any() else "A run"
        )
        if (~met).any():
            ax.plot(number[~met], values[~met], "x", color=GREY, label="Breaks a limit, or failed")
        ax.step(number, best[name], where="post", color=VERMILION, label="The best so far")
        ax.set(xlabel="Run", ylabel=wrapped(title))
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        if 0 < WIDE * values.min() < values.max():
            log_axis(ax, "y")
    shared_legend(figure, 2 if len(titles) == 1 else 4)
    return figure


def distributions(
    curves: pd.DataFrame, titles: Mapping[str, str], limits: Sequence[tuple[str, str, float]]
) -> Figure:
    """On probability paper, which shows the tails, and on which a normal law is a straight line."""
    figure, axes = panels(len(titles), size=(3.1, 2.9))
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        curve = curves[curves["response"] == name]
        height = ndtri(curve["share"].to_numpy())
        ax.fill_betweenx(
            height, curve["low"], curve["high"], color=BLUE, alpha=0.2, label="The model's 90% interval"
        )
        ax.plot(curve["value"], height, color=BLUE, label="Under scatter")
        low, high = curve["low"].min(), curve["high"].max()
        for quantity, _, value in limits:
            if quantity == name and 2 * low - high <= value <= 2 * high - low:
                ax.axvline(value, color=VERMILION, label="Limit")
        ax.set_yticks(ndtri(np.array(PERCENTS) / 100), [f"{percent:g}" for percent in PERCENTS])
        ax.set(xlabel=wrapped(title), ylabel="Share below (%)")
        ax.locator_params(axis="x", nbins=5)
    shared_legend(figure, min(len(titles) + 1, 3))
    return figure
