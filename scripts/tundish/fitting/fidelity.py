"""One number from runs at several levels: each level is a correction of the model of the one below."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tundish.common.grouping import label_count
from tundish.data.dataset import Variable
from tundish.fitting.corrections import fit_correction
from tundish.fitting.levels import rms
from tundish.fitting.recommended import fit_recommended
from tundish.model.domain import Domain, fit_domain, thinned
from tundish.model.intervals import HALF_WIDTH, HeldOutRows, Interval, Signs, fit_band
from tundish.model.layout import TrainingRows, scattered
from tundish.model.response import ResponseModel
from tundish.model.terms import nearest

LEAST_SETTINGS = 3  # of a level, for it to be modelled
CONVINCED = 0.9  # the chance that a cheaper level tells something, from which on it is used
SAME = 1e-3  # of the inputs' ranges: runs this close are at one setting

Runs = tuple[np.ndarray, np.ndarray]  # the settings of one level, and their results


def shared_domain(own: Domain, x: np.ndarray, cheaper: np.ndarray, levels: Sequence[int]) -> Domain:
    """The ranges and the ties of all runs, as far as the best level's runs `x` reach within them."""
    every = np.vstack([x, cheaper])
    whole = fit_domain(every, levels, scattered(every), [*map(bool, own.counts)])
    points = whole.encoding(thinned(np.unique(x, axis=0)))
    apart = [nearest(points[[k]], np.delete(points, k, axis=0))[0] for k in range(len(points))]
    return replace(whole, anchors=points, reach=max(*apart, whole.reach) + whole.slack)


def is_near(x: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By row of `x`, whether one of the `others` has its setting."""
    span = np.ptp(np.vstack([x, others]), axis=0).clip(1e-300)
    return nearest((x - others[0]) / span, (others - others[0]) / span) <= SAME


def _corrected(
    alone: ResponseModel,
    error: float,
    rows: TrainingRows,
    cheap: ResponseModel,
    cheap_x: np.ndarray,
    domain: Domain,
    random: np.random.Generator,
) -> ResponseModel | None:
    """None unless it is likelier and expects a smaller error than the model of these rows `alone`."""
    model, typical = replace(alone, cheaper=[cheap], region=[]), domain.typical_points()
    given = rows._replace(x=model.extended(rows.x), levels=[*rows.levels, 0])
    found = fit_correction(given, model.extended(np.vstack([thinned(cheap_x), typical])), random)
    signs = Signs(rows.bounded(found.predicted), found.disagreement, domain.encoding(rows.x))
    held = HeldOutRows(rows.y, signs, label_count(rows.layout.settings))
    model = replace(model, terms=found.terms)
    # At a cheap run's setting the cheap model hardly errs, so those rows do not show what its error adds.
    carried = rms(model.carried(typical, domain.locate(typical))) / HALF_WIDTH
    own, unseen = rms(held.errors), float(is_near(rows.x, cheap_x).mean())
    share = max(1 - (1 - unseen) * (carried / (own or 1.0)) ** 2, 0.25)
    if found.chance < CONVINCED or np.hypot(own, np.sqrt(unseen) * carried) >= error:
        return None
    band = fit_band(held).times(np.sqrt(share))
    return replace(model, interval=Interval(band, band, float(rows.y.std()), np.zeros(len(domain.rarity))))


def fit_across_levels(
    rows: TrainingRows, cheaper: Sequence[Runs], domain: Domain, random: np.random.Generator
) -> ResponseModel:
    """The model of the best level's `rows`. The `cheaper` levels come from the costliest down.

    `domain` is that of the whole model, from `shared_domain`. A cheaper level that does not help is left out,
    and the model is then that of these rows alone.
    """
    own = fit_domain(rows.x, rows.levels, rows.layout, [*map(bool, domain.counts)])
    terms, interval, held, _ = fit_recommended(rows, own, random)
    alone = ResponseModel(Variable(""), terms, interval, np.array(rows.bounds, float), region=[own])
    return with_cheaper(alone, rms(held.errors), rows, cheaper, domain, random)


def with_cheaper(
    alone: ResponseModel,
    error: float,
    rows: TrainingRows,
    cheaper: Sequence[Runs],
    domain: Domain,
    random: np.random.Generator,
) -> ResponseModel:
    """From the model of these rows `alone`, and its held-out `error`. Both are on the model's own scale."""
    known = [(x[np.isfinite(y)], y[np.isfinite(y)]) for x, y in cheaper]
    usable = [(x, y) for x, y in known if len(np.unique(x, axis=0)) >= LEAST_SETTINGS and np.ptp(y)]
    if not usable or not np.ptp(rows.y):
        return alone
    (x, y), *rest = usable
    if alone.link and y.min() > 0:
        y, rest = np.log(y), [(at, np.log(np.where(own > 0, own, np.nan))) for at, own in rest]
    cheap = fit_across_levels(TrainingRows(x, y, rows.levels, scattered(x)), rest, domain, random)
    # The whole model's interval already widens beyond its region.
    cheap = replace(cheap, region=[], interval=replace(cheap.interval, spread=0.0))
    return _corrected(alone, error, rows, cheap, x, domain, random) or alone
