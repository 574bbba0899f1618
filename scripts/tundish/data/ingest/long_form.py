"""From the points of a long table to its runs: each has one name and one setting."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tundish.common.wording import series
from tundish.data.ingest.curve_files import Family
from tundish.data.ingest.gathered import Gathered, Given
from tundish.data.ingest.points import Key
from tundish.data.ingest.specimens import BETWEEN, Specimens, occurrences
from tundish.data.ingest.stations import in_order, repeats_of, trace_of_rows
from tundish.data.ingest.stretches import MOSTLY, Steps, carried, changes_of, is_held, numbered, wavering
from tundish.data.traces import Trace
from tundish.errors import TundishError
from tundish.readers.table_cells import Stored

IN_ORDER = 0.6  # with fewer steps onward than this share, the rows may be shuffled
ALIKE = 3  # standard deviations of the logging, within which two runs were made at one condition


class _Logged(NamedTuple):
    names: list[str]
    stretches: np.ndarray  # by point; through each, those columns are held


def _filled(keys: Mapping[str, Key], specimens: Specimens, steps: Steps) -> dict[str, np.ndarray]:
    """A lone empty cell takes the value above it only where it plainly goes on with that curve."""
    blank = np.all([key.codes == 0 for key in keys.values()], axis=0)
    # Where most rows have their setting, a curve that starts without one has lost it.
    unset = blank & (steps.onward | (blank.mean() > 0.5))
    may_carry = steps.within & (unset | (steps.onward & bool(specimens.names)))
    goes_on, filled = steps.onward & (steps.onward.mean() > IN_ORDER), {}
    for name, key in keys.items():
        lone = (np.roll(key.codes, 1) != 0) & (np.roll(key.codes, -1) != 0)
        filled[name] = carried(key.codes, may_carry & (goes_on | ~lone))
    return filled


def _wavers(codes: np.ndarray, steps: Steps) -> np.ndarray | None:
    """Where a column changes, if that is ever along a curve. One odd cell is a slip, and no jitter."""
    changes = changes_of(codes) & (codes != 0) & (np.roll(codes, 1) != 0)
    moved = np.flatnonzero(changes & steps.onward)
    if len(moved) <= 2 and all(
        min((codes == codes[k]).sum(), (codes == codes[k - 1]).sum()) == 1 for k in moved
    ):
        return None
    return changes


def _stretches(
    specimens: Specimens, steps: Steps, moving: Iterable[np.ndarray]
) -> Iterator[tuple[np.ndarray, bool]]:
    """What may be one run, and whether it is sure to hold one sweep of the axis at most."""
    yield specimens.of_point, False
    yield steps.sweeps(), True
    if (plateaus := steps.plateaus(moving)) is not None:
        yield plateaus, True


def _logged(family: Family, codes: Mapping[str, np.ndarray], specimens: Specimens, steps: Steps) -> _Logged:
    """A set value changes between curves, and a logged one while the axis moves along."""
    texts = [own for name, own in codes.items() if family.keys[name].numbers is None]
    moving = {
        name: (changes, numbers[own])
        for name, own in codes.items()
        if (numbers := family.keys[name].numbers) is not None and (changes := _wavers(own, steps)) is not None
    }
    for found, is_sweep in _stretches(specimens, steps, (v for _, v in moving.values())) if moving else ():
        inside, names = ~changes_of(stretches := numbered(found, *texts)[0]), []
        for name, (changes, _) in moving.items():
            is_ever_new = 2 * len(family.keys[name].cells) > len(changes)
            if (own := changes & inside).any() and (
                is_ever_new or (steps.steps[own] != 0 if is_sweep else steps.along[own]).mean() >= MOSTLY
            ):
                names.append(name)
        if names and all(is_held(moving[name][1], family.at, stretches) for name in names):
            return _Logged(names, stretches)
    for name, (changes, values) in moving.items() if specimens.names else ():
        own = changes & steps.within
        returns = own.sum() > 2 * (numbered(specimens.of_point, codes[name])[0].max() + 1)
        if (returns or own.mean() > 0.5) and steps.along[own].mean() >= MOSTLY:
            point = int(own.argmax())
            low, high = np.nanquantile(values[specimens.of_point == specimens.of_point[point]], [0, 1])
            raise TundishError(
                f"{family.place(point)}, column {name!r}: it moves between {low:g} and {high:g} within one "
                "curve. An input must keep one value for a whole run. Give its set value, or leave it out."
            )
    return _Logged([], specimens.of_point)


def _means(values: Sequence[np.ndarray], runs: np.ndarray, settings: np.ndarray) -> np.ndarray:
    """By run and column. Replicates share one mean, so that they are known as such and held out together."""
    means, spreads = np.transpose([wavering(own, runs) for own in values], (1, 2, 0))
    leader, pooled = np.full(len(means), -1), means.copy()
    for k in (k for k in range(len(means)) if leader[k] < 0):
        near = (np.abs(means - means[k]) <= ALIKE * np.minimum(spreads, spreads[k])).all(axis=1)
        if (own := near & (settings == settings[k]) & (leader < 0)).any():
            leader[own], pooled[own] = k, means[own].mean(axis=0)
    return pooled


def _runs(family: Family, owners: np.ndarray, named: bool) -> list[np.ndarray]:
    """The points of each, in the file's order."""
    order, runs = np.argsort(owners, kind="stable"), []
    for points in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        source = family.parts[family.part[points[0]]].head.source
        columns = [own[points] for own in family.results.values()]
        repeat = repeats_of(source, family.along, family.at[points], family.rows[points], columns, named)
        runs += [points[repeat == k] for k in range(repeat.max() + 1)]
    return runs


