"""Small designed experiments."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

from designs_of_experiments import DESIGNS, quadratic_surface
from functions import plain_study, surrogate_of
from tables import as_dataset, worksheet
from trials import least_squares_error, outcome
from tundish.explain.effects import effect_table
from tundish.explain.space import space_of
from tundish.fitting.surface import is_surface
from tundish.optimise.optimum import optimise


def test_a_composite_design_gets_the_textbook_surface_interval_and_maximum():
    data = as_dataset(worksheet("rotatable_ccd", "Peel"))
    model, study = surrogate_of(data), plain_study(2, optimise={"objectives": {"y": "maximise"}})
    asked = np.random.default_rng(0).uniform([130, 25], [150, 35], (50, 2))
    basis, new = (PolynomialFeatures(2).fit_transform((x - [140, 30]) / [10, 5]) for x in (data.x, asked))
    coefficients, (squares,) = np.linalg.lstsq(basis, data.y[:, 0])[:2]
    leverage = (new @ np.linalg.inv(basis.T @ basis) * new).sum(axis=1)
    value, _, high, _ = model.evaluate(asked)
    np.testing.assert_allclose(value[:, 0], new @ coefficients, atol=0.03)
    textbook = stats.t.ppf(0.95, 7) * np.sqrt(squares / 7 * (1 + leverage))
    np.testing.assert_allclose((high - value)[:, 0], textbook, rtol=0.05)
    best = optimise(model, space_of(model, study), data, study, np.random.default_rng(0))[0].iloc[0]
    assert best[["Cure", "Dwell"]].tolist() == pytest.approx([146.2, 33.3], abs=0.5)
    assert best["y_pred"] == pytest.approx(63.0, abs=0.05)


def test_a_block_does_not_bend_the_fitted_means():
    model = surrogate_of(as_dataset(worksheet("blocked_ccd", "Peel")))
    curve = effect_table(model, space_of(model, plain_study(1)), np.random.default_rng(0)).query(
        "input == 'Cure'"
    )
    assert curve["value"][curve["mean"].idxmax()] == pytest.approx(143, abs=1.5)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_model_is_as_good_as_least_squares(design):
    runs, fresh = quadratic_surface(np.random.default_rng(1), design)
    predicted = surrogate_of(as_dataset(runs)).predict(fresh)["y_pred"]
    assert np.sqrt(np.mean((predicted - fresh["y"]) ** 2)) < 1.15 * least_squares_error(runs, fresh)


def test_a_law_that_no_quadratic_follows_still_gets_the_blend():
    x = 2 + DESIGNS["3^3"][0]
    model = surrogate_of(
        as_dataset(pd.DataFrame(x, columns=list("abc")).assign(y=x[:, 0] ** 3 * x[:, 1] / x[:, 2]))
    )
    assert not is_surface(model.responses[0].terms)
    assert model.responses[0](np.array([[1.5, 2.5, 1.25]])) == pytest.approx(6.75, rel=1e-3)


@pytest.mark.parametrize("jitter", [0, 0.01], ids=["copied", "read again"])
def test_noise_entered_twice_shows_no_skill(jitter):
    found = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        noise = pd.DataFrame(DESIGNS["3^2"][0], columns=list("ab")).assign(y=random.normal(size=9))
        twice = pd.concat([noise, noise.assign(y=noise.y + random.normal(0, jitter, 9))])
        found.append(outcome(twice, noise).r2)
    assert np.median(found) < 0.1
