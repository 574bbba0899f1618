"""The ladle model's intervals where decisions are made, against its simulator and against release 0.1.0."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

import shipped
from benchmarks.released import checkout, fits_by
from benchmarks.verdicts import Figure
from functions import surrogate_of
from tundish.explain.space import space_of
from tundish.optimise.optimum import optimise

POINTS = 400
PLACES = {"uniform": 0.85, "faces": 0.85, "corners": 0.8, "proposals": 0.75}


def trial(seed, released):
    """By response: the share inside at each place, the width over 0.1.0's, and the miss at the proposals."""
    study, random = shipped.study("ladle", seed), np.random.default_rng(seed)
    data = shipped.ladle_dataset(shipped.plan_design(study)[study.inputs].to_numpy(float))
    model, unit = surrogate_of(data, study), random.random((3, POINTS, 10))
    unit[1, range(POINTS), random.integers(10, size=POINTS)] = random.integers(2, size=POINTS)
    unit[2] = unit[2].round()
    proposals = optimise(model, space_of(model, study), data, study, random)[0][study.inputs].to_numpy()
    places, rows = [*(data.x.min(axis=0) + unit * np.ptp(data.x, axis=0)), proposals], []
    for x in places:
        (value, low, high, _), truth = model.evaluate(x), shipped.simulate_linings(x)
        rows.append(((low <= truth) & (truth <= high)).mean(axis=0))
    miss, (_, low, high, _) = np.median(np.abs(value / truth - 1), axis=0), model.evaluate(places[0])
    before = fits_by(released, [(data.x, y, places[0], seed) for y in data.y.T])
    return [*rows, (high - low).mean(axis=0) / [np.mean(top - bottom) for *_, bottom, top in before], miss]


def figures(arguments):
    with checkout() as released, ProcessPoolExecutor(arguments.cores) as pool:
        found = np.median(list(pool.map(trial, range(arguments.seeds), [released] * arguments.seeds)), axis=0)
    for name, (*shares, width, miss) in zip(shipped.study("ladle").responses, found.T, strict=True):
        for (place, least), share in zip(PLACES.items(), shares, strict=True):
            yield Figure(f"{name}: inside, {place}", share, least)
        yield Figure(f"{name}: mean width over 0.1.0's", width, most=1.1)
        yield Figure(f"{name}: median miss at the proposals", miss)
