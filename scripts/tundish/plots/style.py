"""The one figure style, and saving a figure the same way every time."""

import io
import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import matplotlib as mpl
import matplotlib.style
import numpy as np
from cycler import cycler
from fontTools import subset
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import (
    AutoLocator,
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    ScalarFormatter,
)

from tundish.common.wording import in_one_notation

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
MARKERS = ("o", "s", "^", "D", "v", "P")
GREY = "#666666"
DPI = 170  # of saved pictures
FAR = 100  # times its range, from which an axis lies far from zero
DENSE = 2000  # points; beyond this they are drawn as an image, which keeps the PDF small
# How a value printed in a paper is marked, everywhere.
PRINTED: dict[str, Any] = {
    "marker": "x",
    "color": "black",
    "linestyle": "none",
    "markersize": 6,
    "markeredgewidth": 1.4,
}

STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "axes.formatter.useoffset": False,
    "font.size": 8.5,
    "grid.color": "#e6e6e6",
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
    "text.parse_math": False,  # a $ in a user's column name stays a $
}


@contextmanager
def styled() -> Iterator[None]:
    """For the figures that are made inside. The caller's own settings are left as they were."""
    with mpl.style.context("default"), mpl.rc_context(STYLE):
        yield


class _Powers(FuncFormatter):
    """Each label has its own power of ten."""


def _with_power(value: float, _: object = None) -> str:
    return re.sub(r"\.?0*e\+?(-?)0?", r"e\1", f"{value:.9e}").replace("-", "−") if value else "0"


def _spell_out(axis: Axis) -> int:
    """No common power of ten, which would lie over the axis's title. Returns the longest label's length."""
    formatter, (low, high) = axis.get_major_formatter(), sorted(axis.get_view_interval())
    ticks = [*axis.get_majorticklocs()]
    if isinstance(formatter, ScalarFormatter):
        if FAR * (high - low) < abs(high) and abs(high) > 1:
            formatter.set_scientific(False)
        formatter.set_locs(ticks)
        if formatter.get_offset():
            zero = 1e-9 * (high - low)
            axis.set_major_formatter(_Powers(lambda value, _: _with_power(value * (abs(value) > zero))))
    elif not isinstance(formatter, _Powers):
        return 0
    return max(map(len, axis.get_major_formatter().format_ticks(ticks)), default=0)


def _fit_ticks(ax: Axes) -> None:
    """matplotlib counts on labels of about five digits, and longer ones run into each other."""
    _spell_out(ax.yaxis)
    if (length := _spell_out(ax.xaxis)) > 5 and ax.name != "3d":
        for axis in (ax.xaxis, ax.yaxis)[: 1 + (ax.get_box_aspect() == 1)]:
            if isinstance(locator := axis.get_major_locator(), MaxNLocator):
                locator.set_params(nbins=4)
        wide, high = (
            np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) * 72 / ax.figure.dpi
        )
        room = 0.8 * (min(wide, high) if ax.get_box_aspect() else wide)
        if room < 4 * 0.64 * length * mpl.rcParams["font.size"]:
            ax.tick_params(axis="x", labelrotation=35)
            for label in ax.get_xticklabels():  # later ticks copy the first
                label.set(horizontalalignment="right", rotation_mode="anchor")


