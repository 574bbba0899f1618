"""A study's fields among its rows, each brought onto one mesh."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tundish.common.wording import listed, number
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.data.fields import Field, scored_sites
from tundish.data.ingest.field_numbers import field_numbers
from tundish.data.ingest.slips import slips
from tundish.data.ingest.sources import RawRows
from tundish.data.snapshots import Shelved, refuse_too_large
from tundish.data.traces import Traces
from tundish.errors import Remediable, TundishError
from tundish.meshes.common_mesh import CommonMesh, Mapped, OtherTopology
from tundish.meshes.interpolation import stencils
from tundish.meshes.mesh import Snapshot

SINGLE_REACH = 300  # standard deviations from zero, up to which single precision keeps five digits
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


class _OnCommonMesh(NamedTuple):
    """One run."""

    values: np.ndarray
    move: np.ndarray | None
    sample: np.ndarray | None
    loss: float | None  # if it was mapped: the mean square, from its mesh to the common one and back


def _precision(values: np.ndarray) -> type:
    """Single halves the memory, and serves unless the values lie far from zero."""
    return np.float32 if np.abs(values).max() <= SINGLE_REACH * values.std() else np.float64


def _placed(
    common: CommonMesh, maps: bool, run: str, snapshot: Snapshot, setting: np.ndarray, precision: type
) -> _OnCommonMesh:
    found, sample, loss = None, None, None
    if maps:
        sites = scored_sites(len(snapshot.values), run)
        sample = np.column_stack([snapshot.mesh.sites[sites], snapshot.values[sites]])
    elif common.is_moved(snapshot.mesh):
        found = Mapped(snapshot.mesh.nodes, snapshot.values)
    if not (found := found or common.reordered(snapshot)):
        found = common.mapped(snapshot, setting)
        if sample is not None:
            back = stencils(common.mesh.moved_to(found.nodes), sample[:, :-1])(found.values)
            loss = float(np.mean((back - sample[:, -1]) ** 2))
    move = found.nodes - common.mesh.nodes
    return _OnCommonMesh(
        found.values.astype(precision), move.astype(np.float32) if move.any() else None, sample, loss
    )


def _all_placed(
    common: CommonMesh, maps: bool, runs: Mapping[str, Shelved], settings: np.ndarray, precision: type
) -> tuple[dict[str, _OnCommonMesh], dict[str, str]]:
    """From the nearest setting outward. By run: its field, or else what its part is."""
    found, unlike, names = {}, {}, list(runs)
    for k in np.argsort((settings**2).sum(axis=1), kind="stable"):
        try:
            found[names[k]] = _placed(common, maps, names[k], runs[names[k]](), settings[k], precision)
        except OtherTopology as error:
            unlike[names[k]] = str(error)
    return {run: found[run] for run in runs if run in found}, {
        run: unlike[run] for run in runs if run in unlike
    }


def _with_runs(field: Field, placed: Collection[_OnCommonMesh]) -> Field:
    moves = [*field.moves, *[None] * (len(field.by_run) - len(field.moves)), *(each.move for each in placed)]
    still, has_moved = np.zeros(field.mesh.nodes.shape, np.float32), any(own is not None for own in moves)
    is_mapped = field.samples or any(each.loss is not None for each in placed)
    return replace(
        field,
        by_run=[*field.by_run, *(each.values for each in placed)],
        moves=[still if own is None else own for own in moves if has_moved],
        samples=[*field.samples, *(each.sample for each in placed if is_mapped and each.sample is not None)],
    )


def _refuse_other_topologies(name: str, central: str, common: CommonMesh, unlike: Mapping[str, str]) -> None:
    if not unlike:
        return
    by_kind = {what: [run for run in unlike if unlike[run] == what] for what in unlike.values()}
    found = "; ".join(f"in {listed('run', own, most=12)}, {what}" for what, own in by_kind.items())
    guessed = " That goes by the gaps between bare points. If it is wrong, give their cells too."
    raise TundishError(
        f"{name}: the topology of the part changes, so that no one mesh can stand for all runs. In run "
        f"{central} it is {common.outline.topology}; {found}.{guessed * common.mesh.guessed} Narrow the "
        "ranges, make a study of each shape, or ask only for single numbers, with `reduction`."
    )


def _refuse_other_units(study: Study, rows: RawRows, name: str, sizes: np.ndarray) -> None:
    """`sizes` has each run's largest value, and the length of its part."""
    for what, column in zip(("largest value", "part's length"), sizes.T, strict=True):
        for k in (
            k for k in slips(column) if not np.isclose(study.confirmed_values(name), column[k], 1e-5, 0).any()
        ):
            value = float(f"{column[k]:.7g}")
            raise Remediable(
                f"{rows.source}, {rows.noun} {rows.numbers[k]}: the {what} of {name} is {value:g}, orders of "
                "magnitude from that of the other runs. Check its unit.",
                f"If it is right, add `confirmed: {{{name!r}: [{value}]}}` to the study.",
                {"confirmed": study.confirmed | {name: [*study.confirmed_values(name), value]}},
            )


