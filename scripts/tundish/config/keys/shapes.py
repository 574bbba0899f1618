"""The shapes of an input's scatter: four plain ones, and those of scipy.stats by their names.

scipy.stats is imported late, since every command reads a config and few need it.
"""

import math
from collections.abc import Mapping
from typing import Any

from tundish.common.wording import series
from tundish.config.keys.fields import Refused
from tundish.errors import nearest_hint

BY_HALF_WIDTH = ("uniform", "triangular")
PLAIN_NAMES = {"normal": "norm", "lognormal": "lognorm", "gumbel": "gumbel_r", "weibull": "weibull_min"}


def _family(name: str) -> Any:
    from scipy import stats

    family = getattr(stats, PLAIN_NAMES.get(name, name), None)
    return family if isinstance(family, stats.rv_continuous) else None


def is_shape(name: str) -> bool:
    # `f` and `beta` are parameters of a few rare shapes too, which can then not be had.
    return _family(name) is not None


def shape_hint(name: str) -> str:
    from scipy import stats

    return nearest_hint(name, [*BY_HALF_WIDTH, *PLAIN_NAMES, *filter(is_shape, dir(stats))])


def _starting_at_zero(family: Any, share: float) -> float | None:
    """The one parameter under which a positive quantity has this standard deviation over its mean."""
    import numpy as np
    from scipy.optimize import brentq

    def excess(logs: Any) -> Any:
        with np.errstate(all="ignore"):
            mean, variance = family.stats(np.exp(logs))
            return np.sqrt(variance) / mean - share

    if family.support(1.0) != (0, math.inf):
        return None
    logs = np.linspace(-12, 20, 129)
    crossings = np.flatnonzero(excess(logs[:-1]) * excess(logs[1:]) <= 0)
    return math.exp(brentq(excess, *logs[crossings[0] :][:2])) if len(crossings) else None


def deviation_of(shape: str, parameters: Mapping[str, float], share: float | None) -> Any:
    """About the setting, which is its mean, in units of the size that the config gives."""
    from scipy import stats

    family = None if shape in BY_HALF_WIDTH else _family(shape)
    needed = family.shapes.split(", ") if family and family.shapes else []
    for name in sorted(parameters.keys() - {*needed}):
        takes = f"It takes {series([f'`{each}`' for each in needed])}." if needed else "It takes none."
        raise Refused(f"`{shape}` has no such parameter. {takes} Its mean is the setting.", name[:60])
    if not family:
        return stats.uniform(-1, 2) if shape == "uniform" else stats.triang(0.5, -1, 2)
    if len(needed) == 1 and not parameters and share and (found := _starting_at_zero(family, share)):
        parameters = {needed[0]: found}
    if absent := [f"`{name}`" for name in needed if name not in parameters]:
        raise Refused(f"`{shape}` also needs {series(absent)}, as scipy.stats.{family.name} does.")
    mean, variance = family.stats(**parameters)
    if not 0 < variance < math.inf:
        raise Refused(f"`{shape}` has no standard deviation{' with these parameters' * bool(needed)}.")
    return family(**parameters, loc=-mean / math.sqrt(variance), scale=1 / math.sqrt(variance))
