"""The optimum as a reader wants it: with units, each limit's margin, and which limits bind."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.wording import percent, series
from tundish.model.frames import input_matrix
from tundish.optimise.aims import Aims, Bands, Values, limits_of, overshoots
from tundish.optimise.verdicts import CONFIRMED, UNCHECKED
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results
from tundish.report.run_names import run_legend

BINDING = 0.02  # a margin, as a share of the limit
MOST_LISTED = 6  # inputs, on the first screen
SIDES = {"max": "at most", "min": "at least"}


class Margin(NamedTuple):
    name: str
    side: str
    limit: float
    left: float  # negative if the limit is broken
    binds: bool
    is_bound: bool  # the margin is at least this

    def text(self, results: Results, printed: Callable[..., str] | None = None) -> str:
        left = (printed or results.rounded)(self.name, self.left, 2)
        amount = f"{left} {results.variable(self.name).unit}".strip()
        if self.is_bound:
            return f"{amount} or more" if self.left >= 0 else "not met"
        if not self.limit:
            return amount
        share = self.left / abs(self.limit)
        return "under 0.01%" if 0 <= share < 1e-4 else percent(share)


def was_run(results: Results) -> bool:
    """A calibrated simulator is only a second opinion; the corrected model remains the best estimate."""
    simulated = results.optimum.reindex(columns=[f"{name}_simulated" for name in results.data.response_names])
    return not results.study.physics and bool(simulated.notna().all(axis=None))


def is_noisy(results: Results) -> bool:
    """A search found that its runs are. Their true values are then estimates."""
    optimum, names = results.optimum, results.data.response_names
    return results.study.searches and any((optimum[f"{n}_low"] < optimum[f"{n}_high"]).any() for n in names)


def is_estimate(results: Results) -> bool:
    return is_noisy(results) or not was_run(results)


def values_of_optimum(results: Results) -> Values:
    """The one set of values that is quoted for it."""
    return results.quantities(results.optimum, "_pred" if is_estimate(results) else "_simulated")


def _ends(results: Results) -> list[Values]:
    return [results.quantities(results.optimum, end) for end in ("_low", "_high")]


def _doubt(results: Results, name: str, side: str = "") -> float:
    """How far a quantity's cautious end lies towards its limit, as the optimiser works that out."""
    data, optimum = results.data, results.optimum[:1]
    aims = Aims(data.inputs, data.response_names, results.wanted, data.horizons)
    ends = ([name + end for name in data.response_names] for end in ("_pred", "_low", "_high"))
    bands = Bands(*(optimum[columns].to_numpy(float) for columns in ends))
    worse = aims.outlook(input_matrix(optimum, data.inputs), bands).worse[0, aims.limit_columns]
    limits = zip(limits_of(results.wanted), worse, strict=True)
    return max(
        share * (abs(limit) or 1) for (own, at, limit), share in limits if own == name and side in (at, "")
    )


def margins(results: Results) -> list[Margin]:
    """Of the first optimum. One with a `probability` binds if it uses half of the risk that it is allowed."""
    values, runs, found = values_of_optimum(results), results.quantities(results.data.frame()), []
    for name, side, limit in limits_of(results.wanted):
        span = values.span(name)
        left = limit - span.high[0] if side == "max" else span.low[0] - limit
        typical = abs(limit) or np.nanmedian(np.abs(runs[name])) / 4
        doubt = _doubt(results, name, side) if is_estimate(results) else 0.0
        found.append(Margin(name, side, limit, left, left - doubt <= BINDING * typical, span.is_open[0]))
    if results.study.scatter:
        risks = results.table("reliability.csv", ["limit"]).query("high >= allowed / 2")
        for name in risks.loc[risks["run"] == results.optimum["run"][0], "limit"]:
            closest = min((margin for margin in found if margin.name == name), key=lambda margin: margin.left)
            found[found.index(closest)] = closest._replace(binds=True)
    return found


def _amount(results: Results, values: Values, name: str, row: int, digits: int) -> str:
    text = values.text(name, row, partial(results.rounded, name, digits=digits))
    return text if isinstance(values[name][row], str) else f"{text} {results.variable(name).unit}".strip()


def listing(results: Results, values: Values, names: Iterable[str]) -> str:
    def one(name: str) -> str:
        digits = 2 if results.variable(name).outcome else 5
        return f"{results.quantity(name)} = {_amount(results, values, name, 0, digits)}"

    return ", ".join(map(one, names))


def objective_spans(results: Results) -> str:
    """Of several best settings."""
    values = values_of_optimum(results)
    spans = [
        f"{results.quantity(name)} {'ranges ' * (not k)}from "
        f"{values.text(name, int(values[name].argmin()), partial(results.rounded, name))} "
        f"to {_amount(results, values, name, int(values[name].argmax()), 3)}"
        for k, name in enumerate(results.wanted.objectives)
    ]
    return f"Among them, {series(spans)}."


def _outcome(results: Results, values: Values) -> str:
    return listing(
        results, values, (n for n in results.wanted.objectives if n not in results.data.input_names)
    )


