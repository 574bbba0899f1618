"""Reads names off the call stack, so that an export uses the library's words. No value depends on them."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

_NOT_THE_MODELS = (__name__.rpartition(".")[0], "numpy", "functools")


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """A scene holds what is called from here."""
    return function(*arguments)


class Scene:
    """The variables of the models' code that is running now, and the fields of its objects."""

    def __init__(self) -> None:
        self.variables: list[tuple[str, Any]] = []  # the outermost caller's first
        self.description = ""  # of the term that is being worked out
        frame = inspect.currentframe()
        while frame and frame.f_code is not call.__code__:
            if not frame.f_globals["__name__"].startswith(_NOT_THE_MODELS):
                fields = getattr(frame.f_locals.get("self"), "__dict__", {})
                self.variables[:0] = [*fields.items(), *frame.f_locals.items()]
                self.description = self.description or fields.get("description", "")
            frame = frame.f_back

    def name_of_table(self, table: np.ndarray) -> str:
        """The variable that is this very array, or else one with its values."""
        arrays = [(name, value) for name, value in self.variables if isinstance(value, np.ndarray)]
        same = (name for name, value in arrays if value is table)
        alike = (name for name, value in reversed(arrays) if np.array_equal(value, table))
        return next(same, "") or next(alike, "")
