"""A surrogate that leans on physics: networks fitted to a calibrated simulator, corrected toward the data."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import qmc

from tundish.grouping import label_count
from tundish.models.domain import Domain
from tundish.models.gaussian_process import fit_gaussian_process
from tundish.models.inner import distance_to_rest, inner_schemes
from tundish.models.intervals import HeldOutRows, Interval, Signs, fit_band
from tundish.models.layout import Rows
from tundish.models.networks import fit_ensemble
from tundish.models.scaling import fit_encoding, fit_output
from tundish.models.terms import Term

POINTS_PER_CURVE = 16
EMULATOR_NODES, EMULATOR_MEMBERS = 20, 4


class Calibrated(NamedTuple):
    """A simulator whose constants were fitted to the training rows. Responses run along the last axis."""

    simulate: Callable[[np.ndarray], np.ndarray]
    jacobian: np.ndarray  # training row, constant, response
    prior_weight: np.ndarray  # by constant: the ridge that the calibration used


def training_runs(physics: Mapping[str, Any], inputs: list[str], random: np.random.Generator) -> np.ndarray:
    """A Latin hypercube over the configured ranges, with a whole curve from each simulation."""
    unit = qmc.LatinHypercube(len(inputs), rng=random).random(physics["runs"])
    unit = (1 - np.cos(np.pi * unit)) / 2  # denser at the edges, where the data tend to be and fits are weak
    if "along" in physics:
        unit = np.repeat(unit, POINTS_PER_CURVE, axis=0)
        steps = np.arange(len(unit)) % POINTS_PER_CURVE + random.random(len(unit))
        unit[:, inputs.index(physics["along"])] = (steps / POINTS_PER_CURVE) ** 1.5  # curves bend early
    low, high = np.array([physics["ranges"][name] for name in inputs], dtype=float).T
    return low + unit * (high - low)


def _correction(rows: Rows, residuals: np.ndarray, random: np.random.Generator) -> Term:
    encoding, output = fit_encoding(rows.x, rows.levels, log=True), fit_output(residuals)
    process = fit_gaussian_process(encoding(rows.x), output.scaled(residuals), False, random)
    return Term("Gaussian process (Matérn 5/2) on what the simulator misses", 1.0, encoding, process, output)


def fit_hybrid(
    rows: Rows,
    simulated: Rows,
    linearised: tuple[np.ndarray, np.ndarray],
    domain: Domain,
    random: np.random.Generator,
) -> tuple[list[Term], Interval]:
    """`simulated` holds runs of the calibrated simulator, and `linearised` its Jacobian and prior weights."""
    encoding, output = fit_encoding(simulated.x, rows.levels, log=True), fit_output(simulated.y)
    networks = fit_ensemble(
        encoding(simulated.x), output.scaled(simulated.y), EMULATOR_NODES, EMULATOR_MEMBERS, random
    )
    description = f"trainbr ensemble, {EMULATOR_NODES} nodes, on runs of the calibrated simulator"
    emulator = Term(description, 1.0, encoding, networks, output)
    residuals = rows.y - emulator(rows.x)

    # The constants saw every row here. One Gauss-Newton step takes the inner fold's rows back out of them.
    jacobian, prior_weight = linearised
    bands = []
    for scheme in inner_schemes(rows, random):
        predicted, distance = np.empty((2, len(rows.y)))
        for train, test in scheme.splits():
            system = np.vstack([jacobian[train], np.diag(np.sqrt(prior_weight))])
            shift = np.linalg.lstsq(system.T @ system, -jacobian[~train].T @ residuals[~train], rcond=None)[0]
            left = residuals - jacobian @ shift
            corrected = _correction(rows.taking(train), left[train], random)(rows.x[test])
            predicted[test] = rows.y[test] - left[test] + corrected
            distance[test] = distance_to_rest(domain, rows.x, train, test)
        seen = scheme.fold >= 0
        signs = Signs(predicted[seen], np.zeros(seen.sum()), distance[seen], domain.encoding(rows.x[seen]))
        bands.append(fit_band(HeldOutRows(rows.y[seen], signs, label_count(scheme.units[seen]))))
    interval = Interval(bands[0], bands[-1], float(rows.y.std()), np.zeros(len(domain.rarity)))
    return [emulator, _correction(rows, residuals, random)], interval
