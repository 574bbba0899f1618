"""The doubt at a catalogue's levels that were never run. Only levels that are held out whole show it."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import stdtrit

from tundish.common.grouping import label_count
from tundish.data.catalogue import Catalogued
from tundish.fitting.inner import Scheme, whole_units
from tundish.model.intervals import COVERAGE, HALF_WIDTH, Band, HeldOutRows, Unrun, fit_band
from tundish.model.layout import TrainingRows, lone_levels
from tundish.model.likeness import FEWEST_RUN
from tundish.model.scaling import ByLevel


def thin_levels(rows: TrainingRows) -> dict[int, np.ndarray]:
    """By input and level, whether it has one setting or none. One says little more than the properties do."""
    distinct = rows.x[np.unique(rows.layout.settings, return_index=True)[1]]
    found = {
        k: np.bincount(distinct[:, k].astype(int), minlength=count) <= 1
        for k, count in enumerate(rows.levels)
        if isinstance(count, Catalogued)
    }
    return {k: thin for k, thin in found.items() if thin.any()}


def level_trials(rows: TrainingRows) -> dict[int, Scheme]:
    """By input, folds that hold out its levels whole. They are the same for every response."""
    found, settings = {}, label_count(rows.layout.settings)
    for k in thin_levels(rows):
        labels = rows.x[:, k].astype(int)
        if FEWEST_RUN <= label_count(labels) < settings and not (kept := lone_levels(labels)).all():
            found[k] = whole_units(labels, kept, rows.layout, np.random.default_rng(0))
    return found


def unrun_bands(rows: TrainingRows, tried: Iterable[int], every: Sequence[HeldOutRows]) -> list[Unrun]:
    """A level's rows err together, so few levels leave the size of the error unsure, as in Student's law.

    `every` has the held-out rows for each input of `tried`, and last those for a new setting.
    """
    found, held = [], dict(zip(tried, every, strict=False))
    for k, thin in thin_levels(rows).items():
        # Where each level has one setting, a held-out setting is a held-out level.
        own = held.get(k) or (every[-1] if thin.all() and label_count(rows.x[:, k]) >= FEWEST_RUN else None)
        stretch = float(stdtrit(max(own.units - 1 if own else 1, 1), (1 + COVERAGE) / 2)) / HALF_WIDTH
        band = fit_band(own) if own else Band(HALF_WIDTH * float(rows.y.std()))
        found.append(Unrun(ByLevel(k, 1.0 * thin), band.times(stretch)))
    return found
