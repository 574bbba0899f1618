"""Numbers that are read off a field, such as `max(S)`, `argmax_x(S)`, `S(120 30)` and `share(S > 200)`."""

import re
from collections.abc import Collection, Iterator

from tundish.data.features import NUMBER_PATTERN, Feature

SUMMARIES = ("max", "min", "mean", *(f"arg{end}_{axis}" for end in ("max", "min") for axis in "xyz"))
AT, ABOVE, BELOW = "place", "share>", "share<"


def field_features_in(text: str, fields: Collection[str]) -> Iterator[tuple[str, Feature]]:
    """Each with its own part of the text."""
    place = rf"{NUMBER_PATTERN}(?:(?:\s*[,;]\s*|\s+){NUMBER_PATTERN}){{1,2}}"
    for field in fields:
        name = rf"(?:`{re.escape(field)}`|{re.escape(field)})"
        for pattern in (
            rf"(?P<kind>{'|'.join(SUMMARIES)})\s*\(\s*{name}\s*\)",
            rf"share\s*\(\s*{name}\s*(?P<side>[<>])=?\s*(?P<level>{NUMBER_PATTERN})\s*\)",
            rf"{name}\s*\(\s*(?P<place>{place})\s*\)",
        ):
            for match in re.finditer(rf"(?<![\w`]){pattern}", text):
                parts = match.groupdict()
                kind = f"share{parts['side']}" if "side" in parts else parts.get("kind", AT)
                at = tuple(map(float, re.findall(NUMBER_PATTERN, parts.get("place", ""))))
                yield match[0], Feature(field, kind, float(parts.get("level", 0)), place=at)


def fields_named(text: str) -> list[str]:
    """Those that the text takes a feature of, going by its form alone."""
    name = r"(?:`([^`]+)`|([^\W\d][^`(),<>=+*/^-]*?))"
    found = re.findall(rf"(?<!\w)(?:{'|'.join(SUMMARIES)}|share)\s*\(\s*{name}\s*[)<>]", text)
    found += re.findall(
        rf"(?<![\w`])(?:`([^`]+)`|([^\W\d][\w.]*))\(\s*{NUMBER_PATTERN}[,;\s][-+.\deE\s,;]+\)", text
    )
    return [quoted or plain for quoted, plain in found if plain not in ("min", "max")]


def field_advice(field: str) -> str:
    return (
        f"Take a number from it, such as max({field}), argmax_x({field}), {field}(120 30) or "
        f"share({field} > 200)."
    )
