"""A round's runs. They are picked one by one, each as if those before it had come out as predicted.

Nothing here knows the budget. A shorter round is the start of a longer one, so a larger budget moves no run.
"""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from tundish.analysis.improvement import HOPELESS, NEGLIGIBLE, Pick, Prospects, Standing
from tundish.analysis.reliability import settings_of
from tundish.analysis.scatter import under_scatter
from tundish.search.state import State
from tundish.search.surroundings import surroundings, viability
from tundish.seeds import stream

IMPROVE, REFINE, EXPLORE, SHARPEN = "improve", "refine", "explore", "sharpen"
# Each run is for the first purpose of its turn that is of any use, and otherwise explores.
_IMPROVING, _REFINING = (IMPROVE, REFINE, SHARPEN), (REFINE, IMPROVE, SHARPEN)
_SHARPENING = (SHARPEN, REFINE, IMPROVE)
TURNS = (_IMPROVING, _REFINING, (), _SHARPENING)
TURNS_WITH_RISKS = (_IMPROVING, _SHARPENING, _REFINING, _SHARPENING, _IMPROVING, _SHARPENING, (), _SHARPENING)
BOLD = 3.0  # times the doubt, in a run that explores
SURE = 1.15  # a probability needs no more runs once its interval's ends are within this factor
RARE = 1e-4


def _sharpening(
    prospects: Prospects, listed: Sequence[np.ndarray], random: np.random.Generator
) -> Pick | None:
    """A draw of the scatter about a best or listed setting, which the model cannot place against a limit."""
    aims, leading = prospects.aims, prospects.standing.x
    if not prospects.scatter.spreads or not aims.wanted.limits:
        return None
    single = len(aims.wanted.objectives) == 1 and aims.same_case(leading, leading).all()
    settings = [*(leading[-1:] if single else random.permutation(leading)[:2]), *listed]
    for x in random.permutation(np.array(settings)):
        trial = under_scatter(x, prospects.scatter, aims, prospects.forecast)
        shares = {name: trial.shares(aims.sides_of(name)) for name in aims.wanted.limits}
        doubt, name = max(((high + RARE) / (low + RARE), name) for name, (low, _, high) in shares.items())
        if doubt > SURE:
            mean, better, worse = trial.limits.columns(aims.sides_of(name))
            widths = np.where((mean - better <= 0) & (mean + worse > 0), better + worse, 0).max(axis=1)
            drawn = random.permutation(np.flatnonzero(widths))[:32]
            if len(drawn) and len(drawn := drawn[prospects.log_viable(trial.x[drawn]) > np.log(0.5)]):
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


def _next_run(
    views: dict[str, Prospects],
    listed: Sequence[np.ndarray],
    purposes: tuple[str, ...],
    random: np.random.Generator,
) -> tuple[Pick, str]:
    for purpose in purposes:
        pick = (
            _sharpening(views[IMPROVE], listed, random)
            if purpose == SHARPEN
            else views[purpose].best(1.0, random)
        )
        if pick and pick.gain > NEGLIGIBLE:
            return pick, purpose
    return views[IMPROVE].best(BOLD, random), EXPLORE


def next_round(state: State) -> Iterator[tuple[np.ndarray, str]]:
    """Settings, each with its purpose, for as long as they are asked for. None if nothing is to be gained."""
    made, study, first = state.made, state.study, state.searched + 1
    standing = Standing.of(made.x, state.costs, state.best)
    turns = TURNS_WITH_RISKS if state.aims.risks else TURNS
    whole = Prospects(
        state.aims, state.space, state.belief, standing, made.x, viability(state), state.scatter
    )
    if state.aims.risks and len(state.best):
        whole = whole.anchored(standing.x[0])
    views = {
        IMPROVE: whole,
        REFINE: surroundings(state, whole, stream(study.seed, study.name, "near", first)),
    }
    listed = [*made.x[state.contenders[-1:]], *settings_of(study, made.inputs, None).values()]
    for number in count(first):
        random = stream(study.seed, study.name, "search", number)
        pick, purpose = _next_run(views, listed, turn := turns[(number - 1) % len(turns)], random)
        if number == first and pick.gain < NEGLIGIBLE:
            if not turn:  # the other purposes have not been tried
                pick, purpose = _next_run(views, listed, _IMPROVING, random)
            if pick.gain < NEGLIGIBLE and _has_settled(state):
                return
        # The very first run tests a model that is sure that nothing can meet the limits.
        if not pick.gain > (HOPELESS if number > 1 else -np.inf):
            return
        yield pick.x, purpose
        views = {name: view.after(pick) for name, view in views.items()}
