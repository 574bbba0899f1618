"""The recommended model: a blend of candidates, weighted by their errors in an inner cross-validation.

It sees only the rows that it is given, so it can be run whole inside each fold of the outer validation.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tundish.common.grouping import label_count
from tundish.fitting.blending import blend_weights, held_out_blend, voices
from tundish.fitting.candidates import Candidate, Training, Transform, candidates_for, transforms_for
from tundish.fitting.grid import fit_interpolant
from tundish.fitting.inner import ENOUGH_UNITS, TRIED_MEMBERS, InnerFolds, Scheme, race
from tundish.fitting.learning import between_levels, with_all_units
from tundish.fitting.levels import STEPS, find_gaps, rms, stepped_inputs
from tundish.fitting.plausible import design_error
from tundish.fitting.surface import fit_surface, is_surface
from tundish.model.domain import Domain
from tundish.model.intervals import (
    HALF_WIDTH,
    Band,
    Gap,
    HeldOutRows,
    Interval,
    Signs,
    error_between,
    fit_band,
    level_widening,
)
from tundish.model.layout import LARGE, TrainingRows
from tundish.model.terms import Term, total, with_disagreement

MEMBERS, LEADING = 5, 0.15  # of a final ensemble, if it has at least this weight
# The more inputs, the less of the region's faces the held-out rows have seen. Calibrated as RIM is.
BY_INPUTS = (6, 10), (0.0, 0.12)
FEW_UNITS = 128  # below this, the band is wide for its few errors anyway
LUCK = 2.5  # over the root of the held-out settings: how far a blend's log error can fall short by chance
NARROW, SCREENED_FROM, SCREENED_ROWS = 5, 100, 400  # nodes, and rows
MEASURED = (
    0.002  # noise of this share of the spread marks curves as specimens, each with a scatter of its own
)


class Recommended(NamedTuple):
    terms: list[Term]
    interval: Interval
    held: HeldOutRows  # the blend's, for a new setting
    tested: np.ndarray  # the positions of those rows


def _interval(
    held: list[HeldOutRows], trials: list[InnerFolds], rows: TrainingRows, domain: Domain
) -> Interval:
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


def _best_transforms(
    rows: TrainingRows, small: list[Candidate], random: np.random.Generator
) -> list[Transform]:
    """The best first, by one split of a sample."""
    sample = random.permutation(len(rows.y))[: LARGE if rows.layout.large else SCREENED_ROWS]
    test, train = (rows.taking(part) for part in np.split(sample, [len(sample) // 4]))
    training = Training(train.x, train.y, rows.levels)
    small.sort(key=lambda c: np.abs(training.fit(c, TRIED_MEMBERS, random)(test.x) - test.y).mean())
    return list(dict.fromkeys(candidate.transform for candidate in small))


def _candidates(rows: TrainingRows, random: np.random.Generator) -> list[Candidate]:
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
    rows: TrainingRows, domain: Domain, rival: HeldOutRows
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


def _as_wide_inside(interval: Interval, terms: list[Term], error: float, domain: Domain) -> Interval:
    """A small design's runs lie on its rim and share their levels, so they cannot show that the inside is
    easier. The band is there at least as wide as this error implies."""
    x = domain.typical_points()
    position = domain.locate(x)
    width = rms(interval.row(Signs(*with_disagreement(terms, x), position.distance, position.features)))
    band = interval.row.times(max(HALF_WIDTH * error / width, 1) if width else 1)
    return replace(interval, row=band, group=band)


def _gaps(terms: list[Term], rows: TrainingRows, stepped: dict[int, np.ndarray]) -> list[Gap]:
    return find_gaps(lambda x: rows.bounded(total(terms, x)), rows.x, stepped)


def _error_between(terms: list[Term], gaps: list[Gap], domain: Domain) -> float:
    x = domain.typical_points()
    return rms(error_between(gaps, x, total(terms, x)))


def _beyond_residuals(
    terms: list[Term], band: Band, gaps: list[Gap], stepped: dict[int, np.ndarray], domain: Domain
) -> list[Gap]:
    """A response surface's residuals already count terms of higher orders, so its gaps add only what exceeds
    its usual half-width. It also keeps its design's premise that a line will do between two levels."""
    gaps = [gap for gap in gaps if len(stepped[gap.column]) > 2]
    error, usual = _error_between(terms, gaps, domain), band.scale
    if error <= usual:
        return []
    return [replace(gap, widths=gap.widths * np.sqrt(1 - (usual / error) ** 2)) for gap in gaps]


