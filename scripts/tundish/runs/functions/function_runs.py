"""A function's finished runs, in the store under functions/<name>/.

<id>.jsonl    a line for each run of one job. Lines are only appended, so a kill loses at most the last
<id>.reads    for a file of an earlier release, whose lines name no entry, the entry that stands for them all
arrays/       the arrays of fields, which a line names by their content
ledger/       the entries: each state of the user's files in which runs were made
id            tells this folder from one that was deleted
"""

import json
import math
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tundish.common.arrays import digest
from tundish.common.files import replacing, write_text
from tundish.common.lookups import looked_up
from tundish.config.keys.simulators import Simulator
from tundish.errors import TundishError
from tundish.runs.functions.finding import function_file
from tundish.runs.solver.plan import as_file_name, key_of
from tundish.runs.solver.project_files import likely_read, with_imports
from tundish.runs.solver.project_tree import digest_of, name_of
from tundish.runs.solver.reads import (
    Changes,
    Ledger,
    Reads,
    ask_about,
    fingerprint,
    take_snapshot,
    with_declared,
)
from tundish.runs.solver.store import Store

Results = dict[str, float | np.ndarray]


def call_key(values: Mapping[str, Any], repeat: int = 0) -> str:
    """Every store depends on this staying as it is. `repeat` counts the equal runs before this one."""
    values = looked_up(values)
    texts = {name: json.dumps(float(v) if type(v) is int else v, default=str) for name, v in values.items()}
    return key_of(texts) + f"-{repeat + 1}" * (repeat > 0)


class StoredRuns(NamedTuple):
    """By key."""

    runs: dict[str, Results | str]  # or why it failed
    outdated: dict[str, Changes]


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as handle:
        for line in handle:
            with suppress(ValueError):
                yield json.loads(line)


def _value(stored: Any) -> float | np.ndarray:
    return np.array(stored) if isinstance(stored, list) else stored


class FunctionRuns:
    def __init__(self, settings: Simulator) -> None:
        self.settings, self.store, self.file = settings, Store(settings.store), function_file(settings)
        self.home = self.store.root / "functions" / as_file_name(settings.function or "")[-100:]
        self.own = self.home / f"{uuid.uuid4().hex}.jsonl"
        self.ledger = Ledger(self.home / "ledger", settings.reads)
        self.setting = fingerprint([settings.function, settings.properties, settings.folder])
        self.last: tuple[Reads, str] | None = None

    def _earlier_reads(self, path: Path) -> Reads | None:
        """Earlier releases went by the function's words. If those files are unchanged, so are all others."""
        first, *runs = _lines(path)
        known = first.get("reads")
        edited = (then and digest_of(Path(name)) not in (then, "") for name, then in (known or {}).items())
        if known is None or any(edited):
            return None
        values = [*self.settings.properties.values()]
        values += [value for run in runs for value in run.get("values", {}).values()]
        texts = sorted({str(v) for v in values if not isinstance(v, int | float)})
        likely = likely_read([self.file], texts)
        files: dict[str, str | None] = {name: digest_of(Path(name)) for name in likely}
        files |= {name: then for name, then in known.items() if then is None}
        certain = {*map(name_of, with_imports([self.file])), *(name_of(text) for text in texts)}
        guessed = [name for name in files if name not in certain]
        return with_declared(Reads(files, guessed), self.settings.reads)

    def _unadopted(self) -> Iterator[tuple[Path, Reads]]:
        for path in sorted(self.home.glob("*.jsonl")):
            is_earlier = "reads" in next(_lines(path), {}) and not path.with_suffix(".reads").exists()
            if is_earlier and (reads := self._earlier_reads(path)):
                yield path, reads

    def adopt_earlier(self) -> None:
        self.store.create()
        for path, reads in self._unadopted():
            snapshot = take_snapshot(self.ledger.home, math.inf, reads.files)
            entry = self.ledger.add(Reads(reads.files, reads.guessed, snapshot=snapshot), self.setting)
            write_text(path.with_suffix(".reads"), entry)

    def _changes(self, entry: str, folder: str) -> Changes | None:
        """None for a run of another function whose folder in the store has the same name."""
        reads = self.ledger.entries.get(entry)
        is_ours = reads and name_of(self.file) in reads.files and folder == self.settings.folder
        return self.ledger.changes[entry] if is_ours else None

    def stored(self) -> StoredRuns:
        found, unadopted = StoredRuns({}, {}), dict(self._unadopted())
        array = cache(lambda name: np.load(self.home / "arrays" / f"{name}.npy"))
        for path in sorted(self.home.glob("*.jsonl")):
            shared = pointer.read_text() if (pointer := path.with_suffix(".reads")).exists() else ""
            for line in _lines(path):
                if "key" not in line or line.get("minutes", math.inf) < self.settings.minutes:
                    continue
                entry, folder = line.get("entry", shared), line.get("folder", ".")
                changes = Changes() if path in unadopted else self._changes(entry, folder)
                if changes:
                    # Of two stored versions, the one that may still count is asked about.
                    if not changes.edited or line["key"] not in found.outdated:
                        found.outdated[line["key"]] = changes
                elif changes is not None and ("results" in line or line["key"] not in found.runs):
                    with suppress(OSError, ValueError, EOFError):  # a run whose array is lost is made again
                        found.runs[line["key"]] = line.get("failure") or {
                            name: array(value["array"]) if isinstance(value, dict) else _value(value)
                            for name, value in line["results"].items()
                        }
        return found

    def _aside(self, value: float | np.ndarray) -> Any:
        if not (self.settings.over and isinstance(value, np.ndarray)):
            return value
        with (
            replacing(self.home / "arrays" / f"{digest(value)}.npy") as partial,
            partial.open("wb") as handle,
        ):
            np.save(handle, value)
        return {"array": digest(value)}

    def refuse_doubts(self, stored: StoredRuns, keys: Iterable[str]) -> None:
        changes = (stored.outdated[key] for key in keys if key in stored.outdated)
        if doubted := sorted({name for each in changes if not each.edited for name in each.doubted}):
            part = "physics" if hasattr(self.settings, "constants") else "simulator"
            raise TundishError(ask_about(doubted, self.settings.title, part))

    def entry_for(self, reads: Reads) -> str:
        if not self.last or self.last[0] is not reads:
            self.last = reads, self.ledger.add(reads, self.setting)
        return self.last[1]

    def add(self, key: str, entry: str, values: object, outcome: Results | str) -> None:
        """A run that passed its time limit is kept too, since it would cost as much again."""
        line = {"key": key, "entry": entry, "folder": self.settings.folder, "values": values}
        if isinstance(outcome, str):
            line |= {"failure": outcome, "minutes": self.settings.minutes}
        else:
            line["results"] = {name: self._aside(value) for name, value in outcome.items()}
        with self.own.open("a", encoding="utf-8") as handle:
            print(json.dumps(line, default=list), file=handle)

    def state(self, only_looking: bool) -> str:
        """Changes when stored runs no longer stand. Only the store can tell, so its loss counts too."""
        if not (mark := self.home / "id").exists() and not only_looking:
            self.store.create()
            write_text(mark, uuid.uuid4().hex)
        identity = mark.read_text() if mark.exists() else ""
        return fingerprint([identity, digest_of(self.file), self.ledger.outdated()])
