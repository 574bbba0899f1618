"""The recommended model: a blend of candidates, weighted by their errors in an inner cross-validation.

It sees only the rows that it is given, so it can be run whole inside each fold of the outer validation.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tundish.grouping import label_count
from tundish.models.blending import blend_weights, held_out_blend, voices
from tundish.models.candidates import Candidate, Training, Transform, candidates_for, transforms_for
from tundish.models.domain import Domain
from tundish.models.inner import ENOUGH_UNITS, TRIED_MEMBERS, Scheme, Trial, race
from tundish.models.intervals import HeldOutRows, Interval, fit_band, level_widening
from tundish.models.layout import LARGE, Rows
from tundish.models.learning import between_levels, with_all_units
from tundish.models.surface import fit_surface
from tundish.models.terms import Term, with_disagreement

MEMBERS, LEADING = 5, 0.15  # of a final ensemble, if it has at least this weight
# The more inputs, the less of the region's faces the held-out rows have seen. Calibrated as RIM is.
BY_INPUTS = (6, 10), (0.0, 0.12)
FEW_UNITS = 128  # below this, the band is wide for its few errors anyway
LUCK = 2.5  # over the root of the held-out settings: how far a blend's log error can fall short by chance
NARROW, SCREENED_FROM, SCREENED_ROWS = 5, 100, 400  # nodes, and rows


class Fitted(NamedTuple):
    terms: list[Term]
    interval: Interval
    held: HeldOutRows  # the blend's, for a new setting
    tested: np.ndarray  # the positions of those rows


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


def _best_transforms(rows: Rows, small: list[Candidate], random: np.random.Generator) -> list[Transform]:
    """The best first, by one split of a sample."""
    sample = random.permutation(len(rows.y))[: LARGE if rows.layout.large else SCREENED_ROWS]
    test, train = (rows.taking(part) for part in np.split(sample, [len(sample) // 4]))
    training = Training(train.x, train.y, rows.levels)
    small.sort(key=lambda c: np.abs(training.fit(c, TRIED_MEMBERS, random)(test.x) - test.y).mean())
    return list(dict.fromkeys(candidate.transform for candidate in small))


def _candidates(rows: Rows, random: np.random.Generator) -> list[Candidate]:
    """Wide networks are nearly all of the cost, and run under the two transforms that suit small models best.

    In a large table, everything runs under the best one.
    """
    size, large, transforms = rows.layout.size, rows.layout.large, transforms_for(rows.x, rows.y, rows.levels)
    candidates, kept = candidates_for(size, rows.levels, transforms), 1 if large else 2
    if min(size, len(rows.y)) < SCREENED_FROM or len(transforms) <= kept:
        return candidates
    small = [c for c in candidates if c.kind != "gaussian_process" and 0 < c.size <= NARROW]
    best = _best_transforms(rows, small, random)[:kept]
    return [c for c in candidates if c.transform in best or c.size <= (0 if large else NARROW)]


def _surface_unless_beaten(
    rows: Rows, domain: Domain, rival: HeldOutRows
) -> tuple[list[Term], Interval] | None:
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


def _final_terms(rows: Rows, trials: list[Trial], random: np.random.Generator) -> Iterator[Term]:
    first, large, weights = trials[0], rows.layout.large, blend_weights([trial.errors for trial in trials])
    training = Training(rows.x, rows.y, rows.levels, first.peaks)
    # Where one fold was enough, its rows add little, and a new network would not be the one that was tried.
    one_was_enough = not np.ptp(first.fold) and (large or first.units >= ENOUGH_UNITS)
    for candidate, term, weight, voice in zip(
        first.candidates,
        first.terms,
        weights,
        voices(first.candidates, trials[-1].errors, weights),
        strict=True,
    ):
        if voice > 0:
            if not (one_was_enough and (large or candidate.kind == "network")):
                term = training.fit(
                    candidate, TRIED_MEMBERS if large or weight < LEADING else MEMBERS, random
                )
            yield replace(term, weight=float(weight), voice=float(voice))


def fit_recommended(
    rows: Rows, domain: Domain, random: np.random.Generator, schemes: list[Scheme] | None = None
) -> Fitted:
    """With `schemes`, several responses are tried on the same inner folds."""
    trials = race(rows, _candidates(rows, random), domain, random, schemes)
    held = [held_out_blend(trials, trial) for trial in trials]
    terms, interval = _surface_unless_beaten(rows, domain, held[-1]) or (
        list(_final_terms(rows, trials, random)),
        _interval(held, trials, rows, domain),
    )
    return Fitted(terms, interval, held[-1], trials[-1].rows)
