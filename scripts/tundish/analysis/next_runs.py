"""The runs that would most reduce the model's error, by integrated variance reduction."""

from dataclasses import replace

import numpy as np

from tundish.analysis.space import Space
from tundish.dataset import Dataset
from tundish.models.domain import Domain, thinned
from tundish.models.gaussian_process import fit_covariance
from tundish.models.surrogate import ResponseModel, Surrogate

CANDIDATES, REFERENCES = 1024, 1024
WIDER_REACH = 2.0


class _Doubt:
    """What a Gaussian process, under the leading term's transforms, does not yet know about one response."""

    def __init__(
        self, response: ResponseModel, data: Dataset, points: np.ndarray, random: np.random.Generator
    ) -> None:
        """`points` holds the candidates, then the references."""
        leading, rows = max(response.terms, key=lambda term: term.weight), thinned(np.arange(len(data.runs)))
        known, asked = leading.encoding(data.x[rows]), leading.encoding(points)
        y = leading.output.scaled(data.response(response.variable.name)[rows])
        covariance = fit_covariance(known, y, random).well_conditioned()
        self.noise = covariance.noise
        factor = np.linalg.cholesky(covariance.of_observed(known))
        learnt = np.linalg.solve(factor, covariance.between(known, asked))
        self.between = covariance.between(asked, asked[:CANDIDATES]) - learnt.T @ learnt[:, :CANDIDATES]
        # An error in the logarithm counts for more where the response is large.
        self.weights = response(points[CANDIDATES:]) ** 2 if leading.output.log else np.ones(REFERENCES)
        prior = covariance.between(asked[CANDIDATES:], asked[CANDIDATES:]).diagonal()
        self.left = max(self.weights @ (prior - (learnt[:, CANDIDATES:] ** 2).sum(axis=0)), 1e-300)

    def gains(self) -> np.ndarray:
        """By candidate, the variance that running it would remove, as a share of that at the start."""
        own = self.between.diagonal().clip(0) + self.noise
        return self.weights @ self.between[CANDIDATES:] ** 2 / own / self.left

    def learn(self, candidate: int) -> None:
        column = self.between[:, candidate].copy()
        self.between -= np.outer(column, column[:CANDIDATES] / (max(column[candidate], 0) + self.noise))


def _region(model: Surrogate) -> Domain:
    """A rare level, and a gap among the rows, are flagged for the very reason that they are worth a run."""
    return replace(model.domain, rarity=0 * model.domain.rarity, reach=WIDER_REACH * model.domain.reach)


def _supported_first(model: Surrogate, x: np.ndarray, count: int) -> np.ndarray:
    """Where the rows lie unevenly, most of their box may be settings that nobody would run."""
    position = _region(model).locate(x)
    return x[np.argsort(position.extrapolating * (1 + position.beyond), kind="stable")[:count]]


def propose_runs(
    model: Surrogate,
    space: Space,
    data: Dataset,
    count: int,
    random: np.random.Generator,
    first: np.ndarray | None = None,
) -> np.ndarray:
    """Picked one by one, each as if those before it had been run. They start with `first`.

    There are fewer if the levels allow no more.
    """
    unit = space.unit_sample(4 * CANDIDATES, random)
    unit[::2] = (1.3 * unit[::2] - 0.15).clip(0, 1)  # half of them may sit on the bounds
    candidates = _supported_first(model, space.tidy_at(unit), CANDIDATES)
    given = 0 if first is None else len(first)
    candidates[:given] = first if given else 0
    references = _supported_first(model, space.sample(4 * REFERENCES, random), REFERENCES)
    doubts = [
        _Doubt(response, data, np.vstack([candidates, references]), random) for response in model.responses
    ]
    inside = ~_region(model).locate(candidates).extrapolating
    done = set(map(tuple, data.x))
    is_open = inside & np.array([tuple(row) not in done for row in candidates])
    chosen: list[int] = []
    while len(chosen) < count and (len(chosen) < given or is_open.any()):
        gains = np.where(is_open, sum(doubt.gains() for doubt in doubts), -1)
        best = len(chosen) if len(chosen) < given else int(gains.argmax())
        chosen.append(best)
        is_open &= (candidates != candidates[best]).any(axis=1)
        for doubt in doubts:
            doubt.learn(best)
    return candidates[chosen]
