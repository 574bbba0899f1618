"""Parts that gmsh meshes and CalculiX solves, for the tests and the benchmark of fields."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import gmsh
import numpy as np

from tundish.common.locations import WORKFLOW
from tundish.config.keys.solver import Response
from tundish.runs.functions.worker import imported
from tundish.runs.solver.responses import read_file

ARM = {"t": (10, 30), "H": (90, 180), "hole": (0.3, 0.8), "xh": (90, 300)}
BRACKET = {"t": (6, 14), "fillet": (4, 14), "reach": (60, 100), "bore": (4, 9), "width": (30, 50)}
STEEL = {"E": 210e3, "rho": 7.85e-9}


@cache
def _of_example(name):
    return imported(WORKFLOW / "examples/tong_arm/mesh_arm.py", name)


def mises_of(deck):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.inp").write_text(deck)
        subprocess.run(["ccx", "job"], cwd=folder, capture_output=True, check=True)
        wanted = Response(file="job.frd", quantity="mises", over="mesh")
        return read_file(Path(folder, "job.frd"), {"S": wanted})["S"]()


def remeshed_arm(size=12, **values):
    values |= STEEL | {"size": size}
    return mises_of(_of_example("deck")(values, *_of_example("meshed")(values)))


def hole_radius(H, hole, xh, **_):
    return hole * (H + (40 - H) * xh / 400) / 2


def _in_blocks(H, hole, xh):
    """Four blocks round the hole and one to each side, so that every arm has the same cells."""

    def half(x):
        return (H + (40 - H) * x / 400) / 2

    radius, stations = hole_radius(H, hole, xh), [0, xh - half(xh), xh + half(xh), 400]
    box = [(stations[k], side * half(stations[k])) for k, side in ((1, -1), (2, -1), (2, 1), (1, 1))]
    s = np.linspace(0, 1, 17)[:, None]
    blocks = []
    for k in range(4):
        angles = np.pi * (1.25 + (k + s[:, 0]) / 2)
        inner = np.column_stack([xh + radius * np.cos(angles), radius * np.sin(angles)])
        outer = (1 - s) * box[k] + s * box[(k + 1) % 4]
        blocks.append(inner + np.linspace(0, 1, 9)[:, None, None] * (outer - inner))
    for x in (np.linspace(*stations[:2], 21), np.linspace(*stations[2:], 21)):
        blocks.append(np.stack(np.broadcast_arrays(x[:, None], half(x)[:, None] * (2 * s.T - 1)), axis=2))
    return blocks


@cache
def _block_cells():
    blocks, cells, first = _in_blocks(130, 0.5, 200), [], 0
    every = np.concatenate([block.reshape(-1, 2) for block in blocks])
    _, kept, number = np.unique(every.round(6) + 0.0, axis=0, return_index=True, return_inverse=True)
    for block in blocks:
        grid = number.ravel()[first : (first := first + block[..., 0].size)].reshape(block.shape[:2])
        for i in range(0, len(grid) - 1, 2):
            for j in range(0, grid.shape[1] - 1, 2):
                own = grid[i : i + 3, j : j + 3].ravel()
                cells += [own[[0, 6, 8, 3, 7, 4]], own[[0, 8, 2, 4, 5, 1]]]
    return kept, np.array(cells)


def moved_arm(t, H, hole, xh):
    kept, cells = _block_cells()
    nodes = np.concatenate([block.reshape(-1, 2) for block in _in_blocks(H, hole, xh)])[kept]
    return mises_of(_of_example("deck")(STEEL | {"t": t}, nodes, cells))


def bracket_mesh(t, fillet, reach, bore, width, size=7):
    """An angle with a fillet inside and a bore through its arm, in ten-node tetrahedra."""
    gmsh.initialize(interruptible=False)
    gmsh.option.setNumber("General.Terminal", 0)
    shapes = gmsh.model.occ
    boxes = [(3, shapes.addBox(0, 0, 0, *sides, width)) for sides in ((t, 60), (reach, t), (t + fillet,) * 2)]
    cuts = [
        shapes.addCylinder(t + fillet, t + fillet, -1, 0, 0, width + 2, fillet),
        shapes.addCylinder(reach - 18, -1, width / 2, 0, t + 2, 0, bore),
    ]
    shapes.cut(shapes.fuse(boxes[:1], boxes[1:])[0], [(3, tag) for tag in cuts])
    shapes.synchronize()
    for name, value in {"MeshSizeMax": size, "MeshSizeFromCurvature": 14, "ElementOrder": 2}.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    gmsh.model.mesh.generate(3)
    gmsh.model.mesh.renumberNodes()
    labels, coordinates, _ = gmsh.model.mesh.getNodes()
    cells = gmsh.model.mesh.getElementsByType(11)[1].reshape(-1, 10).astype(int) - 1
    gmsh.finalize()
    return coordinates.reshape(-1, 3)[np.argsort(labels)], cells[:, [*range(8), 9, 8]]


def remeshed_bracket(**values):
    """Held at the top of its leg, and bent by its own weight."""
    nodes, cells = bracket_mesh(**values)
    lines = [
        "*NODE, NSET=NALL",
        *(f"{k}, {x:.6f}, {y:.6f}, {z:.6f}" for k, (x, y, z) in enumerate(nodes, 1)),
        "*ELEMENT, TYPE=C3D10, ELSET=EALL",
        *(", ".join(map(str, (k, *own))) for k, own in enumerate(cells + 1, 1)),
        "*MATERIAL, NAME=M\n*ELASTIC\n210000, 0.3\n*DENSITY\n7.85e-9\n*SOLID SECTION, ELSET=EALL, MATERIAL=M",
        "*BOUNDARY",
        *(f"{k + 1}, 1, 3" for k in np.flatnonzero(nodes[:, 1] > 60 - 1e-6)),
        "*STEP\n*STATIC\n*DLOAD\nEALL, GRAV, 9.81e6, 0, -1, 0\n*EL FILE\nS\n*END STEP\n",
    ]
    return mises_of("\n".join(lines))
