"""Runs that are already solved, in folders that a table names."""

import shutil
from pathlib import Path

import pytest

from solver_outputs import sample
from tundish.common.files import read_csv
from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.errors import TundishError
from workflows import run_tundish, write_config


def solve(number, temperature):
    text = sample("ccx-2.23/network.dat").replace("3.150000E+02", f"{temperature:E}")
    Path(f"old runs/{number:03}/wall{number}.dat").write_text(text)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(10):
        Path(f"old runs/{number:03}").mkdir(parents=True)
        solve(number, 300.125 + number)
    rows = [f"{number},5;{number:03};{7 * number % 10}" for number in range(10)]
    Path("old runs/index.csv").write_text("\n".join(["k [W/mK];Folder;cost", *rows]))
    solver = {"folders": "folder", "responses": {"T": {"file": "*.dat", "quantity": "temperatures"}}}
    return {"table": "old runs/index.csv", "inputs": ["k"], "solver": solver}


def dataset(study):
    return build_dataset(load_config({"studies": {"old": study}}).studies["old"])


def test_responses_come_from_the_folders_and_from_the_table(study):
    data = dataset(study | {"responses": ["T", "cost"]})
    assert data.x[:, 0].tolist() == [number + 0.5 for number in range(10)]
    assert data.y.tolist() == [[300.125 + number, 7 * number % 10] for number in range(10)]


def test_a_failed_or_absent_folder_is_named_or_left_out(study):
    Path("old runs/003/ccx.log").write_text(" *ERROR: too many cutbacks\n")
    shutil.rmtree("old runs/005")
    with pytest.raises(
        TundishError, match=r"(?s)003 failed: .*too many cutbacks.*005 failed: there is no folder"
    ):
        dataset(study)
    assert dataset(study | {"missing": "drop"}).runs == ["1", "2", "3", "5", "7", "8", "9", "10"]


def test_two_rows_cannot_share_a_folder(study):
    table = Path(study["table"])
    table.write_text(table.read_text().replace(";004;", ";old runs\\003;"))
    with pytest.raises(TundishError, match="an earlier row names the same folder"):
        dataset(study)


@pytest.mark.parametrize("key", ["template", "solve", "extract"])
def test_nothing_is_run_in_them(study, key):
    study["solver"][key] = "x"
    with pytest.raises(TundishError, match="only read"):
        dataset(study)


@pytest.mark.slow
def test_the_workflow_only_reads_them_and_notices_a_new_result(study, tmp_path):
    write_config(tmp_path, {"old": study})
    before = {path: path.stat().st_mtime_ns for path in Path("old runs").rglob("*")}
    run_tundish(tmp_path, "run")
    assert {path: path.stat().st_mtime_ns for path in Path("old runs").rglob("*")} == before
    assert not Path("store").exists()
    assert "up to date" in run_tundish(tmp_path, "run").stderr
    assert "10 done" in run_tundish(tmp_path, "runs").stdout
    solve(0, 299)
    run_tundish(tmp_path, "run", "results/old/dataset.csv")
    assert read_csv("results/old/dataset.csv")["T"][0] == 299
