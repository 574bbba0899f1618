"""Standard test functions for surrogates, and datasets and studies made of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tundish.config.studies import load_config
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.fitting.building import build_surrogate
from tundish.validation.structure.finding import find_layout


def dataset_of(x, y, **marks):
    """Inputs x1, x2, ... and the response y."""
    inputs = [Variable(f"x{k + 1}") for k in range(x.shape[1])]
    return Dataset([str(row + 1) for row in range(len(x))], inputs, x, [Scalar(Variable("y"), y)], marks)


def plain_study(inputs, seed=1, **more):
    """The checked config of a table study with those names."""
    study = {"table": "runs.csv", "inputs": [f"x{k + 1}" for k in range(inputs)], "responses": ["y"], **more}
    return load_config({"seed": seed, "studies": {"mine": study}}).studies["mine"]


def surrogate_of(data, study=None):
    study = study or plain_study(len(data.inputs))
    return build_surrogate(data, find_layout(data, study.group), study)


def borehole(x):
    well, radius, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = x.T
    log = np.log(radius / well)
    resistance = 1 + 2 * length * upper_flow / (log * well**2 * conductivity) + upper_flow / lower_flow
    return 2 * np.pi * upper_flow * (upper_head - lower_head) / (log * resistance)


def otl_circuit(x):
    rb1, rb2, rf, rc1, rc2, beta = x.T
    base, gain = 12 * rb2 / (rb1 + rb2), beta * (rc2 + 9)
    return ((base + 0.74) * gain + 11.35 * rf + 0.74 * rf * gain / rc1) / (gain + rf)


def wing_weight(x):
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x.T
    cosine = np.cos(np.radians(sweep))
    frame = 0.036 * area**0.758 * fuel**0.0035 * (aspect / cosine**2) ** 0.6 * pressure**0.006 * taper**0.04
    return frame * (100 * thickness / cosine) ** -0.3 * (load * gross) ** 0.49 + area * paint


def friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def ishigami(x):
    return np.sin(x[:, 0]) + 7 * np.sin(x[:, 1]) ** 2 + 0.1 * x[:, 2] ** 4 * np.sin(x[:, 0])


def ishigami_indices():
    """The exact first-order and total Sobol indices."""
    first, second, joint = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
    variance = first + second + joint
    return np.array([first, second, 0]) / variance, np.array([first + joint, second, joint]) / variance


class Source(NamedTuple):
    function: Callable
    low: list
    high: list
    noise: float = 0.0

    def sample(self, random, rows):
        x = random.uniform(self.low, self.high, (rows, len(self.low)))
        return x, self.function(x) + self.noise * random.normal(size=rows)


SOURCES = {
    "borehole": Source(
        borehole,
        [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855],
        [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045],
    ),
    "otl_circuit": Source(otl_circuit, [50, 25, 0.5, 1.2, 0.25, 50], [150, 70, 3, 2.5, 1.2, 300]),
    "wing_weight": Source(
        wing_weight,
        [150, 220, 6, -10, 16, 0.5, 0.08, 2.5, 1700, 0.025],
        [200, 300, 10, 10, 45, 1, 0.18, 6, 2500, 0.08],
    ),
    "noisy_friedman": Source(friedman, [0] * 10, [1] * 10, noise=1.0),
    "pure_noise": Source(lambda x: np.zeros(len(x)), [0] * 5, [1] * 5, noise=1.0),
    "ishigami": Source(ishigami, [-np.pi] * 3, [np.pi] * 3),
}
