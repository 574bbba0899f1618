"""A catalogue through the commands."""

import zipfile

import pandas as pd
import pytest

from workflows import run_tundish, write_config

GRADES = "grade,E,yield,price\nA,200,235,1\nB,150,355,1.2\nC,110,300,2\nD,70,250,4\nNew,130,320,1.5\n"
FACTORS = {"t": {"range": [1, 2]}, "grade": {"table": "grades.csv", "levels": [*"ABCD"]}}
AIM = {
    "objectives": {"cost": "minimise"},
    "expressions": {"cost": "t * price", "use": "1000 * sag / yield"},
    "limits": {"use": {"max": 2}},
}


@pytest.mark.exhaustive
def test_an_edit_to_the_table_solves_only_its_decks_again_and_an_archive_holds_it(tmp_path):
    (tmp_path / "grades.csv").write_text(GRADES)
    (tmp_path / "deck.txt").write_text("{{ t }} {{ E }} {{ grade }}\n")
    solver = {
        "template": "deck.txt",
        "solve": """awk '{print "sag"; print 100 / $1 / $2}' job.txt > out.csv""",
        "responses": {"sag": {"file": "out.csv", "quantity": "sag"}},
    }
    study = {"factors": FACTORS, "solver": solver, "optimise": AIM, "scatter": {"t": {"normal": 0.01}}}
    write_config(tmp_path, {"arm": study | {"validation": {"folds": 2}}})

    def solved():
        run_tundish(tmp_path, "run")
        return {deck.read_text() for deck in tmp_path.glob("store/runs/*/job.txt")}

    before = solved()
    (tmp_path / "grades.csv").write_text(GRADES.replace("110", "100").replace("355,1.2", "355,0.5"))
    assert {deck.split()[2] for deck in solved() - before} == {"C"}
    best = pd.read_csv(tmp_path / "results/arm/optimum.csv").iloc[0]
    assert (best["grade"], best["cost"]) == ("B", pytest.approx(0.5 * best["t"]))

    (tmp_path / "ask.csv").write_text("t,grade\n1.5,New\n")
    run_tundish(tmp_path, "predict", "results/arm/model.json", "ask.csv", "-o", "told.csv")
    assert pd.read_csv(tmp_path / "told.csv")["sag_pred"][0] == pytest.approx(100 / 1.5 / 130, rel=0.05)
    run_tundish(tmp_path, "archive", "arm")
    (archive,) = tmp_path.glob("*.zip")
    assert any(name.endswith("grades.csv") for name in zipfile.ZipFile(archive).namelist())
    run_tundish(tmp_path, "verify", archive.name)


@pytest.mark.exhaustive
def test_a_stored_function_is_called_again_for_an_edited_row_alone(tmp_path):
    (tmp_path / "grades.csv").write_text(GRADES)
    (tmp_path / "model.py").write_text("def sag(t, E):\n    return {'sag': 100 / t / E}\n")
    study = {"factors": FACTORS, "responses": ["sag"], "simulator": {"function": "model.py:sag"}}
    write_config(tmp_path, {"arm": study})

    def calls():
        run_tundish(tmp_path, "run", "results/arm/dataset.csv")
        return sum(len(file.read_text().splitlines()) for file in tmp_path.glob("store/functions/*/*.jsonl"))

    assert calls() == 12
    (tmp_path / "grades.csv").write_text(GRADES.replace("110", "100"))
    assert calls() == 15
    assert pd.read_csv(tmp_path / "results/arm/dataset.csv").query("grade == 'C'")["sag"].max() == 1


def test_next_runs_by_hand_go_by_the_columns(tmp_path):
    (tmp_path / "grades.csv").write_text(GRADES)
    runs = pd.DataFrame(
        {"t": [1, 1.5, 2] * 3, "grade": [*"AAACCCDDD"], "E": [200] * 3 + [110] * 3 + [70] * 3}
    )
    runs.assign(sag=100 / runs["t"] / runs["E"]).drop(columns="E").to_csv(tmp_path / "runs.csv", index=False)
    aim = AIM | {"limits": AIM["limits"] | {"price": {"max": 1.3}}}
    write_config(
        tmp_path, {"arm": {"factors": FACTORS, "table": "runs.csv", "responses": ["sag"], "optimise": aim}}
    )
    print(run_tundish(tmp_path, "next"))
    grades = set(pd.read_csv(tmp_path / "runs.csv")["grade"][9:])
    assert "B" in grades and grades <= {"A", "B"}
