"""A field's feature, read off the predicted field. It competes with the model of the feature as one number.

A peak that jumps from one place to another has a kink, and its place a step. The field is smooth at both.
"""

from dataclasses import replace

import numpy as np

from tundish.common import costs
from tundish.common.grouping import label_count
from tundish.data.features import Feature
from tundish.data.field_features import ABOVE, BELOW
from tundish.data.fields import Field
from tundish.fitting.field_fitting import FieldFit
from tundish.fitting.recommended import Recommended
from tundish.meshes.mesh import AXES
from tundish.model.domain import Domain
from tundish.model.expansion import FieldReading
from tundish.model.fields import FieldModel
from tundish.model.intervals import HeldOutRows, Signs, fit_band
from tundish.model.response import Link
from tundish.model.scaling import Output
from tundish.model.terms import Term

READ_OFF = ("max", "min", "argmax", "argmin", ABOVE, BELOW)


def is_read_off(feature: Feature) -> bool:
    """A mean, or a value at a place, is as smooth as the field."""
    return feature.kind.partition("_")[0] in READ_OFF


def _peak_sites(model: FieldModel, field: Field, sign: int, domain: Domain) -> np.ndarray:
    """Where the peak lies in some run, or at some setting."""
    peaks = [(sign * own).argmax() for own in field.by_run]
    for scores in np.array_split(sign * model.scores(domain.typical_points()), 16):
        peaks += [*(scores.astype(np.float32) @ model.values.shapes).argmax(axis=1)]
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


def with_field_as_rival(
    direct: Recommended,
    link: Link,
    feature: Feature,
    fit: FieldFit,
    field: Field,
    domain: Domain,
    settings: np.ndarray,
) -> Recommended:
    """Whichever errs less on the runs that both left out. For a place, a miss counts by its size and not by
    its square, or the best guess would lie between two hot spots, where none is."""
    reading, values, places = _reading(feature, fit, field, domain)
    rows, actual, is_place = direct.tested, direct.held.actual, len(reading.places) > 0
    if link == Link.LOG and (is_place or len(reading.level)):
        return direct
    reading = replace(reading, log=link == Link.LOG)
    held, scale, centre = reading.read(values, places)[rows], 1.0, 0.0
    if not (is_place or len(reading.level)):  # a peak between two sites is a little higher than either
        scale = -1.0 if feature.kind == "min" and not reading.log else 1.0
        if reading.log:
            centre = float(np.median(actual - held))
        elif (actual * scale * held > 0).all():
            scale *= float(np.median(actual / (scale * held)))
        held = scale * held + centre
    power = 1 if is_place else 2
    if np.mean(np.abs(held - actual) ** power) >= np.mean(direct.held.errors**power):
        return direct
    output, name = Output(False, scale, centre, 0.0), field.variable.name
    terms = [Term(f"read off the predicted field {name}", 1.0, fit.model.encoding, reading, output)]
    rival = direct.held.signs.predicted
    if is_place:  # the doubt is whether another site comes close to the peak
        peaks = np.array([np.abs(own).max() for own in field.by_run])
        softness = float(np.median(np.abs(np.abs(values).max(axis=1) / peaks.clip(1e-300) - 1))) + 1e-6
        soft = replace(reading, softness=softness)
        terms, rival = (
            [*terms, replace(terms[0], shape=soft, weight=0.0, voice=1.0)],
            soft.read(values, places)[rows],
        )
    else:
        terms += [replace(term, weight=0.0, voice=term.weight) for term in direct.terms if term.weight]
    evidence = HeldOutRows(
        actual, Signs(held, np.abs(rival - held), direct.held.signs.features), label_count(settings[rows])
    )
    band = fit_band(evidence)
    interval = replace(direct.interval, row=band, group=band, by_level=0 * direct.interval.by_level)
    return Recommended(terms, interval, evidence, rows)
