"""Made-up measurements with known unknowns, and the intervals that the true function would give."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import t as student

from families import FAMILIES, HEATING, Family, heating
from functions import plain_study
from tundish.inference.measurement import Record
from tundish.inference.unknowns import Unknowns
from tundish.models.building import build_surrogate
from tundish.models.layout import scattered
from tundish.traces import Trace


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
