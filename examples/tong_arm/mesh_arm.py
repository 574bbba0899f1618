"""Writes the tong arm's deck: a tapered plate with a hole, held at its root and loaded at its tip.

Tundish calls it as `mesh_arm.py VALUES DECK`. The units are N, mm and tonnes.
"""

import json
import sys
from pathlib import Path

import gmsh
import numpy as np

LENGTH, TIP_HEIGHT, LOAD = 400.0, 40.0, 20e3


def meshed(values: dict) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, and six-node triangles that run anticlockwise."""
    height, place, size = values["H"], values["xh"], float(values["size"])
    radius = values["hole"] * (height + (TIP_HEIGHT - height) * place / LENGTH) / 2
    gmsh.initialize(interruptible=False)
    options = {"MeshSizeMax": size, "MeshSizeFromCurvature": 400 // size, "ElementOrder": 2}
    gmsh.option.setNumber("General.Terminal", 0)
    for name, value in options.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    shapes = gmsh.model.occ
    corners = [(0, -height), (LENGTH, -TIP_HEIGHT), (LENGTH, TIP_HEIGHT), (0, height)]
    points = [shapes.addPoint(x, y / 2, 0) for x, y in corners]
    rim = shapes.addCurveLoop([shapes.addLine(points[k - 1], points[k]) for k in range(4)])
    shapes.addPlaneSurface([rim, shapes.addCurveLoop([shapes.addCircle(place, 0, 0, radius)])])
    shapes.synchronize()
    gmsh.model.mesh.generate(2)
    gmsh.model.mesh.renumberNodes()
    labels, coordinates, _ = gmsh.model.mesh.getNodes()
    nodes = coordinates.reshape(-1, 3)[np.argsort(labels), :2]
    cells = gmsh.model.mesh.getElementsByType(9)[1].reshape(-1, 6).astype(int) - 1
    gmsh.finalize()
    is_clockwise = np.linalg.det(nodes[cells[:, 1:3]] - nodes[cells[:, :1]]) < 0
    return nodes, np.where(is_clockwise[:, None], cells[:, [0, 2, 1, 5, 4, 3]], cells)


def deck(values: dict, nodes: np.ndarray, cells: np.ndarray) -> str:
    root, tip = (np.flatnonzero(np.isclose(nodes[:, 0], x, atol=1e-6)) for x in (0, LENGTH))
    tip = tip[np.argsort(nodes[tip, 1])]
    # An even shear along the tip: Simpson's weights on each edge of three nodes.
    forces, lengths = np.zeros(len(tip)), np.diff(nodes[tip[::2], 1])
    for start, weight in enumerate((1, 4, 1)):
        forces[start : start + 2 * len(lengths) : 2] -= LOAD * weight * lengths / (6 * TIP_HEIGHT)
    lines = [
        "*NODE, NSET=NALL",
        *(f"{k}, {x:.6f}, {y:.6f}, 0" for k, (x, y) in enumerate(nodes, 1)),
        "*ELEMENT, TYPE=CPS6, ELSET=EALL",
        *(", ".join(map(str, (k, *own))) for k, own in enumerate(cells + 1, 1)),
        *("*NSET, NSET=ROOT", *map(str, root + 1), "*NSET, NSET=TIP", *map(str, tip + 1)),
        f"*MATERIAL, NAME=ARM\n*ELASTIC\n{values['E']:.6g}, 0.3\n*DENSITY\n{values['rho']:.6g}",
        f"*SOLID SECTION, ELSET=EALL, MATERIAL=ARM\n{values['t']:.6g}",
        "*BOUNDARY\nROOT, 1, 2\n*STEP\n*STATIC\n*CLOAD",
        *(f"{node}, 2, {force:.6f}" for node, force in zip(tip + 1, forces, strict=True)),
        "*NODE PRINT, NSET=TIP\nU\n*EL PRINT, ELSET=EALL, TOTALS=ONLY\nEMAS",
        "*EL FILE, OUTPUT=2D\nS\n*END STEP\n",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    given = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(deck(given, *meshed(given)))
