"""From the names of curves, such as c850_10a, to the pattern that reads their conditions."""

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from tundish.common.wording import series
from tundish.data.ingest.conditions import NAMING
from tundish.data.ingest.counts import MEASURED, PLURAL
from tundish.data.ingest.run_names import UNSIGNED
from tundish.data.ingest.specimens import BETWEEN
from tundish.data.worksheet.columns import REPEAT
from tundish.readers.table_cells import is_unit

_WORD = r"[^\W\d_]+"
# A hyphen is a minus only where it joins nothing, unless the names agree in no other way.
_NUMBERS = (rf"(?:(?<![^\W_])-)?{UNSIGNED}", rf"-?{UNSIGNED}")
_CUTS = [*(rf"{n}|{_WORD}|." for n in _NUMBERS), rf"{_NUMBERS[0]}|{_WORD}(?:[ -]{_WORD})*|.", r"[^\W_]+|."]
_FILLER = re.compile(r"at|of|for|with|in|bei|mit|à", re.IGNORECASE)
_COUNTS = re.compile(rf"{NAMING.pattern}|{REPEAT.pattern}|[rsn]|spec|page|(raw)?data|tabelle", re.IGNORECASE)
_COPY = re.compile(r" ?\([0-9]+\)$")  # as a second file of one name is called
_QUANTITY = re.compile(rf"({UNSIGNED}) ?(°?{_WORD}|%)")
_HALVED = re.compile(rf"(?<![^\W_])(?<![.,])(?:0_[0-9]+|[0-9]_[0-9]) ?(°?{_WORD}|%)")
COUNTS = "it only numbers the curves"


class NamePattern(NamedTuple):
    text: str
    units: dict[str, str]
    counters: list[str]  # the fields that only number the curves
    unread: list[str]  # numbers that vary, of which the value is in doubt


def _is_number(token: str) -> bool:
    return re.fullmatch(_NUMBERS[1], token) is not None


