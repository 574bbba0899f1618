"""Calibrations from records as they really are: bad points, stated noise, repeats, and a model that errs."""

import re
from functools import cache, partial
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import curve_fit

from calibrations import COOLING, Rig, cooling
from functions import dataset_of, plain_study
from tundish.calibration.constants import constant_findings
from tundish.calibration.evidence import NUMBER, Evidence, Explanation
from tundish.calibration.measurement import read_measurement
from tundish.calibration.misfit import is_missed
from tundish.calibration.outliers import bad_points
from tundish.calibration.physics import Physical
from tundish.config.keys.simulators import Physics
from tundish.errors import TundishError
from tundish.model.layout import scattered
from tundish.workflow.archive import tables

AT = np.linspace(0, 600, 61)
EXACT = cooling(np.array([[150.0, 25.0]]), AT)[0]
ERRORS = np.random.default_rng(0).normal(0, 0.5, 61)
CLEAN = pd.DataFrame({"t": AT, "y": EXACT + ERRORS})
REPEATS = pd.DataFrame({"t": AT[::6].repeat(5), "y": EXACT[::6].repeat(5) + ERRORS[:55]})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def model():
    return COOLING.surrogate(0)


def read(frame, **more):
    frame.to_csv("measured.csv", index=False)
    return read_measurement(COOLING.study(**more), model())


def calibrated(frame, **more):
    return COOLING.findings(model(), read(frame, **more).records, **more)


def assert_is_least_squares(findings, frame, noise=None):
    """On the true function."""
    best, covariance = curve_fit(
        lambda t, *x: cooling(np.array([x]), t)[0],
        frame["t"].to_numpy(),
        frame["y"].to_numpy(),
        (150, 25),
        noise,
        noise is not None,
    )
    widths = 2 * 1.645 * np.sqrt(covariance.diagonal())
    assert (np.abs(findings.values["value"] - best) < widths / 4).all()
    assert list(findings.values["high"] - findings.values["low"]) == pytest.approx(widths, rel=0.4)


@pytest.mark.parametrize(
    ("rows", "value", "more"),
    [([5, 6, 7], 0, {}), ([30], 900, {}), ([*range(49, 61)], 0, {}), ([0, 40], 0, {"noise": {"y": 0.5}})],
)
def test_bad_points_are_left_out_and_named(rows, value, more):
    findings = calibrated(CLEAN.assign(y=CLEAN["y"].mask(CLEAN.index.isin(rows), value)), **more)
    assert_is_least_squares(findings, CLEAN.drop(rows))
    assert list(np.flatnonzero(findings.fit["finding"] == "left out")) == rows
    (warning,) = findings.warnings
    assert f"leaves out {len(rows)} of the 61 readings" in warning
    assert f"{value} at t = {AT[rows[0]]:g}" in warning


def test_a_dropout_does_not_count_as_exact_where_the_noise_is_a_share():
    noisy = CLEAN.assign(y=EXACT * (1 + ERRORS / 50))
    findings = calibrated(noisy.assign(y=noisy["y"].mask(AT == 200, 0)), noise={"y": "1%"})
    assert_is_least_squares(findings, noisy[AT != 200], EXACT[AT != 200] / 100)


def test_noise_that_grows_with_the_value_is_found_and_weighed():
    noisy = CLEAN.assign(y=EXACT * (1 + ERRORS / 25))
    findings = calibrated(noisy)
    assert_is_least_squares(findings, noisy, EXACT / 50)
    assert not findings.warnings and "growing with the value" in findings.remarks[0]


def line_through(values, curve=0):
    at, each = np.linspace(0, 1, len(values)), np.ones(len(values), int)
    evidence = Evidence(0 * each, curve * each, at, values, np.nan * each, 10.0 * each, 0 * each, 0 * each)
    line = Explanation(
        2, lambda trials, points: 200 * (trials - 0.5) @ [at[points] ** 0, at[points]], lambda _: 0 * at
    )
    return evidence, line


