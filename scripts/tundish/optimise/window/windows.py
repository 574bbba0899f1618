"""The operating window of each chosen design, and its check by runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tundish.common.wording import percent, series
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, as_frame
from tundish.explain.space import Space, space_of
from tundish.model.frames import input_matrix
from tundish.model.scaling import fit_encoding
from tundish.model.surrogate import Surrogate
from tundish.optimise import aims
from tundish.optimise.knowledge import FAILURE, Knowledge, knowledge_of
from tundish.optimise.search.state import State
from tundish.optimise.verdicts import CONFIRMED, NARROWED, UNCHECKED, failed_checks
from tundish.optimise.window.checks import Surprises
from tundish.optimise.window.designs import Chosen, chosen_designs
from tundish.optimise.window.finding import Window, find_window
from tundish.optimise.window.risk import Margins, margin_for
from tundish.optimise.window.sides import FreeInputs
from tundish.optimise.window.words import CHOSEN, RANGES
from tundish.validation.skill import unskilled

COLUMNS = ["run", "input", *RANGES, "chance", "verdict", "verdict_reason"]


class _NoWindow(Exception):
    """It says why."""


@dataclass(frozen=True)
class Windows:
    """After a search there is no `model` or `validation` to go by, and `data` has every run that it made."""

    study: Study
    data: Dataset
    model: Surrogate | None
    validation: pd.DataFrame | None
    optimum: pd.DataFrame

    @cached_property
    def _state(self) -> State:
        return State(self.study, self.data)

    @cached_property
    def _known(self) -> Knowledge:
        if not self.model or self.validation is None:
            return self._state.knowledge
        return knowledge_of(self.model, self.data, self.study, unskilled(self.validation))

    @cached_property
    def _space(self) -> Space:
        space = space_of(self.model, self.study) if self.model else self._state.ranges
        return space.restricted(self.data.inputs, self._known.aims.wanted.catalogue)

    @cached_property
    def _designs(self) -> dict[str, Chosen]:
        return {
            each.run: each for each in chosen_designs(self.study, self.data, self._known.aims, self.optimum)
        }

    def _sides(self, design: Chosen) -> FreeInputs:
        inputs, known = self.data.inputs, self._known
        held = [k for k, each in enumerate(inputs) if each.levels or each.name in known.aims.wanted.for_each]
        sides = FreeInputs(self._space, design.x, held, known.aims.allowed)
        numbers = {each.name for each in self.data.responses if not each.outcome}
        if guessed := sorted(
            known.aims.responses_behind(known.aims.wanted.limits) & numbers & {*known.unskilled}
        ):
            raise _NoWindow(f"the model of {series(guessed)} hardly beats the mean")
        if not sides.free:
            raise _NoWindow("no input is a number that is free to move")
        for k in (
            k for k in sides.free if not self._space.axes[k].low <= design.x[k] <= self._space.axes[k].high
        ):
            raise _NoWindow(f"{inputs[k].display_name} lies outside the range of the runs")
        return sides

    def _surprises(self, x: np.ndarray, results: np.ndarray, has_failed: np.ndarray) -> Surprises | None:
        found = self._overshoots(x, results)
        is_broken = (found > 0).any(axis=1) & ~has_failed
        if not (is_odd := is_broken | has_failed).any():
            return None
        missed = np.where((found > 0) & (found < 1e29), found - self._known.hazards(x).mean[:, :FAILURE], 0)
        others = np.vstack([self.data.x[np.isfinite(self.data.y).all(axis=1)], x[~is_odd]])
        encoding = fit_encoding(others, self.data.level_counts)
        return Surprises(encoding, others, x[has_failed], x[is_broken], missed[is_broken].clip(0))

    def _risk(self, design: Chosen, x: np.ndarray, results: np.ndarray) -> Margins:
        """With these runs, the design's own check and any that failed. A search has weighed its runs."""
        known, has_failed = self._known, np.isnan(results).any(axis=1)
        if self.model and not design.has_failed and not np.isnan(design.results).all():
            x, results = np.vstack([x, design.x]), np.vstack([results, design.results])
            has_failed = np.r_[has_failed, False]
        lost = input_matrix(self.optimum[failed_checks(self.study, self.optimum)], self.data.inputs)
        x, has_failed = np.vstack([x, lost]), np.r_[has_failed, np.ones(len(lost), bool)]
        results = np.vstack([results, np.full((len(lost), results.shape[1]), np.nan)])
        deviations = (
            known.deciding_deviations(known.under_scatter(design.x), True) if known.aims.risks else {}
        )
        margin = margin_for(self.study.window.chance, known.parts_vary)
        risk = Margins(known, margin, deviations, self._surprises(x, results, has_failed) if len(x) else None)
        is_proven = design.is_confirmed and not self.model and not self._state.belief.noisy.any()
        return risk.proven_at(design.x) if is_proven else risk

    def _remarks(self, design: Chosen) -> Iterator[str]:
        """An optimum's verdict is told elsewhere."""
        if design.run != CHOSEN:
            return
        own, x = self._known.aims, design.x[None]
        values = own.quantities(x, self._known.forecast(x).value)
        for limit, over in zip(
            aims.limits_of(own.wanted), aims.overshoots(values, own.wanted)[0], strict=True
        ):
            if over > 0:
                broken = aims.against(limit, values, 0, [*self.data.inputs, *self.data.responses])
                yield f"The setting of `window.about` is predicted to break a limit: {broken}."

    def _overshoots(self, x: np.ndarray, results: np.ndarray) -> np.ndarray:
        """A result that is only a bound stands as it is predicted."""
        own = self._known.aims
        results = np.where(np.isnan(results), self._known.forecast(x).value, results)
        return aims.overshoots(own.quantities(x, results), own.wanted)

    def _window(
        self, design: Chosen, checks: pd.DataFrame | None = None, before: pd.DataFrame | None = None
    ) -> Window:
        sides, x, results, within = self._sides(design), self.data.x[:0], self.data.y[:0], None
        if checks is not None and before is not None:
            x, results = (
                input_matrix(checks, self.data.inputs),
                checks[self.data.response_names].to_numpy(float),
            )
            ends = before[["low", "high"]].apply(pd.to_numeric, errors="coerce").to_numpy(float).T
            within = np.array([*map(sides.position, ends)])
        chance = self.study.window.chance
        if not (window := find_window(sides, self._risk(design, x, results), chance, within)):
            raise _NoWindow(f"no setting nearby meets the limits with a chance of {percent(chance, 4)}")
        return window

    def _rows(self, design: Chosen, window: Window, verdict: str, reason: str = "") -> list[dict[str, Any]]:
        rows = []
        for variable, row in zip(self.data.inputs, window.rows(), strict=True):
            if variable.levels:
                row |= dict.fromkeys(
                    RANGES[: 1 if variable.block else 3], variable.levels[int(row["design"])]
                )
            said = {"chance": self.study.window.chance, "verdict": verdict, "verdict_reason": reason}
            rows.append({"run": design.run, "input": variable.name} | row | said)
        return rows

    def _note(self, design: Chosen, cause: object) -> str:
        wanted, setting = self._known.aims.wanted, as_frame(self.data.inputs, design.x[None])
        values = [setting[name][0] for name in wanted.for_each]
        return f"No operating window{aims.case_name(wanted, values, self.data.inputs)}: {cause}."

    def found(self) -> dict[str, Any]:
        """With the `runs` that would check them, and a sentence for each design that has none."""
        rows, notes, settings, owners = [], [], [self.data.x[:0]], list[str]()
        spans = {}
        for design in self._designs.values():
            try:
                rows += self._rows(design, window := self._window(design), UNCHECKED)
            except _NoWindow as cause:
                notes.append(self._note(design, cause))
                continue
            spans[design.run] = window.objective_spans()
            if self.study.window_runs:
                settings.append(window.check_settings(self.study.window_runs))
                owners += [design.run] * len(settings[-1])
        remarks = [remark for design in self._designs.values() for remark in self._remarks(design)]
        said = {"missing": notes, "remarks": remarks, "owners": owners, "spans": spans}
        found = {"window": pd.DataFrame(rows, columns=COLUMNS), "notes": said}
        runs = as_frame(self.data.inputs, np.vstack(settings))
        runs.insert(0, "run", [f"w{number}" for number in range(1, len(runs) + 1)])
        return found | ({"runs": runs} if self.study.window_runs else {})

    def checked(self, found: pd.DataFrame, notes: dict[str, Any], checks: pd.DataFrame) -> dict[str, Any]:
        """`checks` has the results of the `runs`. If one breaks a limit or fails, its window is narrowed."""
        wanted, data, missing, parts = self.study.optimise, self.data, [*notes["missing"]], [found[:0]]
        assert wanted
        values = aims.quantities_in(checks, "", data, wanted)
        has_failed = checks[data.response_names].isna().any(axis=1).to_numpy()
        breaks, limits = (aims.overshoots(values, wanted) > 0) & ~has_failed[:, None], aims.limits_of(wanted)
        owners, meets = np.array(notes["owners"], object), ~(has_failed | breaks.any(axis=1))
        for run, before in found.groupby("run", sort=False):
            if meets[own := owners == run].all():
                parts.append(before.assign(verdict=CONFIRMED if own.any() else UNCHECKED))
                continue
            faults = [
                aims.against(limits[k], values, row, [*data.inputs, *data.responses])
                for row, k in np.argwhere(breaks & own[:, None])
            ]
            reason, design = (
                "; ".join(faults + ["a check run failed"] * bool(has_failed[own].any())),
                self._designs[run],
            )
            try:
                window = self._window(design, checks[own], before)
                parts.append(pd.DataFrame(self._rows(design, window, NARROWED, reason)))
                notes = notes | {"spans": notes["spans"] | {run: window.objective_spans()}}
            except _NoWindow:
                missing.append(self._note(design, f"its check left none: {reason}"))
        runs = data.written(checks[["run", *data.input_names, *data.response_names]])
        runs = runs.assign(
            **{name: values.cells(name) for name in wanted.expressions}, window_of=owners, meets_limits=meets
        )
        return {"window": pd.concat(parts[1:] or parts), "runs": runs, "notes": notes | {"missing": missing}}
