"""Runs' fields on their way into a dataset. Together they may not fit in memory, so each is read when needed."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from tundish.common.arrays import digest
from tundish.meshes.mesh import Mesh, Snapshot


@dataclass(frozen=True)
class Shelved:
    read: Callable[[], Snapshot]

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
    return on_shelf(put_away(snapshot, _to_scratch), np.load)
