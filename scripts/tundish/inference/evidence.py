"""Measured points, and the model that is to explain them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tundish.grouping import label_count

MOST_CELLS = 400  # a longer record is averaged down to so many
NUMBER = -1  # the `curve` of a point that belongs to none


class Evidence(NamedTuple):
    """By point. The points of a curve follow one another in order."""

    response: np.ndarray
    curve: np.ndarray
    at: np.ndarray
    values: np.ndarray
    noise: np.ndarray  # its standard deviation where the user gives it, else NaN
    spread: np.ndarray  # of its response, over the study's runs

    def taking(self, chosen: np.ndarray) -> "Evidence":
        return Evidence(*(part[chosen] for part in self))

    def cells(self) -> np.ndarray:
        """By point, the number of its cell: a few neighbours of one curve or one response."""
        series = np.unique(np.column_stack([self.response, self.curve]), axis=0, return_inverse=True)[
            1
        ].ravel()
        places = np.zeros(len(series), int)
        for own in range(label_count(series)):
            count = int((series == own).sum())
            share = max(MOST_CELLS * count // len(series), MOST_CELLS // (4 * label_count(series)), 1)
            places[series == own] = np.arange(count) * min(share, count) // count
        return np.unique(series * len(series) + places, return_inverse=True)[1]

    def lags(self) -> np.ndarray:
        """Between points of one curve, as a share of the longest; infinite between all others."""
        lags, same = np.abs(self.at[:, None] - self.at), self.curve[:, None] == self.curve
        same &= (self.curve != NUMBER) & (self.response[:, None] == self.response)
        lags = np.where(same, lags, 0)
        longest = np.array([lags[self.response == own].max() or 1.0 for own in self.response])
        return np.where(same, lags / longest, np.where(np.eye(len(same)), 0, np.inf))


class Explanation(NamedTuple):
    unknowns: int
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray]  # trials by unknown, points -> trials by point
    error: Callable[
        [np.ndarray], np.ndarray
    ]  # one trial -> by point, the standard deviation of its own error
