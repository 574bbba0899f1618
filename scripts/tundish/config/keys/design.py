"""The keys that plan a study's runs."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictStr, model_validator

from tundish.common.limits import MAX_ROWS
from tundish.config.keys.fields import (
    BY_FORM,
    Count,
    Distinct,
    Interval,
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
from tundish.errors import TundishError, nearest_hint

Goal = Literal["smaller", "larger", "nominal"]
_Levels = Annotated[
    One[Annotated[Whole, Field(ge=2)]] | Several[Annotated[Distinct[Value], Field(min_length=2)]], BY_FORM
]


class FactorSettings(Settings):
    range: Interval | None = key(
        None, "The [low, high] in which it is varied. The first array holds both ends."
    )
    levels: _Levels | None = key(
        None,
        "With `range`, the number of levels in each array (unset, the array decides). Without it, the only "
        "values allowed; text makes the factor categorical. With `table`, the rows that may be run.",
    )
    scale: Literal["linear", "log"] = key(
        "linear", "With `log`, a range's levels are evenly spaced in the logarithm."
    )
    table: Text | None = key(
        None,
        "A catalogue with a level in each row, named in its first column. Its other columns serve decks, "
        "functions, expressions and the model.",
    )
    properties: Distinct[Text] | None = key(
        None, "The columns of `table` that the model goes by. Unset, all that hold numbers."
    )
    sheet: StrictStr | None = key(None, "The sheet of `table`, where more than one could be meant.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark of `table`, where it does not show it.")
    encoding: Text | None = key(None, "The encoding of `table`, if it is not UTF-8, UTF-16 or Windows-1252.")

    def _with_rows(self, table: str) -> Any:
        from tundish.readers.catalogue import read_catalogue  # other studies are spared numpy

        if self.range or isinstance(self.levels, int) or self.scale == "log":
            raise Refused("a `table` takes no `range` or `scale`, and its `levels` are names of its rows.")
        options = {"sheet": self.sheet, "decimal": self.decimal, "encoding": self.encoding}
        try:
            levels, columns = read_catalogue(table, self.levels, **options)
        except TundishError as error:
            raise Refused(str(error), "table") from None
        numbers = [name for name, column in columns.items() if not column.is_text]
        for name in (name for name in self.properties or () if name not in numbers):
            raise Refused(f"{name!r} is not a column of numbers. {nearest_hint(name, numbers)}", "properties")
        return Catalogue.model_construct(None, **dict(self) | {"levels": levels, "columns": columns})

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.table:
            return self._with_rows(self.table)
        for name in ("properties", "sheet", "decimal", "encoding"):
            if getattr(self, name) is not None:
                raise Refused("this goes with the factor's `table`.", name)
        listed = self.levels if isinstance(self.levels, list) else []
        if bool(self.range) == bool(listed):
            raise Refused("give either `range: [low, high]` or a list of `levels`.")
        if self.scale == "log" and any(
            isinstance(value, str) or value <= 0 for value in self.range or listed
        ):
            raise Refused("a log scale needs numbers above zero.", "scale")
        return self


class Catalogue(FactorSettings):
    """With what its table holds, so that an edit to the table is a change to the study."""

    columns: dict[str, Any]  # each a `CatalogueColumn`


def columns_of(factor: FactorSettings) -> dict[str, Any]:
    return factor.columns if isinstance(factor, Catalogue) else {}


class Design(Settings):
    method: Literal["orthogonal_array", "latin_hypercube", "central_composite", "box_behnken"] = key(
        "orthogonal_array", "The kind of design."
    )
    array: Text | None = key(
        None, "A tabulated array, such as `L32` or `L32(2^1 4^9)`, or `full` for every combination of levels."
    )
    copies: Count | None = key(
        None, "The number of interleaved arrays or hypercubes. Raising it moves no earlier run."
    )
    runs: Annotated[Whole, Field(ge=2, le=MAX_ROWS)] | None = key(
        None, "A budget, filled with as many whole arrays as fit; or the size of one Latin hypercube."
    )
    inner: Annotated[Positive, Field(le=1)] = key(
        1, "The share of each range, about its middle, that the copies after the first keep to."
    )
    axial: Literal["rotatable", "faces"] = key(
        "rotatable",
        "A central composite design's axial runs are at the ends of the ranges. Its corners lie within them, "
        "or with `faces` at the ends too.",
    )
    centre_points: Annotated[Whole, Field(ge=0, le=100)] | None = key(
        None,
        "Runs at the middle of every range. Unset, an array has none, and a response-surface design has 5, "
        "or one for a simulator or solver.",
    )
    replicates: Annotated[Count, Field(le=100)] = key(
        1, "How many times each run is made.", alias="runs_per_setting"
    )
    keep_limits: StrictBool = key(
        True, "Move the planned runs that break a limit of `optimise` that rests on the factors alone."
    )
    seed: Whole | None = key(
        None,
        "The design's own seed, so that the top-level `seed` can change without moving a run. Unset, it is "
        "that seed.",
    )


class Anova(Settings):
    interactions: list[Annotated[Distinct[Text], Field(min_length=2)]] | None = key(
        None, "The interactions to fit, such as `[[speed, feed]]`. Unset, all that the design can estimate."
    )
    contributions: Literal["plain", "logarithmic"] = key(
        "plain", "With `logarithmic`, they are the main effects' shares of ln(response), array by array."
    )
