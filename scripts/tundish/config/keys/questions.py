"""The keys that ask something of a study's model."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, StrictBool, StrictStr, model_validator

from tundish.common.expressions import CONSTANTS, names_in, names_under
from tundish.common.limits import MAX_BUDGET, MAX_CASES
from tundish.common.wording import series
from tundish.config.keys.fields import (
    BY_FORM,
    Count,
    Distinct,
    Keyed,
    Listed,
    Number,
    One,
    Refused,
    Settings,
    Text,
    Value,
    as_number,
    key,
    short,
)
from tundish.config.keys.shapes import deviation_of, is_shape, shape_hint


class Target(Settings):
    target: Number


Objective = Annotated[One[Literal["minimise", "maximise", "minimize", "maximize"]] | Keyed[Target], BY_FORM]


class Limit(Settings):
    min: Number | None = None
    max: Number | None = None
    probability: Annotated[Number, Field(ge=0.5, le=0.9999)] | None = None

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.min is None and self.max is None:
            raise Refused("give `min`, `max` or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Refused("`min` is above `max`.")
        return self


def _amount(value: Any) -> Any:
    number = value.strip().removesuffix("%") if isinstance(value, str) else value
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and 0 < float(number) < math.inf:
            return value.strip() if isinstance(value, str) and "%" in value else float(number)
    raise Refused(f"expected a number above 0, or a share such as 3%, and found {short(value)}.")


Amount = Annotated[float | str, BeforeValidator(_amount)]


class Spread(Settings):
    """One shape with its size. Any other key names a shape of scipy.stats, or a parameter of it."""

    model_config = ConfigDict(extra="allow")

    uniform: Amount | None = key(
        None, "The half-width, as a number or as a share of the setting, such as `3%`."
    )
    triangular: Amount | None = key(None, "The half-width.")
    normal: Amount | None = key(
        None,
        "The standard deviation. Any shape of scipy.stats is given in the same way, as in `{gumbel_r: 10%}`.",
    )
    lognormal: Amount | None = key(None, "The standard deviation, as a share. The setting is the mean.")

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        others = self.model_extra or {}
        shapes = [name for name in self.given() if name not in others or is_shape(name)]
        if not shapes and others:
            name = next(iter(others))
            raise Refused(f"this shape is not known. {shape_hint(name)}", name[:60])
        if len(shapes) != 1:
            raise Refused("give one of `uniform`, `triangular`, `normal` and `lognormal`, or of scipy.stats.")
        if self.lognormal and not self.relative:
            raise Refused("give it as a share of the setting, such as 10%.", "lognormal")
        for name, value in others.items():
            others[name] = _amount(value) if name in shapes else as_number(value)
        if others:
            self.distribution()
        return self

    @property
    def shape(self) -> str:
        return next(name for name in self.given() if name in type(self).model_fields or is_shape(name))

    @property
    def parameters(self) -> dict[str, float]:
        return {name: value for name, value in self.given().items() if name != self.shape}

    def distribution(self) -> Any:
        return deviation_of(self.shape, self.parameters, self.size if self.relative else None)

    @property
    def relative(self) -> bool:
        return isinstance(getattr(self, self.shape), str)

    @property
    def size(self) -> float:
        amount = getattr(self, self.shape)
        return float(amount.removesuffix("%")) / 100 if self.relative else amount


class InputLimits(Settings):
    """The limits that rest on inputs alone, with the expressions that they need."""

    expressions: dict[str, str] = {}
    limits: dict[str, Limit] = {}
    counts: list[str] = []  # the inputs that the study's `whole` keeps to whole numbers

    @property
    def title(self) -> str:
        return f"the limit{'s' * (len(self.limits) > 1)} on {series(list(self.limits))}"


class Optimise(Settings):
    objectives: Annotated[dict[Text, Objective], Field(min_length=1)] = key(
        about="For a response, an input or an expression: `minimise`, `maximise` or `{target: 5}`. Several "
        "objectives give a set of trade-offs."
    )
    expressions: dict[Text, Text] = key(
        {},
        "Named formulas of inputs and responses, such as a cost. A curve enters as `max(T)`, `T(600)` or "
        "`when(T >= 300)`, here and in objectives and limits.",
    )
    limits: dict[Text, Limit] = key(
        {},
        "What the optimum must meet, by response, input or expression: `{min: ..., max: ...}`. With "
        "`probability: 0.99`, it must hold that often under the study's `scatter`.",
    )
    catalogue: dict[Text, Listed[Value]] = key(
        {}, "For each input, the only values that the optimum may take.", alias="choose_from"
    )
    for_each: dict[Text, Listed[Value]] = key(
        {},
        f"For each input, values to hold it at. An optimum is found for each combination, up to {MAX_CASES}.",
    )
    proposals: Count = key(30, "With several objectives, the most trade-offs that are listed.", le=500)
    budget: Annotated[Count, Field(le=MAX_BUDGET)] | None = key(
        None,
        "Search with real runs of the simulator or solver. This is the most runs in all, including the "
        "design's.",
    )
    runs_per_round: Count = key(4, "How many runs of a search are made side by side.", le=100)
    run_solver: StrictBool = key(
        False, "Check the proposals with the study's outside solver. A `simulator` always checks them."
    )

    @property
    def names(self) -> set[str]:
        """All that its objectives, limits and expressions mention."""
        return {*self.objectives, *self.limits}.union(*map(names_in, self.expressions.values()))

    def on_inputs(self, inputs: Collection[str]) -> InputLimits:
        """In an order of their own, and without `probability`, so that only a change of meaning shows."""
        exact = {*inputs, *self.expressions, *CONSTANTS}
        limits = {
            name: Limit(min=limit.min, max=limit.max)
            for name, limit in sorted(self.limits.items())
            if names_under(self.expressions, [name]) <= exact
        }
        needed = names_under(self.expressions, limits)
        expressions = {name: text for name, text in self.expressions.items() if name in needed}
        return InputLimits(expressions=expressions, limits=limits)

    @model_validator(mode="after")
    def _few_cases(self) -> Self:
        if (cases := math.prod(map(len, self.for_each.values()))) > MAX_CASES:
            raise Refused(f"this makes {cases:,.6g} searches, and the limit is {MAX_CASES}.", "for_each")
        return self


def _is_column(noise: Any) -> bool:
    return isinstance(noise, str) and any(map(str.isalpha, noise[:1]))


Noise = Annotated[float | str, BeforeValidator(lambda own: own if _is_column(own) else _amount(own))]


class Calibrate(Settings):
    measured: Text = key(
        about="A table of what was measured: some of the responses, and each experiment's known inputs."
    )
    unknowns: Listed[Text] = key(about="The inputs to find. Each is sought within the range of the runs.")
    known: dict[Text, Value] = key({}, "The values of inputs that the table has no column for.")
    noise: dict[Text, Noise] = key(
        {},
        "For each response, the standard deviation of a measurement, as a number, a share such as `2%`, or "
        "the name of a column. By default, it comes from a column such as `sd` or `T_sd`, or else from the "
        "residuals.",
    )
    sheet: StrictStr | None = key(None, "The workbook's sheet, if more than one has the columns.")
    decimal: Literal[".", ","] | None = key(
        None, "The table's decimal mark, where the file does not show it."
    )

    @property
    def amounts(self) -> dict[str, float | str]:
        """The `noise` that names no column."""
        return {name: own for name, own in self.noise.items() if not _is_column(own)}


class Propose(Settings):
    runs: Count = key(
        16,
        "How many runs next_runs.csv lists. It is also the size of a round of `tundish next`, which "
        "otherwise plans 4.",
        le=500,
    )
    same: Distinct[Text] = key(
        [], "Inputs that have one value in all runs of a round, as a furnace's temperature has."
    )