def read_long(
    family: Family, specimens: Specimens, wanted: Sequence[str]
) -> tuple[Gathered, dict[str, list[Trace]]]:
    """Those of the `wanted` columns that there are, with a row for each run; and each response's traces."""
    keys = {n: family.keys[n] for n in wanted if n in family.keys and n not in ("run", *specimens.given)}
    steps, notes = Steps(family.at, specimens.of_point), [*specimens.notes, *family.notes]
    codes = _filled(keys, specimens, steps)
    logged = _logged(family, codes, specimens, steps)
    exact = [own for name, own in codes.items() if name not in logged.names]
    owners = numbered(logged.stretches, *exact)[0]
    runs = _runs(family, owners, bool(specimens.names))
    if len(runs) > owners.max() + 1:
        notes.append(f"Rows that repeat a setting and its {family.along} were taken for repeated runs.")
    firsts = np.array([points[0] for points in runs])
    whose, places = specimens.of_point[firsts].tolist(), [family.place(point) for point in firsts]
    given = {name: own.taking(whose) for name, own in specimens.given.items() if name in wanted}
    for name, key in keys.items():
        given[name] = Given([key.cells[k] for k in codes[name][firsts]], places, family.units.get(name, ""))
    if logged.names:
        for k, points in enumerate(runs):
            owners[points] = k
        others = [own.cells for name, own in given.items() if name not in logged.names]
        values = [own[key.codes] for name in logged.names if (own := (key := keys[name]).numbers) is not None]
        settings = np.unique(np.transpose([[""] * len(runs), *others]), axis=0, return_inverse=True)[1]
        for name, means in zip(logged.names, _means(values, owners, settings.ravel()).T, strict=True):
            given[name] = given[name]._replace(cells=[Stored(f"{v:.10g}") if v == v else "" for v in means])
        notes.append(f"Each run's mean is taken of what was logged with some jitter: {series(logged.names)}.")
    if specimens.names:
        ids = [specimens.labels[k] for k in whose]
        if len(family.parts) > 1 and len(set(ids)) < len(ids):  # a block holds several runs
            ids = [f"{label}{BETWEEN}{k}" for label, k in zip(ids, occurrences(ids), strict=True)]
        if len(set(ids)) == len(ids) or "run" in specimens.names:  # a count of repeats names no run
            given["run"] = Given(ids, places)
    heads = [family.parts[k].head for k in family.part[firsts]]
    ordered, remarks = in_order(family.place, family.along, family.at, [*family.results.values()], runs)
    traces = {
        name: [
            trace_of_rows(head.source, family.along, family.at[points], column[points], family.rows[points])
            for head, points in zip(heads, ordered, strict=True)
        ]
        for name, column in family.results.items()
    }
    table = Gathered(
        source=family.source,
        header=list(given),
        names=list(given),
        columns=[own.cells for own in given.values()],
        rows=family.rows[firsts].astype(int).tolist(),
        units=family.units | {name: own.unit for name, own in given.items() if own.unit},
        decimal=heads[0].decimal,
        notes=notes + remarks,
        encoding_doubt=max(head.encoding_doubt for head in heads),
        given=given,
        is_scattered=len(family.parts) > 1,
        points=ordered,
    )
    return table, traces
