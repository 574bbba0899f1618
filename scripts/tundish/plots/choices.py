"""How figures move under the alternatives of a study's open choices."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tundish.plots.style import BLUE, GREY, VERMILION, panels, shared_legend, wrapped


def moves(values: pd.DataFrame, leaks: pd.Series, printed: Mapping[str, float]) -> Figure:
    """A panel for each column. The first row is as configured, and those that leak come last."""
    figure, axes = panels(values.shape[1], size=(3.3, 0.36 * len(values) + 1.0), sharey=True)
    places = pd.Series(range(len(values)), values.index) + 0.6 * leaks
    for ax, (title, column) in zip(axes, values.items(), strict=True):
        ax.plot(column[~leaks], places[~leaks], "o", color=BLUE, markersize=6, label="A sound alternative")
        ax.axvline(column.iloc[0], color=BLUE, linewidth=0.6)
        if leaks.any():
            style = {
                "color": VERMILION,
                "markerfacecolor": "white",
                "label": "Sees the test data: an illustration only",
            }
            ax.plot(column[leaks], places[leaks], "s", markersize=6, **style)  # type: ignore[arg-type]
            ax.axhline(places[leaks].min() - 0.8, color=GREY, linewidth=0.6, linestyle=":")
        if (mark := printed.get(str(title))) is not None:
            ax.axvline(mark, color="black", linestyle="--", linewidth=1, label="Printed in the paper")
        if 0 < 10 * min(column.min(), mark or column.min()) < column.max():
            ax.set_xscale("log")
            ax.xaxis.set_major_locator(LogLocator(numticks=5))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.tick_params(axis="x", which="minor", labelbottom=False)
        else:
            ax.locator_params(axis="x", nbins=4)
        ax.set_title(wrapped(str(title), 32))
    axes[0].set_yticks(places, [wrapped(name, 36) for name in values.index])
    axes[0].invert_yaxis()
    shared_legend(figure)
    return figure
