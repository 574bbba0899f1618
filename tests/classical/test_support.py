"""The analysis says only what the design supports."""

import re
from dataclasses import replace
from itertools import starmap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
from scipy.stats import qmc
from statsmodels.stats.anova import anova_lm

from designs_of_experiments import DESIGNS
from experiments import L9, analysed, analysis_of, grid, study_of
from tundish.data.dataset import Dataset, Scalar, Variable
from tundish.doe.classical.analysis import tables_of
from tundish.doe.classical.fit import accounted_for
from tundish.doe.classical.pictures import effects_of
from tundish.report import design
from tundish.report.exhibits import Exhibits
from tundish.report.results import Results
from tundish.report.surfaces import stationary_sentences

CUBE = np.tile(grid(3, 3, 3) - 1, (2, 1))
COMPOSITE = np.array(
    [*(2 * grid(2, 2) - 1), *(1.414 * np.vstack([np.eye(2), -np.eye(2)])), *np.zeros((5, 2))]
)


def noise(x, seed=0):
    return np.random.default_rng(seed).normal(size=len(x))


def hypercube(runs, factors, seed=0):
    return qmc.LatinHypercube(factors, rng=seed).random(runs)


def results_of(x, responses, inputs=None, planned=False, **keys):
    """`responses` are values by variable. Unless they were `planned`, the runs are a table's."""
    inputs = inputs or [*map(Variable, "abcdef"[: x.shape[1]])]
    data = Dataset([*map(str, range(len(x)))], inputs, x, [*starmap(Scalar, responses.items())])
    factors = {name: {"range": [0, 1]} for name in data.input_names}
    keys |= {"factors": factors} if planned else {"inputs": data.input_names}
    results = Results(study_of(table="t.csv", responses=data.response_names, **keys), ())
    vars(results).update(planned=data, optimum=data.frame()[:0])
    return results


@pytest.fixture
def reported(tmp_path, monkeypatch):
    """The section's text, and its captions by name. Figures are drawn, but not saved."""
    monkeypatch.setattr(Exhibits, "_keep_figure", lambda self, name, figure: None)

    def report(results):
        vars(results)["units"] = type("Units", (), {"layout": type("Layout", (), {"groups": None})})
        design.add_design(results, exhibits := Exhibits(tmp_path, tmp_path))
        text = "\n".join(entry["text"] for entry in exhibits.entries if "text" in entry)
        return text, {entry["name"]: entry["caption"] for entry in exhibits.entries if "name" in entry}

    return report


def brackets(runs, seed=0):
    """A cantilever's deflection and buckling load, but for a constant."""
    x = hypercube(runs, 4, seed) * [8, 50, 0.7, 3] + [4, 30, 0.3, 0]
    x[:, 3] = np.floor(x[:, 3])
    t, h, taper, modulus = *x.T[:3], np.array([210, 70, 114])[x[:, 3].astype(int)]
    inputs = [*map(Variable, ("t", "h", "taper")), Variable("metal", levels=("steel", "alu", "ti"))]
    tip, buckling = 1e7 / (modulus * t * h**3 * taper**0.6), modulus * t**3 * h * taper**0.3
    return results_of(x, {Variable("tip"): tip, Variable("buckling"): buckling}, inputs, planned=True)


def test_a_small_hypercube_has_no_anova_and_says_why(reported):
    text, exhibits = reported(results := brackets(16))
    assert "5 settings for each coefficient" in text and not exhibits
    assert "A straight line in each factor then takes 30, and there are 16." in text
    assert all(table.empty for table in tables_of(results.analyses).values())


@pytest.mark.parametrize("runs", [5, 7, 14])
def test_a_tiny_hypercube_is_not_taken_for_a_response_surface(runs):
    x = hypercube(runs, 2)
    assert not results_of(x, {Variable("y"): noise(x)}, planned=True).analyses


