"""The inputs' shares of the variance: their ranking, and why they differ from one section to another."""

import pandas as pd

from tundish.common.rounding import tied
from tundish.report.design import add_design
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results

POINTER = "“What matters” says why an input's share differs from one section to another."


def ranked_shares(sensitivity: pd.DataFrame) -> pd.DataFrame:
    """Largest first. Inputs that move together share one index, so they get one row."""
    blocks = sensitivity["together"].astype(object).fillna(sensitivity["input"])
    table = sensitivity.assign(input=blocks).drop_duplicates(["response", "input"])
    return table.sort_values("total", ascending=False, kind="stable", key=tied)


def block_label(results: Results, inputs: str) -> str:
    """Of one input, or several that count as one."""
    return " + ".join(map(results.label, [inputs] if inputs in results.variables else inputs.split(" + ")))


def why_shares_differ(results: Results, measures: pd.DataFrame) -> str:
    """`measures` is the table that has them side by side."""
    reasons = []
    if "contribution" in measures:
        reasons.append(
            "An ANOVA contribution comes from the runs themselves, at the levels that were run. It lists "
            "interactions and the error apart, so the inputs' own contributions need not add up to 100%."
        )
    if "contribution_low" in measures:
        reasons.append(
            "A logarithmic contribution is a share of the main effects alone, on the logarithm of the "
            "response, so it differs from the contribution under “Main effects and ANOVA”."
        )
    if any(analysis.goal for analysis in results.analyses):
        reasons.append(
            "Taguchi's ranks and contributions for the S/N ratio are on a logarithmic scale, and take in the "
            "spread of any repeated readings."
        )
    if "garson" in measures:
        reasons.append(
            "The Garson and connection-weight measures are read from the weights of the study's own network. "
            "They rank the inputs, but are not shares of the variance."
        )
    lead = (
        "Why an input's share differs from one section to another: each method measures something else. A "
        "Sobol index comes from the recommended model, over all settings in the region, and the total index "
        "includes the input's interactions."
    )
    advice = "To judge an input over the whole region, go by its total Sobol index."
    return " ".join([lead, *reasons, advice]) * bool(reasons)


def add_anova(results: Results, exhibits: Exhibits) -> None:
    add_design(results, exhibits)
    if any(analysis.response.name not in results.unskilled for analysis in results.analyses):
        exhibits.text(POINTER)
