"""A field, from what a function returned. Errors are worded to follow `failed at ...:`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tundish.errors import TundishError
from tundish.meshes.mesh import Snapshot, snapshot_of

CELLS = "cells"
# By the number of axes, and of a cell's nodes.
_KINDS = {
    2: {3: "triangle", 4: "quad", 6: "triangle6", 8: "quad8", 9: "quad9"},
    3: {3: "triangle", 4: "tetra", 6: "wedge", 8: "hexahedron", 10: "tetra10", 20: "hexahedron20"},
}


def _size(array: Any) -> str:
    return " × ".join(map(str, np.shape(array))) or "1"


def _points(results: Mapping[str, Any], over: Sequence[str]) -> np.ndarray:
    given = [results[name] for name in over]
    if len(over) > 1 and len({*map(np.shape, given)}) == 1:
        return np.column_stack([*map(np.ravel, given)])
    if len(over) == 1 and np.shape(given[0])[1:] in ((2,), (3,)):
        return given[0]
    wanted = "equally many" if len(over) > 1 else "n × 2 or n × 3"
    raise TundishError(
        f"it returned {' and '.join(map(_size, given))} values of {' and '.join(over)}, and not {wanted}"
    )


def _cells(given: Any, points: np.ndarray) -> dict[str, np.ndarray]:
    kinds = _KINDS[3 if points[:, 2:].any() else 2]
    if np.ndim(given) < 2:  # a count, perhaps
        return {}
    if given.shape[1] not in kinds:
        raise TundishError(f"its {CELLS} are {_size(given)}, and a row needs one of {[*kinds]} nodes")
    if given.min() < 0 or given.max() >= len(points) or (given % 1).any():
        raise TundishError(f"its {CELLS} must number the points from 0 to {len(points) - 1}")
    return {kinds[given.shape[1]]: given}


def returned_field(results: Mapping[str, Any], over: Sequence[str], name: str) -> Snapshot:
    if isinstance(values := results[name], float):
        return Snapshot.of_number(values)
    points = _points(results, over)
    cells = _cells(results.get(CELLS), points)
    on_cells = bool(cells) and values.shape == (len(results[CELLS]),) != (len(points),)
    if not (
        on_cells
        or values.shape == (len(points),)
        or (len(over) > 1 and values.shape == results[over[0]].shape)
    ):
        raise TundishError(
            f"it returned {_size(values)} values of {name} for {len(points)} points. A field has one for each"
        )
    try:
        return snapshot_of(points, cells, values.ravel(), on_cells)
    except TundishError as error:
        raise TundishError(f"it returned a field {name}, and {str(error).rstrip('.')}") from None
