"""More made-up tables, written once the method was settled. Keep it so: tune nothing on these."""

import numpy as np
import pandas as pd

from tables import crossed

LATER_CASES = {}


def case(function):
    LATER_CASES[function.__name__] = function
    return function


def uniform(random, count, **ranges):
    return pd.DataFrame({name: random.uniform(*ends, count) for name, ends in ranges.items()})


def noisy(random, rows, values, noise):
    return rows.assign(y=values + random.normal(0, noise, len(rows)))


@case
def frequency_sweeps(random):
    """A damped mount, at frequencies that span three decades."""

    def sweeps(count):
        rows = crossed(
            uniform(random, count, stiffness=(1, 4), damping=(0.4, 1)), frequency=np.geomspace(0.05, 50, 9)
        )
        ratio = rows.frequency / np.sqrt(rows.stiffness)
        return noisy(
            random, rows, -10 * np.log10((1 - ratio**2) ** 2 + (2 * rows.damping * ratio) ** 2), 0.05
        )

    return sweeps(10), sweeps(300)


@case
def ragged_creep(random):
    """Two alloys. Each specimen has its own times and its own strength, and the rows are shuffled."""

    def specimens(count):
        rows = uniform(random, count, stress=(80, 160), temp=(500, 600))
        rows = rows.assign(alloy=np.resize(["P91", "P22"], count), own=random.normal(0, 0.1, count))
        rows = rows.loc[rows.index.repeat(random.integers(3, 9, count))].sample(frac=1, random_state=random)
        rows["hours"] = random.uniform(10, 1000, len(rows))
        rate = (
            rows.stress
            / 100
            * np.exp((rows.temp - 550) / 80 + rows.pop("own"))
            * (1 + 0.4 * (rows.alloy == "P22"))
        )
        return noisy(random, rows, rate * (rows.hours / 1000) ** 0.4, 0.005)

    return specimens(14), specimens(500)


@case
def probed_fields(random):
    """Each solve is probed at its own random places in a plane."""

    def fields(count):
        rows = uniform(random, count, power=(1, 3), width=(0.3, 0.8))
        rows = rows.loc[rows.index.repeat(10)].reset_index(drop=True)
        rows = rows.join(uniform(random, len(rows), across=(0, 1), down=(0, 1)))
        heat = (
            rows.power
            * np.exp(-(rows.across**2 + rows.down) / rows.width)
            * (1 + 0.2 * np.sin(9 * rows.power))
        )
        return noisy(random, rows, heat, 0.003)

    return fields(9), fields(300)


@case
def logged_series(random):
    """Eight pressures in even steps, logged with jitter; a specimen each."""

    def specimens(pressures):
        own = random.normal(0, 1.5, len(pressures))
        rows = crossed(pd.DataFrame({"pressure": pressures, "own": own}), minutes=np.arange(2.0, 16, 2))
        density = 60 + (3 * np.sqrt(rows.pressure) + rows.pop("own")) * np.tanh(rows.minutes / 6)
        rows["pressure"] += random.normal(0, 0.1, len(rows))
        return noisy(random, rows, density, 0.1)

    return specimens(np.linspace(20, 90, 8)), specimens(random.uniform(20, 90, 400))


@case
def logged_pairs(random):
    """Two readings of each casting, whose four settings are logged anew."""

    def castings(count, readings):
        rows = uniform(random, count, a=(10, 20), b=(1, 2), c=(0, 5), d=(300, 400))
        rows["y"] = rows.a * rows.b + np.sin(rows.c) + rows.d / 50 + random.normal(0, 1, count)
        rows = rows.loc[rows.index.repeat(readings)]
        return rows + random.normal(0, [0.02, 0.002, 0.01, 0.2, 0.05], rows.shape)

    return castings(26, 2), castings(2000, 1)


def _array(runs, levels, generators):
    digits = np.array(np.unravel_index(np.arange(runs), [levels] * len(generators[0]))).T
    return digits @ np.transpose(generators) % levels / (levels - 1)


@case
def array_by_time(random):
    """An L9 of three factors, each run followed over six times."""

    def runs(settings):
        rows = pd.DataFrame(settings, columns=list("abc")).assign(own=random.normal(0, 0.6, len(settings)))
        rows = crossed(rows, time=np.arange(1.0, 7))
        wear = (8 + 4 * rows.a + 2 * rows.b**2 - 3 * rows.c + rows.pop("own")) * np.sqrt(rows.time)
        return noisy(random, rows, wear, 0.05)

    return runs(_array(9, 3, [[1, 0], [0, 1], [1, 1]])), runs(random.random((400, 3)))


@case
def drifting_rig(random):
    """Settings are drawn afresh for every test, while the rig's zero wanders."""
    rows, zero = uniform(random, 200, load=(1, 5), speed=(10, 30), gap=(0, 1)), [0.0]
    for _ in range(199):
        zero.append(0.9 * zero[-1] + random.normal(0, 0.25))
    rows = noisy(random, rows, rows.load * np.sqrt(rows.speed) - 2 * rows.gap + zero, 0.1)
    return rows[:100], rows[100:]


@case
def unmarked_lots(random):
    """Two inputs belong to the raw material's lot, and two are set for each part. No column names the lot."""

    def lots(count, size):
        rows = uniform(random, count, grain=(5, 15), moisture=(1, 3)).assign(own=random.normal(0, 1, count))
        rows = rows.loc[rows.index.repeat(size)].reset_index(drop=True)
        rows = rows.join(uniform(random, len(rows), force=(2, 6), dwell=(1, 4)))
        return noisy(
            random, rows, rows.pop("own") + 3 * rows.force - rows.grain / 2 + rows.dwell * rows.moisture, 0.15
        )

    return lots(14, 6), lots(600, 3)


def _cutting(random, settings):
    rows = pd.DataFrame(1 + settings, columns=list("abcde"))
    return noisy(
        random, rows, 3 * rows.a**1.5 / rows.b**0.5 + np.exp(rows.c / 2) + 0.5 * rows.d * rows.a, 0.1
    )


@case
def orthogonal_array(random):
    array = _array(27, 3, [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 2, 1]])
    return _cutting(random, array), _cutting(random, random.random((2000, 5)))


@case
def latin_hypercube(random):
    cube = (random.random((40, 5)).argsort(axis=0) + 0.5) / 40
    return _cutting(random, cube), _cutting(random, random.random((2000, 5)))
