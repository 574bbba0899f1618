"""What follows from the papers' printed numbers alone."""

import numpy as np
import pandas as pd
import pytest

from tundish.common.locations import PAPERS
from tundish.doe.guideline import EQUATION_13
from tundish.papers.ladle import IN_PRINT as LADLE
from tundish.papers.ladle import literature
from tundish.papers.ladle import printed_claims as ladle
from tundish.papers.ladle.equation13 import printed_points, refit
from tundish.papers.pellet import IN_PRINT as PELLET
from tundish.papers.pellet import printed_claims as pellet
from tundish.papers.pellet.paper import INPUTS as PELLET_INPUTS
from tundish.papers.pellet.paper import SCHEMES
from tundish.papers.pellet.predictions import matching_rows, printed_scores
from tundish.papers.pellet.weights import printed_importance


def test_ladle_table6_is_reproduced_in_every_cell():
    ours, printed = literature.table6(), LADLE.table(6).set_index("reference")
    assert len(ours) == 6
    assert ours[list(printed)].to_dict() == printed.to_dict()
    assert ours["as_printed"].all()


def test_ladle_table6_is_computed_and_not_copied(monkeypatch):
    as_printed = LADLE.table

    def with_a_misprint(number):
        table = as_printed(number)
        return table.replace("[13, 17]", "[13, 18]") if number == 6 else table

    monkeypatch.setattr(LADLE, "table", with_a_misprint)
    table = literature.table6()
    assert table.loc[19, "pf70"] == "[13, 17]"
    assert list(table.index[~table["as_printed"]]) == [19]


def test_ladle_table1_tells_rounding_from_other_differences():
    cells = literature.table1_cells().set_index(["reference", "equation"])
    by_kind = {kind: set(rows.index) for kind, rows in cells.groupby("agreement")}
    assert len(by_kind["same"]) == 54
    assert by_kind["rounding"] == {(18, 1), (18, 2), (20, 3), (23, 3)}
    assert by_kind["differs"] == {
        (17, 1),
        (17, 2),
        *((reference, 3) for reference in (13, 17, 18, 19, 21, 24)),
    }
    assert list(cells.xs(3, level="equation")["as_sum"]) == ["same"] * 12

    row = literature.table1().set_index("study").loc["Extraction of sensing information [18]"]
    assert (row["eq3"], row["rounding"], row["differs"]) == ("10 (10, 11)", "1, 2", "3")


def test_equation_13_follows_from_tables_3_and_4():
    points = printed_points()
    assert points.reset_index().to_dict() == LADLE.table(5).to_dict()
    assert refit(points["pf"], points["lower"]) == pytest.approx(EQUATION_13, rel=1e-3)


def test_the_refit_recovers_another_curve():
    pf = pd.Series([5.0, 30, 80])
    assert refit(pf, 0.5 - 0.02 * (1 - np.exp(0.04 * pf))) == pytest.approx((0.5, 0.02, 0.04))


@pytest.mark.parametrize("inputs", [PELLET_INPUTS, PELLET_INPUTS[::-1]])
def test_pellet_table6_follows_from_table5_with_the_inputs_named(inputs):
    table = printed_importance(inputs)
    assert table["from_table5"].to_numpy() == pytest.approx(table["printed"].to_numpy(), abs=0.002)
    assert table.groupby("method")["input"].agg(list).to_dict() == {
        "garson": ["size_mm", "time_min", "temperature_c", "c_o"],
        "connection_weights": ["time_min", "temperature_c", "size_mm", "c_o"],
    }


def test_pellet_table4_gives_its_own_errors():
    own = printed_scores()
    assert (own["n"], round(own["rmse"], 4), round(100 * own["mre"], 2)) == (23, 0.0057, 2.22)
    assert (round(own["squared_correlation"], 5), round(own["r2_uncentred"], 5)) == (0.99965, 0.99991)


def test_the_marked_rows_are_those_of_table4():
    rows = pd.read_csv(PAPERS / "pellet" / "pellet_table1.csv")
    matched = matching_rows(rows["dom"].to_numpy(), rows["table4_test"].to_numpy() == 1)
    assert sorted(matched) == list(rows.index[rows["table4_test"] == 1])
    text = PELLET.stated()
    assert SCHEMES["last_rows"] == {"from": int(text["test_from"]), "to": int(text["test_to"])}


def test_the_known_discrepancies_are_the_claims_that_differ():
    differing = [c for c in (*ladle.printed_claims(), *pellet.printed_claims()) if c.verdict != "reproduced"]
    assert [claim.claim.partition(",")[0] for claim in differing] == [
        "Cells that follow from Eq. 1",
        "Cells that follow from Eq. 2",
        "Cells that follow from Eq. 3",
        "Values of Table 4 that occur among the test rows",
        "Pairs of sizes in which the lower RMSE has the higher R²",
        "RMSE of Table 4's pairs (%)",
        "MAPE of Table 4's pairs (%)",
        "R² of Table 4's pairs",
        "Errors in the right block that follow from their own row",
        "Modified Garson: the order of the inputs",
        "Table 5's network gives the RMSE of Table 4's pairs",
    ]
    assert differing[8].note.endswith("10 are the errors of the next row.")
