"""The keys that train networks and hold rows out."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from tundish.config.keys.fields import (
    BY_FORM,
    Cell,
    Count,
    Interval,
    Keyed,
    Listed,
    Number,
    One,
    Positive,
    Refused,
    Settings,
    Several,
    Text,
    Value,
    Whole,
    key,
)
from tundish.errors import nearest_hint
from tundish.fitting.trainers.recipe import TRAINERS, Recipe

NEW_SETTING = "new"  # an experiment's default `test`: whatever validation finds a new setting to be
# Outside these open ranges a trainer could loop for ever, or never move.
_OPTION_RANGES = {
    "mu_inc": (1, None),
    "lr": (0, None),
    "lr_dec": (0, 1),
    "mu_dec": (0, 1),
    "sigma": (0, None),
}


def _known_trainer(name: str) -> str:
    if name not in TRAINERS:
        raise Refused(f"{name!r} is not a trainer. {nearest_hint(name, TRAINERS)}")
    return name


TrainerName = Annotated[Text, AfterValidator(_known_trainer)]
Nodes = Annotated[Count, Field(le=200)]
Repeats = Annotated[Count, Field(le=1000)]
Scheme = Literal["new", "row", "group"]


class RowChoice(Settings):
    column: Text | None = key(None, "The column that picks the rows.")
    equals: Cell | None = key(None, "The value that the picked rows have in `column`.")
    first: Count | None = key(None, "The first row, if you pick rows by their position.", alias="from")
    last: Count | None = key(None, "The last row, if you pick rows by their position.", alias="to")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.given().keys() not in ({"column", "equals"}, {"from", "to"}):
            raise Refused("give either `column` and `equals`, or `from` and `to`.")
        return self


class SizeRange(Settings):
    first: Count = key(alias="from")
    last: Nodes = key(alias="to")

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.first > self.last:
            raise Refused("`from` is above `to`.")
        return self


def listed_sizes(sizes: list[int] | SizeRange) -> list[int]:
    return sorted(sizes) if isinstance(sizes, list) else list(range(sizes.first, sizes.last + 1))


Sizes = Annotated[Several[Listed[Nodes]] | Keyed[SizeRange], BY_FORM]
_SIZES = "Hidden-layer sizes: a list, or `{from: 1, to: 20}`."


class ErrorLimits(Settings):
    re_max: Positive | None = key(None, "Largest relative error allowed, as a fraction.")
    mre: Positive | None = key(None, "Mean relative error allowed, as a fraction.")
    b: Annotated[Number, Field(le=1)] | None = key(None, "The least R² allowed.")


class Genetic(Settings):
    population: Whole = key(150, "The number of individuals in the genetic search.", ge=2, le=10_000)
    generations: Count = key(100, "The number of generations.", le=100_000)


class AnyNetwork(Settings):
    """A comparison may hand a network's options and precision to a trainer that has no use for them."""

    trainer: TrainerName = key("trainlm", f"One of {', '.join(TRAINERS)}.")
    hidden: Annotated[One[Nodes] | Keyed[dict[Text, Nodes]], BY_FORM] = key(
        10, "Hidden nodes, for all responses or by response."
    )
    options: dict[Text, Annotated[Number, Field(ge=0)]] = key(
        {}, "The trainer's options under MATLAB's names, such as `epochs`, `goal`, `lr`."
    )
    input_range: Interval = key([-1, 1], "Inputs are scaled to this range.")
    target_range: Interval = key([-1, 1], "The response is scaled to this range.")
    precision: Literal["float32", "float64"] = key(
        "float64", "float32 is faster, for the trainers that use gradients alone."
    )
    early_stopping: Number = key(
        0,
        "The share of the training rows that is set aside to stop the training. It stops once their error "
        "has been worse for `max_fail` epochs.",
        ge=0,
        le=0.5,
    )
    start: Positive | None = key(
        None,
        "Start from uniform random weights within plus or minus this value. By default, Nguyen and Widrow's "
        "method sets them.",
    )
    genetic: Genetic | None = key(None, "Start from the winner of a genetic search. `{}` takes the defaults.")

    @model_validator(mode="after")
    def _options_in_range(self) -> Self:
        for name, value in self.options.items():
            low, high = _OPTION_RANGES.get(name, (None, None))
            if (low is not None and value <= low) or (high is not None and value >= high):
                wanted = f"above {low}" + (f" and below {high}" if high else "")
                raise Refused(f"it must be {wanted}, not {value}.", f"options.{name}")
        return self

    def recipe(self, response: str = "", hidden: int | None = None) -> Recipe:
        hidden = hidden or (self.hidden[response] if isinstance(self.hidden, dict) else self.hidden)
        ranges = (self.input_range[0], self.input_range[1]), (self.target_range[0], self.target_range[1])
        genetic = self.genetic.given() if self.genetic else None
        return Recipe(
            self.trainer,
            hidden,
            self.options,
            *ranges,
            self.precision,
            self.early_stopping,
            genetic,
            self.start,
        )


