"""What the surrogate says of sensitivity and of the next runs, against the truth."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.stats import qmc

import shipped
from benchmarks.verdicts import Figure
from functions import SOURCES, dataset_of, ishigami, ishigami_indices, plain_study, surrogate_of
from tundish.explain.sobol import sobol_replicates
from tundish.explain.space import space_of
from tundish.optimise.next_runs import propose_runs


def ishigami_miss(seed):
    random, source, study = np.random.default_rng(seed), SOURCES["ishigami"], plain_study(3, seed)
    x = qmc.scale(qmc.LatinHypercube(3, rng=random).random(300), source.low, source.high)
    model = surrogate_of(dataset_of(x, ishigami(x)), study)
    indices = sobol_replicates(model.responses[0], space_of(model, study), random).mean(axis=0)
    return np.abs(indices - ishigami_indices()).max()


def ladle_miss():
    """Jansen's estimators on the simulator itself, written out here so that they share nothing with ours."""
    study, random = shipped.study("ladle"), np.random.default_rng(0)
    model = surrogate_of(shipped.ladle_dataset(), study)
    space = space_of(model, study)
    ours = [sobol_replicates(response, space, random).mean(axis=0) for response in model.responses]
    a, b = (space.at(half) for half in np.hsplit(qmc.Sobol(20, rng=random).random(4096), 2))
    at_a, at_b = shipped.simulate_linings(a), shipped.simulate_linings(b)
    mixed = np.array([shipped.simulate_linings(np.where(np.arange(10) == k, b, a)) for k in range(10)])
    variance = np.vstack([at_a, at_b]).var(axis=0)
    first, total = (
        1 - ((at_b - mixed) ** 2).mean(axis=1) / 2 / variance,
        ((at_a - mixed) ** 2).mean(axis=1) / 2 / variance,
    )
    return np.abs(np.array(ours) - np.array([first, total]).transpose(2, 0, 1)).max()


def proposed_over_random(seed):
    """From the first two arrays of this seed's design, the fresh error after 32 more runs of either kind."""
    study, random = shipped.study("ladle", seed), np.random.default_rng(seed)
    start = shipped.ladle_dataset(shipped.plan_design(study)[study.inputs].to_numpy(float)[:64])
    model = surrogate_of(start, study)
    space = space_of(model, study)
    fresh = shipped.ladle_dataset(space.at(random.random((1000, 10))))
    errors = []
    for added in (propose_runs(model, space, start, 32, random), space.at(random.random((32, 10)))):
        grown = surrogate_of(shipped.ladle_dataset(np.vstack([start.x, added])), study)
        errors.append(np.sqrt(np.mean((grown.evaluate(fresh.x).value - fresh.y) ** 2, axis=0)))
    return errors[0] / errors[1]


def figures(arguments):
    seeds = range(arguments.seeds)
    with ProcessPoolExecutor(arguments.cores) as pool:
        ladle, misses, ratios = (
            pool.submit(ladle_miss),
            pool.map(ishigami_miss, seeds),
            pool.map(proposed_over_random, seeds),
        )
        yield Figure("Ishigami: largest miss of a Sobol index", np.median(list(misses)), most=0.03)
        yield Figure("ladle: largest miss of a Sobol index", ladle.result(), most=0.03)
        logs = np.log(list(ratios))
    wins = (logs.mean(axis=1) < 0).sum()
    detail = f"by response {np.exp(logs.mean(axis=0)).round(2)}; lower in {wins} of {len(logs)} seeds"
    yield Figure(
        "ladle: error after proposed runs over random runs", np.exp(logs.mean()), most=1, detail=detail
    )
