"""A response over two inputs: as contours, and as a surface in three dimensions."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tundish.data.dataset import Variable
from tundish.plots.classical import set_scale
from tundish.plots.style import COLOURS, FAR, GREY, VERMILION, panels, shared_legend, short_number, wrapped

MESH = 15  # faces along each side of a surface


class Map(NamedTuple):
    response: Variable
    factors: tuple[Variable, Variable]
    across: np.ndarray
    up: np.ndarray
    values: np.ndarray  # up, across
    others: str  # where the other inputs are
    scales: Sequence[str] = ("linear", "linear")
    is_log: bool = False  # the response is drawn by its logarithm
    overshoot: np.ndarray | None = None  # above 0 where a limit is broken
    points: Mapping[str, np.ndarray] = {}  # by label: point, coordinate. The runs come first

    @property
    def heights(self) -> np.ndarray:
        return np.log10(self.values) if self.is_log else self.values


def maps_in(
    grids: pd.DataFrame, variables: Mapping[str, Variable], decades: Collection[str], others: str
) -> list[Map]:
    """One for each response of a table of contours."""
    maps = []
    for name, rows in grids.groupby("response", sort=False):
        surface = rows.pivot_table(index="y", columns="x", values="mean")
        first, second = (variables[rows[key].iloc[0]] for key in ("x_input", "y_input"))
        grid = surface.columns.to_numpy(), surface.index.to_numpy(), surface.to_numpy()
        maps.append(Map(variables[str(name)], (first, second), *grid, others, is_log=name in decades))
    return maps


def _of_ten(power: float, _: object = None) -> str:
    return short_number(10**power)


def _say_where(ax: Any, others: str) -> None:
    ax.set_title(wrapped(others, 52, most=6), fontsize=7.5)


def contour_maps(maps: Sequence[Map]) -> Figure:
    """Maps of one response share their colours."""
    is_shared = len({each.response for each in maps}) == 1
    figure, axes = panels(len(maps), size=(3.3 + 1.3 / len(maps), 3.5) if is_shared else (3.8, 3.0))
    for ax, own in zip(axes, maps, strict=True):
        heights = np.concatenate([each.heights.ravel() for each in (maps if is_shared else [own])])
        steps = MaxNLocator(12).tick_values(heights.min(), heights.max() + 1e-12 * (abs(heights.max()) or 1))
        for which, scale in zip("xy", own.scales, strict=True):
            set_scale(ax, which, scale)
        filled = ax.contourf(own.across, own.up, own.heights, steps)
        if own.overshoot is not None and own.overshoot.max() > 0:
            broken: dict[str, Any] = {"colors": "white", "alpha": 0.45, "hatches": ["///"]}
            ax.contourf(own.across, own.up, own.overshoot, [0, np.inf], **broken)
            ax.fill_between([], [], facecolor="white", edgecolor=GREY, hatch="///", label="A limit is broken")
        marks = zip(own.points.items(), "o*X", (4.5, 13, 8), ("white", VERMILION, COLOURS[2]), strict=False)
        mark = partial(ax.plot, markeredgecolor="black", clip_on=False)
        for (label, at), marker, size, colour in marks:
            if len(at):
                mark(*at.T, marker, color=colour, markersize=size, label=label)
        ax.set(xlabel=wrapped(own.factors[0].title, 30), ylabel=wrapped(own.factors[1].title, 30))
        ax.grid(False)
        _say_where(ax, own.others)
        if not is_shared or ax is axes[-1]:
            bar = figure.colorbar(filled, ax=axes if is_shared else ax, label=wrapped(own.response.title))
            if own.is_log:
                bar.ax.yaxis.set_major_formatter(_of_ten)
    if any(each.points for each in maps):
        shared_legend(figure, 2 * len(maps))
    return figure


def _azimuth(heights: np.ndarray) -> int:
    """From the lowest corner, so that the surface rises away from the eye and hides little of itself."""
    corners = {-130: heights[0, 0], -50: heights[0, -1], 50: heights[-1, -1], 130: heights[-1, 0]}
    return min(corners, key=corners.__getitem__)


def _side(values: np.ndarray, variable: Variable, is_log: bool) -> tuple[np.ndarray, str]:
    """With its title. The edges of a cube have no room for long numbers, so it takes up their common part."""
    if is_log:
        return np.log10(values), variable.title
    span, size = float(np.ptp(values)), float(np.abs(values).max())
    if 0 < FAR * span < size:
        base = round(float(values.mean()), -math.ceil(math.log10(10 * span)))
        return values - base, f"{variable.title} {'−' if base > 0 else '+'} {abs(base):.15g}"
    if size and not 1e-2 <= size < 1e5:
        power = math.floor(math.log10(size))
        return values / 10.0**power, f"{variable.title} / 1e{power}"
    return values, variable.title


def surfaces(maps: Sequence[Map]) -> Figure:
    figure, axes = panels(len(maps), size=(4.0, 3.3), projection="3d")
    figure.set_layout_engine(None)  # it would not count the labels of a third axis
    lines = max(wrapped(own.others, 52, most=6).count("\n") for own in maps) + 1
    figure.subplots_adjust(
        0, 0.25 / figure.get_figheight(), 1, 1 - (0.1 + 0.13 * lines) / figure.get_figheight(), 0, 0.2
    )
    ax: Any
    for ax, own in zip(axes, maps, strict=True):
        logs = [*(scale == "log" for scale in own.scales), own.is_log]
        sides = map(_side, (own.across, own.up, own.values), (*own.factors, own.response), logs)
        (across, up, heights), titles = zip(*sides, strict=True)
        mesh = {"rcount": MESH, "ccount": MESH, "edgecolor": "#00000050", "linewidth": 0.3}
        ax.plot_surface(*np.meshgrid(across, up), heights, cmap="cividis", **mesh)
        ax.view_init(24, _azimuth(heights))
        ax.set_box_aspect((1, 1, 0.8), zoom=0.88)
        ax.zaxis.set_rotate_label(False)  # on the left it would read downwards
        ax.zaxis.label.set_rotation(90)
        for axis, title, is_log in zip((ax.xaxis, ax.yaxis, ax.zaxis), titles, logs, strict=True):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            if is_log:
                axis.set_major_formatter(_of_ten)
            axis.set_tick_params(labelsize=7, pad=0)
            axis.set_pane_color("white")
            axis.set_label_text(wrapped(title, 30), fontsize=8)
            axis.labelpad = 1 + 4 * axis.get_label_text().count("\n")
        _say_where(ax, own.others)
    return figure
