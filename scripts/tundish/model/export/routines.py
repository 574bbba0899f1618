"""The routines that a model is printed as. Each is recorded from the model's own methods."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tundish.data.dataset import Variable
from tundish.model.curves import CurveModel, Points
from tundish.model.distances import nearest
from tundish.model.domain import Domain, Position
from tundish.model.export.recording import Routine, record
from tundish.model.fields import FieldModel
from tundish.model.response import ResponseModel
from tundish.model.surrogate import Surrogate

STATION = "station"
DRAWN_SHAPES, DRAWN_MOVES = (
    40,
    12,
)  # the leading components of a field, and of its shape, that the panel adds up


class Printable(NamedTuple):
    """A response of any kind. Its routine takes the inputs, the results of `locate` and a station.

    It gives the value, the ends of the interval, and whether its own runs do not reach there.
    """

    variable: Variable
    along: Variable | None
    routine: Routine


def _number(response: ResponseModel, x: np.ndarray, *rest: np.ndarray) -> list[np.ndarray]:
    return [
        *response.with_interval(x, Position(*rest[:-1])),
        response.lacks(x) if response.region else np.zeros(1),
    ]


def _curve(curve: CurveModel, reach: float, x: np.ndarray, *rest: np.ndarray) -> list[np.ndarray]:
    return list(curve.with_interval(Points(x, np.zeros(1, int), rest[-1]), Position(*rest[:-1]), reach))


def locating(domain: Domain) -> Routine:
    title = "Where a setting lies among the runs. Distances count each input's range as 1."
    return record("locate", domain.locate, {"x": len(domain.low)}, title, Position._fields)


def responses_of(model: Surrogate) -> list[Printable]:
    """Curves follow the others."""
    widths = {"x": len(model.inputs)} | dict.fromkeys([*Position._fields, STATION], 0)
    widths["features"] = len(model.domain.encoding.column)
    found: list[Any] = [(each.variable, None, partial(_number, each)) for each in model.responses]
    found += [(each.variable, each.along, partial(_curve, each, model.domain.reach)) for each in model.curves]
    gives = "predicted", "low", "high", "unreached"
    return [
        Printable(variable, along, record(f"response_{k}", function, widths, variable.title, gives))
        for k, (variable, along, function) in enumerate(found, 1)
    ]


def _leading_scores(field: FieldModel, x: np.ndarray) -> list[np.ndarray]:
    parts = [(field.values, DRAWN_SHAPES), *((moves, DRAWN_MOVES) for moves in field.moves)]
    return [own.with_shapes(np.eye(len(own.shapes))[:, :most])(field.encoding(x)) for own, most in parts]


def fields_of(model: Surrogate) -> list[Routine]:
    inputs = {"x": len(model.inputs)}
    return [
        record(f"field_{k}", partial(_leading_scores, each), inputs) for k, each in enumerate(model.fields, 1)
    ]


def for_the_panel(domain: Domain) -> list[Routine]:
    """What it needs to say why a setting is flagged, and to move tied inputs together."""

    def faults(x: np.ndarray) -> list[np.ndarray]:
        points = domain.encoding(x)
        excess, fractions, ties, rare = domain.faults(x, points, nearest(points, domain.anchors))
        return [excess, fractions, rare, *ties]

    def pulled(points: np.ndarray, movable: np.ndarray) -> list[np.ndarray]:
        for tie in domain.ties:
            points = tie.pull(points, movable)[0]
        return [points]

    inputs, features = {"x": len(domain.low)}, len(domain.encoding.column)
    return [
        record("encode", lambda x: [domain.encoding(x)], inputs),
        record("faults", faults, inputs),
        record("pulled", pulled, {"points": features, "movable": features}),
    ]
