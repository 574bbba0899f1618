"""The model of a field: principal components of the runs, and processes that share a kernel for their scores.

The scores are taken as they are, and as an amplitude times a pattern. Runs that are left out weigh the two,
and size the intervals site by site.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tundish.common import costs, tuned
from tundish.common.grouping import label_count
from tundish.data.dataset import Dataset
from tundish.data.fields import Field, scored_sites
from tundish.data.levels import levels_of
from tundish.fitting.levels import find_gaps, rms, stepped_inputs
from tundish.fitting.shared_process import LeftOut, Runs, fit_shared
from tundish.model.distances import squared_distances
from tundish.model.domain import Domain
from tundish.model.expansion import Expansion, Treated
from tundish.model.fields import FieldModel, at_points
from tundish.model.intervals import Gap, covering
from tundish.model.layout import Layout, TrainingRows, essential_rows
from tundish.model.scaling import Encoding, fit_encoding

AT_ONCE = 2**21  # values of all runs together
ROUNDING = 1e-6  # of the largest value: runs are kept in single precision


class FieldFit(NamedTuple):
    model: FieldModel
    held: np.ndarray  # by run, the scores of its values when it is left out
    held_moves: np.ndarray  # and of its shape
    tested: np.ndarray  # the runs whose errors are those of a new setting


def in_pieces(by_run: Sequence[np.ndarray]) -> Iterator[tuple[slice, np.ndarray]]:
    """Run by place, for some places at a time."""
    step = AT_ONCE // len(by_run) + 1
    for places in (slice(start, start + step) for start in range(0, by_run[0].size, step)):
        yield places, np.array([own.reshape(-1)[places] for own in by_run], float)


class _Components(NamedTuple):
    """The mean comes first, with a score of 1 in every run. The others have a mean square of 1."""

    scores: np.ndarray  # run, component
    mixes: np.ndarray  # component, run: each shape as a sum of the runs
    metric: np.ndarray  # scores times this are lengths, in the unit of a root mean square

    @classmethod
    def of(cls, by_run: Sequence[np.ndarray]) -> "_Components":
        count = len(by_run)
        products = np.zeros((count + 1, count + 1))
        for _, values in in_pieces(by_run):
            rows = np.vstack([mean := values.mean(axis=0), values - mean])
            products += rows @ rows.T / by_run[0].size
        squares, vectors = (own[..., ::-1] for own in np.linalg.eigh(products[1:, 1:]))
        real = squares > max(1e-14 * squares[0], count * 1e-15 * products[0, 0])
        sizes, vectors = np.sqrt(squares[real]), vectors[:, real]
        vectors = (vectors - vectors.mean(axis=0)) * np.sign(
            vectors[np.abs(vectors).argmax(axis=0), np.arange(len(sizes))]
        )
        shared = products[0, 1:] @ vectors / sizes  # of the mean with each other shape
        metric = np.eye(len(sizes) + 1)
        metric[0] = np.r_[
            np.sqrt(max(products[0, 0] - shared @ shared, 1e-12 * products[0, 0], 1e-200)), shared
        ]
        mixes = np.vstack([np.full(count, 1 / count), (vectors / sizes).T])
        return cls(np.column_stack([np.ones(count), vectors * sizes]), mixes, metric)


def _treatments(runs: Runs, lengths: np.ndarray, amplitudes: bool) -> Iterator[tuple[Treated, LeftOut]]:
    pattern, left_out = fit_shared(runs, lengths)
    yield Treated(1.0, pattern, []), left_out
    if (
        amplitudes
        and (sizes := np.linalg.norm(lengths, axis=1, keepdims=True)).min() > ROUNDING * sizes.max()
    ):
        (pattern, own), (amplitude, logs) = fit_shared(runs, lengths / sizes), fit_shared(runs, np.log(sizes))
        factor = np.exp(logs.scores)
        yield (
            Treated(1.0, pattern, [amplitude]),
            LeftOut(factor * own.scores, factor[:, 0] * np.hypot(own.doubt, logs.doubt)),
        )


def _expansion(
    by_run: Sequence[np.ndarray], choices: Sequence[Runs], tested: np.ndarray, amplitudes: bool
) -> tuple[Expansion, LeftOut]:
    """Each of the `choices` is of the first so many runs, and the last is of all."""
    components = _Components.of(by_run)
    lengths, count = components.scores @ components.metric, len(tested)
    found = [each for runs in choices for each in _treatments(runs, lengths[: len(runs.units)], amplitudes)]
    errors = np.array(
        [((own.scores[:count] - lengths[:count])[tested] ** 2).sum() + 1e-300 for _, own in found]
    )
    weights = (errors.min() / errors) ** tuned.FIELD_PREFERENCE
    weights = np.where(weights < costs.LEAST_WEIGHT, 0, weights)
    weights /= weights.sum()
    # So many components that the rest is small beside the error.
    tails = (components.scores[:, ::-1] ** 2).mean(axis=0).cumsum()[::-1]
    kept = 1 + min(
        int((tails[1:] > tuned.MINOR_COMPONENT**2 * errors.min() / tested.sum()).sum()), costs.MOST_SHAPES
    )
    back, shapes = np.linalg.inv(components.metric)[:, :kept], np.empty((kept, by_run[0].size), np.float32)
    for places, values in in_pieces(by_run):
        shapes[:, places] = components.mixes[:kept] @ values
    members, held, doubt = [], np.zeros((count, kept)), np.zeros(count)
    for weight, (member, own) in zip(weights, found, strict=True):
        if weight:
            pattern = replace(
                member.pattern.times(back), size=member.pattern.size, whitener=member.pattern.whitener
            )
            members.append(replace(member, weight=float(weight), pattern=pattern))
            held, doubt = held + weight * own.scores[:count] @ back, doubt + weight * own.doubt[:count]
    return Expansion(members, shapes), LeftOut(held, doubt + 1e-300)


def _profile(
    field: Field, shapes: np.ndarray, left_out: LeftOut, tested: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By site: the mean size of an error over its run's doubt, and the runs' standard deviation."""
    sizes, spreads = np.empty((2, shapes.shape[1]))
    for places, values in in_pieces(field.by_run):
        errors = left_out.scores[tested] @ shapes[:, places] - values[tested]
        sizes[places], spreads[places] = (
            np.abs(errors / left_out.doubt[tested, None]).mean(axis=0),
            values.std(axis=0),
        )
    return sizes, spreads


