"""The runs that a study's searches have chosen, in a file that the user keeps beside the config.

A search goes through those that are in use before it chooses any. So no change of aims, seed or design
drops a finished run, and the results follow from the config and this file. No row is ever taken out.
"""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tundish.common.files import read_runs_csv, write_csv
from tundish.config.keys import Study
from tundish.config.keys.solver import Solver
from tundish.data.dataset import Dataset
from tundish.data.ingest.join import read_runs
from tundish.data.levels import levels_of
from tundish.doe.factors import categorical_factors, factors_of
from tundish.doe.fidelity import level_name, planned_levels
from tundish.errors import TundishError
from tundish.optimise.search import schedule
from tundish.optimise.search.record import PURPOSE
from tundish.runs.functions.batch import REPEAT
from tundish.runs.functions.function_runs import FunctionRuns, call_key
from tundish.runs.solver.decks import write_decks
from tundish.runs.solver.plan import Run, read_plan
from tundish.runs.solver.progress import Survey
from tundish.runs.solver.project_tree import digest_of
from tundish.runs.solver.reads import fingerprint

ROUND, SEARCH, KEY, IN_USE = "round", "search id", "run key", "in use"
Row = dict[str, Any]


class StoreStatus(NamedTuple):
    """A setting, in the store of the model as it is now."""

    key: str
    finished: bool
    outdated: bool  # it was solved before an edit to the model's files


def search_id(study: Study, planned: Dataset) -> str:
    """Of all that a search's choices follow from."""
    assert study.optimise
    aims = [getattr(study.optimise, key) for key in schedule.AIMS]
    runs = [part.tolist() for level in levels_of(planned) for part in (level.x, level.y)]
    return fingerprint([study.seed, aims, study.scatter, study.scatter_at, *runs])[:8]


def _function_key(runs: FunctionRuns, setting: Row) -> tuple[str, str]:
    """In the store, and in the history, where it must tell the function's versions apart by itself."""
    key = call_key(setting | runs.settings.properties)
    return key, fingerprint([key, digest_of(runs.file)])


def _deck_key(solver: Solver, run: Run) -> str:
    """With the command, since another one may be another model."""
    return f"{run.key}-{fingerprint((solver.solve or '').split())[:4]}"


def _decks(study: Study, settings: list[Row]) -> list[Run | None]:
    assert study.solver
    runs = [{"run": str(k), **setting} for k, setting in enumerate(settings)]
    with tempfile.TemporaryDirectory() as scratch, suppress(TundishError):
        return [*write_decks(study.solver, runs, Path(scratch))]
    return [_decks(study, [setting])[0] for setting in settings] if len(settings) > 1 else [None]


def _standings(study: Study, settings: list[Row], keys: list[str] | None) -> list[StoreStatus | None]:
    """None where no deck can be written. With `keys`, none is."""
    if study.simulator:
        stored = (runs := FunctionRuns(study.simulator)).stored()
        both = (_function_key(runs, setting) for setting in settings)
        return [StoreStatus(own, key in stored.runs, key in stored.outdated) for key, own in both]
    assert study.solver
    solver, survey = study.solver, Survey(study.solver)

    def standing(run: Run) -> StoreStatus:
        progress = survey.solving(run)
        finished = progress.state == "done" or progress.in_doubt or progress.given_up
        return StoreStatus(_deck_key(solver, run), finished, bool(progress.edited))

    if keys is not None:
        return [standing(Run("", key.partition("-")[0], {}, {}, {})) for key in keys]
    return [run and standing(run) for run in _decks(study, settings)]