@pytest.mark.parametrize(
    ("runs", "freedom"), [(15, [1, 1]), (20, [1, 1, 1]), (25, [2, 2]), (30, [2, 2, 1]), (40, [3, 3, 1])]
)
def test_the_model_grows_with_the_runs(runs, freedom):
    analysis = analysed(x := hypercube(runs, 2), noise(x))
    assert analysis.anova.query("term != ''")["df"].tolist() == freedom
    assert ("a^2" in {*analysis.regression["term"]}) == (freedom[0] > 1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("factors", "levels"), [(4, 5), (4, 6), (5, 4), (5, 7)])
def test_a_small_hypercube_of_few_levels_gets_slopes(factors, levels, seed):
    x = np.floor(levels * hypercube(16, factors, seed))
    assert set(analysed(x, noise(x)).anova["term"]) == {"linear", ""}


def test_two_interleaved_arrays_have_slopes_and_no_cubics():
    x = np.vstack([L9, L9 + 0.3])
    assert analysed(x, noise(x), arrays=["1"] * 9 + ["2"] * 9).anova["df"].tolist() == [1, 1, 1, 1, 13, 17]


@pytest.mark.parametrize("runs", [30, 45, 100])
@pytest.mark.parametrize("seed", range(4))
def test_what_is_shown_of_a_bracket_is_physical(runs, seed):
    analyses = brackets(runs, seed).analyses
    assert not (tables_of(analyses)["effects"]["mean"] < 0).any()
    for analysis in (each for each in analyses if each.means_hold):
        assert all(e.curve is None or e.curve[1].min() > 0 for e in effects_of(analysis, "mean"))
    steel, alu, _ = analyses[1].levels.query("factor == 'metal'")["mean"]
    assert steel > alu


def test_means_of_an_impossible_sign_are_withheld(reported):
    x = hypercube(18, 2)
    text, exhibits = reported(results_of(x, {Variable("y"): np.exp(9 * x[:, 0])}, planned=True))
    assert "No level means of y are shown" in text and set(exhibits) == {"anova"}


def test_a_hypercubes_table_and_intervals_are_those_of_a_formula():
    analysis = brackets(30).analyses[1]
    rows = analysis.experiment.data.frame()
    fit = formulas.ols("buckling ~ t + h + taper + metal", rows).fit()
    expected = anova_lm(fit, typ=2).rename(index={"Residual": "Error"})
    table = analysis.anova.set_index("source").loc[expected.index]
    np.testing.assert_allclose(table[["ss", "df", "p"]], expected[["sum_sq", "df", "PR(>F)"]])
    middle = {name: (rows[name].min() + rows[name].max()) / 2 for name in ("t", "h", "taper")}
    at = pd.DataFrame(middle | {"metal": ["steel", "alu", "ti"]})
    found = analysis.levels.query("factor == 'metal'")[["mean_low", "mean_high"]]
    np.testing.assert_allclose(found, fit.get_prediction(at).conf_int())


@pytest.mark.parametrize(("sign", "cause"), [(1, "credited to neither"), (-1, "partly cancel")])
def test_shares_that_do_not_add_up_are_explained(reported, sign, cause):
    x = np.repeat(grid(2, 2), [6, 2, 2, 6], axis=0)
    y = x[:, 0] + sign * x[:, 1] + 0.1 * noise(x)
    fit = formulas.ols("y ~ C(a, Sum) * C(b, Sum)", pd.DataFrame(x, columns=[*"ab"]).assign(y=y)).fit()
    whole = anova_lm(fit, typ=3)["sum_sq"][1:].sum() / fit.centered_tss
    text, captions = reported(results_of(x, {Variable("y"): y}))
    for said in (text, captions["anova"]):
        assert float(re.search(r"add up to ([\d.]+)%", said)[1]) == pytest.approx(100 * whole, abs=0.06)
        assert cause in said


@pytest.mark.parametrize("x", [L9, grid(3, 4), CUBE, np.tile(L9[:, :3], (2, 1))])
def test_a_balanced_designs_shares_add_up(x):
    assert accounted_for(analysed(x, noise(x)).anova) == pytest.approx(1)


