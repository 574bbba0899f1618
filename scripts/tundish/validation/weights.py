"""Weights for held-out errors, where the layout makes those rows harder than new settings are."""

from collections.abc import Mapping

import numpy as np

from tundish.dataset import Dataset
from tundish.grouping import label_count
from tundish.models.intervals import Signs
from tundish.models.layout import Layout
from tundish.models.learning import between_levels
from tundish.models.response import ResponseModel
from tundish.models.surface import is_surface, spare_settings
from tundish.models.surrogate import Surrogate
from tundish.models.terms import with_disagreement
from tundish.validation.held_out import HeldOut


def rim_weights(model: Surrogate, response: ResponseModel, trained: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A design's runs lie on its rim, where a surface without them errs more than it does inside.

    By how much follows from the fold's own surface, fitted to the settings `trained`.
    """
    if not is_surface(response.terms):
        return np.ones(len(x))
    inside, here = (
        response.interval.row(Signs(*with_disagreement(response.terms, points), 0 * points[:, 0], points))
        for points in (model.domain.typical_points(), x)
    )
    # Few spare runs give too small an error more often than too large a one: this is the median of χ.
    median = (1 - 2 / (9 * (spare_settings(response.terms, trained) + 1))) ** 1.5
    return np.minimum(np.sqrt(np.mean(inside**2)) / here / median, 1)


def with_gap_weights(data: Dataset, layout: Layout, schemes: Mapping[str, HeldOut]) -> dict[str, HeldOut]:
    """The same, with the errors at a series' left-out levels weighted for the gap that they double."""
    if not layout.series or layout.groups is None or "group" not in schemes:
        return dict(schemes)
    by_row, by_level = (
        schemes[name]["recommended"] - data.y[schemes[name]["row"]].T for name in ("row", "group")
    )
    levels = label_count(layout.groups)
    between = [
        between_levels(a, b, spread, levels)
        for a, b, spread in zip(by_row, by_level, data.y.std(axis=0), strict=True)
    ]
    return {**schemes, "group": schemes["group"] | {"weight": schemes["group"]["weight"] * np.c_[between]}}
