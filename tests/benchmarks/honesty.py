"""The headline error and the intervals against fresh rows, on the kinds of table that people have."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.verdicts import Figure
from designs_of_experiments import DESIGNS, quadratic_surface
from later_tables import LATER_CASES
from tables import CASES
from trials import least_squares_error, outcome

BEYOND_ANY_TABLE = ("plant_log", "rare_level")


def trial(name, seed):
    random = np.random.default_rng(seed)
    runs, fresh = quadratic_surface(random, name) if name in DESIGNS else (CASES | LATER_CASES)[name](random)
    found = outcome(runs, fresh, seed)
    over_surface = found.fresh / least_squares_error(runs, fresh) if name in DESIGNS else np.nan
    return found.reported / found.fresh, found.inside, found.inside_or_flagged, over_surface


def figures(arguments):
    names = [name for name in (*CASES, *LATER_CASES, *DESIGNS) if arguments.only.search(name)]
    with ProcessPoolExecutor(arguments.cores) as pool:
        pending = {
            name: [pool.submit(trial, name, seed) for seed in range(arguments.seeds)] for name in names
        }
        for name, trials in pending.items():
            found = np.array([one.result() for one in trials])
            honesty, inside, inside_or_flagged, over_surface = np.median(found, axis=0)
            ratios, shares = (f"seeds {column.min():.2f} to {column.max():.2f}" for column in found.T[:2])
            if name in BEYOND_ANY_TABLE:
                yield Figure(
                    f"{name}: inside or flagged", inside_or_flagged, 0.7, detail=f"{inside:.2f} inside"
                )
            elif name in DESIGNS:
                yield Figure(f"{name}: RMSE over least squares'", over_surface, most=1.15)
                yield Figure(
                    f"{name}: reported over fresh", honesty, 1 / 1.5, 1.5, f"{ratios}; {inside:.2f} inside"
                )
            else:
                yield Figure(f"{name}: reported over fresh", honesty, 0.5, 2, ratios)
                yield Figure(f"{name}: inside", inside, 0.8, 0.97, shares)
