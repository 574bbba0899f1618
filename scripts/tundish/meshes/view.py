"""What is drawn of a mesh: its visible triangles, thinned to a size that a figure or a page can hold."""

from typing import NamedTuple

import numpy as np

from tundish.meshes.cells import row_labels
from tundish.meshes.interpolation import tree_of
from tundish.meshes.mesh import Mesh
from tundish.meshes.outline import Outline

CREASE = 40.0  # degrees


class View(NamedTuple):
    nodes: np.ndarray  # their numbers in the mesh
    sites: np.ndarray  # by node, the site that colours it
    triangles: np.ndarray  # of positions among those nodes


def _some(nodes: np.ndarray, count: int) -> np.ndarray:
    """They crowd where the mesh does."""
    return np.random.default_rng(0).permutation(nodes)[:count]


def view_of(mesh: Mesh, most: int) -> View:
    """Past `most` nodes, each merges with the nearest that is kept. The part's edges go first."""
    triangles, site = mesh.surface()
    nodes = np.unique(triangles) if len(triangles) else np.sort(_some(np.arange(len(mesh.nodes)), most))
    if len(nodes) > most:
        edges = np.unique(Outline(mesh).patches(CREASE)[-2].simplices)
        on_edges = _some(edges, most // 3)
        kept = np.r_[on_edges, _some(np.setdiff1d(nodes, edges), most - len(on_edges))].astype(int)
        merged = np.zeros(len(mesh.nodes), int)
        for own, among in ((nodes, kept), (edges, on_edges)):
            if len(own):
                merged[own] = among[tree_of(mesh.nodes[among]).query(mesh.nodes[own])[1]]
        triangles = merged[triangles]
        triangles = triangles[np.diff(np.sort(triangles, axis=1), axis=1).all(axis=1)]
        triangles = triangles[np.sort(np.unique(row_labels(triangles), return_index=True)[1])]
        nodes = np.unique(triangles)
    return View(nodes, site[nodes], np.searchsorted(nodes, triangles))
