"""A round's runs. They are picked one by one, each as if those before it had come out as predicted.

Nothing here knows the budget. A shorter round is the start of a longer one, so a larger budget moves no run.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from tundish.common.seeds import stream
from tundish.common.spans import Span
from tundish.data.levels import level_of, levels_of
from tundish.doe.fidelity import level_costs
from tundish.fitting.fidelity import is_near
from tundish.optimise.belief import Belief
from tundish.optimise.boundary import fit_boundary
from tundish.optimise.improvement import HOPELESS, NEGLIGIBLE, Pick, Prospects, Standing, log_wariness
from tundish.optimise.search.levels import worthiest_level
from tundish.optimise.search.proving import repetition, sharpening
from tundish.optimise.search.state import State
from tundish.optimise.search.surroundings import surroundings

IMPROVE, REFINE, EXPLORE, SHARPEN, REPEAT = "improve", "refine", "explore", "sharpen", "repeat"
# Each run is for the first purpose of its turn that is of any use, and otherwise explores.
_IMPROVING, _REFINING = (IMPROVE, REFINE, SHARPEN, REPEAT), (REFINE, IMPROVE, SHARPEN, REPEAT)
_SHARPENING = (SHARPEN, REPEAT, REFINE, IMPROVE)
TURNS = (_IMPROVING, _REFINING, (), _SHARPENING)
TURNS_WITH_RISKS = (_IMPROVING, _SHARPENING, _REFINING, _SHARPENING, _IMPROVING, _SHARPENING, (), _SHARPENING)
BOLD = 3.0  # times the doubt, in a run that explores
SETTLED = 1e-3  # of the objectives' scales: a round that gains less has found nothing new
MOST_CHEAP = 8  # runs in a row below the best level, which alone can show that they mislead


class ChosenRun(NamedTuple):
    x: np.ndarray
    purpose: str
    level: str = ""  # of `fidelity`


def _cheap_in_a_row(state: State) -> int:
    """Since the search's last run at the best level. Its runs are numbered s1, s2 and so on."""
    made = state.made
    return state.searched - (int(made.runs[-1][1:]) if made.marks["round"][-1] != "0" else 0)


def _log_telling(state: State) -> Callable[[np.ndarray], np.ndarray | float]:
    """A run that breaks a limit by a mere bound does not say by how much, and is shunned as a failure is."""
    runs, is_bound = state.made.taking(state.solved), np.zeros(state.solved.sum(), bool)
    for name in state.aims.responses_behind(state.aims.wanted.limits) & runs.horizons.keys():
        is_open = Span.of(runs.response(name), runs.horizons[name]).is_open
        is_bound |= is_open & (not state.meets_limits[state.solved][is_open].any())
    if is_bound.all() or not is_bound.any():
        return lambda x: 0.0
    edge = fit_boundary(runs.x, is_bound, runs.level_counts)
    return lambda x: log_wariness(edge.depth(x) / edge.gap[0])


class _Round:
    def __init__(self, state: State) -> None:
        made, study, self.state = state.made, state.study, state
        standing = Standing.of(made.x, state.costs, state.best)
        whole = Prospects(state.knowledge, state.space, state.belief, standing, made.x, _log_telling(state))
        if state.aims.risks and len(state.best):
            whole = whole.anchored(standing.x[0])
        near = surroundings(state, whole, stream(study.seed, study.name, "near", state.searched + 1))
        self.views = {IMPROVE: whole, REFINE: near}
        self.failures = state.knowledge.failures  # as the runs that sharpen are expected to leave them
        self.tests_noise, self.has_sharpened = bool(state.may_be_noisy.any()), False
        self.cheap_in_a_row = _cheap_in_a_row(state) if study.fidelity else 0

    def _pick(self, purpose: str, random: np.random.Generator) -> Pick | None:
        whole = self.views[IMPROVE]
        if purpose == SHARPEN:
            known = replace(whole.knowledge, failures=self.failures)
            return sharpening(self.state, known, whole.taken, not self.has_sharpened, random)
        if purpose == REPEAT:
            return repetition(self.state, self.tests_noise, random)
        return self.views[purpose].best(1.0, random)

    def next_run(self, purposes: tuple[str, ...], random: np.random.Generator) -> tuple[Pick, str]:
        if self.tests_noise and purposes == _SHARPENING:  # all that follows depends on the answer
            purposes = (REPEAT, *purposes)
        for purpose in purposes:
            if (pick := self._pick(purpose, random)) and pick.gain > NEGLIGIBLE:
                return pick, purpose
        return self.views[IMPROVE].best(BOLD, random), EXPLORE

    def level_for(self, pick: Pick, purpose: str) -> str:
        if not self.state.study.fidelity:
            return ""
        costs, belief = level_costs(self.state.study), self.views.get(purpose, self.views[IMPROVE]).forecast
        assert isinstance(belief, Belief)
        best = [*costs][-1]
        level = worthiest_level(belief, pick.x, costs, purpose == EXPLORE)
        was_run = any(
            is_near(pick.x[None], own.x)[0] for own in levels_of(self.state.made) if level_of(own) == level
        )
        if purpose in (SHARPEN, REPEAT) or was_run or self.cheap_in_a_row >= MOST_CHEAP:
            level = best
        self.cheap_in_a_row = (self.cheap_in_a_row + 1) * (level != best)
        return level

    def add(self, pick: Pick, purpose: str) -> None:
        self.views = {name: view.after(pick) for name, view in self.views.items()}
        self.tests_noise &= purpose != REPEAT
        self.has_sharpened |= purpose == SHARPEN
        if self.failures and purpose == SHARPEN:
            self.failures = self.failures.expecting(pick.x[None])


def next_round(state: State) -> Iterator[ChosenRun]:
    """Runs, for as long as they are asked for. None if nothing is to be gained."""
    study, first, chosen = state.study, state.searched + 1, _Round(state)
    turns = TURNS_WITH_RISKS if state.aims.risks else TURNS
    for number in count(first):
        random = stream(study.seed, study.name, "search", number)
        pick, purpose = chosen.next_run(turn := turns[(number - 1) % len(turns)], random)
        if number == first and pick.gain < NEGLIGIBLE:
            if not turn:  # the other purposes have not been tried
                pick, purpose = chosen.next_run(_IMPROVING, random)
            # A model can be sure and wrong. So the last round must have been made, and have gained little.
            if pick.gain < NEGLIGIBLE and state.last_gain < SETTLED:
                return
        # The very first run tests a model that is sure that nothing can meet the limits.
        if not pick.gain > (HOPELESS if number > 1 else -np.inf):
            return
        yield ChosenRun(pick.x, purpose, chosen.level_for(pick, purpose))
        chosen.add(pick, purpose)