def printed_equation(analysis):
    """As a function of the inputs, from the table of actual coefficients."""
    names = analysis.experiment.data.input_names
    terms = analysis.regression["actual_term"].str.replace(":", "*").str.replace("^", "**")

    def equation(x):
        values = dict(zip(names, x, strict=True)) | {"Intercept": 1}
        return np.dot(analysis.regression["actual"], [eval(term, values) for term in terms])

    return equation


def assert_stationary(analysis):
    equation, point = printed_equation(analysis), analysis.stationary
    assert equation(point.x) == pytest.approx(point.value)
    for step in 0.1 * np.eye(len(point.x)):
        assert equation(point.x + step) == pytest.approx(equation(point.x - step), rel=1e-9)


def test_a_published_tables_stationary_point_is_that_of_its_equation():
    readings = {"Ra": ["NR0.4 on", "NR0.4 off", "NR0.8 on", "NR0.8 off"]}
    table = str(Path(__file__).parent / "published" / "turning_roughness.csv")
    analysis = analysis_of(
        {"table": table, "inputs": ["Speed", "Depth", "Feed"], "responses": ["Ra"], "replicates": readings}
    )
    formula = "Ra ~ I(Speed**2) + I(Depth**2) + I(Feed**2) + (Speed + Depth + Feed)**2"
    expected = formulas.ols(formula, analysis.experiment.data.frame()).fit().params
    assert analysis.regression["actual"].sort_values().tolist() == pytest.approx(sorted(expected))
    assert_stationary(analysis)
    assert analysis.stationary.value == pytest.approx(-0.0778, abs=5e-5)
    assert not analysis.stationary.inside and analysis.stationary.may_be_a_ridge


@pytest.mark.parametrize("seed", range(8))
def test_any_stationary_point_is_that_of_the_printed_equation(seed):
    x = CUBE * [2, 5, 1] + [10, 40, 3]
    analysis = analysed(x, np.sum((CUBE - 0.2) ** 2, axis=1) + seed % 2 * CUBE.prod(1) + 0.1 * noise(x, seed))
    assert (analysis.stationary is None) == ("a:b:c" in {*analysis.regression["term"]}) == seed % 2
    if analysis.stationary:
        assert_stationary(analysis)


def test_an_equation_of_third_order_says_why_it_has_no_stationary_point(reported):
    y = np.sum(CUBE**2, axis=1) + CUBE.prod(axis=1) + 0.1 * noise(CUBE)
    text, exhibits = reported(results_of(CUBE, {Variable("y"): y}))
    assert "has a × b × c, so it is not of second order" in text and "stationary_point" not in exhibits


def test_a_point_outside_the_runs_has_no_prediction(reported, tmp_path):
    y = np.sum((COMPOSITE - 5) ** 2, axis=1) + 0.01 * noise(COMPOSITE)
    assert "outside the region" in reported(results_of(COMPOSITE, {Variable("y"): y}))[0]
    table = pd.read_csv(tmp_path / "stationary_point.csv")
    assert table["value"].tolist() == pytest.approx([5, 5], abs=0.1) and table["predicted"].isna().all()


def test_a_chosen_product_keeps_its_lesser_terms_in_actual_units():
    x = np.tile(grid(2, 2, 2), (2, 1)) * [2, 5, 1] + [10, 40, 3]
    analysis = analysed(x, noise(x), anova={"interactions": [["a", "b", "c"]]})
    assert [*map(printed_equation(analysis), x)] == pytest.approx(analysis.equation(x))


def test_an_eigenvalues_interval_is_that_of_a_second_fit_along_the_axes():
    x = next(coded for name, (coded, _) in DESIGNS.items() if "Box" in name and coded.shape[1] == 3)
    y = x[:, 0] ** 2 - 2 * x[:, 1] ** 2 + x[:, 0] * x[:, 2] + 0.2 * noise(x)
    formula = "y ~ I(a**2) + I(b**2) + I(c**2) + (a + b + c)**2"

    def fitted(x):
        return formulas.ols(formula, pd.DataFrame(x, columns=[*"abc"]).assign(y=y)).fit()

    first, bends = fitted(x).params, np.zeros((3, 3))
    bends[np.triu_indices(3, 1)] = first[["a:b", "a:c", "b:c"]] / 2
    axes = np.linalg.eigh(bends + bends.T + np.diag(first[1:4]))[1][:, ::-1]
    point = analysed(x, y).stationary
    found = np.column_stack([point.eigenvalues - point.margins, point.eigenvalues + point.margins])
    np.testing.assert_allclose(found, fitted(x @ axes).conf_int()[1:4])


