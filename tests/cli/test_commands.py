from pathlib import Path

import pandas as pd
import pytest
import yaml

from awkward import awkward_model, awkward_queries
from tundish.cli.main import main
from tundish.common.files import read_csv, write_csv
from tundish.model.storage import save
from tundish.readers import table_pieces


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_table(name="runs.csv", **columns):
    columns = {"feed": [0.1, 0.3, 0.2] * 4, **columns, "wear": [1.5 * row for row in range(12)]}
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def study():
    ((name, content),) = yaml.safe_load(Path("config.yaml").read_text())["studies"].items()
    return content | {"name": name}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Run No.", [3, 9, 1, 4, 20, 6, 7, 8, 2, 10, 11, 12]),
        ("k", range(12)),
        ("sample_id", range(100, 220, 10)),
        ("RunOrder", [3, 9, 1, 4, 5, 6, 7, 8, 2, 10, 11, 12]),
        ("label", [f"S-{row}" for row in range(12)]),
        ("remark", ["", "redone", ""] + [""] * 9),
    ],
)
def test_init_leaves_out_ids_and_says_so(capsys, name, cells):
    write_table(**{name: cells})
    assert main(["init", "runs.csv", "--response", "wear"]) == 0
    assert study()["inputs"] == ["feed"] and f"Left out {name!r}" in capsys.readouterr().out


def test_init_keeps_real_inputs_whatever_they_are_called():
    names = {
        "time [s]": range(12),
        "grid": [4, 0, 22, 8, 2, 16, 6, 20, 10, 18, 12, 14],
        "no": [1, 2, 2, 2, 1, 2, 1, 1, 2, 2, 2, 1],
        "1e3": [2, 5, 5, 2, 2, 2, 5, 2, 2, 5, 2, 2],
        "a: #b": "xxyxyyxyyxyy",
    }
    write_table("train.csv", **names)
    assert main(["init", "train.csv", "-r", "WEAR"]) == 0
    assert (
        study()["inputs"] == ["feed", "time", "grid", "no", "1e3", "a: #b"]
        and study()["name"] == "train_study"
    )


def test_init_never_overwrites(capsys):
    write_table()
    Path("config.yaml").write_text("mine")
    assert main(["init", "runs.csv", "-r", "wear"]) == 1
    assert Path("config.yaml").read_text() == "mine" and "exists already" in capsys.readouterr().err


def test_init_names_a_mistyped_response_and_writes_nothing(capsys):
    write_table()
    assert main(["init", "runs.csv", "-r", "waer"]) == 1
    assert "Did you mean 'wear'" in capsys.readouterr().err and not Path("config.yaml").exists()


def test_run_names_a_missing_table(capsys):
    Path("config.yaml").write_text("studies: {mine: {table: gone.csv, inputs: [a], responses: [b]}}")
    assert main(["run"]) == 1 and "studies.mine.table: there is no file gone.csv" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (awkward_queries().assign(grade="new"), "row 2, column 'grade': 'new' is not a known level"),
        (awkward_queries().drop(columns="fixed"), "'fixed'"),
        (awkward_queries().rename(columns={"time </script>": "time </script> [min]"}), "it is in min"),
    ],
)
def test_predict_refuses_rows_that_it_would_get_wrong(capsys, table, message):
    save("model.json", awkward_model())
    write_csv("new.csv", table)
    assert main(["predict", "model.json", "new.csv"]) == 1
    printed = capsys.readouterr()
    assert message in printed.err and printed.out == ""


def test_predict_prints_the_same_piece_by_piece_and_nothing_after_a_late_fault(capsys, monkeypatch):
    save("model.json", awkward_model())
    queries = awkward_queries().sample(2100, replace=True, random_state=0)
    remarks = ["=1+1", 'a "b", c', "-", "-3", "", "two\nlines", "+e"] * 300
    write_csv("new.csv", queries.assign(remark=remarks, sign=["-", "-1"] * 1050))
    printed = []
    for cells in (10**6, 500):  # with the kernels, and without
        monkeypatch.setattr(table_pieces, "PIECE_CELLS", cells)
        assert main(["predict", "model.json", "new.csv"]) == 0
        Path("out.csv").write_text(text := capsys.readouterr().out)
        printed.append(read_csv("out.csv"))
    pd.testing.assert_frame_equal(*printed, rtol=1e-9)
    assert list(printed[1]["remark"].fillna("")) == remarks and ",'=1+1,'-," in text
    write_csv("new.csv", queries.assign(grade=[*queries["grade"][:-1], "new"]))
    assert main(["predict", "model.json", "new.csv"]) == 1
    assert (late := capsys.readouterr()).out == "" and "row 2101" in late.err


def test_predict_takes_a_header_in_capitals(capsys):
    save("model.json", awkward_model())
    write_csv("new.csv", awkward_queries().rename(columns={"time </script>": "TIME </SCRIPT> [S]"}))
    assert main(["predict", "model.json", "new.csv"]) == 0
    assert capsys.readouterr().out.startswith("TIME </SCRIPT> [S],")


def test_predict_keeps_the_users_headers_and_columns(capsys):
    save("model.json", model := awkward_model())
    taken = f"{model.response_names[0]}_pred"
    write_csv("new.csv", awkward_queries().assign(**{taken: "mine", "Mass (kg)": 3}))
    assert main(["predict", "model.json", "new.csv"]) == 0
    Path("out.csv").write_text(capsys.readouterr().out)
    predicted = read_csv("out.csv")
    assert set(predicted[taken]) == {"mine"} and set(predicted["Mass (kg)"]) == {3}
    assert list(predicted[f"{taken}_2"]) == list(model.predict(awkward_queries())[taken])
