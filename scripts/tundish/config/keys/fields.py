"""The base of every part of a config, and the kinds of value that its keys take."""

import math
import re
import reprlib
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StrictStr,
    Tag,
    model_validator,
)

T = TypeVar("T")

# YAML 1.1 reads 1e-5 as text because it has no decimal point.
_EXPONENT_FORM = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)[eE][+-]?\d+")


class Refused(ValueError):
    """A check's cause, and the key below the checked part that it is about."""

    def __init__(self, cause: str, key: str = "") -> None:
        super().__init__(cause)
        self.key = key


class WrongForm(Refused):
    """The value may be meant for another key."""


def short(value: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring, shortener.maxlevel = 60, 2
    return shortener.repr(value)


def _number_or_text(value: Any) -> Any:
    if isinstance(value, str) and _EXPONENT_FORM.fullmatch(value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        advice = " Put it in quotes." if isinstance(value, bool) else ""
        raise Refused(f"expected a number or text, found {short(value)}.{advice}")
    if not isinstance(value, str) and not (abs(value) < 1e308 and math.isfinite(value)):
        raise Refused(f"{short(value)} is not a finite number.")
    return value


def as_number(value: Any, wanted: str = "a number") -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not is_number and not (isinstance(value, str) and _EXPONENT_FORM.fullmatch(value)):
        raise WrongForm(f"expected {wanted}, found {short(value)}.")
    return _number_or_text(value)


def _whole(value: Any) -> int:
    if (number := as_number(value, "a whole number")) % 1:
        raise Refused(f"expected a whole number, found {number}.")
    return int(number)


def _distinct(items: list[T]) -> list[T]:
    seen = set()
    for item in items:
        if (key := tuple(item) if isinstance(item, list) else item) in seen:
            raise Refused(f"{short(item)} is listed twice.")
        seen.add(key)
    return items


def _ascending(ends: list[float]) -> list[float]:
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise (Refused if len(ends) == 2 else WrongForm)("give [low, high], with low below high.")
    return ends


def matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise Refused(f"{short(text)} is not allowed. {advice}")
        return text

    return AfterValidator(check)


# A whole number stays one, so that a listed level is written as it was typed.
Number = Annotated[int | float, BeforeValidator(as_number)]
Positive = Annotated[Number, Field(gt=0)]
Whole = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1)]
Text = Annotated[StrictStr, Field(min_length=1)]
Value = Annotated[int | float | StrictStr, BeforeValidator(_number_or_text)]
Cell = Annotated[
    bool | int | float | str, BeforeValidator(lambda v: v if isinstance(v, bool) else _number_or_text(v))
]
Label = Annotated[
    int | Text, BeforeValidator(lambda value: value if isinstance(value, str) else _whole(value))
]
Distinct = Annotated[list[T], AfterValidator(_distinct)]
Listed = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Axes = Annotated[Distinct[Text], Field(min_length=2, max_length=3)]
Interval = Annotated[list[Number], AfterValidator(_ascending)]

# A key that takes several forms is a union of these, told apart by BY_FORM.
FORM = "\N{SECTION SIGN}"  # starts a form's name, which is no part of an error's path
One = Annotated[T, Tag(f"{FORM}one value")]
Several = Annotated[T, Tag(f"{FORM}a list")]
Keyed = Annotated[T, Tag(f"{FORM}a mapping of keys to values")]


def _form(value: Any) -> str:
    if isinstance(value, Mapping | BaseModel):
        return f"{FORM}a mapping of keys to values"
    return f"{FORM}a list" if isinstance(value, list | tuple) else f"{FORM}one value"


BY_FORM = Discriminator(_form)


def _takes_keys(annotation: Any) -> bool:
    is_part = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    is_optional = type(None) in get_args(annotation)
    return is_part or get_origin(annotation) is dict or (is_optional and _takes_keys(get_args(annotation)[0]))


def key(default: Any = ..., about: str = "", **checks: Any) -> Any:
    """A key's default, its description for the manual and for editors, and further limits."""
    return Field(default, description=about or None, **checks)


def part(about: str = "") -> Any:
    """A part that is there with its defaults, even if the config leaves it out."""
    return Field({}, description=about or None, validate_default=True)


class Settings(BaseModel):
    # Jobs get checked settings, and are spared building the validators.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_headings(cls, given: Any) -> Any:
        """A heading with nothing under it is an empty part. `genetic: null` means no search."""
        if given is not None and not isinstance(given, Mapping):
            return given
        parts = {f.alias or name for name, f in cls.model_fields.items() if _takes_keys(f.annotation)}
        return {
            name: {} if value is None and name in parts and name != "genetic" else value
            for name, value in (given or {}).items()
        }

    def given(self) -> dict[str, Any]:
        """As a config would spell it, without the keys that are unset."""
        return self.model_dump(by_alias=True, exclude_none=True)

    def replacing(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def only(self, *keys: str) -> Self:
        """A slice, such as `only("seed", "solver.deck")`. Reading any other key of it is an error."""
        narrowed = self.model_copy()
        narrowed.__dict__.clear()
        narrowed.__dict__.update(_sliced(self.__dict__, keys))
        return narrowed


def _sliced(values: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    sliced = {}
    for name in dict.fromkeys(key.partition(".")[0] for key in keys):
        value, below = values[name], tuple(key[len(name) + 1 :] for key in keys if key.startswith(f"{name}."))
        if name in keys or value is None:
            sliced[name] = value
        else:
            sliced[name] = value.only(*below) if isinstance(value, Settings) else _sliced(value, below)
    return sliced
