"""Held-out errors over the settings of a sweep or a comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.style import BLUE, panels, wrapped


def error_by_setting(summary: pd.DataFrame, key: str, label: str, responses: Sequence[Variable]) -> Figure:
    """The median RMSE of each setting, with a line from the best seed to the worst."""
    shown = [response for response in responses if (summary["response"] == response.name).any()]
    figure, axes = panels(len(shown), size=(3.2, 2.7))
    for ax, response in zip(axes, shown, strict=True):
        rows = summary[summary["response"] == response.name]
        places = np.arange(len(rows))
        ax.vlines(places, rows["rmse_low"], rows["rmse_high"], color=BLUE, alpha=0.35, linewidth=3)
        ax.plot(places, rows["rmse"], "o", color=BLUE)
        every = 1 + len(rows) // 12
        ax.set_xticks(places[::every], [wrapped(str(value), 9) for value in rows[key]][::every])
        unit = f" ({response.unit})" if response.unit else ""
        ax.set(title=wrapped(response.display_name), xlabel=label, ylabel=f"Held-out RMSE{unit}")
        ax.set_ylim(bottom=0)
    return figure
