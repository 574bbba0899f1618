"""The keys that name a model in Python: a paper's simulator, or the user's own function."""

from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import model_validator

from tundish.common.in_memory import HELD_FUNCTION
from tundish.common.plugins import shipped_papers
from tundish.config.keys.fields import (
    BY_FORM,
    Axes,
    Distinct,
    Interval,
    One,
    Positive,
    Refused,
    Settings,
    Several,
    Text,
    Whole,
    key,
    matching,
)


class Simulator(Settings):
    name: Text | None = key(None, "A paper's simulator, by the paper's name or the path of its folder.")
    function: Annotated[Text, matching(r".+\.py:[^\W\d]\w*", "Write it as model.py:simulate.")] | None = key(
        None,
        "Your own function, such as `model.py:simulate`, in place of `name`. It takes one run's inputs by "
        "name, and returns a dict of its responses.",
    )
    properties: dict[Text, Any] = key(
        {}, "Fixed values. Your function gets them as arguments, beside the inputs."
    )
    along: Text | None = key(
        None,
        "What the function's curves run along, such as `time`. It then returns a sequence for that, and one "
        "for each curve. Under `physics`, it is the study's `along` or one of the inputs.",
    )
    over: Annotated[Several[Axes] | One[Text], BY_FORM] | None = key(
        None,
        "For fields: the name under which the function returns its points, as n × 2 or n × 3 coordinates, or "
        "a name for each coordinate. It then returns n values of each field, and may add the mesh's `cells`.",
    )
    minutes: Positive = key(
        1440, "The time limit of one call to the function. A call that takes longer has failed."
    )
    reads: Distinct[Text] | None = key(
        None,
        "The files, folders and patterns that the function reads through another program or a compiled "
        "library. What it opens in Python is seen without this.",
    )
    folder: Text = key(".", "The folder in which the function is called.")
    store: Text = key("store", "The folder that keeps a function's finished runs.")

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if bool(self.name) == bool(self.function):
            raise Refused("give either a `name` or a `function`.")
        if self.over and (self.along or self.name):
            raise Refused("fields come from a `function` that gives no curves.", "over")
        return self

    @property
    def title(self) -> str:
        name = PurePath(self.function or self.name or "").name  # it reads the same wherever the file is kept
        name = name.removeprefix(HELD_FUNCTION)
        if self.function:
            return f"the function {name}"
        return f"the {name} simulator" if self.name in shipped_papers() else "the study's own simulator"


class Physics(Simulator):
    constants: dict[Text, Interval] = key(
        {}, "[low, high] of each constant that is fitted. A paper's simulator has its own list."
    )
    ranges: dict[Text, Interval] = key(
        {},
        "For each input, [low, high] of the region in which the calibrated simulator is run. By default, "
        "that of the training rows and a tenth more on each side.",
    )
    runs: Whole = key(
        96, "How many runs of the calibrated model the surrogate is trained on.", ge=16, le=10_000
    )
