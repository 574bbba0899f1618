"""Fields on a part: held out against the truth, what the inputs do where, and the hot spots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from tundish.data.dataset import Variable
from tundish.plots.style import panels, wrapped

Arrays = Mapping[str, np.ndarray]  # one field's part of `FieldViews`
TURN, TILT = 0.6, 0.5  # radians, from looking straight at a solid's widest side


def camera(nodes: np.ndarray, spot: np.ndarray) -> np.ndarray:
    """Rows for right, up and near. A solid is seen at a slant, from the side that a `spot` on it faces."""
    if nodes.shape[1] == 2:
        return np.eye(3, 2)
    thinnest = 2 - int(np.ptp(nodes, axis=0)[::-1].argmin())
    axes = np.eye(3)[[[1, 2, 0], [0, 2, 1], [0, 1, 2]][thinnest]]
    around = nodes[np.argsort(((nodes - spot) ** 2).sum(axis=1))[: len(nodes) // 4 + 1]]
    outward = axes @ (spot - around.mean(axis=0))
    side = np.where(outward < -0.5 * np.abs(outward).max(), -1, 1)
    near = (side * [np.sin(TURN) * np.cos(TILT), np.sin(TILT), np.cos(TURN) * np.cos(TILT)]) @ axes
    right = np.cross(axes[1], near)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(near, right), near])


class _Painter:
    def __init__(self, view: Arrays) -> None:
        self.triangles, self.is_solid = view["triangles"], view["nodes"].shape[1] == 3
        self.camera = camera(view["nodes"], np.median(view["spots"], axis=0))
        wide, high, _ = np.ptp(view["nodes"] @ self.camera.T, axis=0)
        self.aspect = float(np.clip(high / (wide or 1.0), 0.3, 1.1))

    def paint(self, ax: Axes, nodes: np.ndarray, values: np.ndarray, **colours: Any) -> None:
        x, y, near = self.camera @ nodes.T
        if len(self.triangles):
            from_afar = self.triangles[np.argsort(near[self.triangles].sum(axis=1), kind="stable")]
            ax.tripcolor(
                Triangulation(x, y, from_afar), values, shading="gouraud", rasterized=True, **colours
            )
        else:
            ax.scatter(x, y, 6, values, rasterized=True, **colours)
        ax.set_aspect("equal", "datalim")
        ax.grid(False)
        ax.tick_params(labelsize=7)
        if self.is_solid:
            ax.set_axis_off()


def _key(figure: Figure, axes: Sequence[Axes], label: str, **colours: Any) -> None:
    figure.colorbar(ScalarMappable(**colours), ax=axes, label=wrapped(label, 26), shrink=0.9, aspect=14)


def held_out_fields(view: Arrays, titles: Sequence[str], response: Variable) -> Figure:
    """A column for each run."""
    painter = _Painter(view)
    figure, axes = panels(3 * len(titles), len(titles), (4.4, 0.55 + 2.9 * painter.aspect))
    for k, title in enumerate(titles):
        top, middle, bottom = axes[k :: len(titles)]
        nodes, shape, actual, predicted = (
            view[f"held_{key}"][k] for key in ("nodes", "predicted_nodes", "actual", "predicted")
        )
        both, errors = np.r_[actual, predicted], actual - predicted
        colours = {"norm": Normalize(both.min(), both.max()), "cmap": "viridis"}
        signed = {"norm": Normalize(-(most := np.abs(errors).max() or 1.0), most), "cmap": "coolwarm"}
        painter.paint(top, nodes, actual, **colours)
        painter.paint(middle, shape, predicted, **colours)
        painter.paint(bottom, nodes, errors, **signed)
        for ax, text in (
            (top, title),
            (middle, "Predicted without this run"),
            (bottom, "Actual − predicted"),
        ):
            ax.set_title(text)
            _key(figure, [ax], response.title, **signed if ax is bottom else colours)
    return figure


def effect_maps(view: Arrays, effects: Mapping[Variable, np.ndarray], response: Variable) -> Figure:
    painter = _Painter(view)
    columns = 2 if painter.aspect < 0.6 or len(effects) == 4 else 3
    figure, axes = panels(len(effects), columns, (8.8 / columns, 0.55 + 6 / columns * painter.aspect))
    colours = {"norm": Normalize(0, max(own.max() for own in effects.values()) or 1.0), "cmap": "magma_r"}
    for ax, (variable, values) in zip(axes, effects.items(), strict=True):
        painter.paint(ax, view["nodes"], values, **colours)
        ax.set_title(wrapped(variable.title))
    _key(figure, axes, f"Standard deviation of {response.title}", **colours)
    return figure


def hot_spots(view: Arrays, response: Variable) -> Figure:
    painter = _Painter(view)
    figure, (ax,) = panels(1, 1, (6.4, 0.5 + 4.2 * painter.aspect))
    low, high = view["mean"].min(), view["mean"].max()
    painter.paint(
        ax, view["nodes"], view["mean"], cmap="Greys", vmin=low - (high - low) / 3, vmax=2 * high - low
    )
    order = np.argsort(view["sign"] * view["peaks"], kind="stable")
    spots, place, counts = np.unique(view["spots"][order], axis=0, return_inverse=True, return_counts=True)
    x, y, _ = painter.camera @ spots[place.ravel()].T
    drawn = ax.scatter(
        x,
        y,
        16 + 14 * np.sqrt(counts[place.ravel()]),
        view["peaks"][order],
        cmap="plasma",
        edgecolors="black",
        linewidths=0.4,
    )
    figure.colorbar(drawn, ax=ax, label=wrapped(response.title, 26), shrink=0.9, aspect=14)
    return figure
