"""Proposed settings: their trade-offs, and their check against a simulator."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.style import (
    BLUE,
    DENSE,
    GREY,
    MARKERS,
    VERMILION,
    equal_axes,
    panels,
    shared_legend,
    wrapped,
)


def trade_offs(runs: pd.DataFrame, proposals: pd.DataFrame, titles: Mapping[str, str], label: str) -> Figure:
    pairs, dense = list(combinations(titles, 2))[:6], len(runs) > DENSE
    figure, axes = panels(len(pairs), size=(3.1, 2.9))
    for ax, (x, y) in zip(axes, pairs, strict=True):
        ax.plot(runs[x], runs[y], ".", color=GREY, alpha=0.5, label="The study's runs", rasterized=dense)
        ax.plot(proposals[x], proposals[y], "D", color=VERMILION, label=label)
        ax.set(xlabel=wrapped(titles[x]), ylabel=wrapped(titles[y]))
    shared_legend(figure)
    return figure


def best_by_case(
    proposals: pd.DataFrame, objective: str, fixed: Sequence[str], titles: Mapping[str, str]
) -> Figure:
    """The objective against the first fixed input, with a line for each setting of the others."""
    figure, (ax,) = panels(1, size=(4.6, 3.0))
    lines = proposals.groupby(list(fixed[1:])) if fixed[1:] else [((), proposals)]
    for k, (values, rows) in enumerate(lines):
        label = ", ".join(f"{titles[name]} = {value}" for name, value in zip(fixed[1:], values, strict=True))
        ax.plot(rows[fixed[0]], rows[objective], MARKERS[k % len(MARKERS)] + "-", label=label)
    ax.set(xlabel=wrapped(titles[fixed[0]]), ylabel=wrapped(titles[objective]))
    if fixed[1:]:
        shared_legend(figure, 3)
    return figure


def against_simulation(optimum: pd.DataFrame, responses: Sequence[Variable]) -> Figure:
    figure, axes = panels(len(responses), size=(3.1, 2.9))
    for ax, response in zip(axes, responses, strict=True):
        simulated, predicted, low, high = (
            optimum[f"{response.name}_{suffix}"] for suffix in ("simulated", "pred", "low", "high")
        )
        ax.vlines(simulated, low, high, color=BLUE, alpha=0.4)
        ax.plot(simulated, predicted, "o", color=BLUE)
        ax.axline((predicted.mean(),) * 2, slope=1, color=GREY, linewidth=0.8)
        equal_axes(ax)
        unit = f" ({response.unit})" if response.unit else ""
        ax.set(title=wrapped(response.display_name), xlabel=f"Simulated{unit}", ylabel=f"Predicted{unit}")
    return figure
