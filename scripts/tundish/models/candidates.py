"""The models among which the recommended one is blended, chosen from the table's size alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tundish.kernels.network import weight_count
from tundish.models import gaussian_process, polynomials
from tundish.models.layout import LARGE
from tundish.models.networks import fit_ensemble
from tundish.models.scaling import can_log, fit_encoding, fit_output
from tundish.models.terms import Shape, Term

NETWORK_SIZES = (2, 5, 10, 20)
MOST_WEIGHTS = 320
WEIGHTS_PER_ROW = 1.5  # regularisation carries a network somewhat past one weight a row, but not far


class Transform(NamedTuple):
    log_inputs: bool
    log_response: bool


class Candidate(NamedTuple):
    kind: str  # a key of terms.SHAPES
    size: int  # nodes; the polynomial's degree; 1 for the smooth Gaussian process and 0 for the Matérn one
    transform: Transform

    @property
    def description(self) -> str:
        name = {
            "network": f"trainbr ensemble, {self.size} nodes",
            "gaussian_process": f"Gaussian process ({'squared exponential' if self.size else 'Matérn 5/2'})",
            "polynomial": f"polynomial of degree {self.size}" if self.size else "the mean",
        }[self.kind]
        logs = [
            text for used, text in zip(self.transform, ("log inputs", "log response"), strict=True) if used
        ]
        return ", ".join([name, *logs])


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
    mean = Candidate("polynomial", 0, Transform(False, False))
    return [mean, *(Candidate(kind, size, transform) for transform in transforms for kind, size in kinds)]


def fit_candidate(
    candidate: Candidate,
    x: np.ndarray,
    y: np.ndarray,
    levels: Sequence[int],
    members: int,
    random: np.random.Generator,
) -> Term:
    encoding = fit_encoding(x, levels, log=candidate.transform.log_inputs)
    output = fit_output(y, log=candidate.transform.log_response)
    features, target = encoding(x), output.scaled(y)
    shape: Shape
    if candidate.kind == "network":
        shape = fit_ensemble(features, target, candidate.size, members, random)
    elif candidate.kind == "gaussian_process":
        shape = gaussian_process.fit_gaussian_process(features, target, bool(candidate.size), random)
    else:
        shape = polynomials.fit_ridge(features, target, candidate.size)
    return Term(candidate.description, 1.0, encoding, shape, output)