def _aligned(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Token by token, what every name has. There are none if the names are not of one form."""
    for cut in _CUTS:
        tokens = [re.findall(cut, name) for name in names]
        if len(set(map(len, tokens))) == 1:
            columns = list(zip(*tokens, strict=True))
            kinds = ({_is_number(token) for token in own} for own in columns)
            is_plain = all(
                len(set(own)) == 1 or all(map(re.compile(r"[^\W_]").search, own)) for own in columns
            )
            if is_plain and (cut == _CUTS[-1] or all(len(own) == 1 for own in kinds)):
                return columns
    return []


def _values(tokens: Sequence[str]) -> list[float]:
    return [float(re.sub("[p,]", ".", token)) for token in tokens]


def _is_date(own: Sequence[str]) -> bool:
    return any(re.fullmatch("[0-9]{6,}", token) for token in own)


def _is_unreadable(own: Sequence[str], after: Sequence[str]) -> bool:
    """A date; 001, 01 and 1 for three rates; or 30 s beside 2 min. 10a and 10b are replicates."""
    if len(set(_values(own))) < len(set(own)) or _is_date(own):
        return True
    if len({len(token) for token in own}) > 1 and any(re.match("0[0-9]", token) for token in own):
        return True
    units = set(after)
    return len(units) > 1 and (units <= {*"shd"} or (all(map(is_unit, units)) and max(map(len, units)) > 1))


def _runs_from_one(own: Sequence[str]) -> bool:
    are_numbers = all(map(_is_number, own))
    if not are_numbers and max(map(len, own)) > 1:
        return False
    levels = sorted(set(_values(own) if are_numbers else (ord(t.lower()[0]) - 96 for t in own)))
    return levels[0] in (0, 1) and levels == [levels[0] + k for k in range(len(levels))]


def _is_serial(own: Sequence[str]) -> bool:
    """As 104, 105, 106 and 107 are."""
    return (
        all(map(str.isdecimal, own))
        and len(set(own)) == len(own) == max(_values(own)) - min(_values(own)) + 1
    )


def _beside(columns: Sequence[tuple[str, ...]], skipped: str) -> Iterator[tuple[str, ...]]:
    return (own for own in columns if own[0] not in skipped and not _FILLER.fullmatch(own[0]))


def _read(columns: list[tuple[str, ...]], taken: set[str], found: NamePattern) -> Iterator[str]:
    varying, spent = [k for k, own in enumerate(columns) if len(set(own)) > 1], set()
    for k, own in enumerate(columns):
        if k not in varying:
            yield own[0] if own[0] not in "{}" else "{}"
            continue
        before = next(_beside(columns[:k][::-1], " _-=:#."), ("",))
        later = [column for column in columns[k + 1 :] if column[0] != " "]
        is_number = all(map(_is_number, own))
        if own in spent or (is_number and _is_unreadable(own, later[0] if later else ())):
            units = [column for column in later[:1] if any(map(is_unit, column))]
            if is_number and not _is_date(own):
                found.unread.extend(dict.fromkeys(map("".join, zip(own, *units, strict=True))))
            spent |= {*units}
            yield "{}"
            continue
        rest = "".join(c[0] if len(set(c)) == 1 else "_" for c in columns[k + 1 :]).strip().split("_")[0]
        unit = next(filter(is_unit, (rest, rest.partition(" ")[0], rest.partition("-")[0])), "") * is_number
        word = before[0] if len(set(before)) == 1 and before[0].isalpha() else ""
        word *= is_number and not any(word == known.lstrip("°º ") for known in found.units.values())
        is_called = _COUNTS.fullmatch(word) and (len(word) > 1 or _runs_from_one(own))
        is_quantity = len(word) > 1 and any(form.fullmatch(word.casefold()) for form in (MEASURED, PLURAL))
        counts = _runs_from_one(own) and (k == varying[-1] or (is_number and not word))
        is_counter = not unit and bool(is_called or (not is_quantity and (counts or _is_serial(own))))
        stem = word or ("number" if is_counter else "condition")
        name = next(n for n in (stem, *(f"{stem} {i}" for i in range(2, 999))) if n.casefold() not in taken)
        taken.add(name.casefold())
        found.units.update({name: unit} if unit else {})
        found.counters.extend([name] * is_counter)
        yield f"{{{name}}}"


def pattern_of(kinds: Collection[Sequence[str] | None], taken: Collection[str]) -> NamePattern:
    """For names that are joined from these kinds, of which None is not read. No field's name is `taken`."""
    found, used = NamePattern("", {}, [], []), {name.casefold() for name in (*taken, "run")}
    if not all(all(names or ()) for names in kinds):
        return found._replace(text="{}")
    parts = []
    for names in (own or () for own in kinds):
        has_copies = 0 < sum(bool(_COPY.search(name)) for name in names) < len(names)
        columns = _aligned([_COPY.sub("", name) if has_copies else name for name in names])
        parts.append("".join(_read(columns, used, found)) + "{}" * has_copies if columns else "{}")
    return found._replace(text=BETWEEN.join(parts))


def lost_quantity(names: Sequence[str], settings: Sequence[Hashable]) -> str | None:
    """Where curves at one setting differ in a number with a unit, and so are no replicates."""
    found = [[(number, unit) for number, unit in _QUANTITY.findall(name) if is_unit(unit)] for name in names]
    common = set.intersection(*({unit for _, unit in own} for own in found))
    first: dict[Hashable, tuple[str, list[tuple[str, str]]]] = {}
    for name, setting, own in zip(names, settings, found, strict=True):
        own = [pair for pair in own if len(pair[1]) > 1 or pair[1] in common]  # 1A and 1B are specimens
        other, theirs = first.setdefault(setting, (name, own))
        if differing := ["".join(pair) for pair in (*theirs, *own) if (pair in own) != (pair in theirs)]:
            return f"{other!r} and {name!r} differ in {series(differing)}, which no input tells apart"
    return None


def doubtful_decimal(names: Sequence[str]) -> str | None:
    parts = {match[0]: name for name in names if (match := _HALVED.search(name)) and is_unit(match[1])}
    if len(parts) < 2:
        return None
    return f"{min(parts)} in {parts[min(parts)]!r} may be one number or two"
