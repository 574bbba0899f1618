"""What an engineer would otherwise fit to a field: a least-squares polynomial at each node."""

from collections.abc import Sequence

import numpy as np

from tundish.data.dataset import Dataset
from tundish.data.fields import Field
from tundish.model.curves import Points
from tundish.model.fields import at_points
from tundish.model.polynomials import factors_up_to
from tundish.model.scaling import fit_encoding
from tundish.model.terms import monomials


def _mixed(weights: np.ndarray, by_run: Sequence[np.ndarray]) -> np.ndarray:
    return sum((weight * own for weight, own in zip(weights, by_run, strict=True)), np.zeros(by_run[0].shape))


def by_node(train: Dataset, field: Field, degree: int, points: Points) -> np.ndarray:
    """Each prediction is a sum of the runs."""
    encoding = fit_encoding(train.x, train.level_counts)
    factors = factors_up_to(len(encoding.column), degree) if degree else np.zeros((1, 1))
    known, asked = (monomials(encoding(x), factors) for x in (train.x, points.x))
    mixes, found = asked @ np.linalg.pinv(known, 1e-10), np.empty(len(points.at))
    for k, weights in enumerate(mixes + (1 - mixes.sum(axis=1, keepdims=True)) / len(known)):
        at = points.at[own := points.owner == k]
        if at.ndim == 1:
            found[own] = _mixed(weights, [values[at.astype(int)] for values in field.by_run])
            continue
        mesh = (
            field.mesh.moved_to(field.mesh.nodes + _mixed(weights, field.moves))
            if field.moves
            else field.mesh
        )
        (found[own],) = at_points(mesh, at, _mixed(weights, field.by_run))
    return found
