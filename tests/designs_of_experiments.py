"""Small designed experiments on noisy quadratic surfaces."""

from itertools import combinations, product

import numpy as np
import pandas as pd


def _factorial(factors, levels):
    return np.array(list(product(np.linspace(-1, 1, levels), repeat=factors)))


def _composite(factors, alpha, centres):
    axial = np.vstack([alpha * np.eye(factors), -alpha * np.eye(factors)])
    return np.vstack([_factorial(factors, 2), axial, np.zeros((centres, factors))])


def _box_behnken(factors, centres):
    edges = [
        corner @ np.eye(factors)[list(pair)]
        for pair in combinations(range(factors), 2)
        for corner in _factorial(2, 2)
    ]
    return np.vstack([edges, np.zeros((centres, factors))])


# The coded runs, and each run's block if there are blocks.
DESIGNS = {
    "2^3": (_factorial(3, 2), None),
    "2^3 twice": (np.tile(_factorial(3, 2), (2, 1)), None),
    "2^4 with centres": (np.vstack([_factorial(4, 2), np.zeros((4, 4))]), None),
    "3^2": (_factorial(2, 3), None),
    "3^2 in two blocks": (np.tile(_factorial(2, 3), (2, 1)), [0] * 9 + [1] * 9),
    "3^3": (_factorial(3, 3), None),
    "5^2": (_factorial(2, 5), None),
    "rotatable composite, 2 factors": (_composite(2, 1.414, 5), None),
    "blocked composite, 2 factors": (_composite(2, 1.414, 6), [0] * 4 + [1] * 4 + [0, 1] * 3),
    "face-centred composite, 3 factors": (_composite(3, 1, 3), None),
    "rotatable composite, 3 factors": (_composite(3, 1.682, 6), None),
    "rotatable composite, 4 factors": (_composite(4, 2, 6), None),
    "Box-Behnken, 3 factors": (_box_behnken(3, 3), None),
    "Box-Behnken, 4 factors": (_box_behnken(4, 3), None),
}


def quadratic_surface(random, design):
    """A random quadratic, with as much curvature as the design can show, and 3% to 25% noise."""
    runs, blocks = DESIGNS[design]
    factors = runs.shape[1]
    slopes, bends = random.normal(0, 3, factors), np.triu(random.normal(0, 2, (factors, factors)))
    if np.linalg.matrix_rank(np.column_stack([np.ones(len(runs)), runs**2])) <= factors:
        np.fill_diagonal(bends, 0)

    def surface(z):
        return 60 + z @ slopes + ((z @ bends) * z).sum(axis=1)

    noise, step = surface(runs).std() * random.uniform(0.03, 0.25), random.normal(0, 5)

    def table(z, block):
        rows = pd.DataFrame(30 + 5 * z, columns=list("abcd"[:factors]))
        rows["y"] = surface(z) + random.normal(0, noise, len(z))
        return (
            rows
            if blocks is None
            else rows.assign(day=np.array(["first", "second"])[block], y=rows.y + step * np.array(block))
        )

    shuffled = table(runs, blocks).iloc[random.permutation(len(runs))]
    return shuffled, table(random.uniform(-1, 1, (2000, factors)), random.integers(2, size=2000))
