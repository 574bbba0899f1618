"""Made-up tables of the kinds that people have. Each gives its runs and fresh rows; the response is y."""

from pathlib import Path

import numpy as np
import pandas as pd

from tundish.data.dataset import Dataset, Variable, numbers

CASES = {}  # those with an error to report


def case(function):
    CASES[function.__name__] = function
    return function


def worksheet(name, response):
    """One of worksheets/, with its response called y."""
    return pd.read_csv(Path(__file__).with_name("worksheets") / f"{name}.csv").rename(columns={response: "y"})


def coded(frame, like):
    """The matrix of a frame's inputs, with levels as positions."""
    columns = [frame[v.name].map(v.levels.index) if v.levels else frame[v.name] for v in like.inputs]
    return np.column_stack(columns).astype(float)


def as_dataset(frame):
    """`batch` marks rows, and every other column but y is an input."""
    names = [name for name in frame if name not in ("y", "batch")]
    inputs = [
        Variable(name, levels=() if frame[name].dtype.kind in "fi" else tuple(sorted(set(frame[name]))))
        for name in names
    ]
    marks = {"batch": list(map(str, frame["batch"]))} if "batch" in frame else {}
    runs, y = [str(row + 1) for row in range(len(frame))], frame[["y"]].to_numpy(float)
    return Dataset(runs, inputs, coded(frame, Dataset([], inputs, y, [])), numbers([Variable("y")], y), marks)


def conditions(random, count):
    return pd.DataFrame(
        random.uniform([900, 8, 0.1], [1200, 20, 0.3], (count, 3)), columns=["temp", "size", "carbon"]
    ).round(3)


def rate(rows):
    return 0.05 * np.exp((rows.temp - 1050) / 130) * 14 / rows["size"] * (1 + 0.5 * np.sin(25 * rows.carbon))


def crossed(rows, **grids):
    for name, values in grids.items():
        rows = rows.merge(pd.DataFrame({name: values}), how="cross")
    return rows


def box(random, count, response, noise=0.2):
    rows = pd.DataFrame(random.uniform(1, 2, (count, 3)).round(4), columns=list("abc"))
    return rows.assign(y=response(rows) + random.normal(0, noise, count))


def smooth(rows):
    return 10 * rows.a + 5 * rows.b**2 + rows.c


@case
def gridded_curves(random):
    """A specimen at each of six temperatures, on shared time stamps. Specimens' rates scatter by 8%."""

    def specimens(temps):
        k = 0.05 * np.exp((temps - 1050) / 130 + random.normal(0, 0.08, len(temps)))
        rows = crossed(pd.DataFrame({"temp": temps, "k": k}), time=np.arange(1, 13) * 2.5)
        return rows.assign(y=1 - np.exp(-rows.k * rows.time) + random.normal(0, 0.001, len(rows))).drop(
            columns="k"
        )

    return specimens(np.linspace(900, 1200, 6)), specimens(random.uniform(900, 1200, 300))


@case
def time_and_position(random):
    def fields(count):
        rows = crossed(conditions(random, count), time=np.linspace(3, 30, 5), position=np.linspace(0, 1, 5))
        return rows.assign(y=1 - np.exp(-rate(rows) * rows.time * (0.5 + 0.5 * rows.position**2)))

    return fields(6), fields(200)


@case
def near_replicates(random):
    """Three readings a batch. The settings are logged, so they differ by 0.1%."""

    def batches(count, readings):
        settings = conditions(random, count)
        level = 50 + 20 * np.tanh(np.log(rate(settings) / 0.05)) + random.normal(0, 2, count)
        rows = settings.loc[settings.index.repeat(readings)].reset_index(drop=True)
        rows *= 1 + random.normal(0, 1e-3, rows.shape)
        return rows.assign(y=np.repeat(level.to_numpy(), readings) + random.normal(0, 0.2, len(rows)))

    return batches(20, 3), batches(2000, 1)


def _curves(random, count, points, logged):
    rows = crossed(conditions(random, count), time=np.linspace(3, 30, points))
    rows["time"] += logged * random.uniform(-1, 1, len(rows))
    rows["y"] = 1 - np.exp(-rate(rows) * rows.time) + random.normal(0, 0.002, len(rows))
    return rows.assign(temp=rows.temp + logged * random.normal(0, 0.5, len(rows)))


