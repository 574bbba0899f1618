"""The cross-validation inside a training set, from which the recommended model and its intervals come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from tundish.common import costs, tuned
from tundish.common.averages import median
from tundish.common.grouping import deal, label_count
from tundish.common.rounding import mere_rounding
from tundish.fitting.candidates import Candidate, Peaks, Training, Transform
from tundish.fitting.trials import lone_trials, lot_of
from tundish.model.domain import Domain
from tundish.model.layout import (
    NEVER_TESTED,
    Layout,
    TrainingRows,
    anchoring_rows,
    essential_rows,
    stretches,
    trained_for,
)
from tundish.model.terms import Term


class Scheme(NamedTuple):
    fold: np.ndarray  # by row
    units: np.ndarray  # by row: a label for rows whose errors are one piece of evidence
    forward: bool = False

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """By fold, the rows to train on and those to test."""
        tests = [self.fold == number for number in range(self.fold.max() + 1)]
        return [(trained_for(test, self.forward), test) for test in tests]


class InnerFolds(NamedTuple):
    """The held-out rows of one scheme."""

    candidates: list[Candidate]
    rows: np.ndarray  # their positions
    fold: np.ndarray
    units: int
    actual: np.ndarray
    predicted: np.ndarray  # row, candidate
    features: np.ndarray  # as the domain encodes them
    terms: list[Term]  # as fitted in the last fold
    peaks: Peaks | None

    def errors(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return judged_errors(self.predicted[rows], self.actual[rows])


def _dealt(labels: np.ndarray, kept: np.ndarray, count: int, random: np.random.Generator) -> Scheme:
    tested, fold = ~kept if not kept.all() else kept, np.full(len(labels), NEVER_TESTED)
    fold[tested] = deal(labels[tested], count, random)
    return Scheme(fold, labels)


def _fold_count(layout: Layout, units: np.ndarray) -> int:
    """The fewer the units, the more a model suffers from those that a fold takes. The rows set its cost."""
    size = np.sqrt(layout.size * label_count(units))
    if size <= costs.ONE_BY_ONE:
        return len(units)
    return 10 if layout.large else max(round(costs.INNER_FOLDS / np.sqrt(size)), 5)


def whole_units(labels: np.ndarray, kept: np.ndarray, layout: Layout, random: np.random.Generator) -> Scheme:
    return _dealt(labels, kept, _fold_count(layout, labels), random)


def inner_schemes(rows: TrainingRows, random: np.random.Generator) -> list[Scheme]:
    """The last one holds out what a new setting is. Before it, single rows, if known curves can be told."""
    layout = rows.layout
    if layout.ordered:
        fold = stretches(len(rows.y), costs.INNER_STRETCHES)
        return [Scheme(fold, stretches(len(rows.y), 4 * costs.INNER_STRETCHES), forward=True)]
    held = []
    grouped = layout.grouped
    if layout.condition or not grouped:
        settings = layout.settings if np.ptp(layout.settings) else np.arange(len(rows.y))
        held.append(
            (settings, layout.untested(essential_rows(rows.x, rows.levels, settings, layout.designed)))
        )
    if layout.groups is not None and grouped:
        held.append((layout.groups, layout.untested(anchoring_rows(rows.x, rows.levels, layout))))
    return [whole_units(labels, kept, layout, random) for labels, kept in held]


def judged_errors(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """By row and candidate, on a scale on which no row decides alone.

    Errors that grow with the response are taken relative to it, by the power under which they are likeliest
    for the best candidate. A row that all candidates miss by far is an outlier, and is shrunk.
    """
    errors, usual = predicted - actual[:, None], median(predicted, 1).clip(actual.min(), actual.max())
    errors[np.abs(errors) < mere_rounding(actual)[:, None]] = 0  # or it would rank those that are exact
    if actual.min() > 0:
        sizes = usual / np.exp(np.log(usual).mean())
        scaled = (errors / sizes[:, None] ** power for power in tuned.POWERS)
        errors = min(scaled, key=lambda own: np.abs(own).mean(axis=0).min())
    typical = median(np.abs(errors)).min() / ndtri(0.75)
    if not typical:
        return errors
    return errors / np.maximum(np.abs(errors).min(axis=1, keepdims=True) / (tuned.OUTLYING * typical), 1)


def witnesses(candidates: Sequence[Candidate], sizes: np.ndarray) -> np.ndarray:
    """The best of each kind, and of the leading kinds under each transform. Like members would err alike."""
    kinds, families, chosen = set[str](), set[tuple[str, Transform]](), np.zeros(len(sizes), bool)
    for k in np.argsort(sizes, kind="stable"):
        kind, _, transform = candidates[k]
        chosen[k] = kind not in kinds or (
            (kind, transform) not in families and len(families) < tuned.WITNESSES
        )
        kinds.add(kind)
        families.add((kind, transform))
    return chosen


def _in_contention(errors: np.ndarray, units: int, candidates: Sequence[Candidate]) -> np.ndarray:
    """The candidates not yet clearly beaten. As evidence grows the margin narrows, and then few go on."""
    evidence = min(len(errors), 4 * units)
    if evidence < costs.LEAST_EVIDENCE:
        return np.ones(errors.shape[1], bool)
    sizes = np.abs(errors).mean(axis=0)
    ranked = np.sort(sizes)
    limit = ranked[0] * (1 + 5 / np.sqrt(evidence))
    limit = min(limit, ranked[: costs.FINALISTS][-1]) if evidence >= 2 * costs.LEAST_EVIDENCE else limit
    return (sizes <= limit) | witnesses(candidates, sizes)


def _splits(
    scheme: Scheme, rows: TrainingRows, random: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Only as many folds as will hold out enough units."""
    splits = [(train & rows.layout.apart_from(test), test) for train, test in scheme.splits()]
    if len(splits) == label_count(scheme.units[scheme.fold >= 0]) and not scheme.forward:
        splits.sort(key=lambda split: lot_of(rows.x[split[0]]))  # the early ones, which cost most, are shared
    large = rows.layout.large
    held = np.cumsum([label_count(scheme.units[test]) for _, test in splits])
    splits = splits[: np.searchsorted(held, costs.ENOUGH_IF_LARGE if large else costs.ENOUGH_UNITS) + 1]
    if large and len(splits) > 1:
        return [
            (train & (random.random(len(train)) < costs.MOST_TRAINED / train.sum()), test)
            for train, test in splits
        ]
    return splits


