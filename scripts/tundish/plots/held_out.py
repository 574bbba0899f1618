"""One response's held-out predictions, on axes that suit it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tundish.data.dataset import Variable
from tundish.plots.style import GREY, equal_axes, log_axis

BINS = 5  # of equal width, in which chances are set against shares


def sides_of(rows: pd.DataFrame, response: Variable) -> np.ndarray:
    """1 where the truth lies above the actual value, and -1 below. A crossing may never have come."""
    near, far = response.horizon or (-np.inf, np.inf)
    typed, actual = rows.reindex(columns=["bound"])["bound"], rows["actual"]
    return np.where((typed == ">") | (actual >= far), 1, np.where((typed == "<") | (actual <= near), -1, 0))


def draw_points(ax: Axes, x: Any, y: Any, sides: np.ndarray, marker: str, **style: Any) -> None:
    label = style.pop("label", None)
    ax.plot(x[sides == 0], y[sides == 0], marker, markeredgewidth=0, label=label, **style)
    if sides.any():
        ax.plot(x[sides != 0], y[sides != 0], "x", **style)


def draw_reliability(ax: Axes, rows: pd.DataFrame, marker: str, color: str, label: str | None = None) -> None:
    """Runs of a like chance, against the share of them in which it happened, with Wilson's 90% interval."""
    bins = rows.groupby(np.minimum(rows["predicted"] * BINS // 1, BINS - 1))
    chance, share, count = bins["predicted"].mean(), bins["actual"].mean(), bins.size()
    z2 = 1.645**2 / count
    centre, reach = (share + z2 / 2) / (1 + z2), np.sqrt(z2 * share * (1 - share) + z2**2 / 4) / (1 + z2)
    ax.hlines(chance, centre - reach, centre + reach, color=color, alpha=0.35, linewidth=2)
    ax.plot(share, chance, marker, color=color, markersize=4, label=label)
    ax.plot(1.16 * rows["actual"] - 0.08, rows["predicted"], "_", color=color, alpha=0.5, markersize=4)
    ax.set(xlim=(-0.13, 1.13), ylim=(-0.04, 1.04))


def draw_diagonal(ax: Axes, rows: pd.DataFrame, name: str, decades: Collection[str], width: float) -> None:
    middle = rows["actual"].mean()
    if name in decades:
        ax.update_datalim(ax.dataLim.get_points()[:, ::-1])  # so that both sides get the same ticks
        log_axis(ax, "x")
        log_axis(ax, "y")
        ends = rows["actual"].min(), rows["actual"].max()
        ax.plot(ends, ends, color=GREY, linewidth=width)
    else:
        ax.axline((middle, middle), slope=1, color=GREY, linewidth=width)
    equal_axes(ax)
