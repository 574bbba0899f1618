"""Telling a count, such as ribs, from a quantity that happened to be set at round numbers."""

import re

import numpy as np

from tundish.config.keys import Study
from tundish.data.ingest.sources import RawRows

PIECES = re.compile(r"|-|#|1|n|no\.?|pcs?\.?|pieces?|ea\.?|counts?|stk\.?", re.IGNORECASE)
COUNTING = re.compile(r"n|no|nr|num|number|count|qty|quantity|anzahl|teeth|plies")
MEASURED = re.compile(
    r"t|temp.*|.*time|duration|dwell|age|.*length|width|height|depth|thick.*|gap|size|dia.*|radius|distance|"
    r"position|angle|speed|velocity|feed|rate|flow|load|force|stress|pressure|power|current|voltage|mass|weight|"
    r"dose|conc.*|content|ratio|ph|pct|percent|frequency|reynolds|mach|biot|gas|bias|modulus|"
    r"mm|cm|m|s|ms|secs?|seconds|mins?|minutes|h|hrs?|hours|days|weeks|months|years|deg.*|amps|volts|watts|rpm"
)
PLURAL = re.compile(r".{2,}[^sui]s")
MOST_NAMED, MOST_UNNAMED = 200, 20


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_count(name: str, unit: str, column: np.ndarray) -> bool:
    """Whole numbers with no unit, whose name counts something, or which run 2, 3, 4, 5 with hardly a gap."""
    values = np.unique(column)
    if len(values) < 2 or values[0] < 0 or (values != values.round()).any() or not PIECES.fullmatch(unit):
        return False
    words = words_in(name)
    if any(map(MEASURED.fullmatch, words)):
        return False
    if unit.strip("-1") or (len(words) > 1 and any(map(COUNTING.fullmatch, words))):
        return True
    if any(COUNTING.fullmatch(word) or PLURAL.fullmatch(word) for word in words):
        return bool(values[-1] <= MOST_NAMED)
    return bool(len(values) >= 4 and values[-1] <= MOST_UNNAMED and len(values) > 0.75 * (np.ptp(values) + 1))


def takes_whole_numbers(study: Study, rows: RawRows, name: str, unit: str) -> bool:
    column, stated = rows.values[name], study.whole.get(name)
    if name not in study.inputs or column.dtype == object:
        return False
    ranged = name in study.factors and bool(study.factors[name].range)
    return stated if stated is not None else not ranged and is_count(name, unit, column)