def best_setting(results: Results) -> str:
    """A single optimum in brief, and how sure it is."""
    values, inputs = values_of_optimum(results), results.data.input_names
    verdict, setting = results.optimum["verdict"][0], "listed under “What is best”, below"
    setting = listing(results, values, inputs) if len(inputs) <= MOST_LISTED else setting
    verb, outcome = "should give" if is_estimate(results) else "gave", _outcome(results, values)
    gives, standing = f" It {verb} {outcome}." * bool(outcome), f"It is {verdict}."
    if verdict == UNCHECKED:
        standing = "No run has confirmed it."
    if verdict == CONFIRMED and was_run(results):
        by_many = "The runs confirm it, with their noise allowed for."
        standing = by_many if is_noisy(results) else "A run confirms it."
    return f"The best setting is {setting}.{gives} {standing}"


def _noise_sentences(results: Results) -> str:
    read = results.quantities(results.optimum, "_simulated")
    limits = zip(limits_of(results.wanted), overshoots(read, results.wanted)[0], strict=True)
    past = listing(results, read, dict.fromkeys(name for (name, _, _), over in limits if over > 0))
    own = f" The value read in that one run is past a limit: {past}." * bool(past)
    return f" The runs are noisy, so these are estimates of its true values, made from all runs.{own}"


def answer_sentences(results: Results) -> list[str]:
    """For a single optimum that a search has run."""
    values = values_of_optimum(results)
    setting, outcome = listing(results, values, results.data.input_names), _outcome(results, values)
    best = f"The best run has {setting}{f', with {outcome}' * bool(outcome)}."
    best += f" In the files it is run {results.optimum['run'][0]}."
    best += _noise_sentences(results) if is_noisy(results) else ""
    if not (found := margins(results)):
        return [best]
    parts = [
        f"{results.quantity(margin.name)} {margin.text(results)} "
        f"({_amount(results, values, margin.name, 0, 4)}, where the limit is {SIDES[margin.side]} "
        f"{results.as_typed(margin.name, margin.limit)})"
        for margin in found
    ]
    binds = "No limit is active: none holds the optimum back"
    if binding := list(dict.fromkeys(results.label(margin.name) for margin in found if margin.binds)):
        many = len(binding) > 1
        binds = f"The limit{'s' * many} on {series(binding)} {'are' if many else 'is'} active, and "
        binds += f"hold{'s' * (not many)} the optimum back"
    return [best, f"Its margins to the limits: {'; '.join(parts)}. {binds}."]


def _one_optimum(results: Results, as_text: Callable[..., str]) -> pd.DataFrame:
    optimum, values, found, rows = results.optimum, values_of_optimum(results), margins(results), []
    for name in values:
        variable, own = results.variable(name), [margin for margin in found if margin.name == name]
        closest = min(own, key=lambda margin: margin.left, default=None)
        has_interval = is_estimate(results) and name in results.data.response_names
        has_interval = has_interval and bool(optimum[f"{name}_low"][0] < optimum[f"{name}_high"][0])
        printed = partial(as_text, name, digits=4 + (name in results.data.input_names))
        ends = [end.text(name, 0, printed) for end in _ends(results) if has_interval]
        limits = [f"{'≤' if margin.side == 'max' else '≥'} {margin.limit:.12g}" for margin in own]
        rows.append(
            {
                "Quantity": results.quantity(name),
                "Unit": variable.unit,
                "Value": values.text(name, 0, printed),
                "90% interval": " to ".join(ends),
                "Limit": ", ".join(limits),
                "Margin": closest.text(results, as_text) + " (active)" * bool(closest.binds)
                if closest
                else "",
            }
        )
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def add_optimum_table(results: Results, exhibits: Exhibits) -> None:
    optimum, basis = results.optimum, "as simulated" if was_run(results) else "as predicted"
    basis = "as estimated from all runs, which the search found to be noisy" if is_noisy(results) else basis
    if len(optimum) == 1:
        table, caption = _one_optimum(results, results.printed), f"The best setting, {basis}."
        if "Margin" in table:
            caption += " A margin is the distance from the value to the limit."
            caption += (
                " The limit is applied to the cautious end of the 90% interval, so it can be active "
                "although the value has a margin."
            ) * (is_estimate(results) and any(_doubt(results, each.name) for each in margins(results)))
            caption += " An active limit holds the optimum back."
        read = _one_optimum(results, results.rounded)
        exhibits.table("optimum", table, caption, for_readers=read)
        return
    values = values_of_optimum(results)
    table = pd.DataFrame({"run": optimum["run"], **{name: values.cells(name) for name in values}})
    if optimum["verdict"].nunique() > 1:
        table["verdict"] = optimum["verdict"]
    headings = results.titles(table) | {"run": "Run", "verdict": "Verdict"}
    caption = f"The best settings, {basis}.{run_legend(results, optimum['run'])}"
    exhibits.table("optimum", table, caption, headings, digits=results.digits(table))
