"""How many folds there are, and which job trains them."""

from collections.abc import Mapping

NEW_SETTING = "new"  # an experiment's default `test`: whatever validation finds a new setting to be


def fold_count(units: int, validation: Mapping[str, int]) -> int:
    return units if units <= validation["leave_one_out_up_to"] else min(units, validation["folds"])


def spans(folds: int, per_job: int) -> list[str]:
    """Job names such as `0-31`: the first and the last fold."""
    return [f"{first}-{min(first + per_job, folds) - 1}" for first in range(0, folds, per_job)]


def folds_in(span: str) -> range:
    first, last = map(int, span.split("-"))
    return range(first, last + 1)
