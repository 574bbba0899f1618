"""One run at a time in a folder, and no stale lock after a kill."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tundish.common.locks import locked
from tundish.errors import TundishError

STATE = Path(".snakemake")


@contextmanager
def folder_lock() -> Iterator[None]:
    """Snakemake's own lock is a file, which a kill leaves behind.

    It is removed only when this lock shows that the run which made it is dead.
    """
    running = STATE / "tundish.running"
    with ExitStack() as stack:
        try:
            held = stack.enter_context(locked(STATE / "tundish.lock", wait=False))
        except TimeoutError:
            raise TundishError("Another run is working in this folder. Wait for it to end.") from None
        if held and running.exists():  # without locks, nothing is known of the last run
            shutil.rmtree(STATE / "locks", ignore_errors=True)
        running.unlink(missing_ok=True)
        # A lock that is there already belongs to a plain `snakemake`, and must outlast this run.
        if not any(STATE.glob("locks/*")):
            running.touch()
        try:
            yield
        finally:
            if not any(STATE.glob("locks/*")):
                running.unlink(missing_ok=True)
