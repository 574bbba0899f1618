"""Held-out predictions against the actual values."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tundish.data.dataset import Variable
from tundish.plots.held_out import draw_diagonal, draw_points, draw_reliability, sides_of
from tundish.plots.style import (
    COLOURS,
    DENSE,
    GREY,
    MARKERS,
    log_axis,
    panels,
    shared_legend,
    short_number,
    wrapped,
)


def _with_legend(figure: Figure, questions: Mapping[str, str]) -> Figure:
    if len(questions) > 1:
        shared_legend(figure, columns=1 if len(figure.axes) == 1 else 2)
    return figure


def parity(
    held_out: pd.DataFrame,
    responses: Sequence[Variable],
    questions: Mapping[str, str],
    residuals: bool,
    decades: Collection[str] = (),
) -> Figure:
    """The responses in `decades` get logarithmic axes, and their errors are ratios."""
    figure, axes = panels(len(responses), size=(3.1, 2.9))
    for ax, response in zip(axes, responses, strict=True):
        of_response, is_log = held_out[held_out["response"] == response.name], response.name in decades
        for k, (scheme, question) in enumerate(questions.items()):
            rows = of_response[of_response["scheme"] == scheme]
            if residuals:  # a prediction that keeps to a bound has no known error
                rows = rows[sides_of(rows, response) * (rows["actual"] - rows["predicted"]) >= 0]
            x, y = rows["actual"], rows["predicted"]
            if residuals:
                x, y = y, x / y if is_log else x - y
            dense = len(rows) > DENSE
            alpha, size = (0.2, 1.5) if dense else (0.75, 3.5)
            style = {"color": COLOURS[k], "alpha": alpha, "markersize": size, "rasterized": dense}
            draw_points(ax, x, y, sides_of(rows, response), MARKERS[k], label=question, **style)
        unit = f" ({response.unit})" if response.unit else ""
        if residuals:
            ax.axhline(int(is_log), color=GREY, linewidth=0.8)
            error = "Actual / predicted" if is_log else f"Actual − predicted{unit}"
            ax.set(xlabel=f"Predicted{unit}", ylabel=error)
            for which in "xy" * is_log:
                log_axis(ax, which)
        else:
            draw_diagonal(ax, of_response, response.name, decades, 0.8)
            ax.set(xlabel=f"Actual{unit}", ylabel=f"Predicted{unit}")
        key = f"\n× {'never reached, so' if response.horizon else 'the actual value is'} only a bound"
        ax.set_title(wrapped(response.display_name) + key * any(own.get_marker() == "x" for own in ax.lines))
    return _with_legend(figure, questions)


def reliability(held_out: pd.DataFrame, outcomes: Sequence[Variable], questions: Mapping[str, str]) -> Figure:
    figure, axes = panels(len(outcomes), size=(3.1, 2.9))
    for ax, outcome in zip(axes, outcomes, strict=True):
        of_outcome = held_out[held_out["response"] == outcome.name]
        for k, (scheme, question) in enumerate(questions.items()):
            draw_reliability(ax, of_outcome[of_outcome["scheme"] == scheme], MARKERS[k], COLOURS[k], question)
        draw_diagonal(ax, of_outcome, outcome.name, (), 0.8)
        ax.set(title=wrapped(outcome.display_name), ylabel=wrapped(f"Predicted {outcome.measure}"))
        ax.set_xlabel(wrapped(f"Actual share of {outcome.outcome[1]}"))
    return _with_legend(figure, questions)


def model_errors(
    scores: pd.DataFrame, measures: Mapping[Variable, tuple[str, str]], questions: Mapping[str, str]
) -> Figure:
    """`measures` has each response's column, and the text for its axis."""
    figure, axes = panels(len(measures))
    for ax, (response, (column, label)) in zip(axes, measures.items(), strict=True):
        rows = scores[scores["response"] == response.name]
        for k, (scheme, question) in enumerate(questions.items()):
            of_scheme = rows[rows["scheme"] == scheme]
            ax.plot(of_scheme[column], of_scheme["model"], MARKERS[k], markersize=6, label=question)
        if (rows[column] > 0).all() and np.ptp(np.log10(rows[column])) > 1:
            ax.set_xscale("log")
            if np.ptp(np.log10(rows[column])) < 2.5:
                ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            ax.xaxis.set_major_formatter(short_number)
            ax.tick_params(axis="x", which="minor", labelbottom=False)
        ax.invert_yaxis()
        ax.set(title=wrapped(response.display_name), xlabel=label)
    return _with_legend(figure, questions)