class StyledFigure(Figure):
    """It is saved, and shown in a notebook, in the style that it was made in."""

    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(size, layout="constrained")
        self._style: dict[Any, Any] = STYLE | {"font.family": mpl.rcParams["font.family"]}
        self._has_ticks = False

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(self._style):
            if self.get_layout_engine():
                self.settle_ticks()
            super().savefig(*arguments, **options)

    def settle_ticks(self) -> None:
        if not self._has_ticks:
            self._has_ticks = True
            for ax in self.axes:
                _fit_ticks(ax)

    def settle_layout(self) -> None:
        """While a figure has a layout engine, each saving lays it out again and draws it twice."""
        with mpl.rc_context(self._style):
            if engine := self.get_layout_engine():
                self.set_dpi(DPI)  # the width of a text depends on it
                self.settle_ticks()
                engine.execute(self)
                if any(ax.get_box_aspect() is not None for ax in self.axes):
                    engine.execute(self)  # a panel of a fixed shape takes longer to settle
        with mpl.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
            self.set_layout_engine(None)

    def _repr_png_(self) -> bytes:
        self.savefig(content := io.BytesIO(), format="png", dpi=110)
        return content.getvalue()


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.1, 2.6), sharey: bool = False, **kind: Any
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each of `size` inches. `kind` is for each, such as its projection."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = StyledFigure((max(size[0] * columns, 4.2), size[1] * rows + 0.3))
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=sharey, subplot_kw=kind).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def short_number(value: float, _: object = None) -> str:
    """For a logarithmic axis, whose own labels need the maths that the style turns off."""
    value = float(f"{value:.2g}")
    return f"{value:g}" if 1e-3 <= value < 1e4 else re.sub(r"(\.0)?e\+?(-?)0?", r"e\2", f"{value:.1e}")


def log_axis(ax: Axes, which: str) -> None:
    """Call it once the data are drawn."""
    axis, (least, most) = (
        (ax.xaxis, ax.dataLim.intervalx) if which == "x" else (ax.yaxis, ax.dataLim.intervaly)
    )
    ax.set(**{f"{which}scale": "log"})
    steps = (1,) if most > 100 * least else (1, 2, 5) if most > 3 * least else range(1, 10)
    axis.set_major_locator(LogLocator(subs=steps, numticks=6))
    axis.set_major_formatter(short_number)
    axis.set_minor_formatter(NullFormatter())
    if most < 1.5 * least:  # two digits would not tell its ticks apart
        axis.set_major_locator(AutoLocator())
        axis.set_major_formatter(ScalarFormatter())


def equal_axes(ax: Axes) -> None:
    """For a parity plot, once all is drawn: a square with the same range and ticks along both sides."""
    ends = (*ax.get_xlim(), *ax.get_ylim())
    ax.set(xlim=(min(ends), max(ends)), ylim=(min(ends), max(ends)), box_aspect=1)
    if ax.get_xscale() == "linear":
        ax.locator_params(nbins=5)


def told_apart(values: Sequence[float], digits: int) -> list[str]:
    """As labels, with more than `digits` figures if they lie so far from zero that these are all alike."""
    times = max(map(abs, values)) / ((max(values) - min(values)) or math.inf)
    digits = max(digits, int(math.log10(times)) + 3) if times > 10 else digits
    labels = in_one_notation([f"{value:.{min(digits, 15)}g}" for value in values])
    return [re.sub(r"e\+?(-?)0?", r"e\1", label).replace("-", "−") for label in labels]


def wrapped(text: str, width: int = 34, most: int = 3) -> str:
    """If it has to be cut, it keeps the unit at its end."""
    fill = partial(textwrap.fill, width=width, placeholder="…")
    titled = re.fullmatch(r"(.+?) (\((?:[^()]|\([^()]*\)){1,30}\))", text)
    if titled and len(textwrap.wrap(text, width)) > most:
        return f"{fill(titled[1], max_lines=most)}\n{titled[2]}"
    return fill(text, max_lines=most)


def row_height(labels: Iterable[str], least: float) -> float:
    """In inches, at which these labels of a chart's bars stay apart."""
    return max([least, *(0.145 * (label.count("\n") + 1) + 0.1 for label in labels if "\n" in label)])


def shared_legend(figure: Figure, columns: int = 4) -> None:
    """One legend under the panels, with each label once."""
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


class _GlyphsAlone(subset.Options):
    """A PDF places each glyph itself, and trimming a font's tables for that would take half of its time."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


def figure_files(figure: Figure) -> Iterator[tuple[str, bytes]]:
    """PNG and PDF by their endings, without dates in them."""
    if isinstance(figure, StyledFigure):
        figure.settle_layout()
    for suffix, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
        content = io.BytesIO()
        with patch.object(subset, "Options", _GlyphsAlone):
            figure.savefig(content, format=suffix, dpi=DPI, metadata=metadata)
        yield suffix, content.getvalue()
