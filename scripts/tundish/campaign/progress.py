"""Where a campaign stands: its best measured runs, what more may be gained, and whether to go on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tundish.campaign.pool import Rated, Rating
from tundish.common import tuned
from tundish.common.wording import counted, number, percent, series
from tundish.config.keys.questions import Target
from tundish.data.dataset import Dataset, Variable
from tundish.optimise.aims import case_name
from tundish.optimise.measured import Measurements, described, run_name

WIDEN = "Stop, or widen the factors or the limits."


class Gain(NamedTuple):
    """What the best setting of all has over the best measured run, in the objective's unit.

    With several objectives, it is a share of the span of their trade-off.
    """

    likely: float  # the median
    at_most: float  # nine times in ten


class CaseProgress(NamedTuple):
    best: list[int]  # rows of the dataset
    gain: Gain | None  # None while no run meets the limits, or all are alike
    go_on: bool
    sentences: list[str]
    advice: str


def _runs_at(x: np.ndarray, setting: np.ndarray) -> int:
    return int((x.reshape(-1, len(setting)) == setting).all(axis=1).sum())


def is_repeated(data: Dataset, row: int) -> bool:
    """Or its repeat is under way. Readings of one run are no repeats."""
    names = {run for run, x in zip(data.runs, data.x, strict=True) if (x == data.x[row]).all()}
    return len(names) + _runs_at(data.waiting, data.x[row]) + _runs_at(data.failed, data.x[row]) > 1


def chance_text(chance: float) -> str:
    """To the nearest 5%, since the worlds can tell no more."""
    return "over 95%" if chance > 0.95 else "under 5%" if chance < 0.05 else f"{5 * round(20 * chance)}%"


class Reviewer(NamedTuple):
    data: Dataset
    measured: Measurements
    rows: np.ndarray  # of the dataset, for each of `runs`
    runs: Rated
    pool: Rated
    rating: Rating

    def _named(self, rows: np.ndarray) -> str:
        wanted = self.rating.judging.aims.wanted
        return series([described(self.data, wanted, self.measured.values, row) for row in rows])

    def _amount(self, value: float) -> str:
        objectives = self.rating.judging.aims.wanted.objectives
        if len(objectives) > 1:
            return percent(value)
        variables = (v for v in (*self.data.inputs, *self.data.responses) if v.name in objectives)
        return f"{number(float(f'{value:.2g}'), 2)} {next(variables, Variable('')).unit}".strip()

    def _gain(self, best: Rated, rivals: Rated) -> tuple[Gain, float]:
        """And the least gain that would matter: one that a run could show, and that is no trifle."""
        judging, worlds = self.rating.judging, np.arange(rivals.worth.shape[1])
        if len(judging.aims.wanted.objectives) > 1:
            gains = (rivals.worth.max(axis=0) - best.worth.max(axis=0)).clip(0, 1)
            return Gain(*np.quantile(gains, [0.5, 0.9]).tolist()), 5 * tuned.TRIFLING_GAIN
        leaders, place = np.unique(rivals.worth.argmax(axis=0), return_inverse=True)
        own, least = judging.badness(best.x)[0, 0], judging.badness(rivals.x[leaders])[0, place, worlds]
        gains = np.where(rivals.worth.max(axis=0) > 0, np.nan_to_num(own - least), 0).clip(0)
        noise = np.median(np.abs(judging.badness(best.x, True)[0, 0] - own)) / 0.6745
        results = self.measured.costs[np.isfinite(self.measured.costs)]
        return Gain(*np.quantile(gains, [0.5, 0.9]).tolist()), max(
            noise, tuned.TRIFLING_GAIN * np.ptp(results)
        )

    @property
    def _is_early(self) -> bool:
        """So few runs may have missed all that matters."""
        return len(self.rows) < tuned.RUNS_PER_INPUT * len(self.data.inputs)

    @property
    def is_flat(self) -> bool:
        """Every run broke a limit by the same amount, as `fail` does, or else gave the same result."""
        aims, measured = self.rating.judging.aims, self.measured
        if measured.qualifies.any():
            is_aim = bool(aims.responses_behind(aims.wanted.objectives))
            return is_aim and bool((np.nanmax(measured.costs, 0) == np.nanmin(measured.costs, 0)).all())
        sides = [
            k for name in aims.wanted.limits if aims.responses_behind([name]) for k in aims.sides_of(name)
        ]
        known = (column[~np.isnan(column)] for column in measured.overshoots.T[sides])
        return any(0 < own.min() == own.max() for own in known if len(own))

    def _when_flat(self, best: list[int], first: str) -> CaseProgress:
        """A model would take the response to be level, but the runs may as well have missed a window."""
        missed = 1 - 0.1 ** (1 / max(len(self.rows), 1))
        sentence = (
            "The results are all alike, so they show no way to go. So many runs could have missed a better "
            f"region as large as {percent(missed, 1)} of the whole."
        )
        go_on = missed > tuned.LEAST_WINDOW
        return CaseProgress(best, None, go_on, [first, sentence], "Go on." if go_on else WIDEN)

    def _remarks(self, best: np.ndarray, qualifies: np.ndarray, belief: np.ndarray) -> Iterator[str]:
        """Where the measurements alone would mislead."""
        names, first = self.data.runs, best[0]
        condition = self.rating.judging.condition or "is allowed"
        if (sure := belief[best].min()) < 0.95:
            which = "it" if len(best) == 1 else "the least certain of them"
            yield f"The chance that {which} truly {condition} is {chance_text(sure)}."
        if failed := _runs_at(self.data.failed, self.data.x[first]):
            yield f"At the setting of {run_name(names[first])}, {counted(failed, 'run')} failed."
        if self.measured.costs.shape[1] > 1:
            return
        if (top := self.measured.best_among(qualifies)[0]) != first:
            run, chance = run_name(names[top], True), chance_text(belief[top])
            yield f"{run} measured better, but the chance that it {condition} is {chance}."
        is_trusted = qualifies[self.rows] & (belief[self.rows] >= min(sure, tuned.SURE_OF_LIMITS))
        costs, rows = self.rating.judging.badness(self.runs.x[is_trusted])[0], self.rows[is_trusted]
        if (ahead := (costs < costs[rows == first]).mean(axis=1)).max() > 0.6:
            yield f"Allowing for noise, {run_name(names[rows[ahead.argmax()]])} may well be the better one."

    def _none_yet(self, where: str, rivals: Rated) -> CaseProgress:
        first = f"No measured run{where} meets the limits yet."
        if self.is_flat:
            return self._when_flat([], first)
        if not len(self.rows):
            return CaseProgress([], None, True, [], "Go on.")
        hope = float((rivals.worth.max(axis=0, initial=0) > 0).mean())
        go_on = hope >= 0.05 or self._is_early
        sentences = [first, f"The chance that some setting does is {chance_text(hope)}."]
        return CaseProgress([], None, go_on, sentences, "Go on." if go_on else WIDEN)

    def _outlook(self, gain: Gain) -> str:
        (name, goal), *others = self.rating.judging.aims.wanted.objectives.items()
        if others:
            what = "move the trade-off out"
        elif isinstance(goal, Target):
            what = f"bring {name} nearer its target"
        else:
            what = f"{'raise' if 'max' in goal else 'lower'} {name}"
        if not gain.at_most:
            return f"More runs are unlikely to {what}."
        likely = f"about {self._amount(gain.likely)}" if gain.likely else "nothing"
        most = self._amount(gain.at_most)
        return f"More runs could {what}: likely by {likely}, and one time in ten by over {most}."

    def of_case(self, case: int) -> CaseProgress:
        wanted, inputs = self.rating.judging.aims.wanted, self.rating.judging.aims.inputs
        held = zip(self.rating.columns, self.rating.cases[case], strict=True)
        values = [inputs[k].values(np.array([value]))[0] for k, value in held]
        where, several = case_name(wanted, values, inputs), len(wanted.objectives) > 1
        belief, own = np.zeros(len(self.data.runs)), np.zeros(len(self.data.runs), bool)
        belief[self.rows], own[self.rows] = (self.runs.worth > 0).mean(axis=1), self.runs.case == case
        rivals = self.pool.taking(self.pool.case == case).joined(self.runs.taking(self.runs.case == case))
        if not (qualifies := self.measured.qualifies & own).any():
            return self._none_yet(where, rivals)
        trusted = qualifies & (belief >= min(tuned.SURE_OF_LIMITS, 0.95 * belief[qualifies].max()))
        best = self.measured.best_among(trusted)
        subject, rows = f"runs{where} are" if len(best) > 1 else f"run{where} is", [*map(int, best)]
        first = f"The best measured {subject} {self._named(best)}."
        if self.is_flat:
            return self._when_flat(rows, first)
        so_far = self.runs.taking(trusted[self.rows] if several else self.rows == best[0])
        gain, least = self._gain(so_far, rivals)
        if gain.at_most > least:
            advice = "Go on."
        elif belief[best].min() < tuned.SURE_OF_LIMITS:
            advice = f"Go on, to make sure that it {self.rating.judging.condition}."
        else:
            advice = "Go on all the same, since so few runs may have missed something." * self._is_early
        sentences = [first, *self._remarks(best, qualifies, belief), self._outlook(gain)]
        return CaseProgress(rows, gain, bool(advice), sentences, advice or "You can stop.")
