"""The model of a field: an expansion of its values and one of its shape, with intervals site by site."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import stdtrit

from tundish.common import costs
from tundish.common.grouping import label_count
from tundish.data.dataset import Dataset
from tundish.data.fields import Field, scored_sites
from tundish.data.levels import levels_of
from tundish.fitting.expansions import fit_expansion, in_pieces
from tundish.fitting.levels import find_gaps, rms, stepped_inputs
from tundish.fitting.shared_process import LeftOut, RunFeatures
from tundish.fitting.unrun import thin_levels
from tundish.model.distances import squared_distances
from tundish.model.domain import Domain
from tundish.model.expansion import Expansion
from tundish.model.fields import FieldModel, at_points
from tundish.model.intervals import COVERAGE, Band, Gap, Unrun
from tundish.model.layout import Layout, TrainingRows, essential_rows
from tundish.model.likeness import FEWEST_RUN
from tundish.model.scaling import ByLevel, Encoding, fit_encoding

ROUNDING = 10  # of a value's last digits
OWN_EFFECTS = 0.5  # a catalogue's levels get those only if that leaves less than this share of the error


class FieldFit(NamedTuple):
    model: FieldModel
    held: np.ndarray  # by run, the scores of its values when it is left out
    held_moves: np.ndarray  # and of its shape
    tested: np.ndarray  # the runs whose errors are those of a new setting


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


def _with_cheaper(best: RunFeatures, levels: Sequence[Dataset], encoding: Encoding) -> RunFeatures:
    """The level is one more feature. A cheap run at the setting of a best one is left out with it."""
    features = np.vstack([encoding(level.x) for level in levels])
    ranks = np.linspace(-1, 1, len(levels)).repeat([len(level.runs) for level in levels])
    gaps = squared_distances(features[len(best.units) :], best.features)
    own = best.units.max() + 1 + np.arange(len(gaps))
    units = np.where(gaps.min(axis=1) < 1e-10, best.units[gaps.argmin(axis=1)], own)
    return RunFeatures(
        np.column_stack([features, ranks]), np.append(best.plain, 0), np.append(best.units, units)
    )


class _Attempt(NamedTuple):
    """The values under one encoding of the inputs."""

    encoding: Encoding
    choices: list[RunFeatures]
    values: Expansion
    left_out: LeftOut
    error: float


def _attempt(
    levels: Sequence[Dataset],
    by_run: Sequence[np.ndarray],
    units: np.ndarray,
    tested: np.ndarray,
    by_level: bool,
) -> _Attempt:
    x = np.vstack([level.x for level in levels])
    encoding = fit_encoding(x, levels[0].level_counts, log=True, by_level=by_level)
    plain = (encoding.floor > 0) / np.where(encoding.slope > 0, encoding.slope, np.inf)
    choices = [RunFeatures(encoding(levels[0].x), plain, units if np.ptp(units) else np.arange(len(units)))]
    choices += [_with_cheaper(choices[0], levels, encoding)] if levels[1:] else []
    values, left_out = fit_expansion(by_run, choices, tested, amplitudes=True)
    pieces = in_pieces(by_run[: len(tested)])
    squares = sum(
        ((left_out.scores @ values.shapes[:, sites] - own)[tested] ** 2).sum() for sites, own in pieces
    )
    return _Attempt(
        encoding, choices, values, left_out, float(np.sqrt(squares / tested.sum() / len(by_run[0])))
    )


def _unrun(column: int, thin: np.ndarray, count: int, share: float) -> Unrun:
    """The `count` levels that were left out leave the size of the error unsure, as in Student's law."""
    return Unrun(
        ByLevel(column, 1.0 * thin), Band(share * float(stdtrit(max(count - 1, 1), (1 + COVERAGE) / 2)))
    )


def _fitted(
    field: Field, data: Dataset, layout: Layout, domain: Domain, bounds: tuple[float, ...]
) -> FieldFit:
    levels = [level for level in levels_of(data) if level.runs]
    fields = [own for level in levels for own in level.fields if own.variable == field.variable]
    attempt = partial(_attempt, levels, [run for own in fields for run in own.by_run])
    units = layout.groups if layout.grouped and layout.groups is not None else layout.settings
    tested = ~layout.untested(essential_rows(data.x, data.level_counts, units, layout.designed))
    tested |= not tested.any()
    rows = TrainingRows(data.x, field.means, data.level_counts, layout)
    thin = thin_levels(rows)
    grades = {k: data.x[:, k].astype(int) for k in thin}

    def judged(by_level: bool) -> tuple[float, _Attempt, dict[int, float]]:
        """By its errors for a new run and, by catalogue, for a level that was never run."""
        found = attempt(units, tested, by_level)
        unrun = {
            k: attempt(grades[k], tested, by_level).error
            for k in thin
            if label_count(grades[k]) >= FEWEST_RUN
        }
        return found.error * np.prod([*unrun.values()]) / OWN_EFFECTS**by_level, found, unrun

    has_properties = any(variable.properties for variable in data.inputs)
    _, best, unrun = min(map(judged, (False, True)[: 1 + has_properties]), key=lambda each: each[0])
    moves, held_moves = [], np.empty(0)
    if field.moves:
        by_run = [run for own in fields for run in own.moves or [0 * field.moves[0]] * len(own.by_run)]
        shape, (held_moves, _) = fit_expansion(by_run, best.choices, tested, amplitudes=False)
        moves = [shape]
    widths, spreads = _profile(field, best.values.shapes, best.left_out, tested)
    least = ROUNDING * float(np.finfo(field.by_run[0].dtype).eps * np.abs(field.values).max())
    parts = best.encoding, best.values, moves, widths, least, spreads.astype(np.float32)
    model = FieldModel(
        field.variable, field.mesh, *parts, np.array(bounds, float), bool(field.samples), [], []
    )
    fit = FieldFit(model, best.left_out.scores, held_moves, tested)
    ratios = np.concatenate([*_ratios(field, fit, best.left_out.doubt)])
    # A new run is one more among those that were left out (Lee, Barber and Willett, 2023).
    level = min(COVERAGE * (1 + 1 / label_count(units[tested])), (1 + COVERAGE) / 2)
    spread = rms(spreads) or 1.0
    model = replace(
        model,
        widths=((np.quantile(ratios, level) if len(ratios) else 1.0) * widths).astype(np.float32),
        gaps=list(_gaps(model, rows, domain)),
        unrun=[
            _unrun(k, own, label_count(grades[k]), unrun.get(k, spread) / spread) for k, own in thin.items()
        ],
    )
    return fit._replace(model=model)


_FITS: WeakKeyDictionary[Field, FieldFit] = WeakKeyDictionary()  # a field's features ask for the same fit


def fit_field(
    field: Field, data: Dataset, layout: Layout, domain: Domain, bounds: tuple[float, ...]
) -> FieldFit:
    if field not in _FITS:
        _FITS[field] = _fitted(field, data, layout, domain, bounds)
    return _FITS[field]
