"""Runs' fields on their way into a dataset. All may not fit in memory, so each is read when needed."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from tundish.common.arrays import digest
from tundish.common.limits import MAX_FIELD_RUNS, MAX_FIELD_VALUES
from tundish.errors import TundishError
from tundish.meshes.mesh import Mesh, Snapshot


@dataclass(frozen=True)
class Shelved:
    read: Callable[[], Snapshot]
    size: int = 0  # its number of values, if that is known without reading it

    def __call__(self) -> Snapshot:
        return self.read()

    def __str__(self) -> str:
        return str(self())


def put_away(snapshot: Snapshot, add: Callable[[np.ndarray], str]) -> dict[str, str]:
    """By part, the name that `add` keeps it under."""
    return {part: add(own) for part, own in (snapshot.mesh.as_arrays() | {"values": snapshot.values}).items()}


def _taken_out(names: Mapping[str, str], load: Callable[[str], np.ndarray]) -> Snapshot:
    arrays = {part: load(name) for part, name in names.items()}
    return Snapshot(Mesh.from_arrays(arrays), arrays["values"])


def on_shelf(names: Mapping[str, str], load: Callable[[str], np.ndarray]) -> Shelved:
    return Shelved(partial(_taken_out, names, load))


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tundish-fields-")


def _to_scratch(array: np.ndarray) -> str:
    if not (path := Path(_scratch().name, f"{digest(array)}.npy")).exists():
        np.save(path, array)
    return str(path)


def shelved(snapshot: Snapshot) -> Shelved:
    """In a temporary folder, which goes when the process ends."""
    return replace(on_shelf(put_away(snapshot, _to_scratch), np.load), size=len(snapshot.values))


def refuse_too_large(name: str, runs: int, size: int) -> None:
    if runs > MAX_FIELD_RUNS or runs * size > MAX_FIELD_VALUES:
        raise TundishError(
            f"{name} has {runs:,} runs of {size:,} values. A field takes at most {MAX_FIELD_RUNS:,} runs, "
            f"and {MAX_FIELD_VALUES:,} values in all."
        )


def refuse_large_fields(first: Mapping[str, object], runs: int) -> None:
    """By one run's responses, before the others are read."""
    for name, field in first.items():
        if isinstance(field, Shelved):
            refuse_too_large(name, runs, field.size)
