"""What the inputs do to a response."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.style import BLUE, VERMILION, log_axis, panels, row_height, shared_legend, wrapped

MOST_NAMED = 8  # levels of a catalogue, along an axis


def sobol_bars(indices: pd.DataFrame, responses: Sequence[Variable]) -> Figure:
    """`indices` is sorted, with the inputs to show."""
    tallest = int(indices.groupby("response").size().max())
    height = row_height((wrapped(name, 22) for name in indices["input"]), 0.32)
    figure, axes = panels(len(responses), size=(3.5, max(2.2, height * tallest + 0.8)))
    for ax, response in zip(axes, responses, strict=True):
        rows = indices[indices["response"] == response.name]
        places = np.arange(len(rows))
        for shift, name, label, colour in (
            (-0.19, "first_order", "Alone (first order)", BLUE),
            (0.19, "total", "With interactions (total)", VERMILION),
        ):
            ax.barh(places + shift, rows[name], 0.38, color=colour, label=label)
            ax.hlines(places + shift, rows[f"{name}_low"], rows[f"{name}_high"], color="black", linewidth=0.8)
        ax.set_yticks(places, [wrapped(name, 22) for name in rows["input"]])
        ax.invert_yaxis()
        ax.set(title=wrapped(response.display_name), xlabel="Share of the variance")
    shared_legend(figure)
    return figure


def effect_curves(
    effects: pd.DataFrame, response: Variable, inputs: Sequence[Variable], is_log: bool
) -> Figure:
    figure, axes = panels(len(inputs), 4, (2.35, 2.1), sharey=True)
    for k, (ax, variable) in enumerate(zip(axes, inputs, strict=True)):
        rows = effects[effects["input"] == variable.name]
        if variable.levels:
            ax.vlines(rows["value"], rows["low"], rows["high"], color=BLUE, alpha=0.25, linewidth=8)
            ax.plot(rows["value"], rows["mean"], "o", color=BLUE)
            named = rows["value"].to_numpy()[:: 1 + len(rows) // (MOST_NAMED + 1) * bool(variable.properties)]
            ax.set_xticks(named, [wrapped(level, 12) for level in variable.values(named)], rotation=30)
        else:
            ax.fill_between(rows["value"], rows["low"], rows["high"], color=BLUE, alpha=0.18, linewidth=0)
            ax.plot(rows["value"], rows["mean"], "-" if len(rows) > 6 else "o-", color=BLUE)
        ax.set(xlabel=wrapped(variable.title, 26), ylabel="" if k % 4 else wrapped(response.title, 24))
    if is_log:
        log_axis(axes[0], "y")
    return figure
