"""Cells, outlines, interpolation and morphing, against exact geometry."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from field_problems import plate_mesh
from parts import bracket_mesh
from tundish.meshes.bare_points import guesses
from tundish.meshes.cells import simplex_sizes
from tundish.meshes.common_mesh import CommonMesh, OtherTopology
from tundish.meshes.interpolation import stencils
from tundish.meshes.mesh import Mesh, Snapshot
from tundish.meshes.outline import Outline, Topology
from tundish.meshes.view import view_of

CUBE = np.array([(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], float)
CORNERS = {"hexahedron": range(8), "wedge": (0, 1, 3, 4, 5, 7), "tetra": (0, 1, 3, 4), "pyramid": range(5)}
# From VTK's documentation of its quadratic cells.
MIDDLES = {
    "hexahedron": [
        (0, 1),
        (1, 2),
        (2, 3),
        (3, 0),
        (4, 5),
        (5, 6),
        (6, 7),
        (7, 4),
        (0, 4),
        (1, 5),
        (2, 6),
        (3, 7),
    ],
    "wedge": [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (0, 3), (1, 4), (2, 5)],
    "tetra": [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)],
    "pyramid": [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4), (2, 4), (3, 4)],
}


def plate(radius=1.0, centre=0.0, rings=10, spokes=48):
    points, cells = plate_mesh(radius, centre, rings, spokes)
    return Mesh(points, {"quad": cells})


def bricks(kept):
    """Of the cells of a grid that are true."""
    number = np.arange(np.prod(np.add(kept.shape, 1))).reshape(np.add(kept.shape, 1))
    cells = [[number[tuple(at + corner)] for corner in CUBE.astype(int)] for at in np.argwhere(kept)]
    return Mesh(np.argwhere(number >= 0).astype(float), {"hexahedron": np.array(cells)})


@pytest.mark.parametrize("quadratic", [False, True])
@pytest.mark.parametrize("kind", CORNERS)
def test_a_solid_cell_has_the_surface_of_its_hull(kind, quadratic):
    nodes = CUBE[list(CORNERS[kind])] * [2, 3, 5]
    hull = ConvexHull(nodes)
    nodes = np.vstack([nodes, nodes[MIDDLES[kind]].mean(axis=1)]) if quadratic else nodes
    mesh = Mesh(nodes, {kind + str(len(nodes)) * quadratic: np.arange(len(nodes))[None]})
    assert simplex_sizes(nodes[mesh.surface()[0]]).sum() == pytest.approx(hull.area)
    assert Outline(mesh).topology == Topology(3, 1, 0, 0)


def test_shares_are_of_the_area_and_not_of_the_nodes():
    mesh = plate(rings=30, spokes=160)
    near = np.linalg.norm(mesh.nodes, axis=1) < 3
    assert near.mean() > 0.55 and mesh.shares() @ near == pytest.approx(8 * np.pi / (80 - np.pi), rel=0.02)


def test_pieces_holes_and_cavities_are_counted():
    tunnel, cavity, two = (np.ones((3, 3, 3), bool) for _ in range(3))
    tunnel[1, 1], cavity[1, 1, 1], two[1] = False, False, False
    found = [Outline(mesh).topology for mesh in (plate(), *map(bricks, (tunnel, cavity, two)))]
    assert found == [(2, 1, 1, 0), (3, 1, 1, 0), (3, 1, 0, 1), (3, 2, 0, 0)]


@pytest.mark.parametrize("axes", [2, 3])
def test_interpolation_is_exact_for_a_plane_and_passes_through_the_sites(axes):
    random = np.random.default_rng(0)
    sites, places, slope = (
        random.random((3000, axes)),
        random.uniform(0.2, 0.8, (200, axes)),
        np.arange(1.0, axes + 1),
    )
    assert np.median(np.abs(stencils(Mesh(sites), places)(sites @ slope) - places @ slope)) < 1e-8
    values = random.normal(size=len(sites))
    assert stencils(Mesh(sites), sites[:50])(values) == pytest.approx(values[:50], abs=1e-4)


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(("radius", "centre"), [(0.6, -2.5), (2.0, 1.5), (1.0, 0.0)])
def test_a_hole_is_laid_on_the_hole_and_corners_on_corners(radius, centre, bare):
    ours, theirs = plate(rings=14, spokes=64), plate(radius, centre, 17, 80)
    common = CommonMesh(Mesh(ours.nodes) if bare else ours)
    smooth = np.sin(theirs.nodes[:, 0] / 2) * theirs.nodes[:, 1]
    nodes, values = common.mapped(Snapshot(Mesh(theirs.nodes) if bare else theirs, smooth))
    assert nodes[:64] == pytest.approx((ours.nodes[:64] * radius + [centre, 0]), abs=0.02 * radius)
    assert nodes[-64::16] == pytest.approx(ours.nodes[-64::16], abs=1e-6)
    assert np.abs(nodes[-64:] / [5, 4]).max(axis=1) == pytest.approx(1, abs=1e-6)
    assert values == pytest.approx(np.sin(nodes[:, 0] / 2) * nodes[:, 1], abs=0.05)
    edges = nodes[ours.cells["quad"][:, [1, 3]]] - nodes[ours.cells["quad"][:, :1]]
    assert (np.linalg.det(edges) > 0).all()


def test_a_solid_keeps_its_bore_and_its_fillet():
    ours, theirs = (
        Mesh(n, {"tetra10": c})
        for n, c in (bracket_mesh(10, 8, 80, 6, 40, 9), bracket_mesh(7, 12, 95, 8, 32, 9))
    )
    nodes, _ = CommonMesh(ours).mapped(Snapshot(theirs, theirs.nodes[:, 0]))
    on_bore = np.isclose(np.hypot(ours.nodes[:, 0] - 62, ours.nodes[:, 2] - 20), 6)
    assert on_bore.sum() > 50
    assert np.hypot(nodes[on_bore, 0] - 77, nodes[on_bore, 2] - 16) == pytest.approx(8, abs=0.1)
    corner = 18 - 8 / np.sqrt(2)
    in_fillet = np.isclose(np.hypot(*(ours.nodes[:, :2] - 18).T), 8) & (ours.nodes[:, :2] < corner + 2).all(
        axis=1
    )
    assert in_fillet.any() and np.hypot(*(nodes[in_fillet, :2] - 19).T) == pytest.approx(12, abs=0.1)


def test_another_topology_is_named():
    whole = Mesh(np.array([(x, y) for x in np.linspace(-5, 5, 21) for y in np.linspace(-4, 4, 17)]))
    with pytest.raises(OtherTopology, match="1 piece with no hole"):
        CommonMesh(plate()).mapped(Snapshot(whole, whole.nodes[:, 0]))


def test_points_of_long_thin_cells_or_at_random_have_no_holes():
    thin = np.array([(x, y) for x in np.linspace(0, 1000, 50) for y in np.linspace(0, 10, 20)])
    for points in (thin, *np.random.default_rng(0).random((10, 600, 2))):
        assert Outline(next(guesses(Mesh(points)))).topology == (2, 1, 0, 0)


def test_bare_points_are_moved_only_if_they_keep_their_order():
    common, other = CommonMesh(Mesh(plate().nodes)), plate(1.5, 1.0).nodes
    assert common.is_moved(Mesh(other)) and not common.is_moved(
        Mesh(np.random.default_rng(0).permutation(other))
    )


def test_a_thinned_view_keeps_the_area_and_the_hole():
    mesh = plate(rings=60, spokes=240)
    view = view_of(mesh, 2000)
    corners = mesh.nodes[view.nodes][view.triangles]
    assert len(view.nodes) <= 2000 and np.linalg.norm(corners.mean(axis=1), axis=1).min() > 0.99
    assert simplex_sizes(corners).sum() == pytest.approx(80 - np.pi, rel=0.02)


def test_a_wall_layer_of_long_cells_is_mapped_row_on_row():
    def channel(columns):
        number = np.arange(columns * 26).reshape(columns, 26)
        cells = np.stack([number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]], axis=2)
        nodes = [(x, y) for x in np.linspace(0, 5, columns) for y in (0, *np.geomspace(1e-3, 1, 25))]
        return Mesh(np.array(nodes), {"quad": cells.reshape(-1, 4)})

    other = channel(17)
    nodes, values = CommonMesh(channel(23)).mapped(Snapshot(other, np.exp(-other.nodes[:, 1] / 0.02)))
    assert values == pytest.approx(np.exp(-nodes[:, 1] / 0.02), abs=2e-3)


def test_holes_that_turn_are_followed_past_where_they_look_alike():
    def disc(angle):
        centres = 2.2 * np.exp(1j * (angle + np.pi / 2 * np.arange(4)))
        inside = (np.arange(-4, 4, 0.25) + 1j * np.arange(-4, 4, 0.25)[:, None]).ravel()
        inside = inside[(np.abs(inside) < 3.85) & (np.abs(inside[:, None] - centres).min(axis=1) > 0.85)]
        turn = np.exp(2j * np.pi * np.arange(96) / 96)
        points = np.r_[(centres[:, None] + 0.7 * turn[::4]).ravel(), 4 * turn, inside]
        return Mesh(np.column_stack([points.real, points.imag]))

    common = CommonMesh(disc(0))
    for angle in (0.3, 0.6, 0.9):
        nodes, _ = common.mapped(Snapshot(other := disc(angle), other.nodes[:, 0]), np.array([angle]))
    assert nodes[:24].mean(axis=0) == pytest.approx(other.nodes[:24].mean(axis=0), abs=0.05)


def test_cells_with_nodes_of_their_own_are_one_piece():
    whole = plate()
    nodes = whole.nodes[whole.cells["quad"].ravel()]
    apart = Mesh(nodes, {"quad": np.arange(len(nodes)).reshape(-1, 4)})
    assert Outline(apart).topology == (2, 1, 1, 0)
    assert stencils(apart, np.array([[3.0, 1.3]]))(nodes @ [1, 2]) == pytest.approx(5.6)
