"""What the panel needs to draw a model's fields: a thinned mesh, and the leading shapes on it."""

import base64
from typing import Any

import numpy as np
from matplotlib import colormaps

from tundish.meshes.view import view_of
from tundish.model.export.routines import DRAWN_MOVES, DRAWN_SHAPES
from tundish.model.fields import FieldModel
from tundish.model.storage import as_plain
from tundish.model.surrogate import Surrogate
from tundish.plots.fields import camera

PAGE_NODES, FIELD_NODES = 16_000, 8_000  # of all fields together, and of one
FRAMED = 64  # settings, whose shapes and values settle the picture's frame and its fixed colours


def _packed(array: np.ndarray, kind: str = "<f4") -> str:
    return "base64," + base64.b64encode(np.ascontiguousarray(array, kind).tobytes()).decode()


def _drawn(field: FieldModel, x: np.ndarray, most: int) -> dict[str, Any]:
    view, axes = view_of(field.mesh, most), len(field.mesh.axes)
    nodes, values = field.mesh.nodes[view.nodes], field(x, view.sites)
    moves = [
        own.shapes[:DRAWN_MOVES].reshape(-1, len(field.mesh.nodes), axes)[:, view.nodes]
        for own in field.moves
    ]
    shapes = nodes[None] + sum(
        np.tensordot(own.scores(field.encoding(x))[:, :DRAWN_MOVES], each, 1)
        for own, each in zip(field.moves, moves, strict=True)
    )
    low, high = shapes.min(axis=(0, 1)), shapes.max(axis=(0, 1))
    return {
        "variable": as_plain(field.variable),
        "axes": axes,
        "camera": np.pad(
            camera(nodes, nodes[np.abs(values).mean(axis=0).argmax()]), [(0, 0), (0, 3 - axes)]
        ).tolist(),
        "centre": ((low + high) / 2).tolist(),
        "sides": (high - low).tolist(),
        "range": [values.min(), values.max()],
        "bounds": field.bounds.tolist(),
        "nodes": _packed(nodes - (low + high) / 2),
        "triangles": _packed(view.triangles, "<u2"),
        "shapes": _packed(field.values.shapes[:DRAWN_SHAPES, view.sites]),
        "moves": _packed(np.array(moves)),
    }


def field_data(model: Surrogate) -> dict[str, Any]:
    x, most = model.domain.typical_points()[:FRAMED], min(PAGE_NODES // len(model.fields), FIELD_NODES)
    colours = colormaps["viridis"](np.arange(256), bytes=True)[:, :3].tolist()
    return {"colours": colours, "fields": [_drawn(field, x, most) for field in model.fields]}
