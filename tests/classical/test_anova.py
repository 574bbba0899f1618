import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
import yaml
from pydoe import get_orthogonal_array
from scipy import stats
from statsmodels.stats.anova import anova_lm

from designs_of_experiments import DESIGNS
from experiments import L9, WORKSHEETS, analysed, analysis_of, grid, initialised, study_of
from shipped import simulated
from tundish.common.files import write_csv
from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.doe.classical.analysis import analyses_of, tables_of
from tundish.doe.classical.equation import regression_table
from tundish.doe.classical.pictures import effects_of
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from workflows import ROOT

# Table 3 of the ladle paper: cumulative contributions in percent.
PRINTED = {
    "compressive_stress": {"G": 93, "GJ": 96, "GJD": 98},
    "end_temperature": {"ADF": 71, "ADFC": 89, "ADFCE": 94},
    "tensile_stress": {"FGDJ": 71, "FGDJC": 78, "FGDJCH": 85, "FGDJCHI": 91},
}


def table_of(*arguments, **keys):
    return analysed(*arguments, **keys).anova.set_index("source")


def noise(x, seed=0):
    return np.random.default_rng(seed).normal(size=len(x))


def between_levels(x, y):
    """The textbook sums of squares of a balanced design."""
    return np.array([sum((c == v).sum() * (y[c == v].mean() - y.mean()) ** 2 for v in set(c)) for c in x.T])


def test_one_factor_matches_scipy():
    x = np.repeat([0.0, 1, 2], [4, 7, 5])[:, None]
    y = x[:, 0] + noise(x)
    expected = stats.f_oneway(*(y[x[:, 0] == level] for level in range(3)))
    assert table_of(x, y).loc["a", ["f", "p"]].tolist() == pytest.approx(list(expected))


@pytest.mark.parametrize("seed", range(5))
def test_balanced_designs_match_the_textbook(seed):
    x = grid(*np.random.default_rng(seed).integers(2, 6, size=3))
    y = noise(x, seed)
    table = table_of(x, y)
    assert list(table.index) == ["a", "b", "c", "a:b", "a:c", "b:c", "Error", "Total"]
    assert table["contribution"][:3].tolist() == pytest.approx(between_levels(x, y) / (len(y) * y.var()))
    assert table["contribution"][:-1].sum() == pytest.approx(1)
    assert table_of(x, 1.8 * y + 273.15)["contribution"].tolist() == pytest.approx(
        table["contribution"].tolist()
    )


def test_unequal_repeats_match_a_formulas_type_three_table():
    x = np.delete(np.tile(grid(3, 2, 2), (3, 1)), [0, 1, 9, 21], axis=0)
    y = x.sum(axis=1) + noise(x)
    rows = pd.DataFrame(x, columns=list("abc")).assign(y=y)
    expected = anova_lm(formulas.ols("y ~ C(a, Sum) * C(b, Sum) * C(c, Sum)", rows).fit(), typ=3)[1:]
    expected.index = expected.index.str.replace(r"C\(|, Sum\)", "", regex=True).str.replace(
        "Residual", "Error"
    )
    table = table_of(x, y).loc[expected.index]
    np.testing.assert_allclose(table[["ss", "df", "f", "p"]], expected[["sum_sq", "df", "F", "PR(>F)"]])


def test_an_interaction_is_not_taken_for_error(tmp_path):
    table = analysis_of(initialised(tmp_path, WORKSHEETS / "interaction.csv", "Gloss")).anova.set_index(
        "source"
    )
    assert table.loc["Mould:Hold", "contribution"] == pytest.approx(0.96, abs=0.005)
    assert table.loc["Error", ["ss", "df"]].tolist() == pytest.approx([2.374, 8], abs=5e-4)
    assert table["p"][:2].tolist() == pytest.approx([0.0004, 0.0009], abs=5e-5)


def test_contributions_are_of_the_response_and_no_goal_is_assumed(tmp_path):
    tables = tables_of([analysis_of(initialised(tmp_path, WORKSHEETS / "l9_contribution.csv", "Strength"))])
    assert (100 * tables["contributions"]["contribution"]).tolist() == pytest.approx(
        [83.3, 15.9, 0.35], rel=0.015
    )
    assert tables["effects"]["sn"].isna().all() and tables["ratios"]["goal"].isna().all()


def test_two_factors_without_repeats_are_tested_against_their_interaction():
    table = table_of(x := grid(3, 4), noise(x))
    assert table.loc["a:b", "pooled"] and table.loc["a:b", "ss"] == pytest.approx(table.loc["Error", "ss"])
    assert table.loc["a", "f"] == pytest.approx(table.loc["a", "ms"] / table.loc["a:b", "ms"])


