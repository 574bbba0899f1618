"""Phrases and numbers as messages and reports write them."""

import math
import re
from collections.abc import Sequence

MILLION = 1e6  # from here on, the digits before the point would claim a precision that nothing has
READING = "reading"  # the dataset's column that numbers a run's repeated readings
NO_RESULT_ADVICE = "If the run gave no result, empty the cell."
TYPED_ADVICE = "A result is a number, a bound such as <0.01, `failed`, or an empty cell."
DROP_ADVICE = "Fill it in, or set `missing: drop` in the study to go on without it."


def series(items: Sequence[object], most: int = 20) -> str:
    """Such as `4`, `4, 9 and 12`, or the first `most` and a count of the rest."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(noun: str, items: Sequence[object], most: int = 20) -> str:
    """Such as `run 4`, or `runs 4, 9 and 12`."""
    return f"{noun}{'s' * (len(items) > 1)} {series(items, most)}"


def in_full(value: float, digits: int = 3) -> str:
    """To `digits` significant figures, but never hiding digits before the point. For CSV files."""
    if not math.isfinite(value):
        return ""
    if value != 0 and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0.0:.{digits}g}"


def number(value: float, digits: int = 3) -> str:
    """To `digits` significant figures. A whole number is a count, or was typed, and stays whole."""
    if max(MILLION, 10**digits) <= abs(value) < math.inf and value % 1:
        return f"{value:.{digits - 1}e}"
    text = in_full(value, digits)
    return re.sub(r"\.?0*e", "e", text) if text and float(text) == value else text


def in_one_notation(numbers: Sequence[str]) -> list[str]:
    """Such as one factor's levels. If one has a power of ten, so have all that are far from 1."""
    if not any("e" in text for text in numbers):
        return [*numbers]
    far = (text if "e" in text or 0.01 <= abs(float(text) or 1) < 1e4 else "" for text in numbers)
    return [
        own or re.sub(r"\.?0*e", "e", f"{float(text):.14e}") for own, text in zip(far, numbers, strict=True)
    ]


def percent(fraction: float, digits: int = 2) -> str:
    return f"{number(100 * fraction, digits)}%"
