"""One number from runs at several levels: each level is a correction of the model of the one below."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tundish.common import tuned
from tundish.common.grouping import label_count
from tundish.common.spans import Span
from tundish.data.catalogue import Catalogued
from tundish.data.dataset import Variable
from tundish.fitting.completion import Completed, completed
from tundish.fitting.corrections import fit_correction
from tundish.fitting.levels import rms
from tundish.model.distances import nearest
from tundish.model.domain import Domain, fit_domain, thinned
from tundish.model.intervals import HALF_WIDTH, HeldOutRows, Interval, Signs, fit_band
from tundish.model.layout import TrainingRows, scattered
from tundish.model.response import Link, ResponseModel

LEAST_SETTINGS = 3  # of a level, for it to be modelled
# A cheaper level is used if the odds that it tells something are this times the squared number of runs.
# The evidence for a true relation grows much faster than that.
ODDS = 2.0
CROWDED = 0.01  # the chance that runs at random span so little
SAME = 1e-3  # of the inputs' ranges: runs this close are at one setting

Runs = tuple[np.ndarray, np.ndarray]  # the settings of one level, and their results


def _covered(x: np.ndarray, whole: Domain, levels: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The ranges of all runs; but those of the runs `x`, where they span less than runs at random would."""
    count, span = (
        len(np.unique(x, axis=0)),
        (np.ptp(x, axis=0) / (whole.high - whole.low).clip(1e-300)).clip(0, 1),
    )
    chance = span ** (count - 1) * (count - (count - 1) * span)
    is_short = (chance < CROWDED / x.shape[1]) & (np.array(levels) == 0)
    return np.where(is_short, x.min(axis=0), whole.low), np.where(is_short, x.max(axis=0), whole.high)


def shared_domain(own: Domain, x: np.ndarray, cheaper: np.ndarray, levels: Sequence[int]) -> Domain:
    """The ranges and the ties of all runs, as far as the best level's runs `x` reach within them."""
    every = np.vstack([x, cheaper])
    whole = fit_domain(every, levels, scattered(every), [*map(bool, own.counts)])
    points, (low, high) = whole.encoding(thinned(np.unique(x, axis=0))), _covered(x, whole, levels)
    apart = [nearest(points[[k]], np.delete(points, k, axis=0))[0] for k in range(len(points))]
    # Nothing shows how the levels differ at a category that has only cheap runs, unless it has properties.
    is_plain = np.array([not isinstance(count, Catalogued) for count in levels])[
        whole.encoding.column.astype(int)
    ]
    is_unmatched = is_plain & (whole.encoding.level >= 0) & (points.max(axis=0) < 0.25)
    rarity = np.where(is_unmatched, tuned.RARE_DOUBT, whole.rarity)
    return replace(
        whole, low=low, high=high, anchors=points, reach=max(*apart, whole.reach) + whole.slack, rarity=rarity
    )


def is_near(x: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By row of `x`, whether one of the `others` has its setting."""
    span = np.ptp(np.vstack([x, others]), axis=0).clip(1e-300)
    return nearest((x - others[0]) / span, (others - others[0]) / span) <= SAME


def _error_alone(blend: float, process: float, spare: int) -> float:
    """With few runs to `spare` beyond a plane's, some member of a blend fits them by luck. The processes'
    held-out error, which is that of no choice, then counts for more."""
    trust = max(spare, 0) / (max(spare, 0) + tuned.FEW_ERRORS)
    return float(blend**trust * process ** (1 - trust))


def _no_narrower(model: ResponseModel, error: float, domain: Domain) -> ResponseModel:
    """Luck can shrink an interval to nothing. Its half-width is at least this error."""
    x, interval = domain.typical_points(), model.interval
    factor = max(error / (rms(model.with_half_width(x, domain.locate(x))[1]) or np.inf), 1)
    return replace(
        model, interval=replace(interval, row=interval.row.times(factor), group=interval.group.times(factor))
    )


def _corrected(
    alone: ResponseModel,
    error: float,
    rows: TrainingRows,
    cheap: ResponseModel,
    cheap_x: np.ndarray,
    domain: Domain,
    random: np.random.Generator,
) -> ResponseModel:
    """The model of these rows `alone`, with its held-out `error`, stays unless it is clearly beaten."""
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
    expected = _error_alone(error, found.unaided, held.units - len(domain.encoding.column) - 1)
    is_telling = found.chance >= (1 - found.chance) * ODDS * held.units**2
    luck = np.exp(held.units**-0.5)  # in the ratio of two errors, each from so many runs
    if not is_telling or luck * np.hypot(own, np.sqrt(unseen) * carried) > expected:
        return _no_narrower(alone, expected, domain)
    band = fit_band(held).times(np.sqrt(share))
    return replace(model, interval=Interval(band, band, float(rows.y.std()), np.zeros(len(domain.rarity))))


def fit_across_levels(
    rows: TrainingRows,
    cheaper: Mapping[str, Runs],
    domain: Domain,
    random: np.random.Generator,
    span: Span | None = None,
) -> ResponseModel:
    """The model of the best level's `rows`. The `cheaper` levels come by name, from the costliest down.

    `domain` is that of the whole model, from `shared_domain`. A cheaper level that does not help is left out,
    and the model is then that of these rows alone. Without the `span` of their results, it takes them as
    plain numbers on a plain scale.
    """
    own = fit_domain(rows.x, rows.levels, rows.layout, [*map(bool, domain.counts)])
    whole = completed(rows, span, own, random) if span else Completed(rows, Link.PLAIN, 0 * rows.y, [])
    terms, interval, held, _ = whole.fitted(own, random)
    bounds = np.array(rows.bounds, float)
    alone = ResponseModel(Variable(""), terms, interval, bounds, whole.link, whole.reaches, [own])
    if not (usable := _usable(cheaper, whole.link)) or not np.ptp(whole.rows.y):
        return alone
    x, y = usable.pop(name := next(iter(usable)))
    cheap = fit_across_levels(TrainingRows(x, y, rows.levels, scattered(x)), usable, domain, random)
    return _corrected(alone, rms(held.errors), whole.rows, _within(cheap, name), x, domain, random)


def _usable(cheaper: Mapping[str, Runs], link: Link) -> dict[str, Runs]:
    """Without gaps, and without the levels that have too few runs. In logarithms, if the best level is."""
    known = {name: (x[np.isfinite(y)], y[np.isfinite(y)]) for name, (x, y) in cheaper.items()}
    return {
        name: (x, link.own(y) if y.min() > 0 else y)
        for name, (x, y) in known.items()
        if len(np.unique(x, axis=0)) >= LEAST_SETTINGS and np.ptp(y)
    }


def _within(cheap: ResponseModel, name: str) -> ResponseModel:
    """As a part of the whole model, whose own interval already widens beyond the region."""
    interval = replace(cheap.interval, spread=0.0, seen=np.empty(0))
    return replace(cheap, variable=Variable(name), region=[], interval=interval)
