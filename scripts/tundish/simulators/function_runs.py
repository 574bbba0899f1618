"""A function's finished runs, in the store: functions/<name>/<id>.jsonl, one file for each job that made any.

A line is either a run's key and results, or the checksums of the project's files for the runs below it.
Lines are only appended, so a kill loses at most the one that was being written.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from tundish.solver.plan import as_file_name, key_of
from tundish.solver.project_files import files_behind, files_read
from tundish.solver.store import Store

Results = dict[str, float | np.ndarray]


class FunctionRuns:
    def __init__(self, store: str, function: str, file: Path) -> None:
        self.store, self.file = Store(store), file
        self.home = self.store.root / "functions" / as_file_name(function)[-100:]
        self.own = self.home / f"{uuid.uuid4().hex}.jsonl"
        self.files = files_behind([file], self.store.root)
        self.recorded: dict[str, str | None] | None = None

    def _lines(self, path: Path) -> Iterator[dict]:
        with path.open("rb") as handle:
            for line in handle:
                with suppress(ValueError):
                    yield json.loads(line)

    def _is_current(self, reads: dict[str, str | None]) -> bool:
        return all(reads.get(path) in (None, file.digest) for path, file in self.files.items())

    def stored(self) -> dict[str, Results]:
        found: dict[str, Results] = {}
        for path in sorted(self.home.glob("*.jsonl")):
            for line in self._lines(path):
                if "reads" in line and not self._is_current(line["reads"]):
                    break
                if "key" in line:
                    found[line["key"]] = {
                        name: np.array(value) if isinstance(value, list) else value
                        for name, value in line["results"].items()
                    }
        return found

    def add(self, key: str, values: object, results: Results) -> None:
        self.store.create()
        self.home.mkdir(parents=True, exist_ok=True)
        with self.own.open("a", encoding="utf-8") as handle:
            if self.recorded is None:
                self.recorded = files_read(self.files, files_behind([self.file], self.store.root))
                print(json.dumps({"reads": self.recorded}), file=handle)
            print(json.dumps({"key": key, "values": values, "results": results}, default=list), file=handle)

    def fingerprint(self) -> str:
        """Changes with an edit to the function's files, but not with those that it is known to write."""
        headers = [next(self._lines(path), {}).get("reads", {}) for path in self.home.glob("*.jsonl")]
        written = {path for reads in headers for path, digest in reads.items() if digest is None}
        return key_of({path: file.digest for path, file in self.files.items() if path not in written})
