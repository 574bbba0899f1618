"""A run's events and messages, shown as a progress line and the lines that are meant for the user."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from tundish.common.messages import PREFIX
from tundish.workflow.job import last_failure

EVENT_PREFIX = "tundish-event: "
_LAST_LINES = 30


class ProgressLine:
    def __init__(self) -> None:
        self.start, self.terminal = time.monotonic(), sys.stderr.isatty()
        self.started_at = time.time_ns()
        self.running: dict[int, str] = {}
        self.failed: dict[str, list[str]] = {}  # each rule's logs
        self.errors: list[str] = []  # Snakemake's own
        self.other_lines: list[str] = []
        self.done, self.total, self.stage, self.has_spoken = 0, 0, "", False

    def _print(self, text: str, keep: bool = True) -> None:
        clear, end = ("\r\033[K", "\n" if keep else "") if self.terminal else ("", "\n")
        print(clear + text, end=end, file=sys.stderr, flush=True)

    def read(self, line: str) -> None:
        if line.startswith(PREFIX):
            self.has_spoken = True
            self._print(line)
        elif line.startswith(EVENT_PREFIX):
            self._note(json.loads(line.removeprefix(EVENT_PREFIX)))
        elif line:
            self.other_lines = [*self.other_lines[1 - _LAST_LINES :], line]

    def _note(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "job_info", "jobid": job, "rule_name": rule}:
                self.running[job] = rule
                if self.terminal:
                    self._show()
            case {"event": "job_finished", "job_id": job}:
                self.stage = self.running.pop(job, self.stage)
            case {"event": "job_error", "jobid": job, "rule_name": rule, "log": logs}:
                self.running.pop(job, None)
                self.failed[rule] = logs or []
            case {"event": "progress", "done": done, "total": total}:
                self.done, self.total = done, total
                self._show()
            case {"event": "error", "text": text}:
                self.errors.append(text)

    def _show(self) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self.start), 60)
        count = f"{self.done} of {self.total} steps done" if self.total else "started"
        stages = dict.fromkeys(self.running.values() if self.terminal and self.running else [self.stage])
        self._print(
            f"[{minutes}:{seconds:02}] {count}: {', '.join(stages).replace('_', ' ')}"[:78], keep=False
        )

    def finish(self, code: int, interrupted: bool) -> None:
        if self.terminal:
            self._print("", keep=False)
        if interrupted:
            self._print("The run was interrupted. What is finished is kept, and the same command resumes it.")
        elif code:
            self._explain()
        elif not self.total:
            self._print("Everything is up to date.")

    def _explain(self) -> None:
        """A job that has explained itself needs no more said. Anything else is shown as Snakemake put it."""
        for rule, logs in self.failed.items():
            ended_itself = any(int(last_failure(Path(log)) or 0) > self.started_at for log in logs)
            if ended_itself and self.has_spoken:  # on a cluster, its words go to a log
                continue
            self._print(f"The step {rule} failed. See {' and '.join(logs) or 'the full log'}.")
        if not self.has_spoken or (self.errors and not self.failed):
            self._print("\n".join(self.errors if self.errors and not self.failed else self.other_lines))
        whole = sorted(Path(".snakemake/log").glob("*.log")) if self.failed else []
        self._print(
            "The run stopped. What is finished is kept." + (f" Full log: {whole[-1]}" if whole else "")
        )
