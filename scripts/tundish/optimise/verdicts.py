"""What the check runs say of the proposals."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from tundish.config.keys import Study
from tundish.config.keys.questions import Optimise
from tundish.data.dataset import Dataset
from tundish.optimise import aims

CONFIRMED, UNCERTAIN, UNCHECKED = "confirmed", "uncertain", "unchecked"
REFUTED, DISPUTED, NARROWED = "refuted", "disputed", "narrowed"
CHECK_FAILED = "its check run failed"
DOUBT = "verdict_reason"  # before the check, it holds what no single run can settle
# Of a response's standard deviation: a near-exact model's interval is narrower than matters.
NEGLIGIBLE = 0.01


def _broken_promises(table: pd.DataFrame, data: Dataset, wanted: Optimise) -> Iterator[tuple[int, str]]:
    """The rows in which an objective came out worse than the intervals allowed, and how."""
    promised = table.copy()
    for name, allowance in zip(data.response_names, NEGLIGIBLE * np.nanstd(data.y, axis=0), strict=True):
        ends = table[f"{name}_low"] - allowance, table[f"{name}_high"] + allowance
        promised[f"{name}_simulated"] = table[f"{name}_simulated"].clip(*ends)
    found, allowed, predicted = (
        aims.quantities_in(rows, suffix, data, wanted)
        for rows, suffix in ((table, "_simulated"), (promised, "_simulated"), (table, "_pred"))
    )
    objectives = list(wanted.objectives)
    cost, *bars = (aims.costs(values, wanted.objectives) for values in (found, allowed, predicted))
    for row, k in np.argwhere((cost > np.maximum(*bars)) | np.isposinf(cost)):
        name = objectives[k]
        result, expected = (
            own.text(name, row, partial(aims.apart_from, other=other[name][row]))
            for own, other in ((found, predicted), (predicted, found))
        )
        yield row, f"{aims.stated(data.responses, name, 'is', result)}, where {expected} was predicted"


def failed_checks(study: Study, optimum: pd.DataFrame) -> np.ndarray:
    """By row of optimum.csv. A table's check is only the opinion of `physics`, and no run of the process."""
    said = optimum[DOUBT].astype(str).str.startswith(CHECK_FAILED)
    return np.asarray(said.to_numpy(bool) & (study.source != "table"))


def with_verdicts(table: pd.DataFrame, data: Dataset, wanted: Optimise, exact: bool) -> pd.DataFrame:
    """Adds `meets_limits`, `verdict` and `verdict_reason`. Unless `exact`, the check is an opinion."""
    simulated = [f"{name}_simulated" for name in data.response_names]
    checked, meets = np.zeros(len(table), bool), np.ones(len(table), bool)
    reasons: list[list[str]] = [[] for _ in range(len(table))]
    if simulated[0] in table and len(table):
        checked = table[simulated].notna().all(axis=1).to_numpy()
        values, limits = aims.quantities_in(table, "_simulated", data, wanted), aims.limits_of(wanted)
        for row, k in np.argwhere((aims.overshoots(values, wanted) > 0) & checked[:, None]):
            meets[row] = False
            reasons[row].append(aims.against(limits[k], values, row, [*data.inputs, *data.responses]))
        for row, reason in _broken_promises(table, data, wanted):
            reasons[row].append(reason)
        for row in np.flatnonzero(~checked):
            reasons[row] = [CHECK_FAILED]
    failed = np.array([bool(listed) for listed in reasons], bool)
    doubts = table.reindex(columns=[DOUBT])[DOUBT].astype(object).fillna("").to_numpy(str)
    reached = [checked & failed, doubts != "", ~checked]
    verdict = np.select(reached, [REFUTED if exact else DISPUTED, UNCERTAIN, UNCHECKED], CONFIRMED)
    said = ["; ".join(filter(None, [*listed, doubt])) for listed, doubt in zip(reasons, doubts, strict=True)]
    table = table.drop(columns=DOUBT, errors="ignore")
    return table.assign(meets_limits=meets, verdict=verdict, verdict_reason=said)
