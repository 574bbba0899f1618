"""Intervals for the constants of `physics`, through the simulator's slopes at its best fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tundish.dataset import Dataset, Variable
from tundish.grouping import label_count
from tundish.inference.evidence import MOST_CELLS, NUMBER, Evidence, Explanation
from tundish.inference.findings import Findings, findings_of
from tundish.inference.posterior import infer
from tundish.models.layout import Layout
from tundish.seeds import stream
from tundish.simulators.calibration import Scale
from tundish.study import Study


def curves_among(data: Dataset, layout: Layout, along: str | None) -> tuple[np.ndarray, int | None]:
    """By row, its curve; and the input that the curves run along."""
    others = [k for k, count in enumerate(data.level_counts) if not count and k not in layout.condition]
    if (
        layout.groups is None
        or label_count(layout.groups) > MOST_CELLS / 2
        or not (along or len(others) == 1)
    ):
        return np.full(len(data.runs), NUMBER), None
    return layout.groups, data.input_names.index(along) if along else others[0]


def constant_findings(
    study: Study, data: Dataset, layout: Layout, calibration: Mapping[str, Any]
) -> Findings:
    assert study.physics
    scale, names, count = Scale.of(calibration["bounds"]), list(calibration["constants"]), len(data.responses)
    best = scale.shares(np.array(list(calibration["constants"].values())))
    slopes = (
        np.array(calibration["jacobian"]) * (scale.upper - scale.lower)[:, None]
    )  # row, constant, response
    curve, along = curves_among(data, layout, study.physics.along)
    # Rows of a long table are averaged with their neighbours, which should tell the same of the constants.
    at = slopes[..., 0] @ np.linalg.svd(slopes[:1000, :, 0])[2][0] if along is None else data.x[:, along]
    order = (
        np.lexsort([at, curve]) if along is not None or len(at) * count > MOST_CELLS else np.arange(len(at))
    )
    predicted = np.concatenate(
        [np.array(calibration["predicted"][name])[order] for name in data.response_names]
    )
    slopes, response = np.vstack(slopes[order].transpose(2, 0, 1)), np.repeat(np.arange(count), len(order))
    curve, at, values = np.tile(curve[order], count), np.tile(at[order], count), data.y[order].T.ravel()
    evidence = Evidence(response, curve, at, values, np.full(len(at), np.nan), data.y.std(axis=0)[response])
    model = Explanation(
        len(names),
        lambda trials, points: predicted[points] + (trials - best) @ slopes[points].T,
        lambda _: 0 * at,
    )
    found = infer(evidence, model, stream(study.seed, study.name, "calibrate"))._replace(
        best=best, predicted=predicted
    )
    experiments = np.array(data.runs)[np.where(curve == NUMBER, np.tile(order, count), curve)]
    return findings_of(evidence, found, [*map(Variable, names)], scale.at, data.responses, experiments)