def _ratios(field: Field, fit: FieldFit, doubt: np.ndarray) -> Iterator[np.ndarray]:
    """Of some runs' errors to their widths. A run's own error has no part in its width."""
    model, rows = fit.model, np.flatnonzero(fit.tested)
    for run in rows[:: len(rows) // costs.CALIBRATING_RUNS + 1]:
        predicted, mesh = fit.held[run] @ model.values.shapes, field.mesh
        own = np.abs(predicted - field.by_run[run]) / doubt[run]
        widths = doubt[run] * (len(rows) * model.widths - own).clip(0) / max(len(rows) - 1, 1)
        if field.samples:
            at, actual = field.samples[run][:, :-1], field.samples[run][:, -1]
            for moves in model.moves:
                mesh = mesh.moved_to(
                    mesh.nodes + (fit.held_moves[run] @ moves.shapes).reshape(mesh.nodes.shape)
                )
        else:
            actual = field.by_run[run][at := scored_sites(len(own), str(run))]
        predicted, widths = at_points(mesh, at, predicted, widths)
        varies = widths > model.least_width
        yield np.abs(predicted - actual)[varies] / widths[varies]


def _gaps(model: FieldModel, rows: TrainingRows, domain: Domain) -> Iterator[Gap]:
    """From lines through some runs, at each of the usual sites."""
    sites = model.usual_sites
    values, spread = model(rows.x, sites), rms(model.spreads[sites]) or 1.0
    for gap in find_gaps(lambda x: model(x, sites).T, rows.x, stepped_inputs(rows, domain)):
        size = rms(np.maximum(values, gap.floor) ** gap.power)
        yield replace(gap, power=0.0, floor=1.0, widths=gap.widths * size / spread)


def _with_cheaper(best: Runs, levels: Sequence[Dataset], encoding: Encoding) -> Runs:
    """The level is one more feature. A cheap run at the setting of a best one is left out with it."""
    features = np.vstack([encoding(level.x) for level in levels])
    ranks = np.linspace(-1, 1, len(levels)).repeat([len(level.runs) for level in levels])
    gaps = squared_distances(features[len(best.units) :], best.features)
    own = best.units.max() + 1 + np.arange(len(gaps))
    units = np.where(gaps.min(axis=1) < 1e-10, best.units[gaps.argmin(axis=1)], own)
    return Runs(np.column_stack([features, ranks]), np.append(best.plain, 0), np.append(best.units, units))


def _fitted(
    field: Field, data: Dataset, layout: Layout, domain: Domain, bounds: tuple[float, ...]
) -> FieldFit:
    levels = [level for level in levels_of(data) if level.runs]
    fields = [own for level in levels for own in level.fields if own.variable == field.variable]
    encoding = fit_encoding(np.vstack([level.x for level in levels]), data.level_counts, log=True)
    units = layout.groups if layout.grouped and layout.groups is not None else layout.settings
    tested = ~layout.untested(essential_rows(data.x, data.level_counts, units, layout.designed))
    tested |= not tested.any()
    plain = np.divide(
        1, encoding.slope, out=np.zeros(len(encoding.slope)), where=encoding.floor * encoding.slope > 0
    )
    choices = [Runs(encoding(data.x), plain, units if np.ptp(units) else np.arange(len(units)))]
    choices += [_with_cheaper(choices[0], levels, encoding)] if levels[1:] else []
    values, left_out = _expansion([run for own in fields for run in own.by_run], choices, tested, True)
    moves, held_moves = None, left_out
    if field.moves:
        still = [0 * field.moves[0]]
        by_run = [run for own in fields for run in own.moves or still * len(own.by_run)]
        moves, held_moves = _expansion(by_run, choices, tested, amplitudes=False)
    widths, spreads = _profile(field, values.shapes, left_out, tested)
    least = ROUNDING * float(np.abs(field.values).max())
    parts = (
        encoding,
        values,
        [moves] if moves else [],
        widths,
        least,
        spreads.astype(np.float32),
        np.array(bounds, float),
    )
    fit = FieldFit(
        FieldModel(field.variable, field.mesh, *parts, bool(field.samples), []),
        left_out.scores,
        held_moves.scores,
        tested,
    )
    ratios = np.concatenate([*_ratios(field, fit, left_out.doubt)])
    scale = covering(ratios, 3 * label_count(units[tested])) if len(ratios) else 1.0
    gaps = list(_gaps(fit.model, TrainingRows(data.x, field.means, data.level_counts, layout), domain))
    return fit._replace(model=replace(fit.model, widths=(scale * widths).astype(np.float32), gaps=gaps))


_FITS: WeakKeyDictionary[Field, FieldFit] = WeakKeyDictionary()  # a field's features ask for the same fit


def fit_field(
    field: Field, data: Dataset, layout: Layout, domain: Domain, bounds: tuple[float, ...]
) -> FieldFit:
    if field not in _FITS:
        _FITS[field] = _fitted(field, data, layout, domain, bounds)
    return _FITS[field]
