"""A field's feature, read off the predicted field. It competes with the model of the feature as one number.

A peak that jumps from one place to another has a kink, and its place a step. The field is smooth at both.
"""

from dataclasses import replace

import numpy as np

from tundish.common import costs
from tundish.data.features import Feature
from tundish.data.field_features import ABOVE, BELOW
from tundish.data.fields import Field
from tundish.fitting.blending import blend_weights
from tundish.fitting.field_fitting import FieldFit
from tundish.fitting.inner import judged_errors
from tundish.fitting.recommended import Recommended
from tundish.fitting.surface import is_surface
from tundish.meshes.interpolation import tree_of
from tundish.meshes.mesh import AXES
from tundish.model.domain import Domain
from tundish.model.expansion import FieldReading
from tundish.model.fields import FieldModel
from tundish.model.intervals import COVERAGE, HALF_WIDTH, Band, HeldOutRows, Signs, fit_band
from tundish.model.response import Link
from tundish.model.scaling import Output
from tundish.model.terms import Term, leashed_mean

READ_OFF = ("max", "min", "argmax", "argmin", ABOVE, BELOW)


def is_read_off(feature: Feature) -> bool:
    """A mean, or a value at a place, is as smooth as the field."""
    return feature.kind.partition("_")[0] in READ_OFF


def _peak_sites(model: FieldModel, field: Field, sign: int, domain: Domain) -> np.ndarray:
    """Where the peak lies in some run, or at some setting."""
    peaks = [(sign * own).argmax() for own in field.by_run]
    for scores in np.array_split(sign * model.scores(domain.typical_points()), 16):
        peaks += [*(scores.astype(model.values.shapes.dtype) @ model.values.shapes).argmax(axis=1)]
    sites, counts = np.unique(peaks, return_counts=True)
    return np.sort(sites[np.argsort(-counts, kind="stable")[: costs.READ_SITES]])


def _reading(
    feature: Feature, fit: FieldFit, field: Field, domain: Domain
) -> tuple[FieldReading, np.ndarray, np.ndarray]:
    """With each run's values and places at its sites, as predicted without that run."""
    model, (kind, _, axis), none = fit.model, feature.kind.partition("_"), np.empty(0)
    sign = -1 if kind in ("min", "argmin", BELOW) else 1
    if is_share := kind in (ABOVE, BELOW):
        even = (np.arange(costs.READ_SITES) + 0.5) / costs.READ_SITES
        sites = np.searchsorted(model.mesh.shares().cumsum(), even)
    else:
        sites = _peak_sites(model, field, sign, domain)
    shapes, places, moves, held_places = sign * model.values.shapes[:, sites], none, [], none
    if axis:
        mesh, k = model.mesh, AXES.index(axis)
        places = held_places = mesh.sites[sites, k]
        for own in model.moves:
            along = np.array(
                [mesh.moved_to(shape.reshape(mesh.nodes.shape)).sites[sites, k] for shape in own.shapes]
            )
            moves, held_places = [own.with_shapes(along)], places + fit.held_moves @ along
    level = np.array([sign * feature.number] * is_share)
    return (
        FieldReading(model.values.with_shapes(shapes), level, places, moves),
        fit.held @ shapes,
        held_places,
    )


def _corrected(feature: Feature, reading: FieldReading, held: np.ndarray, actual: np.ndarray) -> Output:
    """A peak between two sites is a little higher than either."""
    if len(reading.places) or len(reading.level):
        return Output(False, 1.0, 0.0, 0.0)
    if reading.log:
        return Output(False, 1.0, float(np.median(actual - held)), 0.0)
    sign = -1.0 if feature.kind == "min" else 1.0
    return Output(
        False, float(np.median(actual / held)) if (sign * actual * held > 0).all() else sign, 0.0, 0.0
    )


def _softened(reading: FieldReading, values: np.ndarray, field: Field) -> FieldReading:
    """By the usual error of the peak. It then tells how far off the sites lie that come so close."""
    peaks = np.array([np.abs(own).max() for own in field.by_run]).clip(1e-300)
    return replace(reading, softness=float(np.median(np.abs(np.abs(values).max(axis=1) / peaks - 1))) + 1e-6)


def _band_of_place(held: HeldOutRows, field: Field, feature: Feature) -> Band:
    """A few runs seldom show a jump, so they may only widen what the rival sites and their spacing imply."""
    sites, sign = field.mesh.sites, -1 if feature.kind.startswith("argmin") else 1
    peaks = sites[[(sign * own).argmax() for own in field.by_run]]
    band = Band(float(tree_of(sites).query(peaks, [2])[0].mean()) / 2 + 1e-300, disagreement=HALF_WIDTH)
    return band.times(max(np.quantile(held.errors / band(held.signs), COVERAGE), 1.0))


def with_field_as_rival(
    direct: Recommended, link: Link, feature: Feature, fit: FieldFit, field: Field, domain: Domain
) -> Recommended:
    """The two are blended by their errors on the runs that both left out. For a place, the better one stands
    alone, since a blend would lie between two hot spots, where none is."""
    reading, values, places = _reading(feature, fit, field, domain)
    rows, (actual, signs, units), is_place = direct.tested, direct.held, len(reading.places) > 0
    if link == Link.LOG and is_place:
        return direct
    if (direct.interval.gaps or direct.interval.design_error or is_surface(direct.terms)) and not is_place:
        return direct  # the runs of a grid or an array cannot judge the two between its levels
    reading = replace(reading, log=link == Link.LOG)
    output = _corrected(feature, reading, read := reading.read(values, places)[rows], actual)
    members = np.column_stack([output(read), signs.predicted])
    errors = members - actual[:, None] if is_place else judged_errors(members, actual)
    ours, theirs = np.eye(2)[np.abs(errors).mean(axis=0).argmin()] if is_place else blend_weights([errors])
    description, leash = f"read off the predicted field {field.variable.name}", direct.terms[0].leash
    term = Term(description, float(ours), fit.model.encoding, reading, output, leash=leash)
    held = leashed_mean(members, np.array([ours, theirs]), leash or np.inf)
    if is_place and ours:
        soft = _softened(reading, values, field)
        terms = [term, replace(term, shape=soft, weight=0.0, voice=1.0)]
        disagreement = np.abs(soft.read(values, places)[rows] - held)
    else:
        terms = [replace(own, weight=float(theirs * own.weight), voice=own.voice / 2) for own in direct.terms]
        terms = [replace(term, voice=0.5), *terms]
        disagreement = np.sqrt((((members - held[:, None]) ** 2).sum(axis=1) + signs.disagreement**2) / 2)
    evidence = HeldOutRows(actual, Signs(held, disagreement, signs.features), units)
    band = _band_of_place(evidence, field, feature) if is_place and ours else fit_band(evidence)
    interval = replace(direct.interval, row=band, group=band, by_level=0 * direct.interval.by_level)
    return Recommended(terms, interval, evidence, rows)
