"""Made-up measurements with known unknowns, and the intervals that the true function would give."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter
from scipy.stats import t as student

from families import FAMILIES, HEATING, Family, heating
from functions import plain_study
from tundish.calibration.measurement import Record
from tundish.calibration.unknowns import Unknowns
from tundish.data.traces import Trace
from tundish.fitting.building import build_surrogate
from tundish.model.layout import scattered


def through_a_product(x, t):
    area, film, conductance, furnace = x.T
    return heating(np.column_stack([area * film, conductance, furnace]), t)


class Case(NamedTuple):
    family: Family
    unknowns: list  # their positions
    noise: float
    points: int = 60
    experiments: int = 1

    def study(self, seed=1, **more):
        wanted = {"measured": "measured.csv", "unknowns": [f"x{k + 1}" for k in self.unknowns], **more}
        return plain_study(len(self.family.low), seed, along="t", calibrate=wanted)

    def surrogate(self, seed):
        data = self.family.dataset(self.family.design(seed), seed)
        return build_surrogate(data, scattered(data.x), self.study(seed))

    def settings(self, random):
        """Of each experiment, clear of the ends of the ranges."""
        low, high = np.array([self.family.low, self.family.high], float)
        x = low + (high - low) * random.uniform(0.1, 0.9, (self.experiments, len(low)))
        x[:, self.unknowns] = x[0, self.unknowns]
        return x

    def records(self, x, random, distort=lambda at, values: values):
        at = np.linspace(*self.family.stations[[0, -1]], self.points + 1)[1:]
        values = distort(at, self.family.function(x, at)) + self.noise * random.normal(size=(len(x), len(at)))
        known = np.where(np.isin(np.arange(x.shape[1]), self.unknowns), np.nan, x)
        return [Record(str(k + 1), known[k], "y", Trace(at, values[k])) for k in range(len(x))]

    def findings(self, model, records, **more):
        return Unknowns(self.study(**more), model, records).findings()

    def true_widths(self, x, records):
        """Of the classical 90% intervals, by least squares on the true function."""

        def residuals(values):
            trial = x.copy()
            trial[:, self.unknowns] = values
            return (
                self.family.function(trial, records[0].trace.at) - [r.trace.values for r in records]
            ).ravel()

        fit = least_squares(residuals, x[0, self.unknowns], x_scale=np.abs(x[0, self.unknowns]))
        freedom = len(fit.fun) - len(self.unknowns)
        variances = np.linalg.inv(fit.jac.T @ fit.jac).diagonal() * 2 * fit.cost / freedom
        return 2 * student.ppf(0.95, freedom) * np.sqrt(variances)


CASES = {
    "heating": Case(HEATING._replace(runs=60), [0, 2], 3.0),
    "heating, three experiments": Case(HEATING._replace(runs=60), [0, 2], 5.0, 20, 3),
    "ringing": Case(FAMILIES["ringing"], [0, 2], 0.004),
    "front": Case(FAMILIES["front"], [0, 1], 0.03),
}
# Its surrogate errs by more than the noise, so its intervals must be wider than the true function's.
COARSE = Case(HEATING._replace(runs=15), [0, 2], 0.3)
PRODUCT = Case(
    Family(through_a_product, [0.5, 0.5, 0.5, 700], [1.5, 1.5, 3, 1000], HEATING.stations, 50), [0, 1], 1.0
)


def cooling(x, t):
    tau, ambient = x.T[..., None]
    return ambient + (200 - ambient) * np.exp(-t / tau)


def wall(x, t):
    k, film = x.T[..., None]
    return 20 + 780 * k / (k + 0.05 * film) * (1 - np.exp(-k * t / 2000))


COOLING = Case(Family(cooling, [80, 10], [300, 45], np.linspace(0, 600, 61), 14), [0, 1], 0.5)
WALL = Case(Family(wall, [1, 5], [5, 60], np.linspace(0, 3600, 100), 32), [0, 1], 2.0)


class Rig:
    """One experiment, and the ways in which its record goes wrong. Each gives the arguments of `record`."""

    def __init__(self, case, seed):
        self.case, self.random = case, np.random.default_rng([seed, 3])
        self.x = case.settings(self.random)
        self.truth, self.at = self.x[0, case.unknowns], np.linspace(*case.family.stations[[0, -1]], 61)
        self.exact, self.errors = self.true(self.at), case.noise * self.random.normal(size=61)
        self.values, self.share = self.exact + self.errors, np.linspace(0, 1, 61)

    def true(self, at):
        return self.case.family.function(self.x, at)[0]

    def record(self, values, at=None, noise=np.nan):
        known = np.where(np.isin(np.arange(self.x.shape[1]), self.case.unknowns), np.nan, self.x[0])
        return Record("1", known, "y", Trace(self.at if at is None else at, values), noise)

    def clean(self):
        return self.record(self.values)

    def dropouts(self):
        start = self.random.integers(58)
        return self.record(np.where(np.isin(np.arange(61), start + np.arange(3)), 0, self.values))

    def spikes(self):
        """At 5% of the points, of 3 to 300 standard deviations and all one way."""
        values, sizes = self.values.copy(), 3 * self.case.noise * 100 ** self.random.random(3)
        values[self.random.choice(61, 3, replace=False)] += sizes
        return self.record(values)

    def stated(self):
        factors = np.where(np.arange(61) < 10, 30, 1)
        return self.record(self.exact + factors * self.errors, noise=factors * self.case.noise)

    def repeats(self):
        at = self.at[::6].repeat(5)
        return self.record(self.true(at) + self.errors[:55], at)

    def shared(self):
        """Repeats that agree far better with one another than with the truth."""
        at = self.at[6::6].repeat(5)
        return self.record(self.true(at) + self.errors[:10].repeat(5) + self.errors[10:60] / 20, at)

    def correlated(self, memory=0.9):
        steps = np.append(self.errors[0], np.sqrt(1 - memory**2) * self.errors[1:])
        return self.record(self.exact + lfilter([1], [1, -memory], steps))

    def lag(self, share=1 / 120):
        """A sensor whose time constant is that share of the record."""
        fine, gain = self.true(np.linspace(self.at[0], self.at[-1], 3601)), 1 / (3600 * share)
        return self.record(fine[0] + lfilter([gain], [1, gain - 1], fine - fine[0])[::60] + self.errors)

    def drift(self):
        return self.record(self.values + 5 * self.case.noise * self.share)

    def stuck(self):
        start = self.random.integers(10, 45)
        return self.record(np.r_[self.values[:start], [self.values[start]] * 12, self.values[start + 12 :]])

    def step(self):
        return self.record(self.values + 5 * self.case.noise * (self.share > self.random.uniform(0.2, 0.8)))

    def proportional(self):
        return self.record(self.exact * (1 + 0.02 * self.errors / self.case.noise))

    def few(self):
        return self.record(self.values[4::8], self.at[4::8])

    def few_with_a_bad_start(self):
        return self.record(self.values[10::10] + 30 * self.case.noise * (np.arange(6) == 0), self.at[10::10])

    def few_with_a_dropout(self):
        return self.record(self.values[4::8] * (np.arange(8) != self.random.integers(8)), self.at[4::8])