def _gathered(
    study: Study, rows: RawRows, variable: Variable, x: np.ndarray, among: np.ndarray
) -> tuple[Field, str]:
    """With its note."""
    name = variable.name
    shelved = [rows.traces[name][int(k)] for k in rows.values[name]]
    refuse_too_large(name, len(shelved), len((first := shelved[0]()).values))
    alike, counts, sizes, maps = CommonMesh(first.mesh), [], [], False
    for mesh, values in (each() for each in shelved):
        counts.append(len(mesh.nodes))
        sizes.append((np.abs(values).max(), np.ptp(mesh.nodes, axis=0).max()))
        maps = maps or not alike.is_moved(mesh)
    if study.source == "table":
        _refuse_other_units(study, rows, name, np.array(sizes))
    central = _central(x, np.array(counts), among)
    mesh, values = shelved[central]()
    refuse_too_large(name, len(shelved), len(values))
    common, runs = CommonMesh(mesh), dict(zip(rows.runs, shelved, strict=True))
    settings = (x - x[central]) / np.ptp(x, axis=0).clip(1e-300)
    placed, unlike = _all_placed(common, maps, runs, settings, _precision(values))
    _refuse_other_topologies(name, rows.runs[central], common, unlike)
    features = {
        own: each._replace(needed=False) for own, each in study.features.items() if each.curve == name
    }
    field = _with_runs(Field(variable, common.mesh, [], [], [], features), placed.values())
    return field, _note(field, rows.runs[central], [each.loss or 0.0 for each in placed.values()])


def _note(field: Field, central: str, losses: Sequence[float]) -> str:
    variable, mesh = field.variable, field.mesh
    what = (
        f"{variable.display_name} is a field on {len(mesh.sites):,} {'cells' if mesh.on_cells else 'nodes'}"
    )
    if not field.samples:
        return what + (", which move with the inputs." if field.moves else ", the same in every run.")
    loss = f"{number(np.sqrt(np.mean(losses)), 2)} {variable.unit}".strip()
    return (
        f"{what}. The runs' meshes differ, so each was mapped onto that of run {central}. There and "
        f"back, that changes a value by {loss} (RMS). Errors are measured on each run's own mesh, so they "
        "include it."
    )


def _check(study: Study, rows: RawRows, field: Field) -> None:
    name, first = field.variable.name, field.by_run[0]
    if all(np.array_equal(own, first) for own in field.by_run) and not field.moves:
        raise TundishError(
            f"{rows.source}: {name} is the same field in every run, so there is nothing to model."
        )
    least, most = np.array(study.bounds.get(name, (-np.inf, np.inf))).clip(-3e38, 3e38).astype(first.dtype)
    for run, values in zip(rows.runs, field.by_run, strict=True):
        for value in values[(values < least) | (values > most)][:1]:
            raise TundishError(f"Run {run} has {name} = {value:g}, which is not `physically_possible`.")


def fields_of(
    study: Study, rows: RawRows, x: np.ndarray, among: np.ndarray | None = None
) -> tuple[list[Field], list[str]]:
    """With a note on each. The common mesh is that of a run `among` these, or among all."""
    found, among = [], np.ones(len(x), bool) if among is None else among
    for name in filter(rows.traces.__contains__, study.fields):
        variable = Variable(name, study.labels.get(name, ""), study.units.get(name, rows.units.get(name, "")))
        found.append(_gathered(study, rows, variable, x, among))
        _check(study, rows, found[-1][0])
    return [field for field, _ in found], [note for _, note in found]


def with_later_runs(planned: Dataset, later: Dataset, traces: Traces) -> tuple[list[Field], list[str]]:
    """The fields with a search's runs too; and those of them that are left out, for their other topology."""
    found = []
    for field in planned.fields:
        common = CommonMesh(
            replace(field.mesh, cells={}, guessed=False) if field.mesh.guessed else field.mesh
        )
        central = int(np.argmin([np.abs(move).max() for move in field.moves] or [0]))
        settings = (later.x - planned.x[central]) / np.ptp([*planned.x, *later.x], axis=0).clip(1e-300)
        runs = {run: traces[field.variable.name][run] for run in later.runs}
        found.append(_all_placed(common, bool(field.samples), runs, settings, field.by_run[0].dtype.type)[0])
    kept = [run for run in later.runs if all(run in placed for placed in found)]
    fields = [
        _with_runs(field, [placed[run] for run in kept])
        for field, placed in zip(planned.fields, found, strict=True)
    ]
    return fields, [run for run in later.runs if run not in kept]
