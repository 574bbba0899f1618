"""Prose and tables for reading: words exactly, and each number as it is printed."""

import os
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from tundish.report.columns import as_typed
from tundish.workflow.archive.comparison.yardsticks import NOTHING, Move

NUMBER = re.compile(r"(-?\d{1,30}(?:\.\d+)?(?:[eE][+-]?\d{1,3})?)", re.ASCII)
# How the page lines a table up and parts it for printing follows from the lengths of the cells.
_LAYOUT = re.compile(r' data-pad="[.0×⁻⁰]*"|(?<= data-parts=")[-\d ;]*(?=")')
_MINUS = re.compile(r" − (?=\d)")  # in an equation, where the sign is the coefficient's
QUOTED = 60  # characters


def quoted(claimed: str, trusted: str) -> str:
    """Both, from shortly before they part."""
    start = max(len(os.path.commonprefix([claimed, trusted])) - QUOTED // 2, 0)
    return f"{claimed[start : start + QUOTED]!r} came out as {trusted[start : start + QUOTED]!r}"


def _last_digit(printed: str) -> float:
    """No coarser than the second figure, since 0.20 is printed as 0.2."""
    number = Decimal(printed)
    return 10.0 ** min(int(number.as_tuple().exponent), number.adjusted() - 1, 300) if number else 0.0


def _rounds_to(values: np.ndarray, printed: str) -> np.ndarray:
    return np.abs(values - float(printed)) <= 0.5001 * _last_digit(printed)


def _agrees(was: str, now: str, is_percent: bool, moves: np.ndarray) -> bool:
    """A whole number may be a count, which has no rounding."""
    gap, is_whole = abs(float(was) - float(now)), (was + now).replace("-", "").isdigit() and not is_percent
    room = max(min(_last_digit(was), _last_digit(now)) * 1.001, NOTHING * abs(float(now)))
    if gap <= room and not is_whole:
        return True
    shown = np.vstack([moves, 100 * moves])
    return bool((_rounds_to(shown[:, 0], was) & _rounds_to(shown[:, 1], now)).any())


def word_difference(ours: Sequence[str], theirs: Sequence[str]) -> str:
    """Of two texts that were split at their numbers."""
    for k in range(0, max(len(ours), len(theirs)), 2):
        if ours[k : k + 1] != theirs[k : k + 1]:
            return quoted("".join(ours[k : k + 3]), "".join(theirs[k : k + 3]))
    return ""


def differences(claimed: str, trusted: str, moves: Sequence[Move] = ()) -> Iterator[str]:
    """A number may differ by one in its last digit, or as one of the `moves` does once it is rounded."""
    ours, theirs = (
        NUMBER.split(_MINUS.sub(" + -", as_typed(_LAYOUT.sub("", text)))) for text in (claimed, trusted)
    )
    if words := word_difference(ours, theirs):
        yield words
        return
    pairs = np.array([move[:2] for move in moves]).reshape(-1, 2)
    for k in range(1, len(ours), 2):
        if ours[k] != theirs[k] and not _agrees(ours[k], theirs[k], ours[k + 1].startswith("%"), pairs):
            before = " ".join(re.sub("<[^>]*>", " ", "".join(theirs[max(k - 5, 0) : k])).split())
            yield f"after {before[-QUOTED:]!r}, {ours[k]} came out as {theirs[k]}"