class NetworkSettings(AnyNetwork):
    @model_validator(mode="after")
    def _suits_its_trainer(self) -> Self:
        trainer = TRAINERS[self.trainer]
        for name in self.options.keys() - trainer.options:
            hint = nearest_hint(name, trainer.options)
            raise Refused(f"{name!r} is not an option of {self.trainer}. {hint}", "options")
        if self.precision not in trainer.precisions:
            raise Refused(f"{self.trainer} does not run in {self.precision}.", "precision")
        return self


class Subsets(Settings):
    hidden: Sizes = key(about=_SIZES)
    inputs: Listed[Listed[Text]] = key(about="A list of input lists.")


class Sweep(Settings):
    hidden: Sizes = key(about=_SIZES)
    test: Scheme = key(
        NEW_SETTING,
        "What is left out at a time. `new` follows the study's validation: a row, a group, or the next "
        "stretch of a log.",
    )
    repeats: Repeats = key(1, "How many times each network is trained, from different random starts.")
    criteria: dict[Text, ErrorLimits] = key({}, "For each response, the errors that a size must meet.")
    subsets: dict[Text, Subsets] = key({}, "For each response, sets of inputs to train on.")
    sufficient: ErrorLimits = key(
        {"re_max": 0.15, "mre": 0.03, "b": 0.9},
        "A set of inputs is enough if its errors are within these.",
        validate_default=True,
    )


class Comparison(Settings):
    vary: Text | None = key(
        None,
        "What differs: `hidden`, `trainer`, `population` (0 for no genetic start) or a trainer option such "
        "as `lr`.",
    )
    values: Annotated[Listed[Value], Field(max_length=200)] | None = key(None, "The values that it takes.")
    trainer: TrainerName | None = key(None, "Use this trainer in place of the network's.")
    test: Annotated[One[Scheme] | Keyed[RowChoice], BY_FORM] = key(
        NEW_SETTING,
        "What is left out, as for `sweep`. `{column: C, equals: V}` or `{from: 101, to: 123}` holds out "
        "just those rows.",
    )
    repeats: Repeats = key(10, "Seeds for each value.")

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.vary) != bool(self.values):
            raise Refused("`vary` and `values` go together.")
        return self


class Validation(Settings):
    leave_one_out_up_to: Whole = key(30, "Up to this many rows or groups, one is held out at a time.", ge=0)
    folds: Whole = key(10, "The number of folds in a larger table.", ge=2)

    def fold_count(self, units: int) -> int:
        return units if units <= self.leave_one_out_up_to else min(units, self.folds)


class Setting(NamedTuple):
    """One network of an experiment."""

    response: str
    inputs: list[str]
    recipe: Recipe
    columns: dict[str, int | float | str] = {}  # tell its rows apart in the experiment's tables


class Experiment(NamedTuple):
    """The sweep, the subsets or a comparison, spelled out."""

    test: str | RowChoice
    repeats: int
    settings: list[Setting]
