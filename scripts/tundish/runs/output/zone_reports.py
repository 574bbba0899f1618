"""What Fluent's text reports share: a named value for each zone."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tundish.errors import TundishError
from tundish.runs.output.blocks import Block
from tundish.runs.output.lines import Lines


def zone_blocks(file: Lines, values: Iterable[tuple[str, str, float]]) -> list[Block]:
    """From each name, zone and value. A report that was appended again is a later frame."""
    written: Counter[tuple[str, str]] = Counter()
    blocks = []
    for name, zone, value in values:
        blocks.append(Block({name: np.array([value])}, place=zone, frame=np.array([written[name, zone]])))
        written[name, zone] += 1
    if not blocks:
        raise TundishError(f"{file.path} holds no values.")
    return blocks
