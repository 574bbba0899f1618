"""The reported error and the intervals between the levels of grids, arrays and composite designs."""

import numpy as np

from benchmarks.verdicts import Figure
from families import Family, on_fresh_curves, reported_error
from functions import plain_study
from sweeps import CASES, L9, LATER_CASES, MIXED_CASES, TRIED_CASES, grid, sweep
from trials import outcome
from tundish.fitting.building import build_surrogate
from tundish.validation.between import along_curve
from tundish.validation.structure.units import find_units


def creep(x, t):
    stress, relaxation = x.T[..., None]
    return stress / 50 * -np.expm1(-t / relaxation) + 0.1 * t * np.sinh(stress / 60)


def discharge(x, t):
    current, resistance, capacity = x.T[..., None]
    used = current * t / capacity
    return 3.7 - current * resistance - 0.05 / (1 - used) + 0.4 * np.exp(-8 * used)


_CREEP = Family(creep, [20, 0.5], [100, 3], np.linspace(0, 8, 60), 0)
_DISCHARGE = Family(discharge, [0.5, 0.03, 2.5], [2, 0.12, 4], np.linspace(0, 1, 60), 0)
CURVES = {
    "creep curves 4x4": (_CREEP, grid(4, 4)),
    "noisy creep curves 3x3": (_CREEP._replace(noise=0.01), grid(3, 3)),
    "discharge curves L9": (_DISCHARGE, L9[:, :3]),
}


def of_table(seed, solver, design, noise=0.0):
    """The reported RMSE, the fresh one, and the share inside."""
    found = outcome(*sweep(solver, design, seed, noise), seed)
    return found.reported, found.fresh, found.inside


def of_curves(seed, family, design):
    data = family.dataset(family.low + design * np.subtract(family.high, family.low), seed)
    study = plain_study(design.shape[1], seed)
    units = find_units(data, study)
    model = build_surrogate(data, units.layout, study)
    between = along_curve(model.curves[0], model.domain, family.stations)
    spared = between and between.interpolated  # its figure takes nothing from the folds
    reported = np.sqrt(np.mean(between.errors**2)) if spared else reported_error(data, units, study, model)
    return reported, *on_fresh_curves(model, family.fresh(seed))


GROUPS = {
    "grids in view": (CASES, of_table),
    "mixed, in view": (MIXED_CASES, of_table),
    "tried once": (TRIED_CASES, of_table),
    "later": (LATER_CASES, of_table),
    "curves": (CURVES, of_curves),
}


def figures(arguments):
    for title, (cases, trial) in GROUPS.items():
        pooled = []
        for name in filter(arguments.only.search, cases):
            reported, fresh, inside = np.array(
                [trial(seed, *cases[name]) for seed in range(arguments.seeds)]
            ).T
            ratios = reported / fresh
            detail = f"median {np.median(ratios):.2f}; RMSE {np.median(fresh):.2g}"
            yield Figure(f"{name}: least reported over fresh", min(ratios), 0.4, detail=detail)
            yield Figure(f"{name}: least inside", min(inside), 0.8, detail=f"median {np.median(inside):.2f}")
            pooled += list(ratios)
        if pooled:
            yield Figure(f"{title}: median reported over fresh", np.median(pooled), 0.7, 2)
