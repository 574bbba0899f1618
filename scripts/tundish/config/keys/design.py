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
        "Alone, a list of the only values allowed; text makes the factor categorical. With `range`, the "
        "number of levels in each array. With `table`, the rows that may be run.",
    )
    scale: Literal["linear", "log"] = key(
        "linear", "With `log`, a range's levels are evenly spaced in the logarithm."
    )
    table: Text | None = key(
        None,
        "A table with a row for each level, named in its first column. Decks, functions, expressions and "
        "the model can use its other columns.",
    )
    properties: Distinct[Text] | None = key(
        None, "The columns of `table` that the model uses as inputs. By default, all that hold numbers."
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
        None,
        "The number of runs in a Latin hypercube. With arrays, the most runs: Tundish takes as many whole "
        "arrays as fit.",
    )
    inner: Annotated[Positive, Field(le=1)] = key(
        1, "The copies after the first stay within this share of each range, about its middle."
    )
    axial: Literal["rotatable", "faces"] = key(
        "rotatable",
        "Where a central composite design's corners lie. `rotatable` puts them inside the ranges, and "
        "`faces` at their ends. The axial runs are always at the ends.",
    )
    centre_points: Annotated[Whole, Field(ge=0, le=100)] | None = key(
        None,
        "Runs at the middle of every range. By default, an array has none, and a response-surface design "
        "has 5, or one for a simulator or solver.",
    )
    replicates: Annotated[Count, Field(le=100)] = key(
        1, "How many times each run is made.", alias="runs_per_setting"
    )
    keep_limits: StrictBool = key(
        True, "Whether planned runs must obey those limits of `optimise` that involve only factors."
    )
    seed: Whole | None = key(
        None,
        "A seed for the design alone, so that you can change the top-level `seed` without moving a run. By "
        "default, it is that seed.",
    )


class Anova(Settings):
    interactions: list[Annotated[Distinct[Text], Field(min_length=2)]] | None = key(
        None,
        "The interactions to fit, such as `[[speed, feed]]`. By default, all that the design can estimate.",
    )
    contributions: Literal["plain", "logarithmic"] = key(
        "plain",
        "How contributions are worked out. `logarithmic` gives the main effects' shares of ln(response), "
        "within each array.",
    )
