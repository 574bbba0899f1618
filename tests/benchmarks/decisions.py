"""Optima and their probabilities where runs fail, jump or are noisy, or the scatter goes past them."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.verdicts import Figure
from decisions import CASES, outcome


def figures(arguments):
    seeds = range(arguments.seeds)
    with ProcessPoolExecutor(arguments.cores) as pool:
        for name in filter(arguments.only.search, CASES):
            found = list(filter(None, pool.map(outcome, [CASES[name]] * len(seeds), seeds)))
            gaps, confirmed, safe, inside = np.array(found, float).reshape(-1, 4).T
            detail = (
                f"{len(found)} optima, {confirmed.sum():.0f} confirmed, {(confirmed > safe).sum()} wrongly; "
                f"{safe.sum():.0f} safe, {inside.sum():.0f} inside; median gap {np.median(gaps):.1%}"
            )
            share = np.maximum(safe, inside).sum() / len(seeds)
            yield Figure(f"{name}: safe, or the truth inside", share, 0.8, detail=detail)
