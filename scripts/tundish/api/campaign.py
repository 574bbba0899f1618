"""A round of a campaign: from the sheet to the next runs. It needs no model and no validation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tundish.api.keys import plain_keys, study_of
from tundish.campaign.planning import RoundPlan, plan_round
from tundish.campaign.progress import Gain
from tundish.campaign.rows import as_rows, is_untouched, last_round, own_columns
from tundish.campaign.sheet import earlier_cells, read_sheet
from tundish.common import costs
from tundish.common.in_memory import exists, held, holding
from tundish.common.wording import counted, series
from tundish.config.keys import Study
from tundish.data.dataset import Dataset
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.sources import run_ids
from tundish.doe.factors import factors_of
from tundish.doe.layout import HYPERCUBE, planned_count
from tundish.doe.plan import plan_design
from tundish.doe.run_sheet import in_random_order
from tundish.errors import TundishError
from tundish.optimise.aims import refuse_unanswerable
from tundish.optimise.measured import run_name
from tundish.readers.table import Table

MORE = "For more runs all the same, say how many."


@dataclass(frozen=True, repr=False)
class Round:
    """One round of a campaign, as `next_round` returns it.

    Attributes
    ----------
    runs : DataFrame
        The new runs, with IDs, empty results, predictions and the reason for each.
    sheet : DataFrame
        The earlier rows, and then those. Fill in the results, and give it to `next_round` again.
    best : DataFrame
        The row of the best measured run. Several objectives or `for_each` give several, and there is none
        while no run meets the limits.
    gain : tuple or None
        What more runs are `likely` to gain over that run, and `at_most` nine times in ten.
    go_on : bool
        Whether more runs are worth making.
    summary : str
        The same in sentences.
    """

    runs: pd.DataFrame
    sheet: pd.DataFrame
    best: pd.DataFrame
    gain: Gain | None
    go_on: bool
    summary: str

    def __repr__(self) -> str:
        return self.summary + f"\n{self.runs.fillna('').to_string(index=False)}" * bool(len(self.runs))

    def _repr_html_(self) -> str:
        text = "".join(f"<p>{escape(line)}</p>" for line in self.summary.splitlines())
        return text + self.runs.fillna("").to_html(index=False) * bool(len(self.runs))


def _with_rows(study: Study, table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Under the user's own headers. Results are objects, so that they take `fail` and `<0.01` too."""
    if (frame := held(study.table)) is None:
        frame = pd.DataFrame(dict(zip(table.names, table.columns, strict=True)), table.rows)
        heads = {name: name for name in table.names}
    else:
        frame, heads = frame.iloc[table.rows], {name: frame.columns[k] for name, k in table.places.items()}
    frame = frame.assign(**earlier_cells(table, rows)).reset_index(drop=True)
    frame = frame.astype({heads[name]: object for name in study.result_columns})
    if "run" in rows and frame[heads.get("run", "run")].dtype.kind in "if":
        rows = rows.astype({"run": int})
    parts = [part for part in (frame, rows.rename(columns=heads)) if len(part)]
    return pd.concat(parts or [frame], ignore_index=True)


def _state(study: Study, data: Dataset, plan: RoundPlan) -> Iterator[str]:
    counts = {
        "with results": len({*data.runs}),
        "failed": (len(data.tried[1]) - len(data.runs)) // study.readings,
        "under way": len(data.waiting) // study.readings,
    }
    parts = [f"{count} {what}" for what, count in counts.items() if count]
    yield f"The sheet has {counted(sum(counts.values()), 'run')}{f': {series(parts)}' if parts else ''}."
    yield from (note for note in data.notes if note.startswith(("Left out", "In the column")))
    if len(data.waiting) and len(data.runs):
        advice = " If none will come, delete the row, or the next runs keep away from it."
        yield from (note + advice for note in data.notes if note.startswith("Still without"))
    for each in (each for each in data.responses if each.outcome):
        yield f"For {each.name}, predictions and limits are of the chance of {each.outcome[1]}."
    if len(data.runs) and (
        lacking := [name for name in study.responses if name not in plan.worlds.responses]
    ):
        yield f"There is no result of {series(lacking)} yet, so nothing that rests on it is judged."
    if plan.progress and (outside := [*dict.fromkeys(compress(data.runs, ~plan.scope.covers(data.x)))]):
        yield (
            "Outside the settings that the config allows, and so never named as the best: "
            f"{series([*map(run_name, outside)], 12)}."
        )
    if not study.optimise:
        yield "The study has no `optimise`, so the runs are those that teach most."


def _verdicts(plan: RoundPlan, is_exhausted: bool) -> Iterator[str]:
    for case in plan.progress:
        yield " ".join([*case.sentences, *[case.advice] * (not is_exhausted)])
    if is_exhausted:
        yield "Every setting that is allowed has been run, or is under way."


def _first_runs(study: Study, count: int | None) -> pd.DataFrame:
    """The study's design, unless it is told how many runs, or the design would have runs of no use."""
    shared, wanted = study.propose.same, study.optimise
    if not count and shared and study.design.method == HYPERCUBE:  # its runs could share no input
        count = _usual_count(study)
    elif not count and wanted and (wanted.catalogue or wanted.for_each):
        count = planned_count(factors_of(study), study.design)
    if not count:
        rows = in_random_order(plan_design(study), study.result_columns, study.design.seed or 0)
        rounds = rows.groupby(shared, sort=False).ngroup().to_numpy() if shared else np.zeros(len(rows), int)
        rows = rows.iloc[rounds.argsort(kind="stable")].assign(**dict.fromkeys(study.result_columns))
        if "order" in own_columns(study):
            rows["order"] = range(1, len(rows) + 1)
        if "round" in own_columns(study):
            rows.insert(list(rows).index("run") + 1, "round", np.sort(rounds) + 1)
    else:
        with holding({study.table: pd.DataFrame(columns=[*study.inputs, *study.result_columns])}.get):
            data = build_dataset(study, least_rows=0)
        rows = as_rows(study, plan_round(study, data, count), None)
    return rows.reset_index(drop=True)


