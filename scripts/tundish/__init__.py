"""Surrogate studies with honest errors. `tundish.load("model.json").predict(frame)` uses a stored model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tundish.errors import TundishError
    from tundish.models.regressor import NetworkRegressor
    from tundish.models.storage import load

__version__ = "0.3.0.dev0"
__all__ = ["NetworkRegressor", "TundishError", "load"]

# Imported on first use, since every job imports this package and few need these.
_HOMES = {"NetworkRegressor": "models.regressor", "TundishError": "errors", "load": "models.storage"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