class History:
    def __init__(self, study: Study) -> None:
        self.study, self.path = study, schedule.history_file(study.name)
        self.rows: list[Row] = []
        if self.path.exists():
            self.rows = self._read()
        elif not schedule.history_mark(study.name).exists():
            self.rows = self._of_earlier_release()
        if fidelity := study.fidelity:  # runs from before the study had levels are of the cheapest
            for row in (row for row in self.rows if pd.isna(row.get(fidelity.input))):
                row[fidelity.input] = planned_levels(study)[0]

    def _read(self) -> list[Row]:
        with suppress(ValueError, KeyError):
            table = read_runs_csv(self.path, [SEARCH, KEY, IN_USE, *categorical_factors(self.study)])
            numbers = [f.name for f in factors_of(self.study) if not f.categorical and f.name in table]
            table = table.assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in numbers})
            table[IN_USE] = table[IN_USE].str.casefold() == "true"
            table[[SEARCH, KEY, PURPOSE]] = table[[SEARCH, KEY, PURPOSE]].astype(object).fillna("")
            return table.astype({ROUND: int}).to_dict("records")
        raise TundishError(f"{self.path} is damaged. Put back a good copy, or delete it to search afresh.")

    def _of_earlier_release(self) -> list[Row]:
        """Its rounds are only among the results."""
        marks, rows = {SEARCH: "", KEY: "", IN_USE: True}, []
        for number, _ in enumerate(schedule.rounds_made(self.study), 1):
            runs = read_runs(schedule.round_file(self.study.name, number), self.study).drop(columns="run")
            rows += [{ROUND: number} | row | marks for row in runs.to_dict("records")]
        return rows

    def _setting(self, row: Row) -> Row | None:
        """None if the study's factors no longer describe it."""
        setting = {name: row.get(name) for name in self.study.factors}
        listed = all(setting[f.name] in f.levels for f in factors_of(self.study) if f.categorical)
        if fidelity := self.study.fidelity:
            levels = {level_name(level): level for level in planned_levels(self.study)}
            setting[fidelity.input] = levels.get(level_name(setting[fidelity.input]))
        return setting if listed and not any(map(pd.isna, setting.values())) else None

    def recall(self, design: pd.DataFrame, search: str, write: bool = True) -> int:
        """Settle which rows are in use: those of this model, each setting once.

        Returns how many need a solve. Without `write`, each deck is taken to be as it was.
        """
        usable = [(row, setting) for row in self.rows if (setting := self._setting(row))]
        keys = None if write else [row[KEY] for row, _ in usable]
        standings = _standings(self.study, [setting for _, setting in usable], keys) if usable else []
        any_finished, wanted = any(each and each.finished for each in standings), {}
        owners = dict.fromkeys(design[list(self.study.factors)].itertuples(index=False, name=None), search)
        for (row, setting), now in reversed([*zip(usable, standings, strict=True)]):
            if not now:
                continue
            # One without a key was under way, or was made by an earlier release.
            may_be_ours = row[SEARCH] == search or (not row[SEARCH] and any_finished)
            is_ours = row[KEY] == now.key if row[KEY] else may_be_ours
            counts = now.finished or (row[IN_USE] and is_ours and not now.outdated)
            if counts and owners.setdefault(tuple(setting.values()), row[SEARCH]) == row[SEARCH]:
                row[KEY] = now.key if now.finished or row[KEY] else ""
                wanted[id(row)] = now.finished
        for row in self.rows:
            row[IN_USE] = id(row) in wanted
        return sum(not finished for finished in wanted.values())

    @property
    def in_use(self) -> list[Row]:
        return [row for row in self.rows if row[IN_USE]]

    def mark_made(self, count: int, rounds: int) -> None:
        """The first runs in use are over. With their keys, they stay in use whatever the aims."""
        if self.study.simulator:
            runs = FunctionRuns(self.study.simulator)
            keys = [_function_key(runs, self._setting(row) or {})[1] for row in self.in_use[:count]]
        else:
            assert self.study.solver
            work = Path("results", self.study.name, "work")
            plans = (work / f"round{k}_plan.json" for k in range(1, rounds + 1))
            keys = [_deck_key(self.study.solver, run) for plan in plans for run in read_plan(plan)]
        for row, key in zip(self.in_use, keys, strict=False):
            row[KEY] = key

    def next_round(self, made: int, most: int, search: str) -> tuple[list[Row], bool]:
        """The next rows that were chosen together, and whether this search may add to them."""
        later = self.in_use[made:]
        rounds = groupby(later[:most], key=lambda row: (row[SEARCH], row[ROUND]))
        rows = next((list(together) for _, together in rounds), [])
        return rows, len(rows) == len(later) and all(row[SEARCH] == search for row in rows)

    def add(self, runs: list[Mapping[str, Any]], search: str, to_last_round: bool) -> None:
        number = (self.in_use[-1][ROUND] if self.in_use else 0) + (not to_last_round)
        marks = {SEARCH: search, KEY: "", IN_USE: True}
        self.rows += [
            {ROUND: number, **{k: v for k, v in run.items() if k not in ("run", REPEAT)}, **marks}
            for run in runs
        ]

    def save(self, edition: int | None = None) -> None:
        if self.rows:
            table = pd.DataFrame(self.rows)
            own = [ROUND, PURPOSE, SEARCH, KEY, IN_USE]
            write_csv(self.path, table[[*own[:2], *(name for name in table if name not in own), *own[2:]]])
        schedule.mark_history(self.study.name, edition)
