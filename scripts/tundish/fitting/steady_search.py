"""L-BFGS-B that takes the same path on every machine.

Left to itself it magnifies a last bit with each step, and ends elsewhere on a ridge, or on another peak.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from tundish.common.rounding import on_grid

# For the logarithms of a kernel's parameters, a log likelihood and its slopes. No data tell them so finely.
PLACE, VALUE, SLOPE = 2.0**-16, 2.0**-12, 2.0**-10


def steady_minimum(
    misfit: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, bounds: Any, **options: Any
) -> tuple[np.ndarray, float]:
    def coarse(logs: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = misfit(on_grid(logs, PLACE))
        return on_grid(value, VALUE), on_grid(slopes, SLOPE)

    found = minimize(coarse, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return on_grid(found.x, PLACE), found.fun


def nearby_minimum(
    misfit: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    bounds: np.ndarray,
    gtol: float,
    **options: Any,
) -> np.ndarray:
    """To full precision. The first step is as long as the slope, so units are used in which that is short."""
    start = start.clip(*bounds.T)
    unit = max(float(np.linalg.norm(misfit(start)[1])), 1.0) ** -0.5

    def scaled(place: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = misfit(place * unit)
        return value, slopes * unit

    options["gtol"] = gtol * unit
    found = minimize(scaled, start / unit, jac=True, method="L-BFGS-B", bounds=bounds / unit, options=options)
    return found.x * unit
