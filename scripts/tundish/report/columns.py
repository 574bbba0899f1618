"""A column of numbers as a journal prints it: like decimals, a true minus sign, and the points in line."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

import numpy as np

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LEAST_P = 0.001
PLAIN = (1e-4, 1e9)  # beyond these a number has a power of ten
TO_BE_TYPED = 6  # from so many figures on, a number is for use and not for comparison, and keeps them all
SPARE = 2  # figures that a column's largest number may gain, and its smallest lose, for like decimals
FAR = 100  # ranges from zero, at which a variable's first digits are those of every run

Span = tuple[float, float]  # a variable's least and greatest value
_NUMBER = re.compile(r"((?:[<>≤≥] ?)?[−+]?\d+)((?:\.\d+)?(?:×10⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)?)")
_ONLY_NUMBERS = re.compile(r"(?:[-+]?\d+(?:\.\d+|(?!\d))(?:e[-+]\d+)?(?![-\d])| to |[<>≤≥±%,;()\[\] ])+")


def typeset(text: str) -> str:
    """With true minus signs and powers of ten, if it holds nothing but numbers, as `-5 to 1e-05` does."""
    if not _ONLY_NUMBERS.fullmatch(text):
        return text
    text = re.sub(r"e([-+]\d+)", lambda power: "×10" + str(int(power[1])).translate(RAISED), text)
    return text.replace("-", "−")


def as_typed(text: str) -> str:
    """Any text, with its numbers as they were before `typeset`."""
    lowered = {raised: plain for plain, raised in RAISED.items()}
    text = re.sub(r"(?<=\d)×10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: "e" + power[1].translate(lowered), text)
    return re.sub(r"−(?=\d)", "-", text)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def p_value(p: float) -> str:
    return "" if math.isnan(p) else f"<{LEAST_P}" if p < LEAST_P else f"{p:.3f}"


def _decimals(value: float, figures: int) -> int:
    """After rounding, so that 9.9999999 and 10 agree."""
    return max(figures - 1 - int(f"{value:.{figures - 1}e}".partition("e")[2]), 0)


def _telling_decimals(value: float, spans: Sequence[Span]) -> int:
    """Those that tell it from the other runs, if it is like the values of a variable far from zero."""
    wanted = (
        _decimals(high - low, 3)
        for low, high in spans
        if 2 * low - high <= value <= 2 * high - low
        and FAR * (high - low) <= abs(value) < 1e12 * (high - low)
    )
    return max(wanted, default=0)


def _without_idle_zeros(values: Sequence[float], decimals: int) -> int:
    """Settings such as 0.5 and 1.25 are exact. A result that merely rounds to 18.00 keeps its zeros."""
    for fewer in range(decimals):
        if all(abs(round(value, fewer) - value) <= 1e-6 * 10.0**-decimals for value in values):
            return fewer
    return decimals


def _is_plain(value: float, spans: Sequence[Span]) -> bool:
    size = float(f"{abs(value):.9e}")
    return value == 0 or PLAIN[0] <= size < PLAIN[1] or (size > 1 and _telling_decimals(value, spans) > 0)


def _least_figures(figures: int) -> int:
    return figures if figures >= TO_BE_TYPED else max(figures - SPARE, min(figures, 2))


def _common_decimals(values: Sequence[float], figures: int, spans: Sequence[Span]) -> int:
    if not (sizes := [abs(value) for value in values if value]):
        return 0
    most = _decimals(max(sizes), figures + SPARE)
    least = min(_decimals(median_low(sizes), figures), most)
    small = (_decimals(size, _least_figures(figures)) for size in sizes)
    telling = (_telling_decimals(value, spans) for value in values)
    return _without_idle_zeros(values, max(least, *(own for own in small if own <= most), *telling))


def _printed(value: float, common: int, figures: int, spans: Sequence[Span]) -> str:
    if not math.isfinite(value):
        return ""
    if not _is_plain(value, spans):
        mantissa, _, power = f"{value:.{figures - 1}e}".partition("e")
        kept = _without_idle_zeros([value / 10.0 ** max(int(power), -300)], figures - 1)
        return typeset(f"{float(mantissa):.{kept}f}e{power}")
    own = _without_idle_zeros([value], _decimals(value, _least_figures(figures)))
    return typeset(f"{value + 0.0:.{max(common, own)}f}")


def printed_column(values: np.ndarray, figures: int, groups: np.ndarray, spans: Sequence[Span]) -> list[str]:
    """A middling one has `figures` significant figures, and the others as many decimals, or more if tiny.

    Each of the `groups` of rows has its own unit, and so its own decimals unless they nearly agree.
    """
    members: dict[object, list[float]] = {}
    for group, value in zip(groups, values.tolist(), strict=True):
        if math.isfinite(value) and _is_plain(value, spans):
            members.setdefault(group, []).append(value)
    common = {group: _common_decimals(own, figures, spans) for group, own in members.items()}
    if common and max(common.values()) - min(common.values()) <= 1:
        common = dict.fromkeys(common, max(common.values()))
    cells = zip(groups, values.tolist(), strict=True)
    return [_printed(value, common.get(group, 0), figures, spans) for group, value in cells]


def paddings(cells: Sequence[str]) -> list[str]:
    """What each needs after it, unseen, for the points of a right-aligned column to line up in any font."""
    alike = str.maketrans("123456789¹²³⁴⁵⁶⁷⁸⁹", "0" * 9 + "⁰" * 9)
    found = [_NUMBER.fullmatch(cell) for cell in cells]
    tails = [Counter(each[2].translate(alike)) if each else None for each in found]
    widest = Counter({sign: max((own[sign] for own in tails if own), default=0) for sign in ".0×⁻⁰"})
    return ["" if own is None else "".join((widest - own).elements()) for own in tails]
