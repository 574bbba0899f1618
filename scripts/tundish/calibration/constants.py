"""Intervals for the constants of `physics`, through the simulator's slopes at its best fit."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tundish.calibration.evidence import MOST_CELLS, NUMBER, Evidence, Explanation
from tundish.calibration.findings import Findings, findings_of
from tundish.calibration.outliers import bad_points
from tundish.calibration.posterior import infer
from tundish.common.grouping import label_count
from tundish.common.seeds import stream
from tundish.config.keys import Study
from tundish.data.dataset import Dataset, Variable
from tundish.model.layout import Layout
from tundish.model.station_rows import station_rows
from tundish.simulators.calibration import Scale
from tundish.simulators.terms import terms_in

Refit = Callable[[np.ndarray], Mapping[str, Any]]  # the calibration without these values, responses x rows
MOST_REFITS = 3


def curves_among(data: Dataset, layout: Layout, along: str | None) -> tuple[np.ndarray, int | None]:
    """By row, its curve; and the input that the curves run along."""
    others = [k for k, count in enumerate(data.level_counts) if not count and k not in layout.condition]
    has_axis = along or len(others) == 1
    if layout.groups is None or label_count(layout.groups) > MOST_CELLS / 2 or not has_axis:
        return np.full(len(data.runs), NUMBER), None
    return layout.groups, data.input_names.index(along) if along else others[0]


class _Linear(NamedTuple):
    """The simulator about one fit. Its points are the rows in `order`, for one response after another."""

    evidence: Evidence
    model: Explanation
    best: np.ndarray
    order: np.ndarray

    def by_row(self, marks: np.ndarray) -> np.ndarray:
        return marks.reshape(-1, len(self.order))[:, np.argsort(self.order)]


def _linear(study: Study, data: Dataset, layout: Layout, calibration: Mapping[str, Any]) -> _Linear:
    assert study.physics
    scale, names, count = Scale.of(calibration["bounds"]), list(calibration["constants"]), len(data.responses)
    best = scale.shares(np.array(list(calibration["constants"].values())))
    # By row, constant and response.
    slopes = np.array(calibration["jacobian"]) * (scale.upper - scale.lower)[:, None]
    curve, along = curves_among(data, layout, study.physics.along)
    # Rows of a long table are averaged with their neighbours, which should tell the same of the constants.
    at = slopes[..., 0] @ np.linalg.svd(slopes[:1000, :, 0])[2][0] if along is None else data.x[:, along]
    is_averaged = along is not None or len(at) * count > MOST_CELLS
    order = np.lexsort([at, curve]) if is_averaged else np.arange(len(at))
    predicted = np.array([calibration["predicted"][name] for name in data.response_names])[:, order].ravel()
    slopes, response = np.vstack(slopes[order].transpose(2, 0, 1)), np.repeat(np.arange(count), len(order))
    curve, at, values = np.tile(curve[order], count), np.tile(at[order], count), data.y[order].T.ravel()
    experiment = np.where(curve == NUMBER, np.tile(layout.settings[order], count), curve)
    noise, spread = np.full(len(at), np.nan), data.y.std(axis=0)[response]
    evidence = Evidence(response, curve, at, values, noise, spread, experiment, experiment)

    def predict(trials: np.ndarray, points: np.ndarray) -> np.ndarray:
        return predicted[points] + (trials - best) @ slopes[points].T

    return _Linear(evidence, Explanation(len(names), predict, lambda _: 0 * at), best, order)


def constant_findings(
    study: Study, data: Dataset, layout: Layout, calibration: Mapping[str, Any], refit: Refit
) -> Findings:
    """Bad values pull a fit, and its slopes with it. So it is made again without them, until they settle."""
    if data.curves:
        data, run = station_rows(data)
        layout = Layout(len(run), np.arange(len(run)), groups=np.searchsorted(run, run))
    linear, left_out = _linear(study, data, layout, calibration), np.zeros(data.y.T.shape, bool)
    for _ in range(MOST_REFITS):
        if np.array_equal(marked := linear.by_row(bad_points(linear.evidence, linear.model)), left_out):
            break
        linear = _linear(study, data, layout, refit(left_out := marked))
    evidence, model, best, order = linear
    found = infer(evidence, model, stream(study.seed, study.name, "calibrate"), left_out[:, order].ravel())
    found = found._replace(best=best, predicted=model.predict(best[None], np.arange(len(evidence.at)))[0])
    runs, rows = np.array(data.runs), np.tile(order, len(data.responses))
    terms = terms_in(study.physics.name if study.physics else None)
    findings = findings_of(
        evidence,
        found,
        [Variable(name, *terms.get(name, ())[:2]) for name in calibration["constants"]],
        Scale.of(calibration["bounds"]).at,
        data.responses,
        runs[np.where(evidence.curve == NUMBER, rows, evidence.curve)],
        lambda point: f"in run {runs[rows[point]]}",
    )
    kept = "The surrogate is still fitted to all rows. Correct or delete those readings, and it follows."
    return findings._replace(warnings=findings.warnings + [kept] * bool(left_out.any()))