@pytest.mark.parametrize("bend", [0.05, 3])
def test_a_bend_within_the_error_may_be_a_ridge(bend):
    scatter = np.r_[np.zeros(8), -0.4, -0.2, 0, 0.2, 0.4]
    results = results_of(COMPOSITE, {Variable("y"): COMPOSITE**2 @ [3, bend] + scatter})
    (sentence,) = stationary_sentences(results, results.analyses[0])
    assert "a minimum of" in sentence and ("may be a ridge" in sentence) == (bend < 1)


def test_a_ridge_is_called_one_also_where_its_flat_point_is_far_off(reported, tmp_path):
    a, b = COMPOSITE.T
    y = 30 - 3 * (a - b) ** 2 - 0.01 * (a + b) ** 2 + a + b + np.r_[np.zeros(8), -0.4, -0.2, 0, 0.2, 0.4]
    text, _ = reported(results_of(COMPOSITE, {Variable("y"): y}))
    assert "outside the region" in text and "may be a ridge" in text and "maximum" not in text
    assert {*pd.read_csv(tmp_path / "stationary_point.csv")["nature"]} == {"maximum or ridge"}


def without_a_centre(factors, star):
    return np.vstack([2 * grid(*[2] * factors) - 1, star * np.eye(factors), -star * np.eye(factors)])


@pytest.mark.parametrize(("factors", "star"), [(2, 2**0.5), (2, 1.414), (2, 1.4), (3, 1.682), (4, 2)])
def test_runs_on_one_sphere_show_no_curvature(factors, star):
    x = without_a_centre(factors, star)
    results = results_of(x, {Variable("y"): 30 - x**2 @ np.arange(2, factors + 2) + 0.2 * noise(x)})
    (analysis,) = results.analyses
    assert "cannot be estimated without a centre run" in " ".join(design.design_sentences(results))
    assert not analysis.stationary and analysis.shown_levels["mean"].isna().all()
    assert analysis.regression.set_index("term")["coefficient"]["a^2"] == pytest.approx(factors - 1, abs=0.3)


def test_such_runs_have_no_contours_but_those_at_two_distances_have_a_maximum(reported):
    for star in (1.414, 2):
        x = without_a_centre(2, star)
        text, captions = reported(results_of(x, {Variable("y"): 30 - x**2 @ [3, 2] + 0.001 * noise(x)}))
        shown = {"a maximum of 30" in text, "surface_1_y" in captions, "stationary_point" in captions}
        assert shown == {star == 2}


HALF = np.column_stack([2 * grid(2, 2, 2) - 1, (2 * grid(2, 2, 2) - 1).prod(axis=1)])


@pytest.mark.parametrize("x", [np.vstack([HALF, np.zeros((4, 4))]), np.tile(HALF, (2, 1))[1:]])
def test_a_large_contribution_names_its_aliases(x):
    results = results_of(x, {Variable("y"): x[:, 0] + 2 * x[:, 2] * x[:, 3] + 0.1 * noise(x)})
    text = " ".join(design.design_sentences(results))
    assert re.search(r"to y: a × b [\d.]+% \(aliased with c × d\), a [\d.]+%,", text)


def test_a_block_names_the_interaction_that_it_hides():
    x = np.tile(2 * grid(2, 2, 2) - 1, (2, 1))
    x = np.column_stack([x, x[:, 0] == x[:, 1]])
    inputs = [*map(Variable, "abc"), Variable("day", levels=("1", "2"), block=True)]
    results = results_of(x, {Variable("y"): 3 * x[:, 0] * x[:, 1] + 0.1 * noise(x)}, inputs)
    assert re.search(r"day [\d.]+% \(aliased with a × b\)", " ".join(design.design_sentences(results)))


