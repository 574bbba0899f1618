"""A surrogate that leans on physics: networks fitted to a calibrated simulator, corrected toward the data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import label_count
from tundish.common.rounding import to_digits
from tundish.config.keys.simulators import Physics
from tundish.data.dataset import Dataset, Output
from tundish.fitting.gaussian_process import fit_covariance, posterior_mean
from tundish.fitting.inner import inner_schemes
from tundish.fitting.networks import fit_ensemble
from tundish.fitting.unrun import level_trials, unrun_bands
from tundish.model.curves import Points
from tundish.model.domain import Domain
from tundish.model.intervals import HeldOutRows, Interval, Signs, fit_band
from tundish.model.layout import TrainingRows
from tundish.model.scaling import fit_encoding, fit_output
from tundish.model.station_rows import station_rows
from tundish.model.terms import Term


class Calibrated(NamedTuple):
    """A simulator whose constants were fitted to the training rows. Responses run along the last axis."""

    simulate: Callable[[np.ndarray], np.ndarray]
    residuals: np.ndarray  # training row, response
    jacobian: np.ndarray  # training row, constant, response
    prior_weight: np.ndarray  # by constant: the ridge that the calibration used
    response_weight: np.ndarray
    responses: Sequence[str] = ()

    def at_points(self, output: Output, points: Points) -> np.ndarray:
        x = points.rows() if output.along else points.x[points.owner]
        return self.simulate(x)[:, self.responses.index(output.variable.name)]

    def shift_without(self, train: np.ndarray, response: int, residuals: np.ndarray) -> np.ndarray:
        """One Gauss-Newton step that takes all but the `train` rows back out of the constants.

        Every response had a say in them. This one's `residuals` stand in for the simulator's own.
        """
        roots = np.sqrt(self.response_weight / self.response_weight[response])
        missed = self.residuals * roots
        missed[:, response] = residuals
        slopes = [self.jacobian[:, :, k] * root for k, root in enumerate(roots)]
        ridge = np.diag(np.sqrt(self.prior_weight / self.response_weight[response]))
        system = np.vstack([*(own[train] for own in slopes), ridge])
        pull = sum(-own[~train].T @ missed[~train, k] for k, own in enumerate(slopes))
        return np.linalg.lstsq(system.T @ system, pull, rcond=None)[0]


class Simulated(NamedTuple):
    """Runs of a calibrated simulator."""

    calibrated: Calibrated
    x: np.ndarray
    y: np.ndarray


def _suits_log(x: np.ndarray) -> np.ndarray:
    """By input. One that runs evenly down to nearly zero would be stretched out of all proportion there."""
    return np.median(x, axis=0) ** 2 <= 4 * x.min(axis=0) * x.max(axis=0)


def _range_of(column: np.ndarray, levels: int) -> tuple[float, float]:
    """That of the rows and a margin, which keeps clear of zero where they do."""
    low, high = column.min(), column.max()
    margin = tuned.EMULATOR_MARGIN * (high - low)
    if levels:
        return 0, levels
    return max(low - margin, low / 2) if low >= 0 else low - margin, high + margin


def _training_runs(physics: Physics, data: Dataset, random: np.random.Generator) -> np.ndarray:
    """A Latin hypercube over the ranges, with a whole curve from each simulation."""
    from scipy.stats import qmc  # half a second, which only `physics` needs

    inputs, levels = data.input_names, np.array(data.level_counts)
    unit = qmc.LatinHypercube(len(inputs), rng=random).random(physics.runs)
    # Denser at the edges, where the data tend to be and fits are weak.
    unit = np.where(levels, unit, (1 - np.cos(np.pi * unit)) / 2)
    if physics.along:
        unit = np.repeat(unit, costs.EMULATOR_POINTS, axis=0)
        steps = np.arange(len(unit)) % costs.EMULATOR_POINTS + random.random(len(unit))
        unit[:, inputs.index(physics.along)] = (steps / costs.EMULATOR_POINTS) ** 1.5  # curves bend early
    stated = {name: ends for name, ends in physics.ranges.items() if not levels[inputs.index(name)]}
    ranges = [stated.get(name) or _range_of(data.x[:, k], levels[k]) for k, name in enumerate(inputs)]
    low, high = np.array(ranges, dtype=float).T
    runs = low + unit * (high - low)
    wide = _suits_log(data.x) & (low > 0) & (high > 100 * low)
    runs[:, wide] = low[wide] * (high[wide] / low[wide]) ** unit[:, wide]
    return np.where(
        levels, runs // 1, np.where([variable.count for variable in data.inputs], runs.round(), runs)
    )


def simulated_runs(
    calibrated: Calibrated, physics: Physics, data: Dataset, random: np.random.Generator
) -> Simulated:
    if curves := data.curves:  # with no margin, since the simulator's curves may end where the runs do
        ends = np.array([trace.at[[0, -1]] for curve in curves for trace in curve.traces])
        physics = physics.replacing(ranges={curves[0].along.name: (ends.min(), ends.max()), **physics.ranges})
    x = to_digits(_training_runs(physics, station_rows(data).data, random))
    return Simulated(calibrated, x, calibrated.simulate(x))


def _correction(rows: TrainingRows, residuals: np.ndarray, random: np.random.Generator) -> Term:
    encoding, output = fit_encoding(rows.x, rows.levels, log=_suits_log(rows.x)), fit_output(residuals)
    features, target = encoding(rows.x), output.scaled(residuals)
    process = posterior_mean(features, target, fit_covariance(features, target, random))
    return Term("Gaussian process (Matérn 5/2) on what the simulator misses", 1.0, encoding, process, output)


def fit_hybrid(
    rows: TrainingRows, simulated: Simulated, name: str, domain: Domain, random: np.random.Generator
) -> tuple[list[Term], Interval]:
    """`name` is that of the response in `rows`."""
    calibrated, response = simulated.calibrated, simulated.calibrated.responses.index(name)
    x, y = simulated.x, simulated.y[:, response]
    encoding, output = fit_encoding(x, rows.levels, log=_suits_log(rows.x)), fit_output(y)
    networks = fit_ensemble(
        encoding(x), output.scaled(y), costs.EMULATOR_NODES, costs.EMULATOR_MEMBERS, random
    )
    description = f"network ensemble, {costs.EMULATOR_NODES} nodes, on runs of the calibrated simulator"
    emulator = Term(description, 1.0, encoding, networks, output)
    residuals = rows.y - emulator(rows.x)

    every, by_level = [], level_trials(rows)
    for scheme in [*by_level.values(), *inner_schemes(rows, random)]:
        predicted = np.empty(len(rows.y))
        for train, test in scheme.splits():
            shift = calibrated.shift_without(train, response, residuals)  # the constants saw every row
            left = residuals - calibrated.jacobian[:, :, response] @ shift
            corrected = _correction(rows.taking(train), left[train], random)(rows.x[test])
            predicted[test] = rows.y[test] - left[test] + corrected
        seen = scheme.fold >= 0
        signs = Signs(predicted[seen], np.zeros(seen.sum()), domain.encoding(rows.x[seen]))
        every.append(HeldOutRows(rows.y[seen], signs, label_count(scheme.units[seen])))
    bands, unrun = [*map(fit_band, every[len(by_level) :])], unrun_bands(rows, by_level, every)
    interval = Interval(bands[0], bands[-1], float(rows.y.std()), np.zeros(len(domain.rarity)), unrun=unrun)
    return [emulator, _correction(rows, residuals, random)], interval
