"""Strokes that both papers' figures use."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from tundish.plots.style import BLUE, GREEN, GREY, ORANGE, StyledFigure


def log_scale(ax: Axes) -> None:
    """Call it after plotting: the ticks are plain decimals, as dense as the range allows."""
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else (1, 1.5, 2, 3, 4, 5, 6, 8)
    ax.yaxis.set_major_locator(LogLocator(subs=steps))
    ax.yaxis.set_major_formatter(
        FuncFormatter(lambda value, _: np.format_float_positional(value, 9, trim="-"))
    )
    ax.yaxis.set_minor_formatter(NullFormatter())


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure without axes, for a schematic."""
    figure = StyledFigure((width, height))
    ax = figure.subplots()
    ax.set_axis_off()
    return figure, ax


def network(
    inputs: Sequence[str],
    hidden: int,
    output: str,
    headings: Sequence[str],
    links: Sequence[str] = ("", ""),
) -> Figure:
    """A three-layer network. `headings` go over the layers, and `links` under the two sets of weights."""
    figure, ax = canvas(6.8, 4.2)
    counts = (len(inputs), hidden, 1)
    pitch = min(0.2, 1 / max(counts))
    heights = [(np.arange(count)[::-1] - (count - 1) / 2) * pitch for count in counts]
    wires = [[(k, a), (k + 1, b)] for k in (0, 1) for a in heights[k] for b in heights[k + 1]]
    ax.add_collection(LineCollection(wires, colors=GREY, linewidths=0.4, alpha=0.7, zorder=1))
    for k, (colour, heading) in enumerate(zip((BLUE, ORANGE, GREEN), headings, strict=True)):
        size = min(15, 170 * pitch)
        ax.plot([k] * counts[k], heights[k], "o", color=colour, markersize=size, markeredgecolor="white")
        ax.text(k, 0.53, heading, ha="center", va="bottom")
    for label, height in zip(inputs, heights[0], strict=True):
        ax.text(-0.1, height, label, ha="right", va="center")
    ax.text(2.1, 0, output, va="center")
    for k, label in enumerate(links):
        ax.text(k + 0.5, -0.52, label, ha="center", va="top", color=GREY)
    ax.set(xlim=(-0.4, 2.4), ylim=(-0.58, 0.66))
    return figure
