"""The keys of a study whose runs are made at cheap and costly levels."""

from tundish.config.keys.fields import Count, Positive, Settings, Text, Value, key


class Fidelity(Settings):
    input: Text = key(
        about="What sets a run's level: a column of the table, a factor with `levels`, or a number among the "
        "solver's `expressions` or the function's `properties`."
    )
    best: Value = key(about="The level that the model predicts, and that errors and optima are for.")
    cost: dict[Value, Positive] = key(
        {}, "By level, what a run costs, in any unit. Unset, each level costs ten times the one below."
    )
    runs: dict[Value, Count] = key(
        {},
        "By level above the cheapest, how many of the design's runs are made again there. Unset, a quarter "
        "of the level below, and at least 6, or two more than there are factors.",
    )
