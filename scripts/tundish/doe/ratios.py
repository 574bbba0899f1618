"""Taguchi's signal-to-noise formulas."""

import numpy as np

from tundish.common.grouping import group_means


def decibels(y: np.ndarray, runs: np.ndarray, goal: str) -> np.ndarray:
    """For each row, the ratio of its run's readings, whatever their sign. Runs are numbered from 0."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if goal != "nominal":
            return -10 * np.log10(group_means(1 / y**2 if goal == "larger" else y**2, runs))
        mean, counts = group_means(y, runs), np.bincount(runs)[runs]
        variance = group_means((y - mean) ** 2, runs) * counts / (counts - 1)
        # Equal observations leave a variance of rounding error, not of zero.
        return np.where(variance > 1e-28 * mean**2, 10 * np.log10(mean**2 / variance), np.nan)
