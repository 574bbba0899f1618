"""Large arrays in .npz files, each named after its content, so that a mesh that recurs is kept once."""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tundish.common.files import PathLike, replacing


def digest(array: np.ndarray) -> str:
    found = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    found.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return found.hexdigest()[:32]


class ArrayFile:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._names = archive, set[str]()

    def add(self, array: np.ndarray, name: str = "") -> str:
        """Returns the name that `np.load` finds it under."""
        if (name := name or digest(array)) not in self._names:
            self._names.add(name)
            with self._archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        return name

    def add_text(self, text: str, name: str) -> None:
        self.add(np.frombuffer(text.encode(), np.uint8), name)


@contextmanager
def array_file(path: PathLike) -> Iterator[ArrayFile]:
    """Written one array at a time."""
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        yield ArrayFile(archive)