def test_the_term_for_curvature_is_defined(reported):
    x = np.vstack([2 * grid(2, 2) - 1, np.zeros((3, 2))])
    text, _ = reported(results_of(x, {Variable("y"): x[:, 0] + 3 * (x[:, 1] == 0) + 1e-7 * noise(x)}))
    assert "+ 3 Curvature" in text and "Curvature is 1 at the centre point and 0 at all other runs" in text


def test_a_best_value_of_an_impossible_sign_is_doubted():
    y = np.exp(L9[:, :3].sum(axis=1))
    results = results_of(L9[:, :3], {Variable("y"): y}, signal_to_noise={"y": "smaller"})
    assert "No run gave a value of that sign" in " ".join(design.design_sentences(results))


def test_a_response_with_bounds_has_no_analysis_and_the_others_keep_theirs(reported):
    x, time = grid(3, 3), Variable("time", horizon=(0, 3600))
    values = {time: 1000 + 900 * x.sum(axis=1), Variable("y"): noise(x)}
    optimise = {"objectives": {"y": "minimise"}, "limits": {"time": {"max": 3000}, "y": {"max": 0}}}
    text, captions = reported(results := results_of(x, values, optimise=optimise))
    assert "time has no ANOVA, level means or equation, since it is only a bound in 3 of 9 runs" in text
    assert "Limits on time are not drawn" in captions["surface_2_y"]
    assert not any("time" in name for name in captions)
    assert all({*table["response"]} == {"y"} for table in tables_of(results.analyses).values())

    text, captions = reported(results_of(x, {time: values[time]}))
    assert "3 × 3 full factorial" in text and "only a bound" in text and not captions
    assert results_of(x, {replace(time, horizon=(0, 5000)): values[time]}).analyses


def with_gaps(x, lost):
    """y everywhere, and z but for the `lost` rows; then z alone, in a table without them."""
    y, z = (9 + x @ np.arange(1, x.shape[1] + 1) + noise(x, seed) for seed in (0, 1))
    gaps, keys = np.isin(np.arange(len(x)), lost), {"signal_to_noise": {"z": "larger"}}
    both = results_of(x, {Variable("z"): np.where(gaps, np.nan, z), Variable("y"): y}, **keys)
    return both, results_of(x[~gaps], {Variable("z"): z[~gaps]}, **keys), results_of(x, {Variable("y"): y})


@pytest.mark.parametrize(
    ("x", "lost"),
    [
        (CUBE, [3, 40]),
        (grid(3, 3, 2), [4]),
        (grid(3, 3, 2), range(6)),
        (grid(2, 3, 3), range(9)),
        (COMPOSITE, [5]),
    ],
)
def test_a_response_with_gaps_is_analysed_as_if_those_rows_were_dropped(reported, x, lost):
    both, *alone = with_gaps(x, lost)
    for analysis, own in zip(both.analyses, alone, strict=True):
        for table, expected in zip(*(tables_of(a).values() for a in ([analysis], own.analyses)), strict=True):
            pd.testing.assert_frame_equal(table, expected)
    text = reported(both)[0]
    assert [line for own in alone for line in reported(own)[0].splitlines() if line not in text] == []


def test_the_report_says_whose_design_has_lost_runs(reported):
    text = reported(with_gaps(grid(3, 3, 2), [4])[0])[0]
    assert "For z: The design is a 3 × 3 × 2 full factorial that lacks 1 run." in text
    assert "For y: The design is a 3 × 3 × 2 full factorial." in text


@pytest.mark.parametrize("kept", [0, 5])
def test_a_response_with_too_few_rows_of_its_own_has_no_analysis(reported, kept):
    x = grid(3, 3, 2)
    z = np.where(np.arange(18) < kept, noise(x), np.nan)
    results = results_of(x, {Variable("z"): z, Variable("y"): noise(x, 1)})
    assert [analysis.response.name for analysis in results.analyses] == ["y"]
    assert f"z has no ANOVA. It was measured in {kept} rows" in reported(results)[0]
