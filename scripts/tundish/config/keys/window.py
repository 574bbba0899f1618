"""The keys of the operating window."""

from typing import Annotated

from pydantic import Field

from tundish.config.keys.fields import BY_FORM, Keyed, Number, One, Settings, Text, Value, Whole, key

CHECK_RUNS = 4


class WindowSettings(Settings):
    chance: Annotated[Number, Field(ge=0.5, le=0.9999)] = key(
        0.9, "The least chance that all limits hold, at every setting in the window."
    )
    about: Annotated[One[Text] | Keyed[dict[Text, Value]], BY_FORM] | None = key(
        None,
        "The design: a `run` of optimum.csv, or a value for every input. By default, it is the optimum of "
        "each case, or the best compromise of a Pareto set.",
    )
    runs: Annotated[Whole, Field(ge=0, le=100)] | None = key(
        None,
        f"How many runs of the simulator or solver check each window, beyond any `budget`. By default, it is "
        f"{CHECK_RUNS} for a `simulator` without a `budget`, and else none.",
    )
