"""The recommended model: a blend of candidates, weighted by their errors in an inner cross-validation.

It sees only the rows that it is given, so it can be run whole inside each fold of the outer validation.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import label_count
from tundish.fitting.blending import blend_of, held_out_blend
from tundish.fitting.candidates import (
    Candidate,
    Training,
    candidates_for,
    transforms_for,
    with_properties_alone,
)
from tundish.fitting.grid import fit_interpolant
from tundish.fitting.inner import InnerFolds, Scheme, inner_schemes, race
from tundish.fitting.levels import STEPS, find_gaps, rms, stepped_inputs
from tundish.fitting.plausible import design_error
from tundish.fitting.series import between_levels
from tundish.fitting.surface import fit_surface, is_surface
from tundish.fitting.unrun import level_trials, unrun_bands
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
    with_input_slope,
)
from tundish.model.layout import TrainingRows
from tundish.model.terms import Term, total, with_disagreement


class Recommended(NamedTuple):
    terms: list[Term]
    interval: Interval
    held: HeldOutRows  # the blend's, for a new setting
    tested: np.ndarray  # the positions of those rows


def _interval(held: list[HeldOutRows], rows: TrainingRows, domain: Domain) -> Interval:
    layout, last, spread = rows.layout, held[-1], float(rows.y.std())
    if layout.series:  # between two levels the members agree, even if each level has a scatter of its own
        last = last._replace(signs=last.signs._replace(disagreement=np.zeros(len(last.actual))))
    band = fit_band(last)
    by_level = level_widening(last, band, domain.encoding)
    if not (layout.grouped or layout.ordered):  # where each error is a piece of evidence of its own
        band, slopes = with_input_slope(last, band, domain.encoding)
        by_level += slopes
    if layout.series and layout.groups is not None:
        band = band.times(between_levels(held[0].errors, last.errors, spread, label_count(layout.groups)))
    seen = np.array([rows.y.min(), rows.y.max()])
    return Interval(fit_band(held[0]) if len(held) > 1 else band, band, spread, by_level, seen=seen)


def _candidates(rows: TrainingRows, random: np.random.Generator) -> list[Candidate]:
    """A large table affords one transform: the one that suits small models best on a sample."""
    size, transforms = rows.layout.size, transforms_for(rows.x, rows.y, rows.levels)
    candidates = candidates_for(size, rows.levels, transforms)
    if not rows.layout.large or len(transforms) == 1:
        return candidates
    sample = random.permutation(len(rows.y))[: costs.LARGE]
    test, train = (rows.taking(part) for part in np.split(sample, [len(sample) // 4]))
    training = Training(train.x, train.y, rows.levels)
    best = min(
        (each for each in candidates if 0 < int(each.form) <= costs.NETWORK_SIZES[1]),
        key=lambda each: np.abs(training.fit(each, costs.TRIED_MEMBERS, random)(test.x) - test.y).mean(),
    )
    return candidates_for(size, rows.levels, [best.transform])


def _surface_unless_beaten(
    rows: TrainingRows, domain: Domain, rival: HeldOutRows
) -> tuple[list[Term], Interval] | None:
    """A small design's response surface, unless the blend's held-out error is below its expected one.

    The benefit of the doubt goes to the surface in an orthogonal design, which was laid out for it.
    In any other table it goes to the blend.
    """
    surface = fit_surface(rows) if rows.layout.designed else None
    if surface is None:
        return None
    doubt = with_disagreement(surface.terms, domain.typical_points())[1]
    error = max(float(np.mean(rival.errors**2)), surface.pure_error**2) ** 0.5
    benefit = tuned.LUCK / np.sqrt(rival.units) * (1 if rows.layout.orthogonal else -1)
    if error * np.exp(benefit) < np.sqrt(surface.noise**2 + np.mean(doubt**2)):
        return None
    alike = np.zeros(len(domain.rarity))
    return surface.terms, Interval(surface.band, surface.band, float(rows.y.std()), alike)


def _as_wide_inside(interval: Interval, terms: list[Term], error: float, domain: Domain) -> Interval:
    """A small design's runs lie on its rim and share their levels, so they cannot show that the inside is
    easier. The band is there at least as wide as this error implies."""
    x = domain.typical_points()
    width = rms(interval.row(Signs(*with_disagreement(terms, x), domain.encoding(x))))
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
    refitted = _blended(
        trials, lambda k, weight: training.fit(trials[0].candidates[k], costs.MEMBERS, random)
    )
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
    if curves and found.noise > tuned.SPECIMEN_NOISE * spread:
        return None
    terms, band = [found.term], Band(HALF_WIDTH * found.noise)
    gaps = _gaps(terms, rows, stepped_inputs(rows, domain))
    error = float(np.hypot(found.most_noise, _error_between(terms, gaps, domain)))
    return terms, Interval(band, band, spread, np.zeros(len(domain.rarity)), gaps), error


def _blended(trials: list[InnerFolds], fit: Callable[[int, float], Term]) -> list[Term]:
    """`fit` takes a finisher's position and its weight."""
    weights, voices, leash = blend_of(trials, trials[-1])
    return [
        replace(fit(k, weight), weight=float(weight), voice=float(voice), leash=leash)
        for k, (weight, voice) in enumerate(zip(weights, voices, strict=True))
        if voice
    ]


def _final_terms(
    rows: TrainingRows, trials: list[InnerFolds], first: InnerFolds, random: np.random.Generator
) -> list[Term]:
    """`first` is the trial that held out the smallest units."""
    large = rows.layout.large
    training = Training(rows.x, rows.y, rows.levels, first.peaks)
    # Where one fold was enough, its rows add little, and a new network would not be the one that was tried.
    one_was_enough = not np.ptp(first.fold) and (large or first.units >= costs.ENOUGH_UNITS)

    def fit(k: int, weight: float) -> Term:
        if one_was_enough and (large or first.candidates[k].kind == "network"):
            return first.terms[k]
        members = costs.TRIED_MEMBERS if large or weight < costs.LEADING_WEIGHT else costs.MEMBERS
        return training.fit(first.candidates[k], members, random)

    return _blended(trials, fit)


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
    if gaps and not interval.unrun and (interpolant := _interpolant(rows, domain)):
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
    candidates, by_level = (
        with_properties_alone(_candidates(rows, random), rows.x, rows.levels),
        level_trials(rows),
    )
    trials = race(
        rows, candidates, domain, random, [*by_level.values(), *(schemes or inner_schemes(rows, random))]
    )
    every = [held_out_blend(trials, trial) for trial in trials]
    first, held = trials[len(by_level)], every[len(by_level) :]
    unrun = unrun_bands(rows, by_level, every)
    # Only the blend has been tried on levels that it did not see.
    surface = None if unrun else _surface_unless_beaten(rows, domain, held[-1])
    rival = surface or (
        _final_terms(rows, trials, first, random),
        replace(_interval(held, rows, domain), unrun=unrun),
    )
    return Recommended(
        *_between_levels(*rival, rows, trials, held, domain, random), held[-1], trials[-1].rows
    )
