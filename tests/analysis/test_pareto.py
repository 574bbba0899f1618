"""Thinning a Pareto set, against trying every point at each step."""

import numpy as np
import pytest
from moocore import hypervolume

from tundish.optimise.pareto import spread_along_front


@pytest.mark.parametrize(("objectives", "share"), [(2, 1 - 1e-12), (3, 1 - 1e-12), (6, 0.9)])
def test_each_point_adds_the_most_hypervolume(objectives, share):
    points = np.random.default_rng(0).dirichlet(np.ones(objectives), 40)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0)

    def volume(rows):
        return hypervolume(points[rows], ref=[1.2] * objectives)

    plain = []
    while len(plain) < 6:
        plain.append(max(range(40), key=lambda row: volume([*plain, row])))
    found = spread_along_front(np.vstack([points, points + 0.1]), 6)
    assert found.max() < 40 and volume(found) >= share * volume(plain)
