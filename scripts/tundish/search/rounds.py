"""A round's runs. They are picked one by one, each as if those before it had come out as predicted.

Nothing here knows the budget. A shorter round is the start of a longer one, so a larger budget moves no run.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import log_ndtr

from tundish.analysis.belief import fit_process
from tundish.analysis.improvement import HOPELESS, NEGLIGIBLE, Pick, Prospects, Standing
from tundish.analysis.scatter import under_scatter
from tundish.models.layout import SEARCH_ROWS
from tundish.search.state import State
from tundish.seeds import stream

IMPROVE, EXPLORE, SHARPEN = "improve", "explore", "sharpen"
# What each run is for, if that is of any use. Where a limit has a `probability`, the answer depends on it.
TURNS = (IMPROVE, IMPROVE, EXPLORE, SHARPEN)
TURNS_WITH_RISKS = (IMPROVE, SHARPEN, IMPROVE, SHARPEN, IMPROVE, SHARPEN, EXPLORE, SHARPEN)
BOLD = 3.0  # times the doubt, in a run that explores
SURE = 1.15  # a probability needs no more runs once its interval's ends are within this factor
RARE = 1e-4


def _viability(state: State) -> Callable[[np.ndarray], np.ndarray]:
    if state.solved.all():
        return lambda x: np.zeros(len(x))
    made = state.made
    process = fit_process(
        made.x[-SEARCH_ROWS:], np.where(state.solved, 1.0, -1.0)[-SEARCH_ROWS:], made.level_counts, plain=True
    )
    return lambda x: log_ndtr(np.divide(*process.warped_at(x)))


def _sharpening(prospects: Prospects, random: np.random.Generator) -> Pick | None:
    """A draw of the scatter about a best run, of which the model cannot say whether it breaks a limit."""
    aims, leading = prospects.aims, prospects.standing.x
    if not prospects.scatter.spreads:
        return None
    single = len(aims.wanted.objectives) == 1 and aims.same_case(leading, leading).all()
    for x in leading[-1:] if single else random.permutation(leading)[:2]:
        trial, doubts = under_scatter(x, prospects.scatter, aims, prospects.forecast), {}
        for name in aims.wanted.limits:
            low, _, high = trial.shares(aims.sides_of(name))
            doubts[name] = (high + RARE) / (low + RARE)
        if doubts and doubts[name := max(doubts, key=doubts.__getitem__)] > SURE:
            mean, better, worse = trial.limits.columns(aims.sides_of(name))
            widths = np.where((mean - better <= 0) & (mean + worse > 0), better + worse, 0).max(axis=1)
            drawn = random.permutation(np.flatnonzero(widths))[:32]
            drawn = drawn[prospects.log_viable(trial.x[drawn]) > np.log(0.5)]
            if len(drawn):
                return Pick(prospects.space.rounded(trial.x[drawn[widths[drawn].argmax()]]), 0.0, None)
    return None


def _has_settled(state: State) -> bool:
    """A model can be sure and wrong. So the last round must have been made, and have gained nothing much."""
    last = np.array(state.made.marks["round"]) == state.made.marks["round"][-1]
    if not len(state.best) or last.all():
        return False
    before = State(state.study, state.made.taking(~last))
    if not len(before.best):
        return False
    scale = Standing.of(state.made.x, state.costs, state.best).scale
    gains = (before.costs[before.best].min(axis=0) - state.costs[state.best].min(axis=0)) / scale
    return bool((gains < 10 * np.exp(NEGLIGIBLE)).all())


def _next_run(prospects: Prospects, number: int, random: np.random.Generator) -> tuple[Pick, str]:
    turns = TURNS_WITH_RISKS if prospects.aims.risks else TURNS
    turn = turns[(number - 1) % len(turns)]
    if turn == SHARPEN and (pick := _sharpening(prospects, random)):
        return pick, SHARPEN
    if turn != EXPLORE:
        if (pick := prospects.best(1.0, random)).gain > NEGLIGIBLE:
            return pick, IMPROVE
        if turn != SHARPEN and (pick := _sharpening(prospects, random)):
            return pick, SHARPEN
    return prospects.best(BOLD, random), EXPLORE


def next_round(state: State) -> Iterator[tuple[np.ndarray, str]]:
    """Settings, each with its purpose, for as long as they are asked for. None if nothing is to be gained."""
    made, study = state.made, state.study
    standing = Standing.of(made.x, state.costs, state.best)
    prospects = Prospects(
        state.aims, state.space, state.belief, standing, made.x, _viability(state), state.scatter
    )
    if state.aims.risks and len(state.best):
        prospects = prospects.anchored(standing.x[0])
    first = len(made.runs) - made.marks["round"].count("0") + 1
    for number in range(first, first + 10**6):
        pick, purpose = _next_run(prospects, number, stream(study.seed, study.name, "search", number))
        idle = number == first and purpose == EXPLORE and pick.gain < NEGLIGIBLE
        if pick.gain < HOPELESS or (idle and _has_settled(state)):
            return
        yield pick.x, purpose
        prospects = prospects.after(pick)
