"""Reading the declared responses from a finished run's files."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from tundish.config.keys.solver import Response, Solver
from tundish.data.snapshots import Shelved, shelved
from tundish.data.traces import Trace
from tundish.errors import TundishError, nearest_hint
from tundish.meshes.mesh import Snapshot
from tundish.runs.output.blocks import Block
from tundish.runs.output.calculix_frd import read_coordinates
from tundish.runs.output.calculix_mesh import read_elements
from tundish.runs.output.lines import Lines
from tundish.runs.output.output_formats import FORMATS, TABLE, format_of
from tundish.runs.output.plain_output import read_plain
from tundish.runs.output.vtu import VTU, Grid, is_vtu, read_vtu
from tundish.runs.solver.curves import curve_in
from tundish.runs.solver.fields import at_coordinates, in_table, on_grid, on_mesh
from tundish.runs.solver.plan import files_under
from tundish.runs.solver.progress import output_file
from tundish.runs.solver.quantities import folded
from tundish.runs.solver.reduction import reduce_blocks
from tundish.runs.solver.store import RECORD, read_record

Values = dict[str, float | Trace | Shelved]


class _OutputFile:
    """It is parsed once, however many responses it has."""

    def __init__(self, path: Path) -> None:
        self.path, self._blocks = path, dict[str, list[Block]]()

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.path)

    @cached_property
    def layout(self) -> str:
        return VTU if is_vtu(self.path) else format_of(self.lines)

    @cached_property
    def grid(self) -> Grid:
        return read_vtu(self.path)

    def blocks(self, response: Response) -> list[Block]:
        if (layout := response.format or self.layout) == TABLE:
            return (
                []
                if response.over
                else read_plain(self.path, response.quantity, response.decimal, response.along)
            )
        if layout not in self._blocks:
            self._blocks[layout] = self.grid.blocks if layout == VTU else FORMATS[layout].read(self.lines)
        return self._blocks[layout]

    def _mesh_file(self, layout: str) -> Lines | None:
        if layout == "calculix" and (beside := self.path.with_suffix(".frd")).is_file():
            return Lines(beside)
        return self.lines if layout == "calculix_frd" else None

    def _curve(self, layout: str, blocks: Sequence[Block], response: Response) -> Trace:
        along = folded(response.along or "")
        if layout == "abaqus_xy" and along not in {
            folded(name) for block in blocks for name in block.columns
        }:
            response = response.replacing(along="time")  # its X may stand for anything
        if layout == VTU:
            labels = {"node": np.arange(len(self.grid.nodes))}
            return curve_in(
                blocks, response, [Block(dict(zip("xyz", self.grid.nodes.T, strict=True)), labels)]
            )
        mesh = self._mesh_file(layout) if layout == "calculix_frd" or along in ("x", "y", "z") else None
        return curve_in(blocks, response, [read_coordinates(mesh)] if mesh else [])

    def _field(self, layout: str, blocks: Sequence[Block], response: Response) -> Snapshot:
        if mesh := self._mesh_file(layout):
            return on_mesh(blocks, response, read_coordinates(mesh), read_elements(mesh))
        if layout == VTU:
            return on_grid(self.grid, response)
        return in_table(self.path, response) if layout == TABLE else at_coordinates(blocks, response)

    def value(self, name: str, response: Response) -> float | Trace | Shelved:
        layout, blocks = response.format or self.layout, self.blocks(response)
        try:
            if response.over:
                return shelved(self._field(layout, blocks, response))
            return (
                self._curve(layout, blocks, response) if response.along else reduce_blocks(blocks, response)
            )
        except TundishError as error:
            cause = str(error).removeprefix(f"{self.path}, ").removeprefix(f"{self.path}: ")
            raise TundishError(f"{self.path}, read for {name}: {cause}") from None


def read_file(path: Path, responses: Mapping[str, Response]) -> Values:
    file = _OutputFile(path)
    return {name: file.value(name, response) for name, response in responses.items()}


def _intact_file(folders: Sequence[Path], name: str) -> Path:
    path = output_file(folders, name)
    if path is None:
        present = [file for folder in folders for file in files_under(folder) if file != RECORD]
        raise TundishError(f"{folders[0]} has no file {name}. {nearest_hint(name, present)}")
    for folder in folders:
        if path.is_relative_to(folder) and (folder / RECORD).exists():
            size = read_record(folder)["sizes"].get(path.relative_to(folder).as_posix())
            if size not in (None, path.stat().st_size):
                raise TundishError(
                    f"{path} was cut short or edited in the store. Delete {folder} to redo it."
                )
    return path


def read_responses(solver: Solver, folders: Sequence[Path]) -> Values:
    by_file: dict[str, dict[str, Response]] = {}
    for name, response in solver.responses.items():
        by_file.setdefault(response.file, {})[name] = response
    values: Values = {}
    for file, responses in by_file.items():
        values |= read_file(_intact_file(folders, file), responses)
    return {name: values[name] for name in solver.responses}
