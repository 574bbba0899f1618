"""A caller's frames and functions, and the results made from them, under the names that files would have.

The readers ask here first. So a frame passes through the same checks as a file, and gets the same messages.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

HELD_FUNCTION = "python.py:"  # starts the name of a function that has no file
_LOOK_UP: ContextVar[Callable[[str], Any]] = ContextVar("look up", default=lambda name: None)


@contextmanager
def holding(look_up: Callable[[str], Any]) -> Iterator[None]:
    token = _LOOK_UP.set(look_up)
    try:
        yield
    finally:
        _LOOK_UP.reset(token)


def held(name: object) -> Any:
    """None for a real file."""
    return _LOOK_UP.get()(str(name).replace("\\", "/"))
