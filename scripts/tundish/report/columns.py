"""A column of numbers as a journal prints it: like decimals, a true minus sign, and the points in line."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from tundish.common.wording import MILLION, in_one_notation

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LEAST_P = 0.001
LEAST_PLAIN, MOST_PLAIN = 1e-4, 1e9  # beyond these even an exact number has a power of ten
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
    if ends := re.fullmatch(r"(-?[\d.]+(?:e[-+]\d+)?) to (-?[\d.]+(?:e[-+]\d+)?)", text):
        text = " to ".join(in_one_notation(ends.groups()))
        text = text if re.search(r"\.\d*[1-9]0*e", text) else re.sub(r"\.0+e", "e", text)
    text = re.sub(r"e([-+]\d+)", lambda power: "×10" + str(int(power[1])).translate(RAISED), text)
    return text.replace("-", "−")


def with_raised_powers(unit: str) -> str:
    """Such as m⁻² for m^-2 or m^(-2). A power that is no whole number stays as it is."""
    power = r"\^(?:\(([-−+]?\d+)\)|\{([-−+]?\d+)\}|([-−+]?\d+)(?!\d|[.,/]\d))"

    def raised(found: re.Match[str]) -> str:
        return "".join(found.groups("")).replace("−", "-").lstrip("+").translate(RAISED)

    return re.sub(power, raised, unit)


def as_typed(text: str) -> str:
    """Any text, with its numbers as they were before `typeset`."""
    lowered = {raised: plain for plain, raised in RAISED.items()}
    text = re.sub(r"(?<=\d)×10(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: "e" + power[1].translate(lowered), text)
    return re.sub(r"−(?=\d)", "-", text)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def p_value(p: float) -> str:
    return "" if math.isnan(p) else f"<{LEAST_P}" if p < LEAST_P else f"{p:.3f}"


def _power(value: float, figures: int) -> int:
    """After rounding, so that 9.9999999 and 10 agree."""
    return int(f"{value:.{figures - 1}e}".partition("e")[2])


def _decimals(value: float, figures: int) -> int:
    return max(figures - 1 - _power(value, figures), 0)


def _telling_figures(value: float, spans: Sequence[Span]) -> int:
    """Those that tell it from the other runs, if it is like the values of a variable far from zero."""
    wanted = (
        _power(value, 15) - _power(high - low, 3) + 3
        for low, high in spans
        if 2 * low - high <= value <= 2 * high - low
        and FAR * (high - low) <= abs(value) < 1e12 * (high - low)
    )
    return max(wanted, default=0)


def _telling_decimals(value: float, spans: Sequence[Span]) -> int:
    return max(figures - 1 - _power(value, 15), 0) if (figures := _telling_figures(value, spans)) else 0


def _without_idle_zeros(values: Sequence[float], decimals: int) -> int:
    """Settings such as 0.5 and 1.25 are exact. A result that merely rounds to 18.00 keeps its zeros."""
    for fewer in range(decimals):
        if all(abs(round(value, fewer) - value) <= 1e-6 * 10.0**-decimals for value in values):
            return fewer
    return decimals


def _needs_a_power(value: float, figures: int, spans: Sequence[Span]) -> bool:
    size = float(f"{abs(value):.9e}")
    most = max(MILLION, min(10**figures, MOST_PLAIN), 10 ** _telling_figures(value, spans))
    return value != 0 and not LEAST_PLAIN <= size < most


def _with_a_power(values: Sequence[float], figures: int, spans: Sequence[Span]) -> set[float]:
    """All, unless few need one. Whole numbers were counted or typed, and are never rounded for it."""
    given = [value for value in values if value]
    are_whole = all(value.is_integer() and abs(value) < MOST_PLAIN for value in given)
    if are_whole and any(float(f"{value:.{figures - 1}e}") != value for value in given):
        return set()
    needy = [value for value in given if _needs_a_power(value, figures, spans)]
    if 3 * len(needy) >= len(given):
        return {*given}
    has_large = any(abs(value) > 1 for value in needy)
    return {*needy, *(value for value in given if has_large and abs(value) >= 10**figures)}


def _in_powers(values: set[float], figures: int, spans: Sequence[Span]) -> dict[float, str]:
    figures = max([figures, *(_telling_figures(value, spans) for value in values)])
    mantissas = [value / 10.0 ** max(_power(value, figures), -300) for value in values]
    decimals = _without_idle_zeros(mantissas, figures - 1)
    return {value: typeset(f"{value:.{decimals}e}") for value in values}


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


def _printed(value: float, common: int, figures: int) -> str:
    if not math.isfinite(value):
        return ""
    own = _without_idle_zeros([value], _decimals(value, _least_figures(figures)))
    return typeset(f"{value + 0.0:.{max(common, own)}f}")


def printed_column(values: np.ndarray, figures: int, groups: np.ndarray, spans: Sequence[Span]) -> list[str]:
    """A middling one has `figures` significant figures, and the others as many decimals, or more if tiny.

    Each of the `groups` of rows has its own unit, and so its own decimals unless they nearly agree.
    """
    members: dict[object, list[float]] = {}
    for group, value in zip(groups, values.tolist(), strict=True):
        if math.isfinite(value):
            members.setdefault(group, []).append(value)
    powers = {
        key: _in_powers(_with_a_power(own, figures, spans), figures, spans) for key, own in members.items()
    }
    plain = {group: [value for value in own if value not in powers[group]] for group, own in members.items()}
    common = {group: _common_decimals(own, figures, spans) for group, own in plain.items() if own}
    if common and max(common.values()) - min(common.values()) <= 1:
        common = dict.fromkeys(common, max(common.values()))
    cells = zip(groups, values.tolist(), strict=True)
    return [
        powers.get(group, {}).get(value) or _printed(value, common.get(group, 0), figures)
        for group, value in cells
    ]


def paddings(cells: Sequence[str]) -> list[str]:
    """What each needs after it, unseen, for the points of a right-aligned column to line up in any font."""
    alike = str.maketrans("123456789¹²³⁴⁵⁶⁷⁸⁹", "0" * 9 + "⁰" * 9)
    found = [_NUMBER.fullmatch(cell) for cell in cells]
    tails = [Counter(each[2].translate(alike)) if each else None for each in found]
    # Where powers of ten are common they line up among themselves, or the column would be half as wide again.
    powers = sum("×" in own for own in tails if own)
    kinds = [3 * powers >= sum(map(bool, found)) and own is not None and "×" in own for own in tails]
    widest: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
    for kind, own in zip(kinds, tails, strict=True):
        widest[kind] |= own or Counter()
    return [
        "" if own is None else "".join(sign * (widest[kind] - own)[sign] for sign in ".0×⁻⁰")
        for kind, own in zip(kinds, tails, strict=True)
    ]
