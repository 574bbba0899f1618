import math
import statistics

import numpy as np
import pytest
from scipy import stats

from experiments import L9, analysed, grid
from functions import plain_study
from tundish.doe.classical.fit import anova_table
from tundish.doe.classical.taguchi import signal_to_noise
from tundish.doe.goals import goals_of

FORMULAS = {
    "smaller": lambda ys: -10 * math.log10(statistics.mean(y * y for y in ys)),
    "larger": lambda ys: -10 * math.log10(statistics.mean(1 / (y * y) for y in ys)),
    "nominal": lambda ys: 20 * math.log10(statistics.mean(ys) / statistics.stdev(ys)),
}
GRID = grid(3, 2)


@pytest.mark.parametrize("goal", FORMULAS)
def test_replicates_make_one_ratio_and_levels_average_them(goal):
    replicates = np.random.default_rng(0).uniform(1, 9, (3, 6))
    ratios = np.array([FORMULAS[goal](run) for run in replicates.T.tolist()]).reshape(3, 2)
    levels = analysed(np.tile(GRID, (3, 1)), replicates.ravel(), goal).levels
    assert levels["n"].tolist() == [6, 6, 6, 9, 9]
    assert levels["sn"].tolist() == pytest.approx([*ratios.mean(axis=1), *ratios.mean(axis=0)])
    assert levels["mean"][3] == pytest.approx(replicates[:, ::2].mean())


def test_delta_and_rank():
    table = analysed(GRID, 10 ** (GRID @ [1, 3]), "smaller").deltas()
    assert table["delta"].tolist() == pytest.approx([40, 60])
    assert table["rank"].tolist() == [2, 1]


def test_nominal_without_replicates_uses_the_scatter_at_each_level():
    levels = analysed(GRID, np.array([1.0, 2, 3, 5, 8, 13]), "nominal").levels
    assert set(levels["over"]) == {"level"}
    assert levels["sn"][3] == pytest.approx(FORMULAS["nominal"]([1, 3, 8]))


@pytest.mark.parametrize(("goal", "y"), [("smaller", [-5, 1]), ("larger", [0, 1]), ("nominal", [0.1] * 3)])
def test_undefined_ratios_are_empty(goal, y):
    assert np.isnan(signal_to_noise(np.array(y, float), np.zeros(len(y), int), goal)).all()


def test_a_negative_response_has_no_ratio_and_its_best_levels_go_by_the_means():
    analysis = analysed(GRID, np.arange(-1.0, 5), "smaller")
    assert analysis.deltas()[["delta", "rank"]].isna().all(axis=None)
    assert analysis.best.tolist() == [0, 0]


def test_interleaved_arrays_pool_their_levels():
    x = np.vstack([GRID, GRID * [0.5, 0.5] + [0.4, 0.2]])
    levels = analysed(x, x[:, 0] + 1, arrays=["1"] * 6 + ["2"] * 6).levels
    assert levels["level"][:3].tolist() == pytest.approx([0.2, 0.95, 1.7])
    assert levels["mean"][:3].tolist() == pytest.approx([1.2, 1.95, 2.7])


def test_a_saturated_array_pools_its_weaker_half():
    ratios = -40 + (
        np.array([[20, 0, -20], [10, 0, -10], [-3, 6, -3], [1, 0, -1]])[range(4), L9.astype(int)]
    ).sum(1)
    analysis = analysed(L9, 10 ** (-ratios / 20), "smaller")
    table = anova_table(analysis.ratios.kept, analysis.ratios.pooled).set_index("source")
    assert table["ss"].tolist() == pytest.approx([2400, 600, 162, 6, 168, 3168])
    assert table["f"][:2].tolist() == pytest.approx([1200 / 42, 300 / 42])
    assert analysis.best.tolist() == [0, 0, 1, 0]
    prediction = analysis.ratios.predicted(analysis.best)
    assert (prediction["predicted"], prediction["unpooled"]) == pytest.approx((-3, -10))
    assert prediction["high"] + 3 == pytest.approx(stats.t.ppf(0.975, 4) * math.sqrt(42 * 2))


def test_confirmation_runs_fall_in_their_interval():
    random, x, inside = np.random.default_rng(0), L9[:, :3], 0
    for _ in range(100):
        analysis = analysed(x, 50 + x @ [9, 6, 4] + random.normal(size=9), "larger")
        prediction = analysis.means.predicted(analysis.best)
        inside += prediction["low"] < 50 + analysis.best @ [9, 6, 4] + random.normal() < prediction["high"]
    assert 89 <= inside < 100


def test_goals_come_from_the_design_then_the_objectives():
    objectives = {"p": "maximise", "q": "maximise", "r": {"target": 5}}
    study = {
        "responses": list("pqrs"),
        "factors": {"x1": {"range": [0, 1]}},
        "signal_to_noise": {"p": "smaller"},
        "optimise": {"objectives": objectives},
    }
    assert goals_of(plain_study(1, **study)) == {
        "p": "smaller",
        "q": "larger",
        "r": "nominal",
    }