@case
def logged_curves(random):
    """Time stamps differ between curves, and the temperature is logged to ±0.5 K."""
    return _curves(random, 8, 10, True), _curves(random, 300, 10, True)


@case
def short_curves(random):
    return _curves(random, 12, 4, False), _curves(random, 500, 4, False)


@case
def plant_log(random):
    """Rows in time order, with slow inputs and an unlogged drift. The fresh rows are the next ones."""

    def wandering(memory):
        values = [random.normal()]
        for _ in range(239):
            values.append(memory * values[-1] + np.sqrt(1 - memory**2) * random.normal())
        return np.array(values)

    rows = pd.DataFrame(
        {
            name: mean + size * wandering(0.95)
            for name, mean, size in (("feed", 50, 5), ("air", 20, 2), ("moisture", 8, 1), ("temp", 900, 20))
        }
    )
    rows["y"] = 40 + 0.8 * rows.feed + rows.air + 4 * wandering(0.98) + random.normal(0, 0.2, 240)
    return rows[:120], rows[120:]


@case
def large_batches(random):
    """2,400 rows in 20 batches; use `group: batch`."""

    def batches(count, size):
        rows = box(random, count * size, smooth)
        return rows.assign(
            batch=np.repeat(np.arange(count), size), y=rows.y + np.repeat(random.normal(0, 1, count), size)
        )

    return batches(20, 120), batches(500, 4)


@case
def size_threshold(random):
    """The folds have under 2,000 rows, and the final model has more."""
    return tuple(
        box(random, count, lambda rows: np.sin(4 * rows.a * rows.b) + rows.c, noise=0)
        for count in (2100, 2000)
    )


@case
def rare_level(random):
    """Grade C occurs once, and behaves differently. The fresh rows are all of grade C."""

    def graded(grades):
        rows = box(random, len(grades), lambda rows: 5 * rows.b).assign(grade=grades)
        return rows.assign(
            y=rows.y + np.where(rows.grade == "C", 30 - 8 * rows.a, 10 * rows.a + 2 * (rows.grade == "B"))
        )

    return graded(["C", *["A", "B"] * 29]), graded(["C"] * 1000)


@case
def twin_inputs(random):
    """b follows a. Only a and c act: their Sobol indices are 0.96 and 0.04."""
    tables = (box(random, count, lambda rows: 10 * rows.a + 2 * rows.c, noise=0.5) for count in (60, 2000))
    return tuple(rows.assign(b=rows.a + random.normal(0, 0.01, len(rows))) for rows in tables)


@case
def simulated_grid(random):
    """A solver's curves at six temperatures: no scatter at all."""
    scale = random.uniform(110, 160)

    def curves(temps):
        rows = crossed(pd.DataFrame({"temp": temps}), time=np.arange(1, 13) * 2.5)
        return rows.assign(y=1 - np.exp(-0.05 * np.exp((rows.temp - 1050) / scale) * rows.time))

    return curves(np.linspace(900, 1200, 6)), curves(random.uniform(900, 1200, 300))


@case
def grid_of_conditions(random):
    """A specimen at each of four temperatures and three sizes. Specimens' rates scatter by 5%."""

    def specimens(rows):
        rows = rows.assign(k=rate(rows.assign(carbon=0.2)) * np.exp(random.normal(0, 0.05, len(rows))))
        rows = crossed(rows, time=np.arange(1, 9) * 4.0)
        return rows.assign(y=1 - np.exp(-rows.k * rows.time) + random.normal(0, 0.002, len(rows))).drop(
            columns="k"
        )

    grid = crossed(pd.DataFrame({"temp": np.linspace(900, 1200, 4)}), size=[8.0, 14, 20])
    return specimens(grid), specimens(conditions(random, 300).drop(columns="carbon"))


@case
def full_grid(random):
    """A parametric sweep of a smooth solver."""
    slopes = random.uniform(1, 3, 3)

    def solved(rows):
        return rows.assign(
            y=np.sin(slopes[0] * rows.a) * rows.b ** slopes[1] + np.exp(rows.c * slopes[2] / 2) / rows.a
        )

    levels = np.linspace(1, 2, 5)
    return solved(crossed(pd.DataFrame({"a": levels}), b=levels, c=levels)), solved(box(random, 2000, smooth))


def with_typo(random, column):
    rows = box(random, 60, smooth)
    rows.loc[17, column] *= 1000
    return rows, box(random, 2000, smooth)
