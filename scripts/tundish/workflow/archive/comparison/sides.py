"""The two folders under comparison, and what is read from them once."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tundish.model.storage import load
from tundish.model.surrogate import Surrogate
from tundish.workflow.archive.comparison.yardsticks import Move, Yardsticks


@dataclass(frozen=True)
class Sides:
    claimed: Path
    trusted: Path
    moves: dict[str, list[Move]] = field(default_factory=dict)  # by CSV file, once it has been compared
    model_file: str = "model.json"

    def paths(self, name: str) -> tuple[Path, Path]:
        return self.claimed / name, self.trusted / name

    def contents(self, name: str) -> tuple[bytes, bytes]:
        return (self.claimed / name).read_bytes(), (self.trusted / name).read_bytes()

    @cached_property
    def claimed_model(self) -> Surrogate:
        return load(self.claimed / self.model_file)

    @cached_property
    def trusted_model(self) -> Surrogate:
        return load(self.trusted / self.model_file)

    @cached_property
    def yardsticks(self) -> Yardsticks:
        return Yardsticks.of(self.trusted)