def _without_a_level(
    gap: Gap, rows: TrainingRows, trials: list[InnerFolds], random: np.random.Generator
) -> float:
    """The blend's error at the level where this gap is widest, when it is fitted without that level."""
    levels, widths = gap.stations[::STEPS], gap.widths[:-1].reshape(-1, STEPS).sum(axis=1)
    test = rows.x[:, gap.column] == levels[1 + np.argmax(widths[:-1] + widths[1:])]
    training = Training(rows.x[~test], rows.y[~test], rows.levels)
    members = zip(trials[0].candidates, blend_weights([trial.errors for trial in trials]), strict=True)
    refitted = [replace(training.fit(c, MEMBERS, random), weight=w) for c, w in members if w]
    return rms(rows.bounded(total(refitted, rows.x[test])) - rows.y[test])


def _narrowed(gaps: list[Gap], doubts: list[float], errors: list[float]) -> list[Gap]:
    """No wider than the errors without a level, if those are smaller in all.

    Leaving a level out doubles the gap, so only a blend that has found the response's own form passes.
    """
    if np.linalg.norm(errors) >= np.linalg.norm(doubts):
        return gaps
    return [
        replace(gap, widths=gap.widths * error / doubt) if error < doubt else gap
        for gap, doubt, error in zip(gaps, doubts, errors, strict=True)
    ]


def _interpolant(rows: TrainingRows, domain: Domain) -> tuple[list[Term], Interval, float] | None:
    """A full grid's, and the error that it expects with the most noise."""
    layout, spread = rows.layout, float(rows.y.std())
    batches = layout.groups is not None and not layout.condition
    found = None if layout.large or layout.ordered or batches else fit_interpolant(rows)
    if found is None:
        return None
    # With three levels, a smooth response's own bends fill the roughest contrasts, and they tell nothing.
    curves = layout.groups is not None and max(map(label_count, rows.x.T)) > 3
    if curves and found.noise > MEASURED * spread:
        return None
    terms, band = [found.term], Band(HALF_WIDTH * found.noise, 0.0, 0.0, 0.0)
    gaps = _gaps(terms, rows, stepped_inputs(rows, domain))
    error = float(np.hypot(found.most_noise, _error_between(terms, gaps, domain)))
    return terms, Interval(band, band, spread, np.zeros(len(domain.rarity)), gaps), error


def _final_terms(rows: TrainingRows, trials: list[InnerFolds], random: np.random.Generator) -> Iterator[Term]:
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


def _between_levels(
    terms: list[Term],
    interval: Interval,
    rows: TrainingRows,
    trials: list[InnerFolds],
    held: list[HeldOutRows],
    domain: Domain,
    random: np.random.Generator,
) -> tuple[list[Term], Interval]:
    """This model with its doubt between levels, or a full grid's interpolant if that expects less error."""
    stepped, by_row, surface = stepped_inputs(rows, domain), rms(held[0].errors), is_surface(terms)
    gaps = _gaps(terms, rows, stepped)
    if gaps and (interpolant := _interpolant(rows, domain)):
        if not surface and by_row < interpolant[2]:
            doubts = [_error_between(terms, [gap], domain) for gap in gaps]
            errors = [
                _without_a_level(gap, rows, trials, random) if len(stepped[gap.column]) > 2 else doubt
                for gap, doubt in zip(gaps, doubts, strict=True)
            ]
            gaps = _narrowed(gaps, doubts, errors)
        if interpolant[2] < np.hypot(by_row, _error_between(terms, gaps, domain)):
            return interpolant[:2]
    error = design_error(rows, lambda x: rows.bounded(total(terms, x)), domain.typical_points())
    if surface:
        gaps = _beyond_residuals(terms, interval.row, gaps, stepped, domain)
    else:
        # Where one number is the curves' condition, its levels were held out whole, which showed their gaps.
        varied = [k for k in rows.layout.condition if not rows.levels[k]]
        gaps = [gap for gap in gaps if [gap.column] != varied]
    at_runs = rms(held[-1].errors) if rows.layout.designed and stepped and not surface else 0.0
    if error or at_runs:
        interval = _as_wide_inside(interval, terms, max(error, at_runs), domain)
    return terms, replace(interval, gaps=gaps, design_error=error)


def fit_recommended(
    rows: TrainingRows, domain: Domain, random: np.random.Generator, schemes: list[Scheme] | None = None
) -> Recommended:
    """With `schemes`, several responses are tried on the same inner folds."""
    trials = race(rows, _candidates(rows, random), domain, random, schemes)
    held = [held_out_blend(trials, trial) for trial in trials]
    surface = _surface_unless_beaten(rows, domain, held[-1])
    rival = surface or (list(_final_terms(rows, trials, random)), _interval(held, trials, rows, domain))
    return Recommended(
        *_between_levels(*rival, rows, trials, held, domain, random), held[-1], trials[-1].rows
    )
