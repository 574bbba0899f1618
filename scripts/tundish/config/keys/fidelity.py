"""The keys of a study whose runs are made at cheap and costly levels."""

from typing import Annotated

from pydantic import BeforeValidator

from tundish.config.keys.fields import Count, Positive, Settings, Text, Value, key


def _as_word(level: object) -> object:
    return str(level) if isinstance(level, bool) else level


class Fidelity(Settings):
    input: Text = key(
        about="What sets a run's level: a column of the table, a factor with `levels`, or a number among the "
        "solver's `expressions` or the function's `properties`."
    )
    best: Annotated[Value, BeforeValidator(_as_word)] = key(
        about="The level that the model predicts, and that errors and optima are for."
    )
    cost: dict[Value, Positive] = key(
        {},
        "For each level, what a run costs, in any unit. By default, each level costs ten times the one "
        "below.",
    )
    runs: dict[Value, Count] = key(
        {},
        "For each costlier level, how many of the design's runs are repeated there. By default, a quarter "
        "of the level below. That is raised to 6, to two more than the number of factors, and to one for "
        "each level of a category, up to 12.",
    )
