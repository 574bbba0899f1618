"""The models among which the recommended one is blended, chosen from the table's size alone."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tundish.fitting.gaussian_process import Peak, find_peak, posterior_mean
from tundish.fitting.networks import fit_ensemble
from tundish.kernels.network import weight_count
from tundish.model import polynomials
from tundish.model.layout import LARGE
from tundish.model.scaling import can_log, fit_encoding, fit_output
from tundish.model.terms import Polynomial, Shape, Term

NETWORK_SIZES = (2, 5, 10, 20)
MOST_WEIGHTS = 320
WEIGHTS_PER_ROW = 1.5  # regularisation carries a network somewhat past one weight a row, but not far


class Transform(NamedTuple):
    log_inputs: bool
    log_response: bool


PLAIN = Transform(False, False)


class Candidate(NamedTuple):
    kind: str  # a key of terms.SHAPES
    size: int  # nodes; the polynomial's degree; 1 for the smooth Gaussian process and 0 for the Matérn one
    transform: Transform

    @property
    def description(self) -> str:
        name = {
            "network": f"network ensemble, {self.size} nodes",
            "gaussian_process": f"Gaussian process ({'squared exponential' if self.size else 'Matérn 5/2'})",
            "polynomial": f"polynomial of degree {self.size}" if self.size else "the mean",
        }[self.kind]
        logs = [
            text for used, text in zip(self.transform, ("log inputs", "log response"), strict=True) if used
        ]
        return ", ".join([name, *logs])


Peaks = dict[Candidate, Peak]  # where each Gaussian process's last search ended


def transforms_for(x: np.ndarray, y: np.ndarray, levels: Sequence[int]) -> list[Transform]:
    inputs = (False, True) if can_log(x, levels).any() else (False,)
    responses = (False, True) if y.min() > 0 else (False,)
    return [Transform(log_inputs, log_response) for log_inputs in inputs for log_response in responses]


def candidates_for(rows: int, levels: Sequence[int], transforms: Sequence[Transform]) -> list[Candidate]:
    features = sum(count or 1 for count in levels)
    most_weights = min(MOST_WEIGHTS, max(WEIGHTS_PER_ROW * rows, 60))
    sizes = [size for size in NETWORK_SIZES if weight_count(features, size) <= most_weights] or [2]
    kinds = [("polynomial", degree) for degree in (1, 2, 3) if polynomials.affordable(features, degree)]
    kinds += [("gaussian_process", 0), ("gaussian_process", 1)] if rows <= LARGE else []
    kinds += [("network", size) for size in sizes]
    mean = Candidate("polynomial", 0, PLAIN)
    return [mean, *(Candidate(kind, size, transform) for transform in transforms for kind, size in kinds)]


class Training:
    """Rows that candidates are fitted to. What several candidates need is worked out once."""

    def __init__(
        self, x: np.ndarray, y: np.ndarray, levels: Sequence[int], peaks: Peaks | None = None
    ) -> None:
        """Without `peaks`, every search of a likelihood starts cold."""
        self.peaks = peaks
        self.encoding = encoding = cache(lambda log: fit_encoding(x, levels, log=log))
        self.features = features = cache(lambda log: encoding(log)(x))
        self.output = output = cache(lambda log: fit_output(y, log=log))
        self.target = cache(lambda log: output(log).scaled(y))
        self.ridge = cache(lambda log, degree: polynomials.Ridge(features(log), degree))

    def fit(self, candidate: Candidate, members: int, random: np.random.Generator) -> Term:
        kind, size, (log_inputs, log_response) = candidate
        features, target = self.features(log_inputs), self.target(log_response)
        shape: Shape
        if kind == "network":
            shape = fit_ensemble(features, target, size, members, random)
        elif kind == "gaussian_process":
            peaks = {} if self.peaks is None else self.peaks
            near = peaks.get(candidate) or peaks.get(candidate._replace(transform=PLAIN))
            peaks[candidate] = find_peak(features, target, bool(size), random, near)
            shape = posterior_mean(features, target, peaks[candidate].covariance(bool(size)))
        elif size:
            shape = self.ridge(log_inputs, size).fit(target)
        else:
            shape = Polynomial(np.zeros((1, 1), int), np.array([target.mean()]))
        return Term(candidate.description, 1.0, self.encoding(log_inputs), shape, self.output(log_response))
