"""A paper's claims. Each way of comparing states its tolerance, and the tolerance gives the verdict."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from tundish.common.wording import counted, in_full, series

VERDICTS = ("reproduced", "within seed spread", "differs", "not checkable")
REPRODUCED, WITHIN_SPREAD, DIFFERS, NOT_CHECKABLE = VERDICTS
FROM_PRINT, RETRAINED, SIMULATED = "printed numbers", "retrained on the paper's data", "our simulator"
_WHY = {
    FROM_PRINT: "The paper's own numbers give another result.",
    RETRAINED: "No seed of the stated recipe gives this on the paper's data.",
    SIMULATED: "It was checked on our simulations, with assumed properties, and not on the authors' results.",
}
_CHECKED = {
    FROM_PRINT: "Checked against the paper's own printed numbers",
    RETRAINED: "Checked by retraining on the paper's data",
    SIMULATED: "Checked with our simulator",
}


class Outcome(NamedTuple):
    printed: str
    recomputed: str
    tolerance: str
    verdict: str
    note: str = ""


class Claim(NamedTuple):
    claim: str
    where: str
    basis: str
    printed: str
    recomputed: str
    tolerance: str
    verdict: str
    note: str
    holds_under: str = ""  # the sound alternatives of the study's open choices under which it does better


class Claims(list[Claim]):
    """Claims that rest on one basis."""

    def __init__(self, basis: str) -> None:
        self.basis = basis

    def add(self, claim: str, where: str, outcome: Outcome, note: str = "", why: str = "") -> None:
        """`why` is said only of one that differs. Without it, the basis gives the reason."""
        reason = (why or _WHY.get(self.basis, "")) * (outcome.verdict == DIFFERS)
        notes = " ".join(filter(None, [reason, outcome.note, note]))
        self.append(Claim(claim, where, self.basis, *outcome[:-1], notes))


def _verdict(ours: bool, some_seed: bool) -> str:
    return REPRODUCED if ours else WITHIN_SPREAD if some_seed else DIFFERS


def half_unit(printed: str) -> float:
    """The most that rounding can have moved a printed number."""
    return 0.5 * 10.0 ** int(Decimal(printed).as_tuple().exponent)


def _beside(value: float, printed: str) -> str:
    """With one significant figure more than the printed number, so that a near miss shows."""
    return in_full(value, max(3, len(Decimal(printed).as_tuple().digits) + 1))


def _spread(seeds: Sequence[float], printed: str) -> str:
    if len(seeds) < 2:
        return ""
    return f"{len(seeds)} seeds span {_beside(min(seeds), printed)} to {_beside(max(seeds), printed)}."


def unknown(printed: str, reason: str) -> Outcome:
    return Outcome(printed, "", "", NOT_CHECKABLE, reason)


def near(printed: str, value: float, seeds: Iterable[float] = (), within: float | None = None) -> Outcome:
    """A number, to the precision that it is printed with unless `within` says otherwise."""
    if not math.isfinite(value):
        return unknown(printed, "The measure is not defined on these data.")
    target, seeds = float(printed), list(seeds)
    tolerance = half_unit(printed) if within is None else within
    reach = tolerance * (1 + 1e-9)  # a decimal tie must not be lost to binary rounding
    spanned = len(seeds) > 1 and min(seeds) - reach <= target <= max(seeds) + reach
    rule = f"±{Decimal(f'{tolerance:g}'):f}" + (" (last printed digit)" if within is None else "")
    verdict = _verdict(abs(value - target) <= reach, spanned)
    return Outcome(printed, _beside(value, printed), rule, verdict, _spread(seeds, printed))


def all_near(printed: Sequence[str], values: Sequence[float], within: float) -> Outcome:
    each = [near(text, value, within=within) for text, value in zip(printed, values, strict=True)]
    verdict = _verdict(all(outcome.verdict == REPRODUCED for outcome in each), False)
    return Outcome(", ".join(printed), ", ".join(o.recomputed for o in each), f"±{within:g} each", verdict)


def at_most(limit: str, value: float, seeds: Iterable[float] = ()) -> Outcome:
    if not math.isfinite(value):
        return unknown(f"≤ {limit}", "The measure is not defined on these data.")
    seeds = list(seeds)
    verdict = _verdict(value <= float(limit), any(seed <= float(limit) for seed in seeds))
    return Outcome(f"≤ {limit}", _beside(value, limit), "the printed limit", verdict, _spread(seeds, limit))


def same(printed: object, value: object, seeds: Iterable[object] = ()) -> Outcome:
    """A count, a choice or an order. `seeds` holds what each seed would have concluded by itself."""
    agreeing = [str(seed) == str(printed) for seed in seeds]
    note = f"{sum(agreeing)} of {len(agreeing)} seeds agree with the paper." if len(agreeing) > 1 else ""
    return Outcome(
        str(printed), str(value), "exact", _verdict(str(value) == str(printed), any(agreeing)), note
    )


def tally(claims: Sequence[Claim]) -> str:
    """Sentences with the number of each verdict, by basis."""
    parts = []
    for basis in dict.fromkeys(claim.basis for claim in claims):
        counts = Counter(claim.verdict for claim in claims if claim.basis == basis)
        found = [
            f"{counts[v]} {'differ' if v == DIFFERS and counts[v] > 1 else v}" for v in VERDICTS if counts[v]
        ]
        parts.append(f"{_CHECKED.get(basis, f'Checked by {basis}')}: {series(found)}.")
    return " ".join([f"We list {counted(len(claims), 'claim')}.", *parts])
