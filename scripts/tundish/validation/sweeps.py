"""What a sweep says: the sizes that meet the criteria, and the fewest inputs that suffice."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tundish.config.keys.training import Sweep

MEASURES = ["re_max", "mre", "b", "rmse"]
WINDOW = 3


def meets(scores: pd.DataFrame, limits: Mapping[str, float]) -> pd.Series:
    met = pd.Series(True, scores.index)
    for measure, limit in limits.items():
        met &= scores[measure] >= limit if measure == "b" else scores[measure] <= limit
    return met


def as_ranges(sizes: list[int]) -> str:
    """[4, 5, 6, 9] as "4 to 6, 9". A spreadsheet would take "4-6" for a date."""
    stretches = np.split(np.array(sizes), np.flatnonzero(np.diff(sizes) > 1) + 1) if sizes else []
    return ", ".join(str(s[0]) if len(s) == 1 else f"{s[0]} to {s[-1]}" for s in stretches) or "none"


def size_table(scores: pd.DataFrame, criteria: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """By response, on the mean over repeats. The best sizes are picked on these same held-out errors."""
    rows = []
    for response, of_response in scores.groupby("response", sort=False):
        means, limits = of_response.groupby("hidden")[MEASURES].mean(), criteria.get(str(response), {})
        error = means["mre"] if means["mre"].notna().all() else means["rmse"]
        width = min(WINDOW, len(means))
        last = int(np.nanargmin(error.rolling(width).mean()))
        rows.append(
            {
                "response": response,
                **{f"{measure}_limit": limits.get(measure, np.nan) for measure in MEASURES[:3]},
                "qualifying": as_ranges(list(means.index[meets(means, limits)])) if limits else "",
                "best_hidden": error.idxmin(),
                **means.loc[error.idxmin()].to_dict(),
                "least_re_max": means["re_max"].min(),
                "best_three_from": means.index[last - width + 1],
                "best_three_to": means.index[last],
            }
        )
    return pd.DataFrame(rows)


def subset_table(scores: pd.DataFrame, limits: Mapping[str, float]) -> pd.DataFrame:
    """Each set of inputs, averaged over sizes and repeats. `fewest` marks the smallest that suffices."""
    table = scores.groupby(["response", "inputs", "count"], sort=False)[MEASURES].mean().reset_index()
    table["suffices"] = meets(table, limits)
    smallest = table[table["suffices"]].groupby("response")["count"].idxmin()
    table["fewest"] = table.index.isin(smallest)
    return table


def sweep_summary(scores: pd.DataFrame, sweep: Sweep, experiment: str) -> pd.DataFrame:
    if experiment == "sweep":
        return size_table(scores, {name: limits.given() for name, limits in sweep.criteria.items()})
    return subset_table(scores, sweep.sufficient.given())