def _usual_count(study: Study) -> int:
    return study.propose.runs if "runs" in study.propose.model_fields_set else costs.USUAL_ROUND


def planned_round(study: Study, count: int | None = None) -> tuple[Round, Table | None]:
    """With the sheet as it was read, if there is one."""
    if study.source != "table" or study.curves or study.fields or study.solver:
        raise TundishError(
            f"{study.name}: rounds are for a `table` with a row for each run and its results. For this "
            "study, the runs to make next are in next_runs.csv."
        )
    if study.fidelity:
        raise TundishError(
            f"{study.name}: rounds know no `fidelity`. The runs to make next are in next_runs.csv."
        )
    if count is not None and (not isinstance(count, int | np.integer) or not 0 <= count <= 500):
        raise TundishError(f"A round has 0 to 500 runs, not {count!r}.")
    with threadpool_limits(1):
        table = read_sheet(study) if exists(study.table or "") or not study.factors else None
        if table is None or (study.factors and not len(table)):
            rows = _first_runs(study, count)
            sheet = rows.copy() if table is None else _with_rows(study, table, rows)
            summary = f"The campaign starts with {counted(len(rows), 'run')}."
            return Round(rows, sheet, rows[:0], None, True, summary), table
        data, places = _as_in_sheet(study, build_dataset(study, least_rows=0), table)
        if study.optimise:
            refuse_unanswerable(study, data)
        waits = count is None and is_untouched(study, table)
        asked = 0 if waits else _usual_count(study) if count is None else count
        plan = plan_round(study, data, asked)
        is_exhausted = len(plan.x) == 0 < asked
        lines, go_on = (
            [*_state(study, data, plan), *_verdicts(plan, is_exhausted)],
            plan.go_on and not is_exhausted,
        )
        if waits:
            lines.append(f"Round {last_round(table)} has no result yet. {MORE}")
        elif count is None and not go_on:
            plan = plan.confirming(data)
            lines.append(
                "Repeat the best run to confirm it. " * bool(len(plan.x)) + MORE * (not is_exhausted)
            )
        elif 0 < len(plan.x) < asked:
            lines.append("These are the last settings that are allowed.")
        rows = as_rows(study, plan, table)
    sheet = _with_rows(study, table, rows)
    best = sheet.iloc[[places[row] for case in plan.progress for row in case.best]]
    gains = [case.gain for case in plan.progress if case.gain]
    return Round(rows, sheet, best, max(gains, default=None), go_on, "\n".join(lines).strip()), table


def _as_in_sheet(study: Study, data: Dataset, table: Table) -> tuple[Dataset, list[int]]:
    """With each run named as the sheet shows it, even if IDs are missing or doubled; and their places."""
    ids, typed = run_ids(table)[0], table.text("run", gaps=True) if "run" in table else None
    counts, by_id = Counter(typed or ids), {run: place for place, run in enumerate(ids)}
    names = [
        own if own and counts[own] == 1 else f"row {row}"
        for own, row in zip(typed or ids, table.rows, strict=True)
    ]
    places = [by_id[run.rpartition("_")[0] if study.replicates else run] for run in data.runs]
    return replace(data, runs=[names[place] for place in places]), places


def next_round(
    frame: Any = None,
    responses: Any = None,
    *,
    runs: int | None = None,
    name: str = "study",
    seed: int = 1,
    **keys: Any,
) -> Round:
    """Plan the next runs of a campaign, as `tundish next` does. No file is written.

    Parameters
    ----------
    frame : DataFrame, dict of columns or path, optional
        The sheet. A row without results is a run that is under way. Leave it out for the first round.
    responses : list of str
        The columns of results.
    runs : int, optional
        How many runs to add. Unset, it is `propose.runs` or 4, and the first round is the study's `design`.
        Once more runs are not worth making, it is only a repeat of the best one.
    name, seed, **keys
        As for `fit`. `factors` gives the region, and `optimise` the objectives and the limits.

    Returns
    -------
    Round

    Examples
    --------
    >>> import tundish
    >>> study = {
    ...     "responses": ["strength"],
    ...     "factors": {"temp": {"range": [700, 900]}},
    ...     "optimise": {"objectives": {"strength": "maximise"}},
    ... }
    >>> sheet = None
    >>> for _ in range(4):
    ...     sheet = tundish.next_round(sheet, runs=3, **study).sheet
    ...     sheet["strength"] = 800 - (sheet["temp"] - 830) ** 2 / 50
    >>> last = tundish.next_round(sheet, runs=0, **study)
    >>> last.best["temp"].round(-1).tolist(), last.go_on
    ([830.0], False)
    """
    if frame is None and "table" not in keys and not keys.get("factors"):
        raise TundishError("Give the sheet so far, or `factors` to plan the first round from.")
    objects: dict[str, Any] = {}
    given = {
        "table": "the sheet"
        if frame is None
        else pd.DataFrame(frame)
        if isinstance(frame, Mapping)
        else frame
    }
    keys = plain_keys(
        {k: v for k, v in (given | {"responses": responses} | keys).items() if v is not None}, objects
    )
    study = study_of(keys, objects, name, seed)
    with holding(objects.get):
        return planned_round(study, runs)[0]
