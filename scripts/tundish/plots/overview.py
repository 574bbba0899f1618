"""The one picture of a study: how close its held-out predictions come, and which inputs matter."""

from collections.abc import Collection, Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tundish.data.dataset import Variable
from tundish.plots.held_out import draw_diagonal, draw_points, draw_reliability, sides_of
from tundish.plots.style import BLUE, VERMILION, panels, wrapped

MOST_POINTS = 1500


def _thin_log_ticks(ax: Axes, most: int) -> None:
    low, high = ax.get_xlim()
    ticks = [tick for tick in ax.get_xticks() if low <= tick <= high]
    kept = ticks[:: (len(ticks) - 1) // most + 1] if ticks else []
    ax.set(xticks=kept, yticks=kept)


def overview(
    held_out: Mapping[Variable, pd.DataFrame], shares: pd.DataFrame, decades: Collection[str]
) -> Figure:
    """A column for each response. `shares` is inputs' titles by response, and empty if none can be ranked."""
    inputs = list(shares.index)
    count, rows = len(held_out), 2 if inputs else 1
    figure, axes = panels(rows * count, count, (max(4.6, 2.0 + 1.35 * count) / count, 2.0))
    for ax, (response, points) in zip(axes, held_out.items(), strict=False):
        ax.set(title=wrapped(response.title, 44 if count == 1 else 16), xlabel="Actual")
        if response.outcome:
            draw_reliability(ax, points, "o", BLUE)
            ax.set_xlabel("Actual share")
        else:
            points = points[:: len(points) // MOST_POINTS + 1]
            x, y, sides = points["actual"], points["predicted"], sides_of(points, response)
            draw_points(ax, x, y, sides, "o", color=BLUE, alpha=0.6, markersize=3)
        draw_diagonal(ax, points, response.name, decades, 0.7)
        if ax.get_xscale() == "linear":
            ax.locator_params(nbins=4 if count < 3 else 2)
        else:
            _thin_log_ticks(ax, 3 if count < 3 else 2)
    axes[0].set_ylabel("Predicted, held out")
    for k, (ax, response) in enumerate(zip(axes[count:], held_out, strict=False)):
        ax.barh(range(len(inputs)), 100 * shares[response.name], color=VERMILION)
        ax.set_yticks(range(len(inputs)), [wrapped(title, 26) * (k == 0) for title in inputs], fontsize=7.5)
        ax.set(xlim=(0, 100), ylim=(len(inputs) - 0.5, -0.5))
        ax.set_xlabel("Share of variation (%)" if count < 3 else "Share (%)")
    return figure
