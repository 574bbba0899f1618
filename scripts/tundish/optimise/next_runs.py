"""The runs that would most reduce the model's error, by integrated variance reduction."""

from collections.abc import Iterator

import numpy as np

from tundish.common.rounding import tied
from tundish.data.dataset import Dataset
from tundish.doe.allowed import Allowed
from tundish.explain.along import at_usual_places
from tundish.explain.space import Space, wider
from tundish.fitting.components import components
from tundish.fitting.gaussian_process import fit_covariance
from tundish.model.domain import thinned
from tundish.model.scaling import fit_encoding
from tundish.model.surrogate import Surrogate
from tundish.optimise.doubt import Doubt
from tundish.optimise.knowledge import failures_of

CANDIDATES, REFERENCES = 1024, 1024


def _doubt(
    known: np.ndarray, y: np.ndarray, asked: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> Doubt:
    """`asked` holds the features of the candidates, then of the references, which have `weights`."""
    covariance = fit_covariance(known, y, random).well_conditioned()
    factor = np.linalg.cholesky(covariance.of_observed(known))
    learnt = np.linalg.solve(factor, covariance.between(known, asked))
    between = covariance.between(asked, asked[:CANDIDATES]) - learnt.T @ learnt[:, :CANDIDATES]
    prior = covariance.between(asked[CANDIDATES:], asked[CANDIDATES:]).diagonal()
    return Doubt(between, prior - (learnt[:, CANDIDATES:] ** 2).sum(axis=0), weights, covariance.noise)


def _doubts(
    model: Surrogate, data: Dataset, points: np.ndarray, random: np.random.Generator
) -> Iterator[Doubt]:
    """Of each number under its leading term's transforms, and of the others' two main components."""
    rows, even = thinned(np.arange(len(data.runs))), np.ones(REFERENCES)
    for response in model.responses:
        leading = max(response.terms, key=lambda term: term.weight)
        y = data.response(response.variable.name)[rows]
        if response.link:  # on its own scale, the model stands for the results
            response, y = response.unlinked, response.unlinked(data.x[rows])
        y = leading.output.scaled(y)
        # An error in a root or a logarithm counts for more where the response is large.
        weights = np.abs(response(points[CANDIDATES:])) ** (2 - 2 * leading.output.power)
        known, asked = (leading.encoding(response.extended(x)) for x in (data.x[rows], points))
        yield _doubt(known, y, asked, weights, random)
    for each in model.wholes:
        values, encoding = at_usual_places(each, data.x[rows]), fit_encoding(data.x, data.level_counts)
        for y in components(values - values.mean(axis=0), 2)[0].T:
            yield _doubt(encoding(data.x[rows]), y / y.std(), encoding(points), even, random)


def _supported_first(model: Surrogate, x: np.ndarray, count: int) -> np.ndarray:
    """Where the rows lie unevenly, most of their box may be settings that nobody would run. Too few recur."""
    position = wider(model.domain).locate(x)
    return x[np.resize(np.argsort(position.extrapolating * (1 + position.beyond), kind="stable"), count)]


def propose_runs(
    model: Surrogate,
    space: Space,
    data: Dataset,
    count: int,
    random: np.random.Generator,
    first: np.ndarray | None = None,
    allowed: Allowed | None = None,
) -> np.ndarray:
    """Picked one by one, each as if those before it had been run. They start with `first`.

    There are fewer if levels and limits allow no more.
    """
    unit = space.unit_sample(4 * CANDIDATES, random)
    unit[::2] = (1.3 * unit[::2] - 0.15).clip(0, 1)  # half of them may sit on the bounds
    drawn = space.allowed_sample(unit, allowed, random) if allowed else space.tidy_at(unit)
    if not len(drawn):
        return drawn if first is None else first
    candidates = _supported_first(model, drawn, CANDIDATES)
    given = 0 if first is None else len(first)
    candidates[:given] = first if given else 0
    even = space.sample(4 * REFERENCES, random)
    if allowed:  # the error matters only where runs may be made
        even = np.vstack([space.allowed_sample(space.position(even), allowed, random), drawn[:1]])
    references = _supported_first(model, even, REFERENCES)
    doubts = list(_doubts(model, data, np.vstack([candidates, references]), random))
    inside = ~wider(model.domain).locate(candidates).extrapolating
    if failures := failures_of(data):
        depth = failures.depth(candidates)
        is_safe = inside & (depth < -failures.gap[0])
        inside = is_safe if is_safe.sum() >= count else inside & (depth < 0)
    done = set(map(tuple, data.x))
    is_open = inside & np.array([tuple(row) not in done for row in candidates])
    chosen: list[int] = []
    while len(chosen) < count and (len(chosen) < given or is_open.any()):
        gains = np.where(is_open, sum(doubt.gains() for doubt in doubts), -1)
        best = len(chosen) if len(chosen) < given else int(tied(gains, gains.max()).argmax())
        chosen.append(best)
        is_open &= (candidates != candidates[best]).any(axis=1)
        for doubt in doubts:
            doubt.learn(best)
    return candidates[chosen]
