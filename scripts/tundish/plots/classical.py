"""The figures of a designed experiment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, NullLocator
from scipy.interpolate import make_interp_spline

from tundish.data.dataset import Variable
from tundish.plots.style import (
    BLUE,
    COLOURS,
    DENSE,
    GREY,
    MARKERS,
    VERMILION,
    panels,
    row_height,
    shared_legend,
    told_apart,
    wrapped,
)

MOST_TICKED = 7  # levels of a number
LETTERS = 18  # that fit side by side under a panel


def set_scale(ax: Axes, which: str, scale: str) -> None:
    """With plain numbers: the usual powers of ten need mathematical text, which the style turns off."""
    if scale == "log":
        ax.set(**{f"{which}scale": scale})
        axis = ax.xaxis if which == "x" else ax.yaxis
        axis.set_major_formatter("{x:.10g}")
        axis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))


def _gaps(places: np.ndarray) -> np.ndarray:
    """As shares of the whole."""
    return np.diff(places) / np.ptp(places)


def _spread_out(ax: Axes, levels: np.ndarray) -> np.ndarray:
    """Levels that would crowd get a log axis, or else even places. Returns the gaps between them."""
    crowded = 0.4 / (len(levels) - 1)
    if ax.get_xscale() == "linear" and _gaps(levels).min() >= crowded:
        return _gaps(levels)
    if levels[0] > 0 and _gaps(np.log(levels)).min() >= crowded:
        ax.set_xscale("log")
        return _gaps(np.log(levels))
    places = np.arange(len(levels))
    there, back = make_interp_spline(levels, places, k=1), make_interp_spline(places, levels, k=1)
    ax.set_xscale("function", functions=(there, back))
    ax.set_xlim(*back([-0.2, len(levels) - 0.8]))
    return _gaps(places)


def _level_axis(ax: Axes, factor: Variable, values: np.ndarray) -> None:
    if factor.levels:
        ax.set_xticks(values, [wrapped(level, 12) for level in factor.values(values)], rotation=30)
        ax.margins(x=0.15)
    elif 1 < len(levels := np.unique(values).astype(float)) <= MOST_TICKED:
        gaps, labels = _spread_out(ax, levels), told_apart([*levels], 6)
        lengths = np.array([*map(len, labels)])
        fits = ((lengths[1:] + lengths[:-1]) / 2 + 1 <= LETTERS * gaps).all()
        slanted: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(levels, labels, **({} if fits else slanted))
        ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel(wrapped(factor.title, 22))


class MainEffect(NamedTuple):
    factor: Variable
    levels: np.ndarray
    values: np.ndarray
    curve: tuple[np.ndarray, np.ndarray] | None = None  # where the model has one between the levels
    scale: str = "linear"
    margins: np.ndarray | None = None  # half the interval of each value


def main_effects(effects: Sequence[MainEffect], label: str, mean: float) -> Figure:
    """One panel a factor, on a shared scale, with the grand mean dashed."""
    figure, axes = panels(len(effects), 5, (1.9, 2.1), sharey=True)
    for k, (ax, effect) in enumerate(zip(axes, effects, strict=True)):
        ax.plot(*(effect.curve or (effect.levels, effect.values)), color=BLUE)
        ax.errorbar(effect.levels, effect.values, effect.margins, fmt="o", color=BLUE, elinewidth=0.8)
        ax.axhline(mean, color=GREY, linestyle="--", linewidth=0.8)
        set_scale(ax, "x", effect.scale)
        _level_axis(ax, effect.factor, effect.levels)
        ax.set_ylabel("" if k % 5 else wrapped(label, 22))
    return figure


def interactions(pairs: Sequence[tuple[Variable, Variable, pd.DataFrame]], label: str) -> Figure:
    """Each frame has the first factor's levels as its index, and the second's as its columns."""
    figure, axes = panels(len(pairs), size=(3.3, 2.5), sharey=True)
    for k, (ax, (first, second, means)) in enumerate(zip(axes, pairs, strict=True)):
        numbers = told_apart([*means.columns], 4)
        for j, level in enumerate(second.values(means.columns.to_numpy())):
            values = means.iloc[:, j]
            name = wrapped(level, 12) if second.levels else numbers[j]
            ax.plot(means.index, values, color=COLOURS[j % 6], marker=MARKERS[(j + j // 6) % 6], label=name)
        _level_axis(ax, first, means.index.to_numpy())
        ax.set_ylabel("" if k % 3 else wrapped(label, 24))
        ax.legend(title=wrapped(second.title, 16, most=4), loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def ranked_effects(terms: pd.DataFrame, title: str, level: float) -> Figure:
    """`terms` are rows of an ANOVA table, largest first. `level` is that of significance."""
    names = [wrapped(name, 36) for name in terms["source"]]
    figure, (ax,) = panels(1, size=(5.4, max(1.8, row_height(names, 0.24) * len(terms) + 1)))
    kinds = (
        (terms["p"] < level, VERMILION, f"p < {level}"),
        (terms["p"] >= level, BLUE, f"p ≥ {level}"),
        (terms["p"].isna(), GREY, "Not tested"),
    )
    for chosen, colour, label in kinds:
        if chosen.any():
            percents = 100 * terms["contribution"][chosen]
            bars = ax.barh(np.flatnonzero(chosen), percents, color=colour, label=label)
            ax.bar_label(bars, fmt="%.1f", padding=2)
    ax.set_yticks(range(len(terms)), names)
    ax.invert_yaxis()
    ax.margins(x=0.08)
    ax.set(xlabel="Contribution (%)", title=wrapped(title, 50))
    shared_legend(figure)
    return figure


def residuals(
    ordered: np.ndarray, scores: np.ndarray, fitted: np.ndarray, raw: np.ndarray, y: Variable
) -> Figure:
    """On normal paper, and against the fitted values."""
    figure, (paper, spread) = panels(2, size=(3.1, 2.7))
    paper.plot(ordered, scores, "o", color=BLUE, rasterized=len(raw) > DENSE)
    paper.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    paper.set_yticks([-2.326, -1.282, 0, 1.282, 2.326], ["1", "10", "50", "90", "99"])
    paper.set(xlabel="Standardised residual", ylabel="Normal probability (%)")
    spread.plot(fitted, raw, "o", color=BLUE, rasterized=len(raw) > DENSE)
    spread.axhline(0, color=GREY, linewidth=0.8)
    spread.set(xlabel=wrapped(f"Fitted {y.title}"), ylabel=f"Residual ({y.unit})" if y.unit else "Residual")
    return figure
