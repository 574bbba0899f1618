"""The best settings on the model, inside the data's region.

A search seeks out a model's errors. So limits are met at the cautious end of the intervals, and objectives
are judged beyond it, which keeps the search away from gains that the model is not sure of.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from tundish.common import tuned
from tundish.common.rounding import to_bits
from tundish.common.wording import series
from tundish.config.keys import Study
from tundish.config.keys.questions import Optimise
from tundish.data.dataset import Dataset, as_frame
from tundish.errors import TundishError
from tundish.explain.space import Space, coded
from tundish.model.domain import thinned
from tundish.model.response import ResponseModel
from tundish.model.surrogate import Surrogate
from tundish.optimise import aims
from tundish.optimise.knowledge import AS_PREDICTED, Knowledge, knowledge_of
from tundish.optimise.measured import described, measurements
from tundish.optimise.pareto import evolve, spread_along_front
from tundish.optimise.verdicts import DOUBT

CAUTION = 2.5  # half-widths by which objectives are marked down. Tuned on a shipped study
CAUTIONS = (1.0, 0.3, 0.0)  # shares of its interval by which a table's limit is met, in the order of trying
ANCHORINGS = 3  # times that a search is repeated, for a limit's `probability` to be taken at its own answer


@dataclass(frozen=True)
class Question:
    model: Surrogate
    known: Knowledge
    deviations: Mapping[int, np.ndarray] = field(default_factory=dict)  # see `deciding_deviations`
    caution: float = 1.0  # the share of its interval by which a limit is met
    ranges: np.ndarray | float = np.inf  # of the objectives over the runs

    @property
    def wanted(self) -> Optimise:
        return self.known.aims.wanted

    @property
    def _gapped(self) -> list[ResponseModel]:
        """The responses that the question needs, and that some runs lack."""
        needed = aims.names_behind(self.wanted)
        return [each for each in self.model.responses if each.region and each.variable.name in needed]

    def anchored(self, x: np.ndarray) -> "Question":
        """With each limit's `probability` as it holds near this setting."""
        return replace(self, deviations=self.known.deciding_deviations(self.known.under_scatter(x), True))

    def is_reliable(self, x: np.ndarray) -> bool:
        return not self.known.unproven(self.known.under_scatter(x), AS_PREDICTED)

    def judge(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        *bands, outside = self.model.evaluate(x)
        outlook = self.known.outlook(x, self.deviations, aims.Bands(*bands))
        expected, _, worse = outlook.columns(slice(count := len(self.wanted.objectives)))
        margins = outlook.worse * np.append(
            np.full(outlook.worse.shape[1] - 1, self.caution), 1
        )  # failure last
        objectives, overshoots = expected + CAUTION * worse, (outlook.mean + margins)[:, count:]
        flagged, undefined = np.zeros(len(x)), ~np.isfinite(objectives).all(axis=1)
        if outside.any():
            flagged[outside] = 1e6 + self.model.domain.locate(x[outside]).beyond
        for response in self._gapped:
            flagged += 1e6 * response.lacks(x) * (1 + response.region[0].locate(x).beyond)
        violation = flagged + overshoots.clip(0, 1e3).sum(axis=1) + undefined
        # Or rounding would choose the setting of an input that has no effect.
        return to_bits(np.where(undefined[:, None], 0, objectives), self.ranges), violation

    def missed_limits(self, x: np.ndarray) -> Iterator[str]:
        value, low, high = self.known.forecast(x)
        low, high = (low, high) if self.caution else (value, value)
        variables = [*self.model.inputs, *(each.variable for each in self.model.responses)]
        own, limits = np.eye(value.shape[1], dtype=bool), self.known.aims.limit_columns
        at_low, at_high = (
            self.known.aims.badness(x.repeat(len(own), 0), np.where(own, end, value))[:, limits]
            for end in (low, high)
        )
        for k, limit in enumerate(aims.limits_of(self.wanted)):
            values = self.known.aims.quantities(x, np.where(at_high[:, k] > at_low[:, k], high, low))
            if aims.overshoots(values, self.wanted)[0, k] > 0:
                yield aims.against(
                    limit, values, 0, variables, " at the cautious end of its interval" * bool(self.caution)
                )

    def refusal(self, closest: np.ndarray) -> str:
        if self.model.domain.locate(closest).extrapolating[0]:
            return "every allowed setting lies outside the region that the data support."
        if lacking := [each.variable.name for each in self._gapped if each.lacks(closest)[0]]:
            return f"no run near an allowed setting has {series(lacking)}."
        if missed := list(self.missed_limits(closest)):
            return f"no setting that the data support meets the limits. At the closest, {'; '.join(missed)}."
        if self.known.may_fail(closest)[0]:
            return "the settings that meet the limits lie where runs fail, or too close to there."
        if risks := list(self.known.aims.risks):
            return f"no setting that the data support holds {series(risks)} as often as asked."
        return "an objective has no value anywhere in the region."


def _search(question: Question, space: Space, data: Dataset, random: np.random.Generator) -> np.ndarray:
    several = len(question.wanted.objectives) > 1
    free = sum(len(axis.choices) != 1 for axis in space.axes)
    size, generations = (240, 200) if several else (min(20 + 10 * free, 120), min(40 + 15 * free, 300))
    start = np.vstack([space.position(thinned(data.x)), space.unit_sample(512, random)])
    found = evolve(lambda unit: question.judge(space.tidy_at(unit)), start, size, generations, random)
    return space.tidy_at(found)


def _best_measured(data: Dataset, wanted: Optimise, case: Mapping[str, Sequence[Any]]) -> str:
    measured = measurements(data, wanted)
    qualifies = measured.qualifies & ~np.isnan(measured.overshoots).any(axis=1)
    for name, values in case.items():
        k = data.input_names.index(name)
        qualifies &= np.isin(data.x[:, k], [coded(data.inputs[k], value) for value in values])
    if not (
        runs := [described(data, wanted, measured.values, row) for row in measured.best_among(qualifies)]
    ):
        return f"No measured run {'of this case ' * bool(case.keys() & wanted.for_each)}meets the limits."
    best = "run is" if len(runs) == 1 else "runs are"
    return f"The best measured {best} {' and '.join(runs)}. Part of a best result is luck, so repeat it."


def _reliable_best(
    question: Question, space: Space, data: Dataset, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The best settings that meet the limits, and the closest one."""
    x, anchored, risks = _search(question, space, data, random), question, question.known.aims.risks
    for _ in range(ANCHORINGS if risks else 0):
        x = _search(anchored := question.anchored(x[0]), space, data, random)
    objectives, violation = anchored.judge(x)
    if not (met := violation == 0).any():
        return x[:0], x[:1]
    best = x[met][spread_along_front(objectives[met], question.wanted.proposals)]
    return best[list(map(question.is_reliable, best))] if risks else best, x[:1]


def _is_far_behind(question: Question, best: np.ndarray, space: Space, data: Dataset) -> bool:
    """Of a run that met the limits, and that is likely to again."""
    if question.caution < 1 or len(question.wanted.objectives) > 1 or question.known.aims.risks:
        return False
    measured = measurements(data, question.wanted)
    if not len(runs := thinned(data.x[measured.qualifies & space.holds(data.x)])):
        return False
    theirs, violation = replace(question, caution=0.0).judge(runs)
    behind = question.judge(best)[0].min() - theirs[violation == 0].min(initial=np.inf)
    return bool(behind > tuned.COSTLY_CAUTION * (np.nanmax(measured.costs) - np.nanmin(measured.costs)))


def optimise(
    model: Surrogate,
    space: Space,
    data: Dataset,
    study: Study,
    random: np.random.Generator,
    unskilled: Collection[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The proposals with their predictions, and a sentence for each case that has none."""
    assert study.optimise
    wanted, found, notes = study.optimise, [np.empty((0, len(model.inputs)))], []
    known = knowledge_of(model, data, study, unskilled)
    assert known.model
    cases, doubts = list(product(*wanted.for_each.values())), list[list[str]]()
    needed, numbers = aims.names_behind(wanted), [v.name for v in data.responses if not v.outcome]
    for name in (name for name in study.responses if name in needed and name not in model.response_names):
        raise TundishError(
            f"In `optimise`: {name} has too few results for a model. `tundish next` plans more runs with "
            "what there is."
        )
    if guessed := [name for name in unskilled if name in needed and name in numbers]:
        cause = f"the model of {' and '.join(guessed)} hardly beats the mean"
        notes, cases = [f"No optimum: {cause}. {_best_measured(data, wanted, wanted.catalogue)}"], []
    question = Question(known.model, known)
    question = replace(question, ranges=np.ptp(question.judge(thinned(data.x))[0], axis=0))
    for values in cases:
        case = wanted.catalogue | {name: [value] for name, value in zip(wanted.for_each, values, strict=True)}
        allowed = space.restricted(model.inputs, case)
        # Few noisy runs leave wide intervals, and a setting that is only likely is then still worth having.
        for caution in CAUTIONS if known.parts_vary else (1.0,):
            best, closest = _reliable_best(asked := replace(question, caution=caution), allowed, data, random)
            if len(best) and not (known.parts_vary and _is_far_behind(asked, best, allowed, data)):
                found.append(best)
                doubts += [[*question.missed_limits(row[None])] if caution < 1 else [] for row in best]
                break
        else:
            which, cause = aims.case_name(wanted, values, model.inputs), asked.refusal(closest)
            notes.append(f"No optimum{which}: {cause} {_best_measured(data, wanted, case)}")
    x = np.vstack(found)
    table = known.model.with_predictions(as_frame(model.inputs, x), x).drop(columns="extrapolating")
    table.insert(0, "run", [f"p{number}" for number in range(1, len(x) + 1)])
    quantities = known.aims.quantities(x, known.forecast(x).value)
    table = table.assign(**{name: quantities[name] for name in wanted.expressions})
    return table.assign(
        **{DOUBT: ["; ".join(known.doubts(row) + own) for row, own in zip(x, doubts, strict=True)]}
    ), notes
