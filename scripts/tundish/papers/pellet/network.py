"""The one displayed network: Tables 4 to 6, and Figures 10 to 13."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tundish.data.dataset import Dataset
from tundish.papers.pellet import IN_PRINT, predictions, weights
from tundish.papers.pellet.paper import REFITS
from tundish.papers.pellet.refit import DISPLAYED, Refits
from tundish.plots.style import BLUE, GREY, ORANGE, PRINTED, VERMILION, equal_axes, panels, shared_legend
from tundish.reproduction.drawing import log_scale
from tundish.reproduction.folder import PaperFolder

SEEDS, FIRST = "Range over seeds", "Ours, first seed"


def _with_extremes(name: str, seeds: np.ndarray) -> dict[str, np.ndarray]:
    return {name: seeds[DISPLAYED], f"{name}_low": seeds.min(axis=0), f"{name}_high": seeds.max(axis=0)}


def row_table(data: Dataset, fits: Refits) -> pd.DataFrame:
    dom = data.response("dom")
    columns = _with_extremes("predicted", fits.predicted) | _with_extremes("error", fits.predicted - dom)
    return pd.DataFrame({"run": data.runs, "actual": dom, "test": fits.test, **columns})


def trace_table(fits: Refits) -> pd.DataFrame:
    """Eq. 24 sums the squares that the trace averages."""
    best, mean = np.moveaxis(fits.trace, -1, 0)
    fitness = _with_extremes("fitness", 1 / (best * (~fits.test).sum()))
    return pd.DataFrame({**_with_extremes("best", best), "mean": mean[DISPLAYED], **fitness})


def _range(
    ax: Axes, x: pd.Series | np.ndarray, rows: pd.DataFrame, name: str, width: float, scale: int = 1
) -> None:
    low, high = scale * rows[f"{name}_low"], scale * rows[f"{name}_high"]
    ax.vlines(x, low, high, color=BLUE, alpha=0.3, linewidth=width, label=SEEDS)


def figure10(rows: pd.DataFrame, tested: pd.DataFrame) -> Figure:
    figure, axes = panels(2, size=(3.5, 3.5))
    for ax, title, is_test in zip(axes, ("Training", "Test"), (False, True), strict=True):
        own = rows[rows["test"] == is_test]
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        _range(ax, own["actual"], own, "predicted", 3)
        ax.plot(own["actual"], own["predicted"], "o", color=BLUE, markersize=3, label=FIRST, zorder=3)
        ax.set(xlabel="Actual DOM", ylabel="Predicted DOM", title=f"{title} rows ({len(own)})")
    axes[1].plot(tested["printed_actual"], tested["printed_predicted"], **PRINTED, label="Printed (Table 4)")
    for ax in axes:
        equal_axes(ax)
    shared_legend(figure)
    return figure


def _by_test_row(tested: pd.DataFrame, ylabel: str) -> tuple[Figure, Axes, np.ndarray]:
    figure, (ax,) = panels(1, size=(6.6, 3.2))
    x = np.arange(1, len(tested) + 1)
    ax.xaxis.set_major_locator(MaxNLocator(24, integer=True))
    ax.set(xlabel="Test sample, in Table 4's order", ylabel=ylabel, xlim=(0.3, len(x) + 0.7))
    return figure, ax, x


def figure11(tested: pd.DataFrame) -> Figure:
    figure, ax, x = _by_test_row(tested, "Predicted − actual DOM (percentage points)")
    ax.axhline(0, color=GREY, linewidth=0.8)
    _range(ax, x, tested, "error", 6, scale=100)
    ax.plot(x, 100 * tested["error"], "o", color=BLUE, markersize=4.5, label=FIRST)
    ax.plot(x, 100 * tested["recomputed_error"], **PRINTED, label="From Table 4's printed pairs")
    shared_legend(figure)
    return figure


def figure12(trace: pd.DataFrame, settled: int) -> Figure:
    figure, axes = panels(2, size=(3.7, 2.9))
    ylabels = {"best": "Training MSE (scaled DOM)", "fitness": "Fitness (Eq. 24)"}
    for ax, (name, ylabel) in zip(axes, ylabels.items(), strict=True):
        low, high = trace[f"{name}_low"], trace[f"{name}_high"]
        ax.fill_between(trace.index, low, high, color=BLUE, alpha=0.2, lw=0, label=SEEDS)
        ax.plot(trace[name], color=BLUE, label="Best individual, first seed")
        ax.axvline(settled, color="black", linestyle=":", label="Printed generation of the minimum")
        ax.set(xlabel="Generation", ylabel=ylabel)
    axes[0].plot(trace["mean"], color=VERMILION, linewidth=1, label="Population mean, first seed")
    log_scale(axes[0])
    shared_legend(figure, 2)
    return figure


def figure13(tested: pd.DataFrame) -> Figure:
    figure, ax, x = _by_test_row(tested, "DOM")
    ax.bar(x, tested["actual"], 0.7, color=ORANGE, alpha=0.4, label="Actual")
    _range(ax, x, tested, "predicted", 9)
    ax.plot(x - 0.17, tested["predicted"], "o", color=BLUE, markersize=4, label=FIRST)
    ax.plot(
        x + 0.17, tested["printed_predicted"], **{**PRINTED, "markersize": 4.5}, label="Printed (Table 4)"
    )
    shared_legend(figure)
    return figure


def publish(folder: PaperFolder) -> None:
    data, fits = folder.data, Refits.load(folder.file(REFITS))
    inputs, labels = data.input_names, {v.name: v.display_name for v in data.inputs}
    table4, errors = predictions.table4(data, fits), ("printed_error", "recomputed_error", "error")
    folder.table("table4", table4, headings=predictions.HEADINGS, as_percent=errors, digits={"error": 2})
    headings = {
        "network": "Network",
        "node": "Node",
        "output": "Output",
        "bias": "Bias b1",
        "output_bias": "Bias b2",
    }
    table5 = weights.table5(inputs, fits)
    folder.table("table5", table5, headings=headings | labels, digits=dict.fromkeys(table5, 3))
    table6 = weights.table6(inputs, fits).replace({"method": weights.METHOD_NAMES})
    folder.table("table6", table6, headings=weights.TABLE6_HEADINGS, digits=dict.fromkeys(table6, 3))

    rows = row_table(data, fits)
    tested = table4.join(rows.set_index("run").filter(regex="_low|_high"), on="run")
    folder.figure("figure10", figure10(rows, tested))
    folder.figure("figure11", figure11(tested))
    folder.figure("figure12", figure12(trace_table(fits), int(IN_PRINT.stated()["settled_generation"])))
    folder.figure("figure13", figure13(tested))
