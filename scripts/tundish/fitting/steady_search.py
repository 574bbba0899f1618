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
