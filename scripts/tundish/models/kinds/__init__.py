"""The kinds of response, by the name that a dataset gives each. A kind is one file of this folder.

A stored model predicts without numba or scipy, so a kind imports what fits it only where it is needed.
"""

from typing import Any

from tundish.dataset import CURVE, NUMBER
from tundish.models.kinds.curve import CurveKind
from tundish.models.kinds.kind import Kind
from tundish.models.kinds.number import NumberKind

KINDS: dict[str, Kind] = {NUMBER: NumberKind(), CURVE: CurveKind()}


def kind_of(model: Any) -> Kind:
    """That of one response's fitted model."""
    return next(kind for kind in KINDS.values() if type(model) is kind.model)
