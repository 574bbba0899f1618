"""Filling `{{ name }}` placeholders. A value is inserted as text and never interpreted."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tundish.errors import TundishError, nearest_hint
from tundish.runs.solver.keyword_decks import is_card, is_keyword_deck, too_wide

Value = int | float | str

_PLACEHOLDER = re.compile(r"\{\{[ \t]*((?:(?!\{\{).)*?)[ \t]*\}\}")


class Template:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Bytes that are not UTF-8, and line endings, pass through unchanged.
        self.text = path.read_bytes().decode("utf-8-sig", "surrogateescape")
        self.placeholders = _PLACEHOLDER.findall(self.text)
        self.is_keyword_deck = is_keyword_deck(self.text)

    def _error(self, position: int, cause: str) -> TundishError:
        line = self.text.count("\n", 0, position) + 1
        return TundishError(f"{self.path}, line {line}: {cause}")

    def refuse_broken(self, names: Iterable[str]) -> None:
        """Other languages have braces of their own, so only those around one of `names` are suspect."""
        rest = _PLACEHOLDER.sub(lambda match: "#" * len(match[0]), self.text)
        name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        inner = rf"[ \t]*(?:{name})(?!\w)(?::[^\s{{}}]*)?[ \t]*"
        forms = [rf"\{{[ \t]*\{{{inner}[}} ]*", rf"(?<!\$)\{{{inner}\}}[ \t]*\}}"]
        if self.is_keyword_deck:  # where no brace belongs
            forms += [rf"\{{{inner}\}}?", rf"(?<!\w){inner}\}}+"]
        for found in re.finditer("|".join(forms), rest):
            if is_card(rest, found.end()):
                raise self._error(
                    found.start(), f"{found[0].strip()!r} is a broken placeholder. It needs {{{{ and }}}}."
                )
        if not self.placeholders:
            raise TundishError(
                f"{self.path} has no {{{{ name }}}} placeholder, so every run would be the same."
            )

    def filled(self, values: Mapping[str, Value]) -> bytes:
        def replacement(match: re.Match[str]) -> str:
            def refuse(cause: str) -> TundishError:
                return self._error(match.start(), cause)

            name, layout = match[1], ""
            if name not in values and ":" in name:
                name, layout = (part.strip() for part in name.rsplit(":", 1))
            if name not in values:
                raise refuse(
                    f"{name!r} is not a factor or one of the solver's `expressions`. "
                    + nearest_hint(name, values)
                )
            try:
                text = format(values[name], layout)
            except ValueError:
                raise refuse(f"the format {layout!r} does not suit {name} = {values[name]!r}.") from None
            if self.is_keyword_deck and is_card(self.text, match.start()) and (cause := too_wide(text)):
                raise refuse(f"{cause} Use fewer digits, as in {{{{ {name}:.12e }}}}.")
            return text

        return _PLACEHOLDER.sub(replacement, self.text).encode("utf-8", "surrogateescape")
