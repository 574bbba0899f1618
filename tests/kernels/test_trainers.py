import numpy as np
import pytest
from scipy.optimize import least_squares

import oracle
import shipped
from tundish.config.keys.training import Experiment, Setting
from tundish.fitting.trainers.fit import fit_weights, nguyen_widrow
from tundish.fitting.trainers.genetic import draw, genetic_start
from tundish.fitting.trainers.recipe import TRAINERS, Recipe
from tundish.kernels.network import problem_of, weight_count
from tundish.validation.experiments import train_fold
from tundish.validation.held_out import merged

HIDDEN = 3


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (90, 2))
    return x, np.sin(2 * x[:, 0]) * 0.6 + 0.3 * x[:, 1] ** 2 + random.normal(0, 0.02, 90)


def fit(x, y, trainer, start=None, hidden=HIDDEN, seed=1, recipe=None, **options):
    return fit_weights(
        x, y, Recipe(trainer, hidden, options, **(recipe or {})), np.random.default_rng(seed), start
    )


def start_for(seed):
    return nguyen_widrow(np.random.default_rng(seed), 2, HIDDEN, (-1, 1))


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("seed", range(3))
def test_first_epochs_match_the_oracle(rows, trainer, seed):
    for epochs in range(1, 16):
        result = fit(*rows, trainer, start_for(seed), epochs=epochs)
        expected = getattr(oracle, trainer)(start_for(seed), (*rows, HIDDEN), epochs)
        assert (result.epochs, result.reason) == (epochs, "epochs")
        np.testing.assert_allclose(result.weights, expected, atol=1e-5 if trainer == "trainscg" else 1e-8)


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-9), ("float32", 1e-3)])
def test_traingdx_drops_steps_as_the_oracle_does(rows, precision, tolerance):
    result = fit(*rows, "traingdx", start_for(0), recipe={"precision": precision}, epochs=40, lr=20)
    np.testing.assert_allclose(
        result.weights, oracle.traingdx(start_for(0), (*rows, HIDDEN), 40, 20), atol=tolerance
    )


def test_trainlm_reaches_scipys_minimum(rows):
    x, random = rows[0], np.random.default_rng(2)
    truth = np.array([2.0, -1.0, 0.3, -0.5, 1.8, -0.6, 0.8, -0.7, 0.1])
    y, start = oracle.predict(truth, x, 2) + random.normal(0, 0.01, len(x)), truth + random.normal(0, 0.2, 9)
    best = least_squares(lambda w: oracle.predict(w, x, 2) - y, start, xtol=1e-14, ftol=1e-14, gtol=1e-14)
    result = fit(x, y, "trainlm", start, hidden=2)
    assert result.reason == "min_grad"
    assert oracle.error(result.weights, x, y, 2) == pytest.approx(2 * best.cost / len(y), rel=1e-6)
    np.testing.assert_allclose(result.weights, best.x, atol=1e-3)


def test_genetic_start_matches_the_oracle(rows):
    winner, trace = genetic_start(problem_of(*rows, HIDDEN, float), np.random.default_rng(4), 20, 30)
    expected, errors = oracle.genetic(
        draw(np.random.default_rng(4), weight_count(2, HIDDEN), 20, 30), (*rows, HIDDEN)
    )
    np.testing.assert_allclose(winner, expected, atol=1e-12)
    np.testing.assert_allclose(trace[:, 0], errors, rtol=1e-10)
    assert (np.diff(trace[:, 0]) <= 0).all() and trace[-1, 0] < trace[0, 0]


def test_selection_is_geometric_in_rank():
    ranks = draw(np.random.default_rng(0), 1, 150, 2000).ranks
    assert np.mean(ranks == 0) == pytest.approx(0.08, rel=0.03)
    assert np.mean(ranks == 10) == pytest.approx(0.08 * 0.92**10, rel=0.05)


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("trouble", ["one node", "constant input", "singular", "constant response"])
def test_awkward_problems_end_with_a_reason(rows, trainer, trouble):
    x, y = rows
    x = {"constant input": x * [1, 0], "singular": x[:, [0, 0]]}.get(trouble, x)
    y = 0 * y if trouble == "constant response" else y
    start = np.ones(weight_count(2, HIDDEN)) if trouble == "singular" else None  # three identical nodes
    hidden = 1 if trouble == "one node" else HIDDEN
    result = fit(x, y, trainer, start, hidden, mu=0)
    assert result.reason in ("epochs", "goal", "min_grad", "mu_max", "stalled")
    assert oracle.error(result.weights, x, y, hidden) < 0.5 * rows[1].var()


@pytest.mark.parametrize("trainer", TRAINERS)
def test_an_overflow_is_recorded_as_divergence(rows, trainer):
    result = fit(*rows, trainer, start_for(0) * 1e200)
    assert result.reason == "diverged" and np.isfinite(result.weights).all()


def test_wild_steps_never_leave_nan(rows):
    assert fit(*rows, "trainrp", delta0=1e300).reason == "diverged"
    recovered = fit(*rows, "traingdx", recipe={"precision": "float32"}, lr=1e30, epochs=2000)
    assert oracle.error(recovered.weights, *rows, HIDDEN) < 0.01


def test_goal_stops_a_fit(rows):
    result = fit(*rows, "trainlm", goal=0.01)
    assert result.reason == "goal" and oracle.error(result.weights, *rows, HIDDEN) <= 0.01


def test_early_stopping_and_regularisation_resist_noise():
    random = np.random.default_rng(0)
    x, noise, fresh = (
        random.uniform(-1, 1, (60, 2)),
        random.normal(0, 0.3, 60),
        random.uniform(-1, 1, (500, 2)),
    )
    free, stopped, regularised = (
        fit(x, x[:, 0] + noise, trainer, hidden=12, recipe={"early_stopping": share})
        for trainer, share in (("trainlm", 0), ("trainlm", 0.25), ("trainbr", 0))
    )
    errors = [oracle.error(result.weights, fresh, fresh[:, 0], 12) for result in (free, stopped, regularised)]
    assert stopped.reason == "max_fail"
    assert errors[1] < errors[0] / 2 and errors[2] < 0.3**2 / 3


@pytest.mark.parametrize("input_range", [(-1, 1), (0.1, 0.9), (0, 1)])
def test_nguyen_widrow_starts_alike_on_any_range(rows, input_range):
    x = input_range[0] + (rows[0] + 1) / 2 * (input_range[1] - input_range[0])
    weights = nguyen_widrow(np.random.default_rng(0), 2, HIDDEN, input_range)
    np.testing.assert_allclose(
        oracle.predict(weights, x, HIDDEN), oracle.predict(start_for(0), rows[0], HIDDEN)
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("response", "hidden"), [("compressive_stress", 5), ("end_temperature", 6), ("tensile_stress", 11)]
)
def test_float32_leave_one_out_scores_lie_within_the_spread_over_seeds(response, hidden):
    data, study, errors = shipped.ladle_dataset(), shipped.study("ladle"), {}
    for precision in ("float32", "float64"):
        recipe = study.network.replacing(precision=precision).recipe(hidden=hidden)
        experiment = Experiment("row", 5, [Setting(response, data.input_names, recipe)])
        folds = [train_fold(data, np.arange(160) == row, experiment, study) for row in range(32, 160)]
        errors[precision] = np.abs(merged(folds)["predicted"][0] / data.response(response)[32:] - 1).mean(
            axis=1
        )
    print(errors)
    assert abs(errors["float32"].mean() - errors["float64"].mean()) < errors["float64"].std()
