"""Unknowns from measurements: their intervals against the true function's, and what is said of them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calibrations import CASES, PRODUCT
from functions import dataset_of, plain_study, surrogate_of
from tundish.calibration.constants import constant_findings
from tundish.calibration.measurement import read_measurement
from tundish.calibration.sampling import draw
from tundish.calibration.unknowns import Unknowns
from tundish.config.keys.simulators import Physics
from tundish.errors import TundishError
from tundish.model.layout import scattered

RINGING = CASES["ringing"]
TRUTH = np.array([[41.0, 1.2, 0.8, 2.0]])


@cache
def ringing_model():
    return RINGING.surrogate(1)


def calibrated(x=TRUTH, case=RINGING, distort=lambda at, values: values, **more):
    records = case.records(x, np.random.default_rng(0), distort)
    return case.findings(ringing_model(), records, **more), records


def test_draws_follow_a_narrow_correlated_normal_law():
    law = stats.multivariate_normal([0.3, 0.6], np.array([[1, 1.9], [1.9, 4]]) * 1e-6)
    draws = draw(lambda rows: np.atleast_1d(law.logpdf(rows)), 2, np.random.default_rng(0))
    assert draws.mean(axis=0) == pytest.approx(law.mean, abs=2e-4)
    assert np.cov(draws.T) == pytest.approx(law.cov, rel=0.15)


@pytest.mark.parametrize("points", [60, 5000])
def test_the_intervals_are_those_of_the_true_function(points):
    case = RINGING._replace(points=points, noise=0.004 * (points / 60) ** 0.5)
    findings, records = calibrated(case=case)
    widths = (findings.values["high"] - findings.values["low"]).to_numpy()
    assert widths == pytest.approx(case.true_widths(TRUTH, records), rel=0.25)
    assert (
        np.abs(findings.values["value"] - TRUTH[0, case.unknowns]) < widths
    ).all() and not findings.warnings
    assert findings.fit["measured"].between(findings.fit["low"], findings.fit["high"]).mean() > 0.8


def test_noise_that_drifts_widens_them():
    def drifting(at, values):
        return values + np.convolve(
            np.random.default_rng(1).normal(0, 0.001, len(at) + 15), np.ones(16), "valid"
        )

    case = RINGING._replace(points=300, noise=0.0003)
    findings, records = calibrated(case=case, distort=drifting)
    assert (findings.values["high"] - findings.values["low"] > 2 * case.true_widths(TRUTH, records)).all()


def test_a_product_is_inseparable():
    x = np.array([[1.1, 0.8, 2.5, 800]])
    findings = PRODUCT.findings(PRODUCT.surrogate(1), PRODUCT.records(x, np.random.default_rng(0)))
    assert (
        "cannot separate x1 and x2" in findings.warnings[0]
        and findings.correlations["correlation"][0] < -0.95
    )
    assert findings.values["value"].prod() == pytest.approx(0.88, rel=0.03)
    assert (findings.values["low"] < x[0, :2]).all() and (x[0, :2] < findings.values["high"]).all()


def test_a_value_beyond_the_range_ends_at_its_bound():
    findings, _ = calibrated(TRUTH * [1, 1, 2.2, 1])
    assert (
        list(findings.values["finding"]) == ["", "at its bound"]
        and "x3 ends at its bound" in findings.warnings[-1]
    )


def test_a_measurement_that_no_setting_fits():
    quiet = RINGING._replace(noise=0.001)
    assert (
        "No setting fits y"
        in calibrated(case=quiet, distort=lambda at, values: values + 0.004 * at)[0].warnings[0]
    )
    assert "No setting fits y" in calibrated(noise={"y": 0.001})[0].warnings[0]
    assert not calibrated(noise={"y": 0.004})[0].warnings


@pytest.fixture
def measure(tmp_path, monkeypatch):
    """Calibrates y = x1 + 2 x2, with an idle x3, on a table."""
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).random((30, 3))
    model = surrogate_of(dataset_of(x, x[:, 0] + 2 * x[:, 1]))

    def measure(columns, unknowns=("x1",), **more):
        pd.DataFrame(columns).to_csv("measured.csv", index=False)
        study = plain_study(3, calibrate={"measured": "measured.csv", "unknowns": list(unknowns), **more})
        return Unknowns(study, model, read_measurement(study, model).records).findings()

    return measure


def test_numbers_of_several_experiments_give_students_interval(measure):
    known, noise = np.linspace(0.2, 0.8, 6), np.array([0.03, -0.02, 0.01, -0.04, 0.0, 0.035])
    found = measure({"x2": known, "y": 0.5 + 2 * known + noise}, known={"x3": 0.5}).values.iloc[0]
    expected = stats.t.interval(0.9, 5, 0.5 + noise.mean(), stats.sem(noise))
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=0.003)


def test_one_number_needs_its_noise_and_cannot_find_what_does_not_act(measure):
    stated = measure({"y": [1.5]}, ["x1", "x3"], known={"x2": 0.5}, noise={"y": "2%"})
    assert list(stated.values.loc[0, ["low", "high"]]) == pytest.approx(
        stats.norm.interval(0.9, 0.5, 0.03), abs=0.006
    )
    assert stated.warnings == ["The data say little about x3: most of the range fits."]
    assert "too few measurements of y" in measure({"y": [1.5]}, known={"x2": 0.5, "x3": 0.5}).warnings[0]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"y": [1], "x3": [0]}, "has no column 'x2'"),
        ({"x2": [0], "x3": [0], "z": [1]}, "holds no measurement of y"),
    ],
)
def test_what_the_table_lacks_is_named(measure, columns, cause):
    with pytest.raises(TundishError, match=cause):
        measure(columns)


@pytest.mark.parametrize("rows", [25, 3000])
def test_the_constants_of_a_line_get_the_intervals_of_its_regression(rows):
    random = np.random.default_rng(0)
    x = random.random((rows, 1))
    data = dataset_of(x, 1 + 2 * x[:, 0] + random.normal(0, 0.1, rows))
    line = stats.linregress(x[:, 0], data.y[:, 0])
    calibration = {
        "constants": {"a": line.intercept, "b": line.slope},
        "bounds": {"a": [-5, 5], "b": [-5, 5]},
        "predicted": {"y": line.intercept + line.slope * x[:, 0]},
        "jacobian": 5 * np.column_stack([np.ones(rows), x])[..., None],
    }
    study = plain_study(1).replacing(physics=Physics(name="pellet"))
    found = constant_findings(study, data, scattered(x), calibration, refit=None).values
    halves = stats.t.ppf(0.95, rows - 2) * np.array([line.intercept_stderr, line.stderr])
    assert list(found["high"] - found["value"]) == pytest.approx(halves, rel=0.2)
    assert list(found["value"] - found["low"]) == pytest.approx(halves, rel=0.2)
