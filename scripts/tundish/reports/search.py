"""The report's parts on a search's progress, and on scatter."""

import numpy as np
import pandas as pd

from tundish.analysis.aims import costs, limits_of, quantities_in
from tundish.plots.search import distributions, progress
from tundish.reports.exhibits import Exhibits
from tundish.reports.formats import percent
from tundish.reports.results import HEADINGS, Results
from tundish.wording import counted, series

MOST_SAID = 4  # limits, in the summary
RARE = 1e-5
MEASURES = dict.fromkeys(["uniform", "triangular"], "half-width")
MEASURES |= dict.fromkeys(["normal", "lognormal"], "standard deviation")


def search_sentence(results: Results) -> str:
    runs, budget = results.runs("search.csv"), results.wanted.budget or 0
    later, failed = runs[runs["round"] > 0], int(runs[results.data.response_names[0]].isna().sum())
    made = f"{counted(len(later), 'run')} in {counted(later['round'].nunique(), 'round')}"
    early = f" It stopped short of its budget of {budget}, since no further run promised a gain."
    return (
        f"The search made {made}, after the design's {len(runs) - len(later)}."
        + f" {failed} of the {len(runs)} gave no result." * bool(failed)
        + early * (len(runs) < budget)
    )


def add_progress(results: Results, exhibits: Exhibits) -> None:
    runs, wanted = results.runs("search.csv"), results.wanted
    values = quantities_in(runs, "", results.data, wanted)
    runs = runs.assign(**{name: values.known(name) for name in wanted.objectives})
    counts = (runs["meets_limits"] & runs["allowed"]).to_numpy()
    ranked = np.where(
        counts[:, None], np.nan_to_num(costs(values, wanted.objectives), nan=np.inf, posinf=np.inf), np.inf
    )
    records = np.isfinite(ranked) & (ranked == np.minimum.accumulate(ranked))
    best = pd.DataFrame({name: values[name] for name in wanted.objectives}).where(records).ffill()
    caption = "Every run of the search, in order."
    caption += " A run that gave only a bound has no mark." * bool(values.spans.keys() & wanted.objectives)
    caption += " The line is the best of all cases." * bool(wanted.for_each)
    caption += " Limits are judged here without scatter." * any(
        limit.probability for limit in wanted.limits.values()
    )
    titles = {name: results.variable(name).title for name in wanted.objectives}
    exhibits.figure("search", progress(runs, best, titles), caption)


def _chance(probability: float) -> str:
    return f"under {percent(RARE)}" if probability < RARE else percent(probability)


def _main_causes(results: Results) -> pd.Series:
    """By run and response. The limit of an input itself has none."""
    causes = results.table("scatter_causes.csv").query("share > 0").sort_values("share", kind="stable")
    return causes.groupby(["run", "response"])["input"].last()


def reliability_sentences(results: Results) -> list[str]:
    """The likeliest breaks first."""
    limits, causes = results.table("reliability.csv", ["limit"]), _main_causes(results)
    worst = limits.sort_values(["probability", "high"], ascending=False, kind="stable").drop_duplicates(
        "limit"
    )
    sentences, several = [], limits["run"].nunique() > 1
    for row in worst[worst["high"] >= 10 * RARE][:MOST_SAID].itertuples():
        cause = causes.get((row.run, row.limit)) if len(results.study.scatter) > 1 else None
        sentences.append(
            f"Under scatter, run {row.run} breaks the limit on {results.label(row.limit)} "
            f"{_chance(row.probability)} of the time ({_chance(row.low)} to {_chance(row.high)})"
            + ", the most of any" * several
            + (f", where {percent(row.allowed)} is allowed." if row.allowed > 0 else ".")
            + f" The scatter of {results.label(str(cause))} matters most." * bool(cause)
        )
    if safe := list(worst.loc[worst["high"] < 10 * RARE, "limit"]):
        which = f"limit{'s' * (len(safe) > 1)} on {series([*map(results.label, safe)])}"
        sentences.append(f"Scatter breaks the {which} less than {percent(10 * RARE)} of the time.")
    return sentences


def add_scatter(results: Results, exhibits: Exhibits) -> None:
    study, spreads = results.study, results.table("scatter.csv")
    if spreads.empty:
        exhibits.text("There is no optimum to put under scatter. `scatter_at` lists other settings.")
        return
    stated = [
        f"{results.label(name)} is {spread.shape}, with a {MEASURES[spread.shape]} of "
        + (percent(spread.size, 3) if spread.relative else results.amount(name, spread.size))
        for name, spread in study.scatter.items()
    ]
    exhibits.text(f"The inputs scatter independently: {'; '.join(stated)}.", *reliability_sentences(results))
    titles = {name: results.variable(name).title for name in spreads["response"]}
    headings = HEADINGS | {
        "limit": "Limit on",
        "probability": "Broken",
        "low": "From",
        "high": "To",
        "min": "Least",
        "max": "Most",
        "allowed": "Allowed",
    }
    if len(limits := results.table("reliability.csv", ["limit"])):
        limits = limits.assign(limit=[results.variable(name).title for name in limits["limit"]]).dropna(
            axis=1, how="all"
        )
        caption = "How often each limit is broken, with a 90% interval that includes the model's own error."
        exhibits.table(
            "reliability",
            limits,
            caption,
            headings,
            ("probability", "low", "high", "allowed"),
            dict.fromkeys(["probability", "low", "high"], 2),
        )
    curves = results.table("work/scatter_curves.csv")
    figure = distributions(
        curves,
        {name: titles[name] for name in results.data.response_names},
        limits_of(study.optimise) if study.optimise else [],
    )
    exhibits.figure("scatter", figure, f"The responses of run {curves['run'][0]} under scatter.")
    headings |= {"nominal": "Without scatter", "mean": "Mean", "sd": "Standard deviation", "median": "Median"}
    headings |= {name: f"{int(name[1:])}% below" for name in ("q01", "q05", "q95", "q99")}
    exhibits.table(
        "scatter",
        spreads.assign(response=spreads["response"].map(titles)),
        "How the responses spread.",
        headings,
    )
    if len(study.scatter) > 1:
        causes = results.table("scatter_causes.csv").round({"share": 3})
        wide = (
            causes.assign(input="of " + causes["input"])
            .pivot_table("share", ["run", "response"], "input", sort=False)
            .reset_index()
        )
        caption = "The share of each response's variance that would go if that input did not scatter."
        shares = {name: f"Scatter of {results.label(name)}" for name in wide.columns[2:]}
        exhibits.table(
            "scatter_causes",
            wide.assign(response=wide["response"].map(titles)),
            caption,
            headings | shares,
            shares,
        )
