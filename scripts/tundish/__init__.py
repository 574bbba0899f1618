"""Surrogate studies with honest errors. `fit` runs one from a DataFrame, and `load` opens a stored model."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tundish.common.cpu import choose_kernels

if TYPE_CHECKING:
    from tundish.api.campaign import Round, next_round
    from tundish.api.estimator import Regressor
    from tundish.api.fitted import Fitted, fit
    from tundish.api.network_estimator import NetworkRegressor
    from tundish.errors import TundishError
    from tundish.model.storage import load

__version__ = "0.2.0"
__all__ = ["Fitted", "NetworkRegressor", "Regressor", "Round", "TundishError", "fit", "load", "next_round"]

# Imported on first use, since every job imports this package and few need these.
_HOMES = {
    "Fitted": "tundish.api.fitted",
    "NetworkRegressor": "tundish.api.network_estimator",
    "Regressor": "tundish.api.estimator",
    "Round": "tundish.api.campaign",
    "TundishError": "tundish.errors",
    "fit": "tundish.api.fitted",
    "load": "tundish.model.storage",
    "next_round": "tundish.api.campaign",
}

if "numpy" not in sys.modules:  # otherwise the process is the user's, and its kernels are chosen
    choose_kernels()


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
