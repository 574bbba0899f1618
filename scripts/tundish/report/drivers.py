"""The report's part on which inputs matter."""

import pandas as pd

from tundish.common.rounding import tied
from tundish.common.wording import percent, series
from tundish.doe.classical.contributions import shares_by_input
from tundish.explain.confounding import confounding_notes
from tundish.explain.importance import SEEDS
from tundish.plots.effects import effect_curves, sobol_bars
from tundish.report.curves import add_curve_drivers
from tundish.report.exhibits import Exhibits
from tundish.report.fields import add_field_drivers
from tundish.report.results import HEADINGS, Results
from tundish.report.shares import block_label, ranked_shares, why_shares_differ
from tundish.report.surfaces import add_model_surfaces
from tundish.report.wrongness import stated

MOST_INPUTS = 12  # in one figure
MEASURES = {
    "first_order": "Sobol, first order",
    "total": "Sobol, total",
    "contribution": "ANOVA contribution",
    "garson": "Garson",
    "connection": "Connection weights",
}


def _share(fraction: float) -> str:
    """Rounded once, or 21.49% would read 22%."""
    return percent(round(fraction, 2 if fraction >= 0.1 else 3))


def _side_by_side(sensitivity: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Weights say something of a network that the user chose, and little of the model."""
    table, keys = sensitivity, ["response", "input"]
    if results.study.network and results.data.responses:
        table = table.merge(results.table("importance.csv"), "left", keys)
    if len(anova := results.table("anova.csv")):
        shares = shares_by_input(anova, results.data.input_names)
        table = table.merge(shares.rename(columns={"factor": "input"}), "left", keys)
    columns = [name + suffix for name in MEASURES for suffix in ("", "_low", "_high")]
    return table[[*keys, *(column for column in columns if column in table)]]


def add_drivers(results: Results, exhibits: Exhibits) -> None:
    for name in results.unskilled:
        label, guess = results.label(name), stated(results, name).guess
        exhibits.text(
            f"The model of {label} is hardly better than guessing {guess}, so it cannot say which inputs "
            "matter."
        )
    sensitivity = results.table("sensitivity.csv", ["together"])
    ranks = set(sensitivity["response"]) - set(results.unskilled)
    responses = [response for response in results.outputs if response.name in ranks]
    if not responses:
        add_field_drivers(results, exhibits)
        return
    by_total = sensitivity.sort_values("total", ascending=False, kind="stable", key=tied)
    by_input = pd.concat(by_total[by_total["response"] == response.name] for response in responses)
    blocks = ranked_shares(sensitivity)
    ranked = pd.concat(blocks[blocks["response"] == response.name] for response in responses)
    leading = ranked.groupby("response").head(MOST_INPUTS)
    for response in responses:
        top = leading[leading["response"] == response.name].head(3)
        parts = [f"{block_label(results, row.input)} ({_share(row.total)})" for row in top.itertuples()]
        exhibits.text(f"{response.display_name} depends most on {series(parts)}.")
    exhibits.text(
        "Each percentage is the input's total Sobol index: the share of the response's variance that it "
        "causes, alone or together with other inputs."
    )
    for names in by_input["together"].dropna().unique():
        exhibits.text(
            f"{block_label(results, names)} move together in the table, so they count as one. Any of them "
            "may be the one that acts, so the low end of each one's share is 0."
        )
    exhibits.paragraphs(confounding_notes(results.data))

    caption = (
        "Sobol indices of the recommended model, with settings spread evenly over the region. "
        "The black lines show their uncertainty, from sampling and from the model's own error."
    )
    if logs := [v.display_name for v in responses if v.name in results.decades]:
        caption += f" For {series(logs)} they are shares of the logarithm's variance."
    bars = leading.assign(input=[block_label(results, name) for name in leading["input"]])
    exhibits.figure("sobol", sobol_bars(bars, responses), caption)
    headings = (
        HEADINGS | MEASURES | {name + end: end[1:].title() for name in MEASURES for end in ("_low", "_high")}
    )
    table = _side_by_side(ranked, results)
    exhibits.paragraphs(filter(None, [why_shares_differ(results, table)]))
    caption = (
        "Each input's importance, by several measures. Shares are fractions of 1. Low and High give the "
        "range of the measure to their left."
    )
    if "garson" in table:
        caption += f" Garson and connection weights are medians over {SEEDS} seeds of the study's network."
    if "contribution_low" in table:
        headings["contribution"] = "Logarithmic contribution"
        caption += " The range of a logarithmic contribution is over the design's arrays."
    exhibits.table("importance", table.round(3), caption, headings)

    effects = results.table("work/effects.csv")
    add_curve_drivers(results, exhibits)
    add_field_drivers(results, exhibits)
    for response in filter(results.data.responses.__contains__, responses):
        names = by_input.loc[by_input["response"] == response.name, "input"].head(MOST_INPUTS)
        inputs = [results.variables[name] for name in names]
        is_log = response.name in results.decades
        figure = effect_curves(effects[effects["response"] == response.name], response, inputs, is_log)
        caption = (
            f"{results.quantity(response.name)} against each input, averaged{' on a log scale' * is_log} "
            "over the other inputs. The band covers the middle 80% of the predictions as those vary."
        )
        if results.model.domain.ties:
            caption += " Inputs that must move together, as in a mixture, do so here."
        exhibits.figure(results.file_name("effects", response), figure, caption)
    add_model_surfaces(results, exhibits)
