"""The recipe that a run really used, held against the one that the paper states."""

from collections.abc import Mapping, Sequence
from typing import Any

from tundish.fitting.trainers.recipe import TRAINERS, Recipe


def settings_of(recipe: Recipe, keys: Sequence[str]) -> dict[str, Any]:
    """Those of `keys` that the recipe or its trainer has, with the trainer's defaults filled in."""
    known = {**vars(recipe), **TRAINERS[recipe.trainer].options, **recipe.options, **(recipe.genetic or {})}
    return {key: known[key] for key in keys if key in known}


def departures(ours: Mapping[str, Any], printed: Mapping[str, str]) -> list[str]:
    """A finding if the two differ, since the verdicts then judge another recipe than the authors'."""
    changed = [
        f"{key} is {value if isinstance(value, str) else format(value, 'g')} (printed: {printed[key]})"
        for key, value in ours.items()
        if value != (printed[key] if isinstance(value, str) else float(printed[key]))
    ]
    if not changed:
        return []
    return [
        f"This run departs from the paper's recipe, in all of its fits. In the config, {'; '.join(changed)}."
    ]
