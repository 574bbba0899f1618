"""A study's fields among its rows, each brought onto one mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tundish.common.wording import listed, number
from tundish.config.keys import Study
from tundish.data.dataset import Variable
from tundish.data.fields import Field, scored_sites
from tundish.data.ingest.field_numbers import field_numbers
from tundish.data.ingest.sources import RawRows
from tundish.data.snapshots import Shelved, refuse_too_large
from tundish.data.traces import Traces
from tundish.errors import Remediable, TundishError
from tundish.meshes.common_mesh import CommonMesh, OtherTopology
from tundish.meshes.interpolation import stencils
from tundish.meshes.mesh import Snapshot

FINE_ENOUGH = 0.7  # of the most nodes that any run has: the common mesh is one of those with more


def _refuse_gaps(study: Study, rows: RawRows, name: str, column: np.ndarray) -> None:
    gaps, field = np.isnan(column), study.features[name].curve if name in study.features else ""
    cause = f"the place of {name} lies outside the part" if field else f"{name} has no result"
    if gaps.all():
        raise TundishError(f"{rows.source}: in every run, {cause}.")
    if gaps.any() and study.missing != "drop":
        which = listed(rows.noun, [rows.numbers[k] for k in np.flatnonzero(gaps)])
        advice = "To go on without those runs, set `missing: drop`."
        raise Remediable(f"{rows.source}, {which}: {cause}.", advice, {"missing": "drop"})


def with_fields(study: Study, rows: RawRows, given: Mapping[str, Sequence[Any]]) -> RawRows:
    """As with curves, a true field's column holds each run's position among its snapshots."""
    added, fields, units = dict[str, np.ndarray](), {}, dict(rows.units)
    for name in study.fields:
        numbers = field_numbers(name, given[name], study.features)
        is_there = np.array([isinstance(each, Shelved) for each in given[name]])
        if np.isnan(numbers[name][is_there]).any():
            fields[name] = list(given[name])
            numbers[name] = np.where(is_there & np.isnan(numbers[name]), np.arange(len(is_there)), np.nan)
        added |= {name: numbers.pop(name)} | numbers
    for name, column in added.items():
        _refuse_gaps(study, rows, name, column)
        if (feature := study.features.get(name)) and not feature.kind.startswith("share"):
            source = feature.kind[-1] if feature.is_station else feature.curve
            units[name] = study.units.get(source, units.get(source, ""))
    return replace(rows, values=rows.values | added, units=units, traces=rows.traces | fields)


def _central(x: np.ndarray, sizes: np.ndarray, among: np.ndarray) -> int:
    """The run whose mesh the others are the least way from. No result has a say."""
    gaps = (((x - x.mean(axis=0)) / np.ptp(x, axis=0).clip(1e-300)) ** 2).sum(axis=1)
    least = min(np.median(sizes[among]), FINE_ENOUGH * sizes[among].max())
    return int(np.where(among & (sizes >= least), gaps, np.inf).argmin())


class _Gathering:
    """Runs' fields, as they are added to a `Field`."""

    def __init__(self, common: CommonMesh, maps: bool) -> None:
        self.common, self.maps = common, maps
        self.values: list[np.ndarray] = []
        self.moves: list[np.ndarray] = []
        self.samples: list[np.ndarray] = []
        self.losses: list[float] = []  # mean squares, from each mesh to the common one and back
        self.is_mapped = False
        self.still = np.zeros(common.mesh.nodes.shape, np.float32)

    def add(self, run: str, snapshot: Snapshot) -> None:
        mesh = self.common.mesh
        if not self.maps and self.common.is_moved(snapshot.mesh):
            nodes, values = snapshot.mesh.nodes, snapshot.values
        elif found := self.common.reordered(snapshot):
            nodes, values = found
        else:
            (nodes, values), self.is_mapped = self.common.mapped(snapshot), True
        if self.maps:
            sites = scored_sites(len(snapshot.values), run)
            places, actual = snapshot.mesh.sites[sites], snapshot.values[sites]
            self.samples.append(np.column_stack([places, actual]))
            self.losses.append(np.mean((stencils(mesh.moved_to(nodes).sites, places)(values) - actual) ** 2))
        self.values.append(values.astype(np.float32))
        move = nodes - mesh.nodes
        self.moves.append(move.astype(np.float32) if move.any() else self.still)

    @property
    def has_moved(self) -> bool:
        return any(move is not self.still for move in self.moves)


