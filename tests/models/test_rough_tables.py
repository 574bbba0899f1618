"""The recommended model on tables that are like measured ones, and beyond their range."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from functions import dataset_of, surrogate_of
from rough_tables import TRAITS, sample
from stock import stock_gaussian_process
from tables import as_dataset
from tundish.fitting.surface import is_surface
from tundish.model.domain import fit_domain
from tundish.model.layout import TrainingRows, scattered


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.mark.parametrize(("trait", "most"), [("outliers", 0.7), ("steps", 1.15), ("sparse_and_skewed", 0.7)])
def test_it_is_level_with_the_better_of_a_process_and_a_forest_or_ahead(trait, most):
    errors = []
    for random in map(np.random.default_rng, range(10, 14)):
        data, fresh = as_dataset(sample(TRAITS[trait], random, 60)), sample(TRAITS[trait], random, 500, False)
        (x, y), asked = (data.x, data.y[:, 0]), fresh.drop(columns="y").to_numpy()
        models = (
            surrogate_of(data).responses[0],
            stock_gaussian_process(TrainingRows(x, y, data.level_counts, scattered(x)), random),
            ExtraTreesRegressor(50, random_state=0).fit(x, y).predict,
        )
        errors.append([rmse(model(asked), fresh["y"]) for model in models])
    ours, *theirs = np.mean(errors, axis=0)
    assert ours < most * min(theirs)


def test_a_noisy_table_does_not_run_away_where_a_logged_input_is_smaller_than_in_any_row():
    for random in map(np.random.default_rng, range(4)):
        x = random.lognormal(0, 0.5, (40, 5))
        y = 400 + 60 * np.tanh(x[:, 0] - x[:, 1]) + 20 * x[:, 2] + random.normal(0, 25, 40)
        asked = x.copy()
        asked[range(40), random.integers(5, size=40)] = 0.01
        predicted = surrogate_of(dataset_of(x, y)).responses[0](asked)
        assert y.min() - np.ptp(y) < predicted.min() and predicted.max() < y.max() + np.ptp(y)


@pytest.mark.parametrize(
    ("law", "noise", "most"),
    [
        (lambda x: x[:, 0] ** 2.5 / x[:, 1], 0.0, 1e-3),
        (lambda x: np.exp(1.2 * x[:, 0] - x[:, 1]), 0.01, 0.08),
        (lambda x: 5 + 2 * x[:, 0] - x[:, 1], 0.1, 0.05),
    ],
)
def test_a_trend_that_the_runs_support_goes_on_for_half_a_range(law, noise, most):
    errors = []
    for random in map(np.random.default_rng, range(3)):
        x, asked = random.uniform(1, 2, (40, 2)), np.array([[2.5, 1.2], [2.5, 1.8]])
        model = surrogate_of(dataset_of(x, law(x) + noise * law(x).std() * random.normal(size=40)))
        errors.append(rmse(model.responses[0](asked) / law(asked), 1))
    assert np.mean(errors) < most


def test_ordinary_rows_of_a_wide_skewed_table_are_mostly_not_flagged():
    flagged = []
    for random in map(np.random.default_rng, range(8)):
        x = (random.lognormal(0, 1, (540, 20)) * (random.random((540, 20)) < 0.6)).round(1)
        domain = fit_domain(x[:40], [0] * 20, scattered(x[:40]))
        flagged.append(domain.locate(x[40:]).extrapolating.mean())
        assert domain.locate(5 * x[:40].max(axis=0, keepdims=True)).extrapolating.all()
    assert np.mean(flagged) < 0.25 and max(flagged) < 0.5


def test_rows_picked_at_random_from_a_grid_get_no_quadratic_that_predicts_worse():
    for random in map(np.random.default_rng, range(3)):
        x = random.integers(6, size=(46, 3)) / 5
        y = 1 - np.exp(-4 * (0.1 + x[:, 0]) * (0.3 + x[:, 1])) - 0.1 * x[:, 2] + random.normal(0, 0.02, 46)
        assert not is_surface(surrogate_of(dataset_of(x, y)).responses[0].terms)


def test_a_life_that_spans_decades_is_as_well_predicted_at_its_short_end():
    for random in map(np.random.default_rng, range(4)):
        x = random.uniform([800, 60], [1000, 250], (540, 2))
        life = 1e-4 * np.exp(3.2e4 / x[:, 0]) * x[:, 1] ** -4
        model = surrogate_of(dataset_of(x[:40], life[:40] * random.lognormal(0, 0.2, 40))).responses[0]
        assert np.abs(np.log(model(x[40:]) / life[40:])).mean() < 0.15


def test_a_response_typed_ten_times_too_large_hardly_moves_a_small_tables_model():
    errors = []
    for random in map(np.random.default_rng, range(4)):
        x = random.random((315, 3))
        truth = 300 + 120 * x[:, 0] - 60 * x[:, 1] ** 2 + 40 * x[:, 2]
        y = (truth + random.normal(0, 6, 315))[:15]
        y[0] *= 10
        errors.append(rmse(surrogate_of(dataset_of(x[:15], y)).responses[0](x[15:]), truth[15:]))
    assert np.mean(errors) < 15


def test_intervals_follow_noise_that_grows_along_an_input():
    inside = []
    for random in map(np.random.default_rng, range(3)):
        x = random.random((1200, 3))
        y = np.sin(3 * x[:, 0]) - x[:, 1] + random.normal(size=1200) * 0.03 * 10 ** x[:, 2]
        _, low, high, _ = surrogate_of(dataset_of(x[:200], y[:200])).evaluate(x[200:])
        held = (low[:, 0] <= y[200:]) & (y[200:] <= high[:, 0])
        inside.append([held[x[200:, 2] < 0.25].mean(), held[x[200:, 2] > 0.75].mean()])
    quiet, noisy = np.mean(inside, axis=0)
    assert quiet < 0.98 and noisy > 0.82


def test_an_interval_far_out_along_a_trace_element_stays_within_a_few_ranges():
    random = np.random.default_rng(0)
    x = random.random((40, 3))
    y = 500 + 200 * x[:, 0] + random.normal(0, 20, 40)
    _, low, high, flagged = surrogate_of(dataset_of(x, y)).evaluate(np.array([[0.5, 0.5, 8.0]]))
    assert flagged.all() and np.ptp(y) < (high - low).item() < 10 * np.ptp(y)
