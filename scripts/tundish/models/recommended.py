"""The recommended model: a blend of candidates, weighted by their errors in an inner cross-validation.

It sees only the rows that it is given, so it can be run whole inside each fold of the outer validation.
"""

from dataclasses import replace

import numpy as np

from tundish.grouping import label_count
from tundish.models.blending import blend_weights, held_out_blend, voices
from tundish.models.candidates import Candidate, candidates_for, fit_candidate, transforms_for
from tundish.models.domain import Domain
from tundish.models.inner import TRIED_MEMBERS, Trial, race
from tundish.models.intervals import HeldOutRows, Interval, fit_band, level_widening
from tundish.models.layout import LARGE, Layout, Rows
from tundish.models.learning import between_levels, with_all_units
from tundish.models.surface import fit_surface
from tundish.models.terms import Term, with_disagreement

MEMBERS = 5  # of a final ensemble
# The more inputs, the less of the region's faces the held-out rows have seen. Calibrated as RIM is.
BY_INPUTS = (6, 10), (0.0, 0.12)
FEW_UNITS = 128  # below this, the band is wide for its few errors anyway
LUCK = 2.5  # over the root of the held-out settings: how far a blend's log error can fall short by chance

Fitted = tuple[list[Term], Interval]


def _interval(held: list[HeldOutRows], trials: list[Trial], rows: Rows, domain: Domain) -> Interval:
    """The usual error is narrowed for what the folds went without. The disagreement falls by itself."""
    layout, last, spread = rows.layout, held[-1], float(rows.y.std())
    if layout.series:  # between two levels the members agree, even if each level has a scatter of its own
        none = np.zeros(len(last.actual))
        last = last._replace(signs=last.signs._replace(disagreement=none, distance=none))
    band, units = fit_band(last), label_count(layout.settings if layout.groups is None else layout.groups)
    by_level = level_widening(last, band, domain.encoding)
    if layout.series:
        between = between_levels(held[0].errors, last.errors, spread, units)
        band = replace(band, scale=band.scale * between)
    elif not (layout.large or layout.ordered):
        trained = units - last.units / label_count(trials[-1].fold)
        band = replace(band, scale=band.scale * with_all_units(last.errors, spread, trained, units))
        if layout.groups is not None:  # with few groups, the blend's weights miss the held-out one too
            band = band.times(np.sqrt(trained / units))
    band = band.times(1 + np.interp(rows.levels.count(0), *BY_INPUTS) * min(units / FEW_UNITS, 1))
    return Interval(fit_band(held[0]) if len(held) > 1 else band, band, spread, by_level)


def _candidates(rows: Rows, domain: Domain, random: np.random.Generator) -> list[Candidate]:
    """Under every transform; or, for a large table, under the one that does best on a sample of it."""
    size, transforms = rows.layout.size, transforms_for(rows.x, rows.y, rows.levels)
    if rows.layout.large and len(transforms) > 1:
        sample = rows.taking(random.permutation(len(rows.y))[:LARGE])
        small = [c for c in candidates_for(size, rows.levels, transforms) if 0 < c.size <= 5]
        plain = Layout(min(size, LARGE), sample.layout.settings)
        (trial,) = race(sample._replace(layout=plain), small, domain, random)
        transforms = [trial.candidates[np.linalg.norm(trial.errors, axis=0).argmin()].transform]
    return candidates_for(size, rows.levels, transforms)


def _surface_unless_beaten(rows: Rows, domain: Domain, rival: HeldOutRows) -> Fitted | None:
    """A small design's response surface, unless the blend's held-out error is below its expected one."""
    surface = fit_surface(rows) if rows.layout.designed else None
    if surface is None:
        return None
    doubt = with_disagreement(surface.terms, domain.typical_points())[1]
    error = max(float(np.mean(rival.errors**2)), surface.pure_error**2) ** 0.5
    if error * np.exp(LUCK / np.sqrt(rival.units)) < np.sqrt(surface.noise**2 + np.mean(doubt**2)):
        return None
    alike = np.zeros(len(domain.rarity))
    return surface.terms, Interval(surface.band, surface.band, float(rows.y.std()), alike)


def fit_recommended(rows: Rows, domain: Domain, random: np.random.Generator) -> Fitted:
    trials = race(rows, _candidates(rows, domain, random), domain, random)
    held = [held_out_blend(trials, trial) for trial in trials]
    if surface := _surface_unless_beaten(rows, domain, held[-1]):
        return surface
    finishers, weights = trials[0].candidates, blend_weights([trial.errors for trial in trials])
    # A large table gains little from its last tenth, and a refit would not be the model that was tried.
    as_tried = rows.layout.large and not np.ptp(trials[0].fold)
    members = TRIED_MEMBERS if rows.layout.large else MEMBERS
    terms = [
        replace(
            tried if as_tried else fit_candidate(candidate, rows.x, rows.y, rows.levels, members, random),
            weight=float(weight),
            voice=float(voice),
        )
        for candidate, tried, weight, voice in zip(
            finishers, trials[0].terms, weights, voices(finishers, trials[-1].errors, weights), strict=True
        )
        if voice > 0
    ]
    return terms, _interval(held, trials, rows, domain)
