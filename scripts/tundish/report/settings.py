"""The panel's entries: the proposals and runs that it can load, the limits, failures and measurements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from tundish.common.rounding import tied
from tundish.common.wording import counted, series
from tundish.config.keys.questions import Target
from tundish.model.frames import input_matrix
from tundish.optimise.aims import Values, costs, limits_of, overshoots
from tundish.optimise.knowledge import knowledge_of
from tundish.optimise.verdicts import DISPUTED, REFUTED, UNCERTAIN
from tundish.report import answer
from tundish.report.exhibits import Exhibits
from tundish.report.panel_failures import panel_failures, with_checks
from tundish.report.panel_limits import panel_limits
from tundish.report.panel_measurements import panel_measurements
from tundish.report.results import Results

MOST_RUNS, MOST_QUOTED = 10_000, 4
PREDICTED, ACTUAL = "Prediction", "Actual run"  # what an entry's figures are
DOUBTS = {
    REFUTED: "a check run did not bear it out",
    DISPUTED: "the simulator disagrees",
    UNCERTAIN: "not certain",
}


class Loadable(NamedTuple):
    title: str
    table: pd.DataFrame
    labels: Sequence[str]
    ending: str = ""  # of the columns that hold true results
    opens: bool = False  # the panel starts at its first row


def _quoted(results: Results, table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """By row, such as "Mass = 1.2 kg, Stress = 118 MPa"."""

    def one(name: str, cell: object) -> str:
        if isinstance(cell, str):
            return f"{results.label(name)} = {cell}" * bool(cell)
        if pd.isna(cell):
            return ""
        variable = results.variable(name)
        label = variable.title if variable.outcome else variable.display_name
        return f"{label} = {results.amount(name, float(cell))}"  # type: ignore[arg-type]

    names = names[:MOST_QUOTED]
    return [", ".join(filter(None, map(one, names, row))) for row in table[list(names)].to_numpy(object)]


def _merits(results: Results, values: Values, among: np.ndarray) -> list[str]:
    """By row, the objectives at which none of the rows `among` is better."""
    found: list[list[str]] = [[] for _ in among]
    objectives = results.wanted.objectives
    for (name, goal), cost in zip(objectives.items(), costs(values, objectives).T, strict=True):
        if len(rows := np.flatnonzero(among & np.isfinite(cost))):
            word = (
                "nearest the target for" if isinstance(goal, Target) else ("lowest", "highest")["max" in goal]
            )
            found[rows[tied(cost[rows]).argmin()]].append(f"{word} {results.label(name)}")
    return [series(own) if own else "" for own in found]


def _leanings(results: Results, values: Values) -> list[str]:
    """By row, the objective by which it ranks best among the others."""
    names = list(results.wanted.objectives)
    ranks = np.transpose([rankdata(tied(cost)) for cost in costs(values, results.wanted.objectives).T])
    return [f"a trade-off that favours {results.label(names[k])}" for k in ranks.argmin(axis=1)]


def _best(results: Results) -> Loadable:
    wanted, optimum, values = results.wanted, results.optimum, answer.values_of_optimum(results)
    table = pd.DataFrame({name: values.cells(name) for name in values})
    cases = _quoted(results, table, list(wanted.for_each))
    merits = np.array(_leanings(results, values), object)
    for case in dict.fromkeys(cases):
        own = np.array(_merits(results, values, np.array(cases) == case), object)
        merits = np.where(own != "", own, merits)
    rows = zip(
        merits, cases, _quoted(results, table, list(wanted.objectives)), optimum["verdict"], strict=True
    )
    kind = PREDICTED if answer.is_estimate(results) else ACTUAL
    labels = [
        f"{kind}, {merit}{f' for {case}' * bool(case)}: {figures}"
        + (f"; {DOUBTS[verdict]}" if verdict in DOUBTS else "")
        for merit, case, figures, verdict in rows
    ]
    return Loadable("Best settings", optimum, labels, "" if results.study.physics else "_simulated", True)


def _calibrated(results: Results) -> Loadable:
    assert results.study.calibrate
    runs, unknowns = results.runs("work/confirm_runs.csv"), results.study.calibrate.unknowns
    known = [name for name in results.data.input_names if name not in unknowns]
    known.sort(key=lambda name: runs[name].nunique() == 1)
    labels = [f"Best fit to the measurements{f' at {at}' * bool(at)}" for at in _quoted(results, runs, known)]
    return Loadable("Calibrated", runs, labels, opens=True)


def _proposed(results: Results) -> Loadable:
    proposed, data = results.runs("next_runs.csv"), results.data
    proposed = proposed.assign(run=[f"next {k + 1}" for k in range(len(proposed))])
    for variable in (each for each in data.inputs if each.levels):  # the model knows no other
        proposed = proposed[proposed[variable.name].isin(variable.levels)]
    more = ", …" * (len(data.inputs) > MOST_QUOTED)
    labels = [f"To try: {setting}{more}" for setting in _quoted(results, proposed, data.input_names)]
    return Loadable("Runs to make next, the most useful first", proposed, labels)


def _standing(results: Results, runs: pd.DataFrame) -> list[str]:
    """By run, what it is best at among those that met the limits, and what it made of those."""
    values, limited = results.quantities(runs), np.array([name for name, *_ in limits_of(results.wanted)])
    known = ~np.isnan(values.stacked([values.numbers(name) for name in limited]))
    broken = [len(set(limited[row])) for row in (overshoots(values, results.wanted) > 0) & known]
    kept = known.all(axis=1) & (np.array(broken) == 0)
    said = [
        f"broke {counted(count, 'limit')}" if count else "met the limits" * bool(keeps and len(limited))
        for count, keeps in zip(broken, kept, strict=True)
    ]
    return [
        "; ".join(filter(None, parts)) for parts in zip(_merits(results, values, kept), said, strict=True)
    ]


def _runs(results: Results) -> Loadable:
    data, wanted = results.data, results.study.optimise
    plain = data.frame()[:MOST_RUNS]
    runs = plain.assign(
        **{each.variable.name: each.cells[:MOST_RUNS] for each in data.scalars if each.is_typed}
    )
    names = sorted(data.response_names, key=lambda name: not (wanted and name in wanted.names))
    figures = _quoted(results, runs, names or data.input_names)
    if names and len(data.inputs) <= MOST_QUOTED:
        settings = _quoted(results, runs, data.input_names)
        figures = [f"{gave} at {at}" if gave else at for gave, at in zip(figures, settings, strict=True)]
    standing = _standing(results, plain) if wanted else [""] * len(runs)
    title = "Runs that were made" if len(data.runs) <= MOST_RUNS else f"The first {MOST_RUNS:,} runs"
    labels = [
        f"{ACTUAL}{f', {own}' * bool(own)}: {text}" for own, text in zip(standing, figures, strict=True)
    ]
    return Loadable(title, runs, labels)


def _loadable(results: Results) -> Iterator[Loadable]:
    if results.study.optimise and len(results.optimum):
        yield _best(results)
    if results.study.calibrate:
        yield _calibrated(results)
    yield _proposed(results)
    yield _runs(results)


def add_settings(results: Results, exhibits: Exhibits) -> None:
    data, study = results.data, results.study
    for title, table, labels, ending, opens in (each for each in _loadable(results) if len(each.table)):
        x = input_matrix(table, data.inputs).tolist()
        actual = table.reindex(columns=[name + ending for name in results.model.response_names]).to_numpy(
            object
        )
        known = [
            [None if pd.isna(value) or value == "" else value for value in row] for row in actual.tolist()
        ]
        runs = list(table["run"])
        exhibits.add("settings", title=title, runs=runs, labels=labels, x=x, actual=known, opens=opens)
    if logs := [name for name, factor in study.factors.items() if factor.scale == "log"]:
        exhibits.add("scales", log=logs)
    knowledge = knowledge_of(results.model, with_checks(results), study, results.unskilled)
    if study.optimise:
        exhibits.add("limits", **panel_limits(study, knowledge, results.variable))
    if knowledge.failures:
        exhibits.add("failures", **panel_failures(knowledge.failures))
    if study.calibrate or study.physics:
        exhibits.add("measurements", records=panel_measurements(results))
