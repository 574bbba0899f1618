"""The edge of the region where runs fail, as the panel takes it."""

from dataclasses import replace
from typing import Any

import numpy as np

from tundish.data.dataset import Dataset
from tundish.fitting.gaussian_process import Covariance
from tundish.model.frames import input_matrix
from tundish.model.storage import as_plain
from tundish.optimise.boundary import Boundary, depth_at
from tundish.optimise.verdicts import failed_checks
from tundish.report.results import Results

SOLVED_FOR = ("whitener", "whitened", "gap")  # other numbers may describe the same edge


def with_checks(results: Results) -> Dataset:
    """The runs, and those that failed when the optimum or its window was checked."""
    study, data = results.study, results.data
    tables = [results.optimum[failed_checks(study, results.optimum)]] if study.optimise else []
    if study.window_runs:
        checks = results.runs("window_runs.csv")
        tables.append(checks[checks[data.response_names].isna().any(axis=1)])
    failed = [data.failed.reshape(-1, len(data.inputs)), *(input_matrix(own, data.inputs) for own in tables)]
    return replace(data, failed=np.vstack(failed))


def panel_failures(edge: Boundary) -> dict[str, Any]:
    """Of the whitener, only the lower triangle, row by row."""
    return {
        "encoding": as_plain(edge.encoding),
        "features": edge.encoding(edge.x).tolist(),
        "failed": edge.x[edge.is_past].tolist(),
        "rates": edge.covariance.rates.tolist(),
        "trend": edge.covariance.trend,
        "whitener": edge.whitener[np.tril_indices(len(edge.x))].tolist(),
        "whitened": edge.whitened.tolist(),
        "gap": as_plain(edge.gap),
    }


def stated_depths(stated: dict[str, Any]) -> np.ndarray:
    """What a page's numbers come to: the gap's ends, and the depth at the runs and between them."""
    features = np.array(stated["features"], float)
    whitener = np.zeros((len(features), len(features)))
    whitener[np.tril_indices(len(features))] = stated["whitener"]
    between = (features + np.random.default_rng(0).permutation(features)) / 2
    covariance = Covariance(False, np.array(stated["rates"], float), stated["trend"], 0.0)
    asked, whitened = np.vstack([features, between]), np.array(stated["whitened"], float)
    return np.r_[stated["gap"], depth_at(covariance, features, whitener, whitened, asked)]