def _gathered(
    name: str, runs: Sequence[str], shelved: Sequence[Shelved], x: np.ndarray, among: np.ndarray
) -> tuple[_Gathering, str]:
    """With the run whose mesh is the common one."""
    refuse_too_large(name, len(runs), len((first := shelved[0]()).values))
    alike, sizes, maps = CommonMesh(first.mesh), [], False
    for mesh in (each().mesh for each in shelved):
        sizes.append(len(mesh.nodes))
        maps = maps or not alike.is_moved(mesh)
    central = _central(x, np.array(sizes), among)
    gathering, others = _Gathering(CommonMesh(shelved[central]().mesh), maps), dict[str, list[str]]()
    refuse_too_large(name, len(runs), len(gathering.common.mesh.sites))
    for run, each in zip(runs, shelved, strict=True):
        try:
            gathering.add(run, each())
        except OtherTopology as error:
            others.setdefault(str(error), []).append(run)
    if others:
        found = "; ".join(f"in {listed('run', own, most=12)}, {what}" for what, own in others.items())
        raise TundishError(
            f"{name}: the topology of the part changes, so that no one mesh can stand for all runs. In run "
            f"{runs[central]} it is {gathering.common.outline.topology}; {found}. Narrow the ranges, make a "
            "study of each shape, or ask only for single numbers, with `reduction`."
        )
    return gathering, runs[central]


def _note(variable: Variable, gathering: _Gathering, central: str) -> str:
    mesh = gathering.common.mesh
    what = f"{variable.name} is a field on {len(mesh.sites):,} {'cells' if mesh.on_cells else 'nodes'}"
    if not gathering.is_mapped:
        return what + (", which move with the inputs." if gathering.has_moved else ", the same in every run.")
    loss = f"{number(np.sqrt(np.mean(gathering.losses)), 2)} {variable.unit}".strip()
    return (
        f"{what}. The runs' meshes differ, so each was mapped onto that of run {central}. There and "
        f"back, that changes a value by {loss} (RMS). Errors are measured on each run's own mesh, so they "
        "include it."
    )


def fields_of(
    study: Study, rows: RawRows, x: np.ndarray, among: np.ndarray | None = None
) -> tuple[list[Field], list[str]]:
    """With a note on each. The common mesh is that of a run `among` these, or among all."""
    fields, notes, among = [], [], np.ones(len(x), bool) if among is None else among
    for name in filter(rows.traces.__contains__, study.fields):
        variable = Variable(name, study.labels.get(name, ""), study.units.get(name, rows.units.get(name, "")))
        found, central = _gathered(
            name, rows.runs, [rows.traces[name][int(k)] for k in rows.values[name]], x, among
        )
        if all(np.array_equal(own, found.values[0]) for own in found.values) and not found.has_moved:
            raise TundishError(
                f"{rows.source}: {name} is the same field in every run, so there is nothing to model."
            )
        least, most = np.array(study.bounds.get(name, (-np.inf, np.inf))).clip(-3e38, 3e38).astype(np.float32)
        for run, values in zip(rows.runs, found.values, strict=True):
            for value in values[(values < least) | (values > most)][:1]:
                raise TundishError(f"Run {run} has {name} = {value:g}, which is not `physically_possible`.")
        features = {
            own: each._replace(needed=False) for own, each in study.features.items() if each.curve == name
        }
        moves, samples = found.moves * found.has_moved, found.samples * found.is_mapped
        fields.append(Field(variable, found.common.mesh, found.values, moves, samples, features))
        notes.append(_note(variable, found, central))
    return fields, notes


def _extended(field: Field, runs: Mapping[str, Shelved]) -> tuple[Field, list[str]]:
    """With further runs, and the names of those that were left out for their other topology."""
    given = replace(field.mesh, cells={}, guessed=False) if field.mesh.guessed else field.mesh
    later, unlike = _Gathering(CommonMesh(given), bool(field.samples)), []
    for run, shelved in runs.items():
        try:
            later.add(run, shelved())
        except OtherTopology:
            unlike.append(run)
    moves = (
        (field.moves or [later.still] * len(field.by_run)) + later.moves
        if field.moves or later.has_moved
        else []
    )
    return replace(
        field, by_run=field.by_run + later.values, moves=moves, samples=field.samples + later.samples
    ), unlike


def with_later_runs(
    fields: Sequence[Field], runs: Sequence[str], traces: Traces
) -> tuple[list[Field], list[str]]:
    """The same for all fields. A run that one of them cannot take is in none."""
    found = [_extended(field, {run: traces[field.variable.name][run] for run in runs}) for field in fields]
    unlike = [run for run in runs if any(run in own for _, own in found)]
    if any(own != unlike for _, own in found):
        return with_later_runs(fields, [run for run in runs if run not in unlike], traces)[0], unlike
    return [field for field, _ in found], unlike
