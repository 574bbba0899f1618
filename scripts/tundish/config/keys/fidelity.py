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
        {}, "By level, what a run costs, in any unit. Unset, each level costs ten times the one below."
    )
    runs: dict[Value, Count] = key(
        {},
        "By level above the cheapest, how many of the design's runs are made again there. Unset, a quarter "
        "of the level below; at least 6, two more than there are factors, and one for each of a category's "
        "levels, up to 12.",
    )