def test_a_large_interaction_of_an_unreplicated_fraction_is_not_pooled():
    cube = 2 * grid(2, 2, 2, 2) - 1
    x = np.column_stack([cube, cube.prod(axis=1)])
    table = table_of(x, 2 * x[:, 0] + 9 * x[:, 1] * x[:, 4] + noise(x))
    assert table.loc[["a", "b:e"], "p"].max() < 0.001 and table["pooled"].sum() == 9


def test_a_fraction_names_its_aliases():
    cube = 2 * grid(2, 2, 2) - 1
    half = np.tile(np.column_stack([cube, cube.prod(axis=1)]), (2, 1))
    table = table_of(half, noise(half))
    assert table["aliases"][:7].to_dict() == dict.fromkeys("abcd", "") | {
        "a:b": "c:d",
        "a:c": "b:d",
        "a:d": "b:c",
    }
    quarter = np.column_stack([cube, cube[:, 0] * cube[:, 1], cube[:, 0] * cube[:, 2]])
    assert table_of(quarter, noise(quarter)).loc["a", "aliases"] == "b:d, c:e"


def test_partly_aliased_interactions_leave_the_main_effects_alone():
    x = np.asarray(get_orthogonal_array("L12(2^11)"), float)[:, :5]
    table = table_of(x, y := noise(x))
    assert table["ss"][:5].tolist() == pytest.approx(between_levels(x, y))
    assert "b:c (partly)" in table.loc["a", "aliases"]
    assert "a:b" in table_of(x, y, anova={"interactions": [["b", "a"]]}).index
    with pytest.raises(TundishError, match="cannot tell the interaction of a and b"):
        table_of(L9, noise(L9), anova={"interactions": [["a", "b"]]})


def test_blocks_take_their_shift_and_the_interaction_that_they_hide():
    x = np.tile(2 * grid(2, 2, 2) - 1, (2, 1))
    day = (x[:, 0] * x[:, 1] > 0).astype(int)
    plain, shifted = (table_of(x, noise(x) + step * day, block=day) for step in (0, 50))
    assert shifted.loc["day", "aliases"] == "a:b" and "a:b" not in shifted.index
    assert shifted["ss"][1:-1].tolist() == pytest.approx(plain["ss"][1:-1].tolist())


def test_centre_points_test_curvature_against_pure_error():
    x = np.vstack([2 * grid(2, 2) - 1, np.zeros((5, 2))])
    y = noise(x)
    table = table_of(x, y)
    assert table.loc["Curvature", "ss"] == pytest.approx(4 * 5 * (y[:4].mean() - y[4:].mean()) ** 2 / 9)
    assert table.loc["Error", ["df", "ms"]].tolist() == pytest.approx([4, y[4:].var(ddof=1)])


def test_a_solvers_equal_repeats_are_no_evidence():
    x, y = L9[:, :3], noise(L9)
    pd.testing.assert_frame_equal(table_of(np.tile(x, (3, 1)), np.tile(y, 3)), table_of(x, y))


def test_a_failed_run_lends_an_idle_factor_no_effect():
    x = L9[1:, :3]
    y = -(x[:, 0] ** 2) - x[:, 1]
    assert between_levels(x, y)[2] > 1
    assert table_of(x, y).loc["c", "ss"] == 0
    assert np.ptp(analysed(x, y).levels.query("factor == 'c'")["mean"]) < 1e-12


def test_a_saturated_array_has_shares_and_no_test():
    table = table_of(L9, noise(L9))
    assert table.loc["Error", ["df", "ss"]].tolist() == [0, 0] and table["p"].isna().all()
    assert table["contribution"][:4].sum() == pytest.approx(1)


def test_a_saturated_array_with_a_failed_run_falls_back_to_slopes():
    assert table_of(L9[1:], noise(L9[1:]))["df"].tolist() == [1, 1, 1, 1, 3, 7]


def test_logarithmic_shares_are_averaged_over_arrays_without_extra_runs():
    x = np.vstack([L9, L9 + 0.3, [[9, 9, 9, 9]]])
    logs = noise(x)
    expected = [between_levels(x[r], logs[r]) / (9 * logs[r].var()) for r in (slice(0, 9), slice(9, 18))]
    keys = {"extra_runs": ["more.csv"], "anova": {"contributions": "logarithmic"}}
    analysis = analysed(x, np.exp(logs), arrays=["1"] * 9 + ["2"] * 9 + [""], **keys)
    assert analysis.shares()["contribution"].tolist() == pytest.approx(np.mean(expected, axis=0))
    assert set(analysis.shares()["scale"]) == {"log"} and analysis.anova["df"].iloc[-1] == 17


