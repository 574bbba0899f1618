"""The one limit of CalculiX's and Abaqus's decks that gives wrong results and no error."""

import math
import re
from pathlib import Path

from tundish.errors import TundishError

FIELD_WIDTH = 20

_KEYWORD = re.compile(
    r"^ *\*(STEP|NODE|ELEMENT|MATERIAL|ELASTIC|INCLUDE|BOUNDARY|HEADING) *(,|\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_WIDE = re.compile(rf"(?<![^,\s])[-+.\d][-+.\deEdD]{{{FIELD_WIDTH},}}(?![^,\s])", re.ASCII)


def is_keyword_deck(text: str) -> bool:
    return bool(_KEYWORD.search(text))


def is_card(text: str, position: int) -> bool:
    """Whether the solver reads the line that holds `position`."""
    return not text[text.rfind("\n", 0, position) + 1 : position].lstrip().startswith("**")


def _value(number: str) -> float:
    try:
        return float(number.lower().replace("d", "e"))
    except ValueError:
        return math.nan


def too_wide(number: str) -> str | None:
    """The cause, in words. Losing only digits beyond the tenth does no harm."""
    whole, read = _value(number), number.strip()[:FIELD_WIDTH]
    if math.isnan(whole) or math.isclose(whole, _value(read), rel_tol=1e-10):
        return None
    return (
        f"{number.strip()} is too wide: the solver reads {FIELD_WIDTH} characters of a number, here {read}."
    )


def refuse_wide_numbers(path: Path, title: str) -> None:
    text = path.read_bytes().decode("latin-1")
    for found in _WIDE.finditer(text):
        if (cause := too_wide(found[0])) and is_card(text, found.start()):
            line = text.count("\n", 0, found.start()) + 1
            raise TundishError(f"{title}, line {line}: {cause} Write it with fewer digits, as `.12e` does.")
