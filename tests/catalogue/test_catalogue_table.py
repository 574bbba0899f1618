"""A catalogue's table, and how its columns reach decks, functions and expressions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import tundish
from tundish.common.expressions import evaluate
from tundish.config.studies import load_config
from tundish.doe.plan import plan_design
from tundish.errors import TundishError
from tundish.report.page import _config_text
from tundish.runs.solver.decks import unused_factors, write_decks

GRADES = """grade,E [MPa],yield,price,card
S235,210000,235,0.9,mild
S355,210000,355,1.05,mild
S690,205000,690,1.9,hard
AL6082,70000,250,4.0,light
"""
SOLVER = {"template": "deck.txt", "responses": {"stress": {"file": "out.csv", "quantity": "stress"}}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grades.csv").write_text(GRADES)
    (tmp_path / "deck.txt").write_text("{{ t }} {{ E }} {{ card }} {{ half }}")
    return tmp_path


def study_of(grade=None, factors=None, **keys):
    factors = {"t": {"range": [1, 2]}, "grade": {"table": "grades.csv", **(grade or {})}, **(factors or {})}
    solver = SOLVER | {"expressions": {"half": "yield / 2"}}
    return load_config({"studies": {"arm": {"factors": factors, "solver": solver, **keys}}}).studies["arm"]


def decks(study, home):
    runs = write_decks(study.solver, plan_design(study)[["run", *study.factors]].to_dict("records"), home)
    return {run.key: (run.values["grade"], Path(run.sources["job.txt"]).read_text()) for run in runs}


def test_a_deck_gets_the_columns_and_an_edit_changes_only_its_own(project):
    before = decks(study_of(), project / "before")
    assert ("S690", "1 205000 hard 345") in before.values()
    assert not unused_factors(study_of().solver, ["t", "grade"])
    (project / "grades.csv").write_text(GRADES.replace("205000", "200000").replace("4.0", "5.0"))
    after = decks(study_of(), project / "after")
    assert {after[key][0] for key in after.keys() - before.keys()} == {"S690"}


def test_semicolons_and_a_workbook_give_the_same_columns(project):
    columns = study_of().factors["grade"].columns
    assert columns["E"].unit == "MPa" and columns["price"].cells["S355"] == 1.05
    (project / "german.csv").write_text(GRADES.replace(",", ";").replace(".", ","))
    pd.read_csv("grades.csv").to_excel("grades.xlsx", index=False)
    for table in ("german.csv", "grades.xlsx"):
        assert study_of({"table": table}).factors["grade"].columns == columns


def test_levels_keep_the_runs_to_some_rows_and_the_others_may_have_gaps(project):
    (project / "grades.csv").write_text(GRADES + "S960,,960,3,hard\n")
    study = study_of({"levels": ["S690", "S235"]})
    assert set(plan_design(study)["grade"]) == {"S690", "S235"}
    assert [*study.factors["grade"].columns["E"].cells] == ["S690", "S235", "S355", "AL6082"]


def aim(expression):
    return {"optimise": {"objectives": {"aim": "minimise"}, "expressions": {"aim": expression}}}


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (GRADES + "S235,1,2,3,x\n", {}, "row 6, column 'grade': 'S235' is in row 2 too"),
        (GRADES.replace("690,1.9", ",1.9"), {}, "row 4, column 'yield': the cell is empty"),
        (GRADES.replace("690,1.9", "690 MPa,1.9"), {}, "Move the unit to the header"),
        (GRADES, {"grade": {"levels": ["S235", "S356"]}}, "has no 'S356'.*S355"),
        (GRADES, {"grade": {"properties": ["card"]}}, "'card' is not a column of numbers"),
        (GRADES, {"grade": {"range": [0, 1]}}, "takes no `range`"),
        (GRADES, {"grade": {"table": "absent.csv"}}, "factors.grade.table.*absent.csv"),
        (GRADES, {"factors": {"h": {"range": [0, 1], "properties": []}}}, "goes with the factor's `table`"),
        (GRADES, aim("card * 2"), "holds text, which only decks take"),
        (GRADES, aim("stress / yeild"), "'yeild' is not known.*yield"),
        (GRADES, {"factors": {"pin": {"table": "grades.csv"}}}, "grade_yield and pin_yield"),
    ],
)
def test_a_fault_is_named(project, table, keys, message):
    (project / "grades.csv").write_text(table)
    with pytest.raises(TundishError, match=message):
        study_of(**keys)


def test_a_keyword_is_a_name_like_any_other():
    assert evaluate("lambda * 6 / yield", {"yield": 3, "lambda": 2}) == 4


def test_a_name_that_is_taken_stays_with_its_owner(project):
    study = study_of(factors={"E": {"levels": [1, 2]}}, **aim("grade_E / E"))
    values = {"grade": np.array(["S690"], object), "E": 2}
    for name, expression in study.optimise.expressions.items():
        values[name] = evaluate(expression, values)
    assert values["aim"] == [102500]


def test_a_limit_on_a_column_keeps_the_design_to_it():
    study = study_of(optimise={"objectives": {"stress": "minimise"}, "limits": {"price": {"max": 2}}})
    assert set(plan_design(study)["grade"]) == {"S235", "S355", "S690"}


def test_the_config_in_the_report_gives_the_same_study():
    study = study_of(**aim("stress / yield"))
    again = load_config(yaml.safe_load(_config_text(study))).studies["arm"]
    assert (again.solver, again.optimise, again.factors) == (study.solver, study.optimise, study.factors)


def test_a_function_gets_the_columns_that_it_names():
    calls = []

    def simulate(t, grade_yield, card):
        calls.append((grade_yield, card))
        return {"y": t * grade_yield}

    grades = pd.read_csv("grades.csv", index_col=0).rename_axis(None)
    factors = {"t": {"range": [1, 2]}, "grade": {"table": grades}}
    tundish.fit(responses=["y"], factors=factors, simulator=simulate)
    assert set(calls) == {(235, "mild"), (355, "mild"), (690, "hard"), (250, "light")}


def test_a_result_of_a_grade_that_is_not_listed_is_refused():
    runs = pd.DataFrame({"t": np.linspace(1, 2, 12), "grade": ["S235", "S355", "S275"] * 4, "y": range(12)})
    with pytest.raises(TundishError, match="'S275'"):
        tundish.fit(runs, ["y"], factors={"t": {"range": [1, 2]}, "grade": {"table": "grades.csv"}})