def test_scattered_runs_recover_known_shares():
    x = stats.qmc.LatinHypercube(3, rng=0).random(500) * 2 - 1
    table = table_of(x, x[:, 0] + 3 * x[:, 1] ** 2 + x[:, 0] * x[:, 2])
    exact = np.array([1 / 3, 4 / 5, 0, 0, 1 / 9, 0])
    assert table["contribution"][:6].tolist() == pytest.approx(exact / exact.sum(), abs=0.04)


@pytest.mark.parametrize("x", [np.random.default_rng(4).random((40, 2)), np.tile(grid(2, 3), (2, 1))])
def test_p_values_of_noise_are_uniform(x):
    p = [table_of(x, noise(x, seed)).loc["a", "p"] for seed in range(60)]
    assert stats.kstest(p, "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    "design", [name for name in DESIGNS if "composite" in name or "Box" in name or name == "3^3"]
)
def test_a_quadratic_comes_back_in_actual_units(design):
    coded, blocks = DESIGNS[design]
    random, k = np.random.default_rng(1), coded.shape[1]
    x = (centre := random.uniform(5, 200, k)) + (step := random.uniform(1, 4, k)) * coded
    peak, bends = centre + 0.3 * step, np.eye(k) + 0.2
    y = (
        50
        - np.einsum("ij,jk,ik->i", x - peak, bends, x - peak)
        + 2 * (np.array(blocks) - 0.5 if blocks else 0)
    )
    analysis = analysed(x, y + 1e-9 * noise(x), block=blocks)
    actual = regression_table(analysis.equation).set_index("term")["actual"]
    assert actual[["Intercept", "a", "a^2", "a:b"]].tolist() == pytest.approx(
        [50 - peak @ bends @ peak, 2 * bends[0] @ peak, -1.2, -0.4]
    )
    point = analysis.stationary
    assert (*point.x[:k], point.value) == pytest.approx((*peak, 50))
    assert point.nature == "maximum" and point.inside


def test_the_rotatable_design_has_its_known_fit(tmp_path):
    analysis = analysis_of(initialised(tmp_path, WORKSHEETS / "coded_and_actual.csv", "Peel"))
    fit, point = analysis.equation.summary(), analysis.stationary
    assert fit["r2"] == pytest.approx(0.997, abs=5e-4)
    assert np.sqrt((1 - fit["predicted_r2"]) * analysis.fit.total / 13) == pytest.approx(0.32, abs=0.005)
    assert (point.value, *point.x) == pytest.approx((63.0, 146.2, 33.3), abs=0.05)


@pytest.mark.parametrize(
    "keys", [{"inputs": ["Cure", "Dwell", "Day"]}, {"inputs": ["Cure", "Dwell"], "blocks": "Day"}]
)
def test_fitted_means_are_free_of_the_blocks(keys):
    analysis = analysis_of({"table": str(WORKSHEETS / "blocked_ccd.csv"), "responses": ["Peel"], **keys})
    cure, peel = next(effects_of(analysis, "mean")).curve
    assert cure[peel.argmax()] == pytest.approx(143.4, abs=0.5) and (np.diff(peel, 2) < 0).all()


def test_a_mixtures_parts_have_no_effects_of_their_own(tmp_path):
    study = study_of(**initialised(tmp_path, WORKSHEETS / "mixture.csv", "Modulus"))
    assert analyses_of(study, build_dataset(study)) == []


def test_a_scattered_table_is_no_design():
    keys = {
        "table": str(ROOT / "examples/turning/runs.csv"),
        "inputs": ["speed", "feed"],
        "responses": ["roughness"],
    }
    study = load_config({"studies": {"s": keys}}).studies["s"]
    assert all(table.empty for table in tables_of(analyses_of(study, build_dataset(study))).values())


def test_the_ladle_has_the_papers_leading_factors(tmp_path):
    study = load_config(yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))).studies["ladle"]
    study = study.replacing(curves={})
    design = plan_design(study)
    write_csv(tmp_path / "design.csv", design)
    write_csv(tmp_path / "results.csv", simulated(design, study))
    data = build_dataset(study, tmp_path / "design.csv", tmp_path / "results.csv")
    shares = tables_of(analyses_of(study, data))["contributions"]
    differences = []
    for response, printed in PRINTED.items():
        percent = 100 * shares[shares["response"] == response].set_index("factor")["contribution"]
        leading = next(iter(printed))
        assert set(percent.nlargest(len(leading)).index) == set(leading)
        differences += [abs(percent[list(names)].sum() - value) for names, value in printed.items()]
    print(f"{np.mean(differences):.1f} points from Table 3 on average, {max(differences):.1f} at most")
    assert np.mean(differences) < 6
