"""The report's part on scatter."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from tundish.common.rounding import tied
from tundish.common.wording import counted, percent, series
from tundish.config.keys.questions import Spread
from tundish.config.keys.shapes import BY_HALF_WIDTH
from tundish.optimise.aims import limits_of
from tundish.optimise.reliability import ANY_LIMIT, LACKING
from tundish.plots.search import distributions
from tundish.report.answer import is_noisy
from tundish.report.exhibits import Exhibits
from tundish.report.results import HEADINGS, Results
from tundish.report.run_names import listed_runs, run_legend, setting_name

RARE = 1e-5
NOTABLE = 1e-3  # of the draws


class Risk(NamedTuple):
    sentence: str
    is_alarm: bool = False


def _chance(probability: float) -> str:
    return f"under {percent(RARE)}" if probability < RARE else percent(probability, 2 + (probability > 0.99))


def _main_causes(results: Results) -> pd.Series:
    """By run and response. The limit of an input itself has none."""
    causes = (
        results.table("scatter_causes.csv").query("share > 0").sort_values("share", kind="stable", key=tied)
    )
    return causes.groupby(["run", "response"])["input"].last()


def _limit_risk(results: Results, row: Any, others: pd.DataFrame) -> Risk:
    """Of the setting that is worst for a limit."""
    what = "at least one limit" if row.limit == ANY_LIMIT else f"the limit on {results.label(row.limit)}"
    allowed = f", where {percent(row.allowed)} is allowed." if row.allowed > 0 else "."
    setting = setting_name(results, row.run)
    if pd.isna(row.probability):
        cause = (
            "it lies outside the region of the runs" if row.unsupported > 0.5 else "there is no usable model"
        )
        sentence = f"How often {setting} breaks {what} is unknown, since {cause}."
        return Risk(sentence, row.limit != ANY_LIMIT)
    if row.unsupported > max(10 * row.probability, row.high / 2, NOTABLE):
        chance = f"an unknown share of the time, from {_chance(row.low)} to {_chance(row.high)}"
    else:
        chance = (
            f"{_chance(row.probability)} of the time (90% interval: {_chance(row.low)} to "
            f"{_chance(row.high)})"
        )
    is_smooth = len(results.study.scatter) > 1 and 2 * max(row.failing, row.unsupported) < row.high
    cause = _main_causes(results).get((row.run, row.limit), "") if is_smooth else ""
    too_often = others[others["probability"] > others["allowed"]]
    over = [
        f"{setting_name(results, each.run)} ({_chance(each.probability)})" for each in too_often.itertuples()
    ]
    return Risk(
        f"Under scatter, {setting} breaks {what} {chance}{allowed}"
        + f" The main cause is the scatter in {results.label(cause)}." * bool(cause)
        + (f" It is also broken too often by {series(over, 3)}." if over else "")
        + f" That is the worst of {len(others) + 1} settings." * (not over and len(others) > 0),
        row.probability > row.allowed,
    )


def _limit_risks(results: Results, limits: pd.DataFrame) -> Iterator[Risk]:
    """The best settings, the listed ones and those of which nothing is known each have their say."""
    is_listed = limits["run"].isin(listed_runs(results))
    ordered = limits.assign(listed=is_listed, unknown=limits["probability"].isna()).sort_values(
        ["listed", "probability", "high"], ascending=[True, False, False], kind="stable"
    )
    at_risk = ordered[ordered["high"] >= 10 * RARE]
    several = at_risk.groupby("run")["limit"].transform("size") > 2  # or any limit says nothing new
    said = at_risk[(at_risk["limit"] != ANY_LIMIT) | (several & ~at_risk["unknown"])]
    for _, rows in said.groupby(["listed", "unknown", "limit"], sort=False):
        yield _limit_risk(results, next(rows.itertuples()), rows[1:])
    told = {*at_risk["limit"], ANY_LIMIT}
    if safe := [name for name in limits["limit"].unique() if name not in told]:
        which = f"limit{'s' * (len(safe) > 1)} on {series([*map(results.label, safe)])}"
        yield Risk(f"Scatter breaks the {which} less than {percent(10 * RARE)} of the time.")


def _lacks(results: Results) -> Iterator[Risk]:
    shares = results.table("scatter.csv").groupby("run", sort=False)[LACKING].max()
    has_limits = bool(results.study.optimise and results.wanted.limits)
    counts = " That part counts as breaking the limits." * has_limits
    remedy = "Add runs there." if results.study.source == "table" else "Widen the ranges, or give a `budget`."
    if results.study.searches:
        remedy = "A larger `budget` makes runs there."
    places = {
        "failing": ("where runs fail", counts),
        "unsupported": ("outside the region of the runs", f" {remedy}"),
    }
    for column, (place, then) in places.items():
        if len(notable := shares[column][shares[column] >= NOTABLE]):
            parts = [
                f"{_chance(share)} for {setting_name(results, run)}"
                for run, share in notable.nlargest(3).items()
            ]
            more = [f"some for {counted(len(notable) - 3, 'more setting')}"] * (len(notable) > 3)
            yield Risk(f"Part of the scatter lies {place}: {series([*parts, *more])}.{then}")


def _risks(results: Results) -> list[Risk]:
    found = [*_limit_risks(results, results.table("reliability.csv", ["limit"])), *_lacks(results)]
    if found and results.study.optimise and is_noisy(results):
        found.append(Risk("Those chances are for the true values. A single run's noise comes on top."))
    return found


def risks(results: Results) -> list[Risk]:
    return results.once(_risks) if results.study.scatter else []


def _described(results: Results, name: str, spread: Spread) -> str:
    parameters = ", ".join(f"{key} = {value:g}" for key, value in spread.parameters.items())
    measure = "half-width" if spread.shape in BY_HALF_WIDTH else "standard deviation"
    size = percent(spread.size, 3) if spread.relative else results.amount(name, spread.size)
    shape = f"{spread.shape}, {parameters}" if parameters else spread.shape
    return f"{results.label(name)} ({shape}, with a {measure} of {size})"


def _without_idle_shares(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=[name for name in LACKING if not table[name].any()])


def add_scatter(results: Results, exhibits: Exhibits) -> None:
    study, spreads = results.study, results.table("scatter.csv")
    if spreads.empty:
        exhibits.text("There is no optimum to put under scatter. `scatter_at` lists other settings.")
        return
    stated = [_described(results, name, spread) for name, spread in study.scatter.items()]
    independently = ", independently of one another" * (len(stated) > 1)
    exhibits.text(f"Scatter is applied to {series(stated, len(stated))}{independently}.")
    exhibits.paragraphs(risk.sentence for risk in risks(results))
    if guessed := [results.label(name) for name in results.unskilled if name in results.data.response_names]:
        exhibits.text(f"No distribution is given for {series(guessed)}, since the model is too poor.")
    titles = results.titles(spreads["response"])
    headings = HEADINGS | {
        "limit": "Limit on",
        "probability": "Broken",
        "low": "Broken, low",
        "high": "Broken, high",
        "min": "Lower limit",
        "max": "Upper limit",
        "allowed": "Allowed",
        "failing": "Runs fail",
        "unsupported": "Outside the region",
    }
    if len(limits := results.table("reliability.csv", ["limit"])):
        limits = limits.assign(limit=[results.variable(name).title for name in limits["limit"]])
        limits = _without_idle_shares(limits.dropna(axis=1, how="all"))
        chances = ["probability", "low", "high", *LACKING]
        caption = (
            "How often each limit is broken. Low and high are the ends of a 90% interval that includes the "
            "model's own error."
        )
        caption += run_legend(results, limits["run"])
        digits = dict.fromkeys(chances, 2) | {"min": 10, "max": 10}
        exhibits.table("reliability", limits, caption, headings, [*chances, "allowed"], digits)
    if len(curves := results.table("work/scatter_curves.csv")):
        marked = limits_of(study.optimise) if study.optimise else []
        figure = distributions(curves, results.titles(curves["response"]), marked)
        exhibits.figure(
            "scatter",
            figure,
            f"How the responses are distributed under scatter, at {setting_name(results, curves['run'][0])}.",
        )
    headings |= {"nominal": "Without scatter", "mean": "Mean", "sd": "Standard deviation", "median": "Median"}
    headings |= {name: f"{int(name[1:])}% quantile" for name in ("q01", "q05", "q95", "q99")}
    among = ", among runs that do not fail" * bool(spreads["failing"].any())
    caption = f"The spread of each response under scatter{among}.{run_legend(results, spreads['run'])}"
    more = max(map(results.shared_digits, spreads["response"], spreads["nominal"].fillna(0)))
    digits = dict.fromkeys(("nominal", "mean", "median", "q01", "q05", "q95", "q99"), 4 + more)
    spreads["response"] = spreads["response"].map(titles)
    exhibits.table("scatter", _without_idle_shares(spreads), caption, headings, LACKING, digits)
    if len(study.scatter) > 1 and len(causes := results.table("scatter_causes.csv").round({"share": 3})):
        causes["input"] = [f"Scatter of {results.label(name)}" for name in causes["input"]]
        wide = causes.pivot_table("share", ["run", "response"], "input", sort=False).reset_index()
        wide["response"] = wide["response"].map(titles)
        shares = {name: "Due to " + name.removeprefix("Scatter of ") for name in wide.columns[2:]}
        caption = (
            "The share of each response's variance under scatter that is due to each input: it would vanish "
            "if that input did not scatter."
        )
        caption += run_legend(results, wide["run"])
        exhibits.table("scatter_causes", wide, caption, headings | shares, shares)