def _shared_peaks(scheme: Scheme, domain: Domain) -> Peaks | None:
    """A fold may start from another's peak, which has seen its held-out rows, only if they cannot have moved
    it much. With 24 rows that would take the intervals from 88% to 81%."""
    parameters = len(domain.encoding.column) + 2
    return {} if label_count(scheme.units) >= tuned.UNITS_PER_PARAMETER * parameters else None


def _predicted(terms: list[Term], x: np.ndarray) -> np.ndarray:
    """By row and term. Most share their encodings."""
    encodings = {id(term.encoding): term.encoding for term in terms}
    features = {key: encoding(x) for key, encoding in encodings.items()}
    return np.array([term.output(term.shape(features[id(term.encoding)])) for term in terms]).T


def race(
    rows: TrainingRows,
    candidates: list[Candidate],
    domain: Domain,
    random: np.random.Generator,
    schemes: list[Scheme] | None = None,
) -> list[InnerFolds]:
    """Cross-validate fold by fold, dropping what falls far behind. By scheme, the finishers' trial."""
    schemes = schemes or inner_schemes(rows, random)
    splits = [_splits(scheme, rows, random) for scheme in schemes]
    predicted = np.empty((len(schemes), len(rows.y), len(candidates)))
    seen = np.zeros(predicted.shape[:2], bool)
    running, peaks = np.arange(len(candidates)), [_shared_peaks(scheme, domain) for scheme in schemes]
    terms: dict[int, dict[Candidate, Term]] = {}
    for number in range(max(map(len, splits))):
        contending = np.zeros(len(running), bool)
        for k, scheme in enumerate(schemes):
            if number < len(splits[k]):
                train, test = splits[k][number]
                training = Training(rows.x[train], rows.y[train], rows.levels, peaks[k])
                tried = [candidates[c] for c in running]
                if peaks[k] is None and not np.ptp(scheme.units[test]):
                    fitted = lone_trials(training, tried)
                else:
                    fitted = [training.fit(each, costs.TRIED_MEMBERS, random) for each in tried]
                terms[k] = dict(zip(tried, fitted, strict=True))
                predicted[k][np.ix_(test, running)] = rows.bounded(_predicted(fitted, rows.x[test]))
                seen[k, test] = True
            errors = judged_errors(predicted[k, seen[k]][:, running], rows.y[seen[k]])
            units = len(errors) if rows.layout.large else label_count(scheme.units[seen[k]])
            contending |= _in_contention(errors, units, [candidates[c] for c in running])
        running = running[contending]
    return [
        InnerFolds(
            [candidates[c] for c in running],
            np.flatnonzero(seen[k]),
            scheme.fold[seen[k]],
            label_count(scheme.units[seen[k]]),
            rows.y[seen[k]],
            predicted[k, seen[k]][:, running],
            domain.encoding(rows.x[seen[k]]),
            [terms[k][candidates[c]] for c in running],
            peaks[k],
        )
        for k, scheme in enumerate(schemes)
    ]
