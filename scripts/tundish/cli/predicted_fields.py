"""The .vtu files that `tundish predict` writes, one for each row and mesh."""

import re
from itertools import groupby
from pathlib import Path

import numpy as np

from tundish.common.arrays import digest
from tundish.common.files import replacing
from tundish.common.limits import MAX_FIELD_RUNS
from tundish.errors import TundishError
from tundish.meshes.mesh import Mesh
from tundish.model.fields import FieldModel
from tundish.model.surrogate import Surrogate


def _write(path: Path, mesh: Mesh, columns: dict[str, np.ndarray]) -> None:
    import meshlane

    nodes = np.pad(mesh.nodes, [(0, 0), (0, 3 - len(mesh.axes))])
    cells = [*mesh.cells.items()] or [("vertex", np.arange(len(nodes))[:, None])]
    ends = np.cumsum([len(own) for _, own in cells])[:-1]
    data = (
        {"cell_data": {k: np.split(v, ends) for k, v in columns.items()}}
        if mesh.on_cells
        else {"point_data": columns}
    )
    with replacing(path) as partial:
        meshlane.vtu.write(str(partial), meshlane.Mesh(nodes, cells, **data))


def _mesh_mark(field: FieldModel) -> list[str]:
    return [digest(own) for own in (*field.mesh.as_arrays().values(), *(each.shapes for each in field.moves))]


def write_fields(model: Surrogate, x: np.ndarray, folder: Path) -> int:
    """Fields on one mesh share a file. The files are numbered by row, so ParaView opens them as a series."""
    if len(x) > MAX_FIELD_RUNS:
        raise TundishError(
            f"The table has {len(x):,} rows, and fields are written for at most {MAX_FIELD_RUNS:,}."
        )
    groups = [[*own] for _, own in groupby(model.fields, _mesh_mark)]
    stems = [
        f"{k}_" * (len(groups) > 1) + re.sub(r"\W+", "_", own[0].variable.name)[:40]
        for k, own in enumerate(groups, 1)
    ]
    if folder.exists() and (not folder.is_dir() or any(folder.glob("*.vtu"))):
        cause = "already holds .vtu files" if folder.is_dir() else "is a file"
        raise TundishError(
            f"{folder} {cause}. Name a new folder, so that nothing is overwritten or mixed up."
        )
    for row, setting in enumerate(model.complete(x), 1):
        for stem, fields in zip(stems, groups, strict=True):
            found = [field.columns(setting, model.domain) for field in fields]
            columns = {
                name: own.astype(np.uint8 if own.dtype == bool else float)
                for _, each in found
                for name, own in each.items()
            }
            _write(folder / f"{stem}_{row:04}.vtu", found[0][0], columns)
    return len(x) * len(groups)
