import numpy as np
import pytest

from functions import SOURCES, dataset_of, plain_study, surrogate_of
from stock import stock_gaussian_process
from tundish.fitting import candidates
from tundish.fitting.baselines import plain_gaussian_process
from tundish.fitting.building import build_surrogate
from tundish.fitting.gaussian_process import find_peak
from tundish.fitting.networks import fit_ensemble
from tundish.model.layout import TrainingRows, scattered


def fitted(x, y):
    return build_surrogate(dataset_of(x, y), scattered(x), plain_study(x.shape[1]))


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def test_it_beats_a_stock_process_on_a_smooth_function_and_its_intervals_hold():
    found = []
    for random in map(np.random.default_rng, range(3)):
        (x, y), (fresh, truth) = (SOURCES["borehole"].sample(random, rows) for rows in (60, 1000))
        value, low, high = (part[:, 0] for part in fitted(x, y).evaluate(fresh)[:3])
        stock = stock_gaussian_process(TrainingRows(x, y, [0] * 8, scattered(x)), random)(fresh)
        found.append((rmse(value, truth) / rmse(stock, truth), np.mean((low <= truth) & (truth <= high))))
    ratio, inside = np.median(found, axis=0)
    assert ratio < 0.5 and 0.8 < inside < 0.99


def test_it_does_not_chase_noise():
    random = np.random.default_rng(0)
    (x, y), (fresh, _) = (SOURCES["pure_noise"].sample(random, rows) for rows in (60, 1000))
    assert rmse(fitted(x, y).responses[0](fresh), 0) < 0.45


def test_intervals_widen_and_the_flag_rises_away_from_the_data():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, (80, 2))
    x = x[(x < 0.4).any(axis=1)]  # an L, with one corner of its box empty
    model = fitted(x, x[:, 0] - x[:, 1] ** 2 + random.normal(0, 0.02, len(x)))
    _, low, high, flagged = model.evaluate(np.array([x[0], [0.9, 0.9], [1.5, 1.5], [4, 4]]))
    assert (np.diff((high - low)[:, 0]) > 0).all()
    assert flagged.tolist() == [False, True, True, True]
    assert not model.evaluate(x).extrapolating.any()


def test_a_new_condition_gets_a_wider_interval_than_a_known_curve():
    random = np.random.default_rng(0)
    groups = np.arange(128) // 8
    x = np.column_stack([groups, np.tile(np.linspace(1, 2, 8), 16)])
    model = surrogate_of(
        dataset_of(x, random.normal(0, 1, 16)[groups] + x[:, 1] ** 2)
    )  # each has its own offset
    _, low, high, _ = model.evaluate(np.array([[3, 1.5], [3.5, 1.5]]))
    known, new = (high - low)[:, 0]
    assert new > 1 and known < new / 10


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_units_do_not_matter(scale):
    x = np.random.default_rng(0).uniform(1, 2, (14, 2))
    model = fitted(x * scale, (x[:, 0] * x[:, 1] - 2) * scale)
    assert model.responses[0](np.array([[1.5, 1.4]]) * scale) / scale == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("rows", [2, 3, 7])
@pytest.mark.parametrize("response", ["constant", "one spike", "varied"])
def test_the_smallest_folds_give_finite_predictions(rows, response):
    x = np.column_stack([np.arange(rows) + 1.0, np.ones(rows)])
    y = {"constant": np.full(rows, 3.0), "one spike": 1.0 * (x[:, 0] == 1), "varied": x[:, 0] ** 2}[response]
    value, low, high, _ = fitted(x, y).evaluate(x + 0.5)
    assert np.isfinite([value, low, high]).all() and (low <= value).all() and (value <= high).all()


def test_a_large_table_has_no_gaussian_process_and_its_intervals_hold():
    random = np.random.default_rng(0)
    x, fresh = random.uniform(-1, 1, (2, 3000, 2))
    y, truth = (np.sin(3 * rows[:, 0]) * rows[:, 1] for rows in (x, fresh))
    model = fitted(x, y)
    _, low, high, _ = model.evaluate(fresh)
    assert not any("Gaussian" in term.description for term in model.responses[0].terms)
    assert 0.85 < np.mean((low[:, 0] <= truth) & (truth <= high[:, 0])) < 0.96


def test_an_ensemble_finds_a_network_that_made_the_data_and_stops_at_the_noise():
    random = np.random.default_rng(0)
    x, fresh, slopes = (
        random.uniform(-1, 1, (200, 3)),
        random.uniform(-1, 1, (500, 3)),
        random.normal(size=(3, 2)),
    )
    y, truth = (np.tanh(rows @ slopes + 0.3) @ [0.6, -0.4] for rows in (x, fresh))
    assert rmse(fit_ensemble(x, y, 5, 2, random)(fresh), truth) < 1e-5
    assert rmse(fit_ensemble(x, y + random.normal(0, 0.1, 200), 20, 2, random)(fresh), truth) < 0.04


@pytest.mark.parametrize(("rows", "warm"), [(24, False), (60, True)])
def test_only_many_rows_may_start_a_search_from_a_peak_that_saw_the_held_out_ones(rows, warm, monkeypatch):
    starts = []
    monkeypatch.setattr(candidates, "find_peak", lambda *given: starts.append(given[4]) or find_peak(*given))
    x, y = SOURCES["ishigami"].sample(np.random.default_rng(0), rows)
    for _ in range(2):  # nothing is carried from one training set to the next
        starts.clear()
        fitted(x, y)
        assert starts[0] is None and any(starts) == warm


def test_the_plain_process_is_no_weaker_a_baseline_than_scikit_learns():
    ratios = []
    for seed, name in enumerate(("borehole", "otl_circuit", "noisy_friedman", "wing_weight") * 3):
        x, y = SOURCES[name].sample(np.random.default_rng(seed), 230)
        rows = TrainingRows(x[:30], y[:30], [0] * x.shape[1], None)
        ours, theirs = (
            np.linalg.norm(fit(rows, np.random.default_rng(0))(x[30:]) - y[30:])
            for fit in (plain_gaussian_process, stock_gaussian_process)
        )
        ratios.append(ours / theirs)
    assert np.median(ratios) == pytest.approx(1, abs=0.02) and np.exp(np.log(ratios).mean()) < 1.05
