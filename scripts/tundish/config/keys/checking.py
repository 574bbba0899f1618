"""Checking a part of the config, with errors in the words of its user."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tundish.config.keys.fields import FORM, Refused, Settings, WrongForm, short
from tundish.config.keys.hints import job_hint, meant_key
from tundish.errors import ConfigError, together

Part = TypeVar("Part", bound=Settings)

_MAPPING = "expected a mapping of keys to values, found {found}."
_CAUSES = {
    "missing": "this key is missing.",
    "list_type": "expected a list, found {found}.",
    "dict_type": _MAPPING,
    "model_type": _MAPPING,
    "string_type": "expected text, found {found}.",
    "bool_type": "expected true or false, found {found}.",
    "literal_error": "{found} is not one of: {expected}.",
    "union_tag_invalid": "expected {expected_tags}, found {found}.",
    "greater_than_equal": "{found} is less than the minimum of {ge:g}.",
    "greater_than": "it must be above {gt:g}, not {found}.",
    "less_than_equal": "{found} is above the limit of {le:,.10g}.",
    "less_than": "it must be below {lt:g}, not {found}.",
    "string_too_short": "it is empty.",
    "too_short": "it needs at least {min_length}, and has {actual_length}.",
    "too_long": "it has too many entries. The limit is {max_length:,}.",
}


def _worded(error: ErrorDetails, steps: list[Any]) -> tuple[list[Any], str]:
    """The place of the fault, and its cause."""
    found, facts, kind = error["input"], dict(error.get("ctx", {})), error["type"]
    if kind == "invalid_key" or (steps[-1:] == ["[key]"] and not isinstance(found, str)):
        above = steps[: -1 if kind == "invalid_key" else -2]
        return above, f"the key {found!r} is not read as text. Put it in quotes."
    if isinstance(refusal := facts.get("error"), Refused):
        cause = str(refusal)
    elif kind in _CAUSES:
        facts["expected"] = facts.get("expected", "").replace("'", "").replace(" or ", ", ")
        facts["expected_tags"] = " or ".join(
            tag.strip("', ") for tag in facts.get("expected_tags", "").split(FORM)[1:]
        )
        cause = _CAUSES[kind].format(found=short(found), **facts)
        cause += " Put it in quotes." * (kind == "string_type" and isinstance(found, int | float))
    else:
        cause = error["msg"]
    if isinstance(refusal, WrongForm) or kind in ("list_type", "dict_type", "model_type"):
        cause = f"{cause} {job_hint(steps)}".strip()
    return [*steps, getattr(refusal, "key", "")], cause


def _path(path: str, steps: list[Any]) -> str:
    for step in steps:
        path += f"[{step}]" if isinstance(step, int) else f".{step[:60]}" * (step not in ("", "[key]"))
    return path.lstrip(".")


def _faults(kind: type[Settings], errors: list[ErrorDetails], path: str) -> Iterator[ConfigError]:
    """Unknown keys come first. A key that one of them was meant to be is not missing as well."""
    meant = []
    for error in sorted(errors, key=lambda error: error["type"] != "extra_forbidden"):
        steps = [step for step in error["loc"] if not str(step).startswith(FORM)]
        if error["type"] == "extra_forbidden":
            key, cause = meant_key(kind, steps)
            meant.append([*steps[:-1], key])
        elif error["type"] == "missing" and steps in meant:
            continue
        else:
            steps, cause = _worded(error, steps)
        yield ConfigError(_path(path, steps), cause)


def checked(kind: type[Part], given: Any, path: str = "") -> Part:
    """With its defaults filled in, or an error that gives the path and the cause of each fault."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise together(_faults(kind, error.errors(), path)) from None
