"""work/dataset.npz, which alone holds every point of the curves and fields."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tundish.workflow.archive.comparison.yardsticks import NOTHING, OF_DIGITS


def are_alike(claimed: np.ndarray, trusted: np.ndarray, zero: float = NOTHING) -> bool:
    if claimed.shape != trusted.shape or {claimed.dtype.kind, trusted.dtype.kind} != {"f"}:
        return np.array_equal(claimed, trusted)
    largest = np.abs(trusted[np.isfinite(trusted)]).max(initial=0)
    return np.allclose(claimed, trusted, OF_DIGITS, zero * largest, equal_nan=True)


def differences(claimed: Path, trusted: Path) -> Iterator[str]:
    """In the order of writing, since a field's arrays are named by their checksums."""
    try:
        with np.load(claimed) as ours, np.load(trusted) as theirs:
            names = [[name for name in own if not name.endswith("described")] for own in (ours, theirs)]
            for mine, other in zip(*names, strict=True):
                if not are_alike(ours[mine], theirs[other]):
                    yield "its runs have other values"
    except (BadZipFile, EOFError, TypeError):
        yield "it is damaged"
