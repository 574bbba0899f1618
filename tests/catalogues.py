"""Made-up catalogues of grades, and truths that depend on their properties, or not quite."""

import numpy as np
import pandas as pd

RANGES = {"a": {"range": [1, 2]}, "b": {"range": [1, 2]}}


def catalogue(count, random):
    """`price` has no bearing on any truth. `own` is each grade's hidden effect, which no study is given."""
    stiffness = np.exp(random.uniform(np.log(60), np.log(220), count))
    columns = {
        "grade": [f"G{k}" for k in range(count)],
        "E": stiffness,
        "rho": stiffness / 27 * np.exp(0.2 * random.normal(size=count)),
        "yield": random.uniform(200, 900, count),
        "price": np.exp(random.normal(0.5, 0.7, count)),
    }
    return pd.DataFrame(columns).round(3).assign(own=random.normal(size=count))


def beam(t):
    return (100 + 5 * t["rho"] * t["a"]) * t["b"] ** 3 / (t["E"] * t["a"] ** 2)


def wavy(t):
    return np.sin(3 * t["a"]) + t["b"] * np.tanh((t["yield"] - 500) / 200) + t["E"] / 150


# Nothing was chosen or tuned on the last three.
TRUTHS = {
    "beam": beam,
    "wavy": wavy,
    "beam_and_own": lambda t: beam(t) * np.exp(0.15 * t["own"]),
    "own_alone": lambda t: np.sin(3 * t["a"]) + t["b"] ** 2 + 0.7 * t["own"],
    "column": lambda t: 1 / (1 / (t["yield"] * t["a"]) + t["b"] ** 2 / (6 * t["E"] * t["a"] ** 2)),
    "ringing": lambda t: np.sqrt(t["E"] / t["rho"]) * t["a"] / t["b"] ** 2 + 0.1 * t["own"] * t["a"],
    "denting": lambda t: np.log1p(np.exp(4 * t["b"] - t["yield"] * t["a"] / 150)) + 50 * t["b"] / t["E"],
}
UNTUNED = ("column", "ringing", "denting")


def settings(grades, count, random):
    """So many, shared evenly among these rows of a catalogue, and with its columns."""
    rows = grades.iloc[np.arange(count) % len(grades)].reset_index(drop=True)
    return rows.assign(a=random.uniform(1, 2, count), b=random.uniform(1, 2, count))


def results(name, grades, count, random):
    rows = settings(grades, count, random)
    return rows[["a", "b", "grade"]].assign(y=TRUTHS[name](rows))


def factors(grades):
    return RANGES | {"grade": {"table": grades.drop(columns="own")}}
