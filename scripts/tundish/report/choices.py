"""The report's part on what the errors depend on."""

import pandas as pd

from tundish.common.wording import counted
from tundish.config.keys.choices import CONFIGURED, VALIDATION
from tundish.plots.choices import moves
from tundish.report.exhibits import Exhibits
from tundish.report.experiments import experiment_names
from tundish.report.results import HEADINGS, RELATIVE, Results
from tundish.validation.choices import best_settings, reading_name

MOST_PANELS = 6


def _extent(choices: pd.DataFrame) -> str:
    if (trained := choices[choices["experiment"] != VALIDATION]).empty:
        return ""
    seeds, folds = int(trained["repeat"].max()) + 1, "all folds"
    used, every = trained.loc[(trained["folds"] / trained["all_folds"]).idxmin(), ["folds", "all_folds"]]
    if used < every:
        folds = f"{used:.0f} of the {every:.0f} folds, so a largest error may be missed"
    return f"The networks were rerun with {counted(seeds, 'seed')}, on {folds}."


def add_choices(results: Results, exhibits: Exhibits) -> None:
    choices = results.table("work/choices.csv", ["choice", "alternative", "experiment"])
    best = best_settings(choices)
    best["reading"] = list(map(reading_name, best["choice"], best["alternative"]))
    names = experiment_names(results) | {VALIDATION: "recommended model"}
    rerun = best["experiment"].replace(names)
    best["what"] = best["response"].map(results.label) + ", " + rerun
    values = best.pivot(index="reading", columns="what", values="rmse")
    values = values.loc[best["reading"].unique(), best["what"].unique()]
    leaks = best.groupby("reading")["leaks"].any()[values.index]
    exhibits.text(
        "An open choice is a detail of the method that could reasonably be set another way. Each alternative "
        "changes one, and leaves the rest as configured.",
        _extent(choices),
    )
    ratios = (values[~leaks] / values.loc[CONFIGURED]).stack().dropna()
    if len(ratios):
        exhibits.text(
            f"Under the valid alternatives, the held-out RMSE is {ratios.min():.2g} to {ratios.max():.2g} "
            "times that of the configured study."
        )
    if leaks.any():
        exhibits.text(
            "An alternative that leaks lets held-out rows influence the fit, so its errors are too small. "
            "Such alternatives are shown apart, only to illustrate that."
            + " Nothing suggests that the authors did so."
            * bool(results.study.paper)
        )
    if not results.study.paper:  # a paper shows its claims instead
        caption = "Held-out RMSE under each alternative, at the best setting of each experiment."
        exhibits.figure("choices", moves(values.iloc[:, :MOST_PANELS], leaks, {}), caption)
    headings = HEADINGS | {"reading": "Alternative", "leaks": "Leaks", "experiment": "What was rerun"}
    table = best[["reading", "leaks", "experiment", "response", "rmse", "mre", "re_max"]]
    caption = (
        "Held-out errors under each alternative: medians over seeds, at the best setting of each experiment."
    )
    exhibits.table("choices", table, caption, headings, RELATIVE, wording={"experiment": names})
