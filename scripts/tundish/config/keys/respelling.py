"""Keys that released configs spell another way. Those configs keep working, without a word said."""

from collections.abc import Mapping
from typing import Any

# Within a study, by released spelling. A key keeps its place, or moves up to the study itself.
RESPELLED = {
    "bounds": "physically_possible",
    "design.goals": "signal_to_noise",
    "design.replicates": "design.runs_per_setting",
    "optimise.catalogue": "optimise.choose_from",
}


class Respelled:
    """A config in today's spelling. A key that is given both ways is left for the checks to refuse."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._written: dict[str, str] = {}
        self.config = self._within(given, ("studies", None), "")

    def as_written(self, path: str) -> str:
        """So that a message names a key that the user's file has."""
        for new, old in self._written.items():
            if path == new or path.startswith((f"{new}.", f"{new}[")):
                return old + path.removeprefix(new)
        return path

    def _within(self, given: Any, steps: tuple[str | None, ...], path: str) -> Any:
        """`steps` lead to the studies, and None stands for any key."""
        if not isinstance(given, Mapping):
            return given
        if not steps:
            return self._within(self._study(given, path), ("open_choices", "choices", None, None), path)
        return {
            key: self._within(value, steps[1:], f"{path}{key}.") if steps[0] in (key, None) else value
            for key, value in given.items()
        }

    def _study(self, given: Mapping[str, Any], path: str) -> dict[str, Any]:
        study = {key: dict(value) if isinstance(value, Mapping) else value for key, value in given.items()}
        for old, new in RESPELLED.items():
            (part, _, old_key), (new_part, _, new_key) = old.rpartition("."), new.rpartition(".")
            source, target = (study.get(name, {}) if name else study for name in (part, new_part))
            if isinstance(source, dict) and old_key in source and new_key not in target:
                target[new_key] = source.pop(old_key)
                self._written[path + new] = path + old
        return study
