"""Locks that end with the process that holds them, however it ends."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[bool]:
    """Gives False on a file system without locks. Unless `wait`, one that is held is a TimeoutError."""
    with ExitStack() as stack:
        try:
            held = bool(stack.enter_context(FileLock(path, blocking=wait, fallback_to_soft=False)))
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            held = False
        yield held
