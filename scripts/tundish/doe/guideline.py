"""How many hidden nodes: the guideline of Hou, Jin, Gruber and Harmuth (2019), their Eq. 11-13."""

import math

import numpy as np
import pandas as pd

from tundish.common.rounding import tied

SIGNIFICANT_SHARE = 0.9
EQUATION_13 = (0.2982, 0.001242, 0.08836)
FITTED_PF = (10.0, 70.0)  # Eq. 13 was fitted on this range, and explodes beyond it


def coefficient(pf: float, constants: tuple[float, float, float] = EQUATION_13) -> float:
    base, size, rate = constants
    return base - size * (1 - math.exp(rate * pf))


def node_range(pf: float, inputs: int, outputs: int = 1) -> tuple[int, int]:
    """Eq. 11 floored and Eq. 12 ceiled, with A to two decimals. PF is held within the fitted range."""
    hundredths = round(100 * coefficient(float(np.clip(pf, *FITTED_PF))))
    return hundredths * inputs // 100 + outputs, -(-(hundredths + 20) * inputs // 100) + outputs


def guideline_table(anova: pd.DataFrame) -> pd.DataFrame:
    """By response: the fewest factors that carry 90% of the main effects, PF, and the suggested nodes."""
    rows = []
    for response, shares in anova.groupby("response", sort=False):
        ranked = shares.sort_values("contribution", ascending=False, kind="stable", key=tied)
        cumulative = ranked["contribution"].cumsum() / ranked["contribution"].sum()
        count = min(int((cumulative <= SIGNIFICANT_SHARE).sum()) + 1, len(ranked))
        pf = 100 * count / len(ranked)
        significant, used = ", ".join(ranked["factor"][:count]), float(np.clip(pf, *FITTED_PF))
        rows.append((response, significant, pf, used, *node_range(pf, len(ranked))))
    return pd.DataFrame(rows, columns=["response", "significant", "pf", "pf_used", "lowest", "highest"])
