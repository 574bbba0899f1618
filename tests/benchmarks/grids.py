"""The reported error and the intervals between the levels of grids, arrays and composite designs."""

import numpy as np

from benchmarks.verdicts import Figure
from sweeps import CASES, LATER_CASES, sweep
from trials import outcome


def figures(arguments):
    for title, cases in (("in view", CASES), ("later", LATER_CASES)):
        pooled = []
        for name in filter(arguments.only.search, cases):
            found = [outcome(*sweep(*cases[name], seed), seed) for seed in range(arguments.seeds)]
            ratios, inside = [each.reported / each.fresh for each in found], [each.inside for each in found]
            detail = f"median {np.median(ratios):.2f}; RMSE {np.median([each.fresh for each in found]):.2g}"
            yield Figure(f"{name}: least reported over fresh", min(ratios), 0.4, detail=detail)
            yield Figure(f"{name}: least inside", min(inside), 0.8, detail=f"median {np.median(inside):.2f}")
            pooled += ratios
        if pooled:
            yield Figure(f"{title}: median reported over fresh", np.median(pooled), 0.7, 2)
