"""The designs that get a window."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.errors import TundishError, nearest_hint
from tundish.explain.space import coded
from tundish.optimise.aims import Aims
from tundish.optimise.reliability import checks_in
from tundish.optimise.verdicts import CONFIRMED, REFUTED, failed_checks
from tundish.optimise.window.words import CHOSEN


class Chosen(NamedTuple):
    run: str
    x: np.ndarray
    results: np.ndarray  # by response, of its run; NaN if there was none
    is_confirmed: bool = False
    has_failed: bool = False  # its run did


def _compromise(aims: Aims, designs: list[Chosen], optimum: pd.DataFrame) -> Chosen:
    """Of a Pareto set, the one whose worst objective is least far behind. A failed check ranks last."""
    rows = optimum.set_index("run").loc[[each.run for each in designs]]
    predicted = rows[[f"{name}_pred" for name in aims.responses]].apply(pd.to_numeric, errors="coerce")
    costs = aims.badness(np.array([each.x for each in designs]), predicted.to_numpy(float))
    costs = pd.DataFrame(costs[:, : len(aims.wanted.objectives)])
    behind = ((costs - costs.min()) / (costs.max() - costs.min())).max(axis=1).fillna(1).round(6)
    is_last = (rows["verdict"] == REFUTED).to_numpy() | [each.has_failed for each in designs]
    return designs[int((behind.to_numpy() + 2 * is_last).argmin())]


def chosen_designs(study: Study, data: Dataset, aims: Aims, optimum: pd.DataFrame) -> Iterator[Chosen]:
    """What `window.about` names, or else the optimum of each case."""
    results, about = checks_in(optimum, data.response_names), study.window.about
    designs = [
        Chosen(
            row["run"],
            np.array([coded(v, row[v.name]) for v in data.inputs]),
            results[row["run"]],
            row["verdict"] == CONFIRMED,
            has_failed,
        )
        for row, has_failed in zip(optimum.to_dict("records"), failed_checks(study, optimum), strict=True)
    ]
    if isinstance(about, dict):
        x = np.array([coded(v, about[v.name], "window.about") for v in data.inputs])
        yield Chosen(CHOSEN, x, np.full(len(data.responses), np.nan))
    elif about is not None:
        if about not in results:
            hint = nearest_hint(about, results) or f"It has {series([*results] or ['none'])}."
            raise TundishError(f"In `window.about`: optimum.csv has no run {about!r}. {hint}")
        yield next(each for each in designs if each.run == about)
    elif designs:
        settings = np.array([each.x for each in designs])
        cases = aims.same_case(settings, settings).argmax(axis=1)
        for case in np.unique(cases):
            yield _compromise(aims, [designs[k] for k in np.flatnonzero(cases == case)], optimum)
