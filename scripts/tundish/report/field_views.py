"""The arrays that a study's figures of fields are drawn from."""

import json

import numpy as np

from tundish.common.arrays import array_file
from tundish.common.files import PathLike


class FieldViews(dict[str, dict[str, np.ndarray]]):
    """By field."""

    def save(self, path: PathLike) -> None:
        with array_file(path) as file:
            names = {name: {key: file.add(array) for key, array in own.items()} for name, own in self.items()}
            file.add_text(json.dumps(names), "names")

    @classmethod
    def load(cls, path: PathLike) -> "FieldViews":
        with np.load(path) as stored:
            names = json.loads(stored["names"].tobytes())
            return cls(
                {name: {key: stored[each] for key, each in own.items()} for name, own in names.items()}
            )
