"""Small terms that lift a model's wrong slopes, and leave the rest of it nearly as it is."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from tundish.common import costs, tuned
from tundish.fitting.slopes import STEP, ShortSteps, slopes_of, worst_steps
from tundish.model.distances import correlation, squared_distances
from tundish.model.domain import Domain
from tundish.model.layout import TrainingRows
from tundish.model.scaling import fit_encoding, fit_output
from tundish.model.terms import GaussianProcess, Polynomial, Term

BUMPS, TILT = "a correction of wrong slopes", "a slight tilt that keeps it monotone"


def _least_bumps(
    start: np.ndarray, end: np.ndarray, lacking: np.ndarray, anchors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest Gaussian process that stays near 0 at the anchors and has at least the `lacking` slopes.

    By its dual problem. It gives a pull for each step, 0 where none is needed, and the anchors' heights.
    """

    def between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return correlation(squared_distances(a, b), False)

    def with_steps(points: np.ndarray) -> np.ndarray:
        return (between(points, end) - between(points, start)) / STEP

    across = with_steps(anchors)
    held = np.linalg.solve(between(anchors, anchors) + tuned.MENDING_NUGGET * np.eye(len(anchors)), across)
    system = (with_steps(end) - with_steps(start)) / STEP - across.T @ held
    root = cholesky(system + 1e-4 * system.diagonal().max() * np.eye(len(system)))
    pulls = nnls(root, solve_triangular(root, lacking, trans="T"), maxiter=30 * len(root))[0]
    return pulls, -held @ pulls


def mended(
    terms: list[Term],
    rows: TrainingRows,
    directions: dict[int, int],
    domain: Domain,
    random: np.random.Generator,
) -> list[Term]:
    """Bumps take the slopes that some searches find, and a plane more than makes up for what is left."""
    terms = [replace(term, leash=0.0) for term in terms]  # it cannot hold a sum of unlike parts
    encoding, output = fit_encoding(rows.x.clip(domain.low, domain.high), rows.levels), fit_output(rows.y)
    rates = np.full(len(encoding.column), tuned.MENDING_RATE / np.sqrt(len(encoding.column)))
    anchors = rates * encoding(random.permutation(rows.x)[: costs.SIGNED_ROWS])
    zero, most = -output.centre / output.scale, 1 + (costs.MENDED_STEPS - 1) // len(directions)

    def searched(model: list[Term]) -> list[ShortSteps]:
        return [worst_steps(model, rows, column, sign, domain, random) for column, sign in directions.items()]

    model, found, (start, end) = terms, searched(terms), np.empty((2, 0, len(rows.levels)))
    for _ in range(costs.MENDING_ROUNDS):
        if all(steps.slopes.min() >= 0 for steps in found):
            break
        start = np.vstack([start, *(steps.start[:most] for steps in found)])
        end = np.vstack([end, *(steps.end[:most] for steps in found)])
        lacking = -slopes_of(terms, start, end) / output.scale
        first, last = rates * encoding(start), rates * encoding(end)
        pulls, heights = _least_bumps(first, last, lacking + tuned.OVERSHOOT * lacking.clip(0), anchors)
        used = pulls > 0
        start, end, pulls = start[used], end[used], pulls[used] / STEP
        points, heights = np.vstack([first[used], last[used], anchors]), np.r_[-pulls, pulls, heights]
        bumps = GaussianProcess(False, rates, points, heights, 0 * rates, zero)
        found = searched(model := [*terms, Term(BUMPS, 1.0, encoding, bumps, output)])
    # The hollows that are left are narrow, and one search may miss them.
    searches = [found, *(searched(model) for _ in range(costs.MENDING_ROUNDS))]
    rises = -tuned.TILT_MARGIN * np.min(
        [[steps.slopes.min(initial=0) for steps in own] for own in searches], axis=0
    )
    factors = np.c_[[0, *(1 + np.searchsorted(encoding.column, [*directions]))]]
    plane = Polynomial(factors, np.r_[zero, rises * [*directions.values()] / 2 / output.scale])
    return [*model, Term(TILT, 1.0, encoding, plane, output)]
