"""The report's part on a search's progress."""

import numpy as np
import pandas as pd

from tundish.common.wording import counted, number
from tundish.doe.fidelity import level_costs, level_name
from tundish.optimise.aims import costs
from tundish.plots.search import progress
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results


def search_sentence(results: Results) -> str:
    runs, budget = results.runs("search.csv"), results.wanted.budget or 0
    later, failed = runs[runs["round"] > 0], int(runs[results.data.response_names[0]].isna().sum())
    made = f"{counted(len(later), 'run')} in {counted(later['round'].nunique(), 'round')}"
    early = f" It stopped short of its budget of {budget}, since no further run promised a gain."
    spent, levels = float(len(runs)), ""
    if fidelity := results.study.fidelity:
        by_level, names = level_costs(results.study), runs[fidelity.input].map(level_name)
        spent, at_best = (
            float(names.map(by_level).sum()),
            int((names[later.index] == level_name(fidelity.best)).sum()),
        )
        levels = (
            f" {at_best} of its runs had {results.label(fidelity.input)} at {fidelity.best}, and only such a "
            f"run can be the answer. All runs together cost as much as {number(spent, 3)} runs at that level."
        )
    return (
        f"The search made {made}, after the design's {counted(len(runs) - len(later), 'run')}."
        + f" {failed} of the {len(runs)} gave no result." * bool(failed)
        + levels
        + early * (round(spent, 9) + 1 <= budget)
    )


def add_progress(results: Results, exhibits: Exhibits) -> None:
    runs, wanted = results.runs("search.csv"), results.wanted
    if fidelity := results.study.fidelity:
        runs = runs[runs[fidelity.input].map(level_name) == level_name(fidelity.best)].reset_index(drop=True)
    values = results.quantities(runs)
    runs = runs.assign(**{name: values.known(name) for name in wanted.objectives})
    counts = (runs["meets_limits"] & runs["allowed"]).to_numpy()
    ranked = np.where(
        counts[:, None], np.nan_to_num(costs(values, wanted.objectives), nan=np.inf, posinf=np.inf), np.inf
    )
    found = costs(results.quantities(results.optimum, "_simulated"), wanted.objectives)
    passed_over = ranked < found.min(axis=0, initial=np.inf)
    ranked[passed_over] = np.inf
    records = np.isfinite(ranked) & (ranked == np.minimum.accumulate(ranked))
    best = pd.DataFrame({name: values[name] for name in wanted.objectives}).where(records).ffill()
    caption = (
        f"Every run of the search{' at the best level' * bool(fidelity)}, in order. The line is the best "
        "result so far."
    )
    caption += " A run that gave only a bound has no mark." * bool(values.spans.keys() & wanted.objectives)
    caption += " It is taken over all cases." * bool(wanted.for_each)
    caption += " A run that beats the line does so by noise, or is not certain to meet the limits." * bool(
        passed_over.any()
    )
    exhibits.figure("search", progress(runs, best, results.titles(wanted.objectives)), caption)
