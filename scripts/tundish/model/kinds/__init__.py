"""The kinds of response, by the name that a dataset gives each. A kind is one file of this folder.

A stored model predicts without numba or scipy, so a kind imports what fits it only where it is needed.
"""

from typing import Any

from tundish.data.dataset import CURVE, NUMBER, OUTCOME
from tundish.data.fields import FIELD
from tundish.model.kinds.curve import CurveKind
from tundish.model.kinds.field import FieldKind
from tundish.model.kinds.kind import Kind
from tundish.model.kinds.number import NumberKind
from tundish.model.kinds.outcome import OutcomeKind

KINDS: dict[str, Kind] = {
    NUMBER: NumberKind(),
    OUTCOME: OutcomeKind(),
    CURVE: CurveKind(),
    FIELD: FieldKind(),
}


def kind_of(model: Any) -> Kind:
    """That of one response's fitted model."""
    return next(kind for kind in KINDS.values() if kind.owns(model))
