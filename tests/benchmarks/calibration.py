"""Unknowns from made-up measurements, against the truth and against the true function's intervals."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.verdicts import Figure
from calibrations import CASES, COARSE, PRODUCT
from tundish.inference.findings import INSEPARABLE

MEASUREMENTS = 50
ALL = CASES | {"coarse surrogate": COARSE, "product": PRODUCT}


def trial(name, seed):
    """Of one surrogate: the shares of intervals that hold and of calibrations that warn, and the widths."""
    case, random, found = ALL[name], np.random.default_rng([seed, 2]), []
    model = case.surrogate(seed)
    for _ in range(MEASUREMENTS if name in CASES else 10):
        records = case.records(x := case.settings(random), random)
        findings, truth = case.findings(model, records), x[0, case.unknowns]
        values, misfit = findings.values, any(text.startswith("No setting") for text in findings.warnings)
        inside = np.mean((values["low"] <= truth) & (truth <= values["high"]))
        wider = (
            np.nan
            if case is PRODUCT
            else np.median((values["high"] - values["low"]) / case.true_widths(x, records))
        )
        found.append((inside, (values["finding"] == INSEPARABLE).any(), misfit, wider))
    return *np.mean(found, axis=0)[:3], np.median(found, axis=0)[3]


def figures(arguments):
    seeds = range(arguments.seeds)
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name in filter(arguments.only.search, ALL):
            inside, inseparable, misfit, wider = np.array(list(pool.map(trial, [name] * len(seeds), seeds))).T
            detail = f"{inside.min():.2f} to {inside.max():.2f}; called a misfit {misfit.mean():.1%}"
            if name == "product":
                yield Figure(
                    "product: reported as inseparable", inseparable.mean(), 1.0, detail=f"inside {detail}"
                )
                continue
            detail += f", inseparable {inseparable.mean():.1%}"
            yield Figure(f"{name}: intervals that hold the truth", np.median(inside), 0.8, 0.97, detail)
            most = 1.5 if name in CASES else np.inf
            yield Figure(
                f"{name}: width over the true function's",
                np.median(wider),
                most=most,
                detail=f"worst {wider.max():.2f}",
            )
