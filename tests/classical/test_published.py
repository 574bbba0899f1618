"""Published analyses to their printed digits, from `init` and `run`. published/README.md credits them."""

import shutil
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

from experiments import analysis_of, initialised
from tundish.doe.classical.equation import regression_table
from tundish.doe.classical.fit import anova_table
from workflows import run_tundish

PUBLISHED = Path(__file__).parent / "published"
GOLF = ["Distance", "--readings", "Driver", "Iron", "--goal", "larger"]


def assert_printed(values, printed):
    printed = printed.split()
    assert len(values) == len(printed)
    for value, text in zip(values, printed, strict=True):
        assert abs(value - float(text)) <= 0.5001 * 10 ** Decimal(text).as_tuple().exponent, text


def tables(folder, name, *words):
    shutil.copy(PUBLISHED / f"{name}.csv", folder)
    run_tundish(folder, "init", f"{name}.csv", "-r", *words)
    run_tundish(folder, "run")
    return {file.stem: pd.read_csv(file) for file in (folder / "results" / name / "tables").glob("*.csv")}


@pytest.mark.slow
def test_a_taguchi_array(tmp_path):
    found = tables(tmp_path, "golf_balls", *GOLF)
    table = found["response_sn_1_distance"].set_index("Level")
    assert_printed(table.loc["1"], "41.62 42.15 41.16 34.70")
    assert_printed(table.loc["2"], "34.75 34.21 35.20 41.66")
    assert_printed(table.loc["Delta"], "6.87 7.93 5.96 6.96")
    assert table.loc["Rank"].tolist() == [3, 1, 4, 2]
    assert_printed(found["anova_sn"]["ss"].drop(4), "94.427 125.917 71.133 96.828 413.083")


def test_the_taguchi_array_with_the_interaction_that_its_authors_chose(tmp_path):
    keys = initialised(tmp_path, PUBLISHED / "golf_balls.csv", *GOLF)
    analysis = analysis_of(keys | {"anova": {"interactions": [["Material", "Diameter"]]}})
    assert_printed(anova_table(analysis.means.kept)["p"][[0, 1, 4]], "0.045 0.024 0.06")
    assert_printed([analysis.ratios.predicted(analysis.best)["predicted"]], "53.6844")


@pytest.mark.slow
def test_a_replicated_factorial(tmp_path):
    table = tables(tmp_path, "battery_life", "Life")["anova"]
    assert table["source"].tolist() == ["Material", "Temperature", "Material:Temperature", "Error", "Total"]
    assert_printed(table["ss"], "10683.72 39118.72 9613.78 18230.75 77646.97")
    assert_printed(table["f"][:3], "7.91 28.97 3.56")


def test_the_handbooks_replicated_factorial(tmp_path):
    table = analysis_of(initialised(tmp_path, PUBLISHED / "two_laboratories.csv", "y")).anova
    assert_printed(table["ss"][:4], "5.0139 2.1811 0.1344 0.6000")
    assert_printed(table["f"][:3], "100.28 21.81 1.34")


@pytest.mark.slow
def test_a_response_surface_in_blocks(tmp_path):
    found = tables(tmp_path, "reaction_yield", "Yield")
    terms = found["regression"].set_index("term").loc[["Time", "Temp", "Time:Temp", "Time^2", "Temp^2"]]
    assert_printed(terms["coefficient"], "0.932541 0.577712 0.125000 -1.308555 -0.933442")
    assert_printed(terms["p"], "8.444e-07 2.122e-05 0.1694 1.083e-07 1.104e-06")
    assert_printed(found["regression_fit"].loc[0, ["r2", "adjusted_r2"]], "0.9981 0.9964")
    assert_printed(
        found["anova"].set_index("source").loc["Lack of fit", ["ss", "f", "p"]], "0.053 0.5307 0.6851"
    )
    assert_printed(found["stationary_point"]["value"], "86.86148 176.67190")
    assert_printed(found["stationary_point"]["eigenvalue"], "-0.9233027 -1.3186949")

    # A prediction need not name a block.
    (tmp_path / "new.csv").write_text("Time,Temp\n85,175\n")
    printed = run_tundish(tmp_path, "predict", "results/reaction_yield/model.json", "new.csv").stdout
    value, low, high = map(float, printed.splitlines()[1].split(",")[2:5])
    assert value == pytest.approx(81.87, abs=0.1) and low < 79.6 and high > 84.1


def test_a_saddle_in_four_factors(tmp_path):
    analysis = analysis_of(initialised(tmp_path, PUBLISHED / "helicopters.csv", "ave"))
    terms = regression_table(analysis.equation).set_index("term").loc[["x2", "x1:x4", "x3^2"]]
    assert_printed(
        [*terms["coefficient"], *terms["p"]], "5.083333 4.375 -2.5375 1.398e-06 6.412e-05 0.0008873"
    )
    assert_printed(analysis.stationary.x[:4], "0.8607107 -0.3307115 -0.8394866 -0.1161465")
    assert analysis.stationary.nature == "saddle"