@pytest.mark.parametrize(("count", "curve"), [(8, NUMBER), (60, 0), (5000, 0)])
def test_normal_noise_has_no_bad_points_and_gross_ones_are_all_found(count, curve):
    random, alarms = np.random.default_rng(count), 0
    for _ in range(15):
        values, spoiled = random.normal(size=count), random.permutation(count) < max(count // 20, 1)
        alarms += bad_points(*line_through(values, curve)).any()
        assert bad_points(*line_through(values + 300 * spoiled, curve))[spoiled].all()
    assert alarms <= 1


def test_a_loose_contact_spoils_a_third_of_the_points():
    random = np.random.default_rng(0)
    spoiled = random.random(120) < 1 / 3
    assert list(bad_points(*line_through(np.where(spoiled, 0, 50 + random.normal(size=120))))) == list(
        spoiled
    )


def test_a_bump_that_the_model_lacks_is_no_bad_point_but_a_spike_on_it_is():
    values = 30 * np.exp(-(((np.arange(120) - 60) / 8) ** 2)) + np.random.default_rng(0).normal(size=120)
    assert not bad_points(*line_through(values)).any()
    values[58] += 400
    assert list(np.flatnonzero(bad_points(*line_through(values)))) == [58]


@pytest.mark.parametrize("count", [20, 61, 2000])
def test_correlated_noise_is_no_misfit_but_a_smooth_error_of_its_size_is(count):
    random, at, alarms = np.random.default_rng(0), np.linspace(0, 1, count), []
    factor = np.linalg.cholesky(0.9 ** (60 * np.abs(at[:, None] - at)))

    def missed(values):
        residuals = values - np.polyval(np.polyfit(at, values, 1), at)
        return is_missed(line_through(values)[0], residuals, 0 * at)

    alarms = [missed(factor @ random.normal(size=count)) for _ in range(200)]
    assert np.mean(alarms) < 0.1 and missed(np.cos(6 * at) + random.normal(0, 0.05, count))


def test_a_sensors_lag_widens_the_intervals_to_the_truth():
    for rig in (Rig(COOLING, seed) for seed in range(3)):
        findings = COOLING.findings(model(), [rig.lag()])
        assert (findings.values["low"] < rig.truth).all() and (rig.truth < findings.values["high"]).all()
        assert findings.warnings or "missed alike" in findings.remarks[0]


SD = np.where(AT < 100, 15, 0.5)
UNEVEN = CLEAN.assign(y=EXACT + 2 * SD * ERRORS)


def test_each_point_is_weighed_by_its_own_noise():
    findings = calibrated(UNEVEN.assign(sd=SD))
    assert_is_least_squares(findings, UNEVEN, SD)
    assert not findings.warnings


@pytest.mark.parametrize(
    ("header", "column", "more"),
    [
        *(
            (header, SD, {})
            for header in ("SD", "y_sd", "Std Dev", "sigma_y", "y err", "uncertainty", "sd(y)")
        ),
        ("sd [%]", 100 * SD / UNEVEN["y"].abs(), {}),
        ("sd", np.where(AT == 0, np.nan, np.where(AT == 10, 0, SD)), {}),
        ("spread", SD, {"noise": {"y": "spread"}}),
    ],
)
def test_the_column_of_the_noise_goes_by_its_usual_names(header, column, more):
    (record,), notes = read(UNEVEN.assign(**{header: column})[::-1], **more)
    assert record.noise == pytest.approx(SD) and record.trace.values == pytest.approx(UNEVEN["y"])
    assert "is taken as the standard deviation" in notes[0]


@pytest.mark.parametrize(("header", "more"), [("sigma", {}), ("sd", {"noise": {"y": 2}})])
def test_a_column_that_may_be_the_noise_is_not_passed_over_in_silence(header, more):
    (record,), notes = read(UNEVEN.assign(**{header: SD}), **more)
    assert np.isnan(record.noise).all() and f"The column {header!r} was not used" in notes[0]


@pytest.mark.parametrize(
    ("columns", "more", "cause"),
    [
        ({"sd": -SD}, {}, "it holds -15"),
        ({"sd": SD, "std": SD}, {}, "it is not clear whether"),
        ({"spread": SD}, {"noise": {"y": "spred"}}, "no column 'spred' for the noise of y.*spread"),
    ],
)
def test_what_is_wrong_with_that_column_is_named(columns, more, cause):
    with pytest.raises(TundishError, match=cause):
        read(UNEVEN.assign(**columns), **more)


@pytest.mark.parametrize("names", [{}, {"run": "A"}])
def test_every_repeated_reading_counts_and_a_bad_one_is_told_from_its_fellows(names):
    findings = calibrated(REPEATS.assign(y=REPEATS["y"].mask(REPEATS.index == 12, 0), **names))
    assert len(findings.fit) == 55 and list(findings.fit.query("finding != ''")["measured"]) == [0]
    assert_is_least_squares(findings, REPEATS.drop(12))


def test_repeats_that_share_an_error_count_as_their_stations():
    repeats = CLEAN.loc[np.arange(6, 61, 6).repeat(5)]
    findings = calibrated(repeats.assign(y=repeats["y"] + ERRORS[:50] / 20))
    assert_is_least_squares(findings, CLEAN[6::6])
    assert not findings.warnings and "the 50 count as about 10 independent" in findings.remarks[0]
    assert "deviation of 0.02" in findings.remarks[1]


def test_a_smooth_error_that_repeats_share_is_a_drift():
    at = AT[3::3].repeat(2)
    findings = calibrated(
        pd.DataFrame({"t": at, "y": EXACT[3::3].repeat(2) + np.cos(at / 40) + ERRORS[:40] / 5})
    )
    assert findings.warnings or "missed alike" in findings.remarks[0]


def test_a_long_records_cells_take_no_part_of_another_stations_repeats():
    for stations, repeats in ((10, 111), (300, 3), (1000, 3)):
        at = np.arange(stations).repeat(repeats)
        cells = pd.DataFrame({"at": at, "cell": line_through(at)[0]._replace(at=at).cells()})
        split, mixed = (cells.groupby(a)[b].nunique().max() > 1 for a, b in (("at", "cell"), ("cell", "at")))
        assert not (split and mixed) and cells["cell"].max() < 400


@pytest.mark.parametrize(("slip", "more"), [(-15, {}), (15, {"noise": {"y": 0.5}})])
def test_a_bad_first_point_of_six_is_named(slip, more):
    frame = CLEAN[10::10]
    findings = calibrated(frame.assign(y=frame["y"] + slip * (frame["t"] == 100)), **more)
    assert list(findings.fit["finding"]) == ["left out", *[""] * 5]


def test_each_experiment_may_have_its_own_noise():
    noise = np.repeat([0.5, 0.5, 5], 20)
    frame = pd.DataFrame({"run": np.repeat([*"ABC"], 20), "t": np.tile(AT[1::3], 3)})
    frame["y"] = np.tile(EXACT[1::3], 3) + 2 * noise * ERRORS[:60]
    findings = calibrated(frame)
    assert_is_least_squares(findings, frame, noise)
    sizes = re.findall(r"([\d.]+) in experiment", *findings.remarks)
    assert not findings.warnings and [*map(float, sizes)] == pytest.approx([0.5, 0.5, 5], rel=0.4)


def test_a_spike_is_judged_by_the_noise_of_its_experiment():
    random, experiment, alarms = np.random.default_rng(0), np.arange(90) // 30, 0
    for noise in ([1, 1, 10], [1, 10, 10]) * 3:
        values = random.normal(size=90) * np.array(noise)[experiment] / 3
        evidence, line = line_through(values + 5 * (np.arange(90) == 12))
        bad = bad_points(evidence._replace(curve=experiment, experiment=experiment, setting=experiment), line)
        alarms += bad.sum() - 1
        assert bad[12]
    assert alarms <= 1


def test_a_reading_with_a_failure_code_is_mentioned():
    CLEAN.assign(y=CLEAN["y"].mask(AT == 50, -999)).to_csv("measured.csv", index=False)
    (record,), notes = read_measurement(COOLING.study().replacing(failure_codes=[-999]), model())
    assert len(record.trace.at) == 60 and notes == [
        "`failure_codes` leaves out 1 reading of y: -999 at t = 50."
    ]


@pytest.mark.parametrize(
    ("frame", "more"),
    [
        (REPEATS.assign(run="A", sd=np.arange(1, 56)), {}),
        (REPEATS.drop([3, 4, 20]), {}),
        (pd.concat([CLEAN.assign(experiment="a"), UNEVEN.assign(experiment="b")]), {}),
        (UNEVEN.assign(**{"spread [%]": SD})[::-1], {"noise": {"y": "spread"}}),
        (pd.DataFrame({"y_0": [200, 201], "y_100": [115, None], "y_300": [48, 49], "sd": [1, 2]}), {}),
    ],
)
def test_an_archives_copy_is_read_as_the_measurement_was(frame, more, monkeypatch):
    monkeypatch.setattr(tables, "load", lambda _: model())
    records = read(frame.assign(customer="confidential"), **more).records
    text = tables.copy_of_measurement(COOLING.study(**more)).text
    Path("measured.csv").write_text(text)
    np.testing.assert_equal(read_measurement(COOLING.study(**more), model()).records, records)
    assert "confidential" not in text and len(pd.read_csv(StringIO(text))) >= len(frame)


def test_the_constants_of_physics_are_fitted_again_without_bad_rows():
    Path("line.py").write_text("def line(x1, a, b):\n    return {'y': a + b * x1}")
    x = np.random.default_rng(0).random((61, 1))
    y, bad = 100 + 50 * x[:, 0] + ERRORS, np.isin(np.arange(61), [4, 17, 30])
    data = dataset_of(x, y * ~bad)
    physics = Physics(function="line.py:line", constants={"a": (10, 300), "b": (5, 200)})
    refit = partial(Physical(physics, data).calibration, data)
    findings = constant_findings(
        plain_study(1).replacing(physics=physics), data, scattered(x), refit(), refit
    )
    line = stats.linregress(x[~bad, 0], y[~bad])
    assert list(findings.values["value"]) == pytest.approx([line.intercept, line.slope], rel=0.002)
    widths = list(findings.values["high"] - findings.values["low"])
    assert widths == pytest.approx([3.34 * line.intercept_stderr, 3.34 * line.stderr], rel=0.2)
    assert all(f"0 in run {data.runs[row]}" in findings.warnings[0] for row in (4, 17, 30))
