"""One run tells all that is wrong with a table."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tundish.cli.main import main
from tundish.config.studies import load_config
from tundish.data.ingest.build import build_dataset
from tundish.errors import TundishError

ROWS = range(2, 22)  # as a spreadsheet numbers them
CLEAN = {
    "speed": [100 + 7 * k for k in ROWS],
    "feed": [0.1 + k % 4 / 10 for k in ROWS],
    "wear": [3 + k * k % 11 / 7 for k in ROWS],
    "purity": [90 + k * k % 13 / 2 for k in ROWS],
    "force": [40 + k * k % 17 / 3 for k in ROWS],
}
STUDY = {"table": "runs.csv", "inputs": ["speed", "feed"], "responses": ["wear", "purity", "force"]}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(cells, **columns):
    frame = pd.DataFrame(CLEAN | columns, ROWS, dtype=object)
    for place, cell in cells.items():
        frame.loc[place] = cell
    frame.to_csv("runs.csv", index=False)


def said(**keys):
    with pytest.raises(TundishError) as error:
        build_dataset(load_config({"studies": {"mine": STUDY | keys}}).studies["mine"])
    return str(error.value).splitlines()


def assert_told(lines, *patterns):
    assert lines[0] == f"There are {len(patterns)} things to put right:" and len(lines) == len(patterns) + 1
    assert [p for p in patterns if not any(re.search(p, line) for line in lines)] == []


def test_every_kind_of_fault_is_told_once_with_its_row_and_column():
    cells = {(3, "speed"): "1O0", (9, "speed"): "1.2.3", (4, "feed"): "", (7, "feed"): "n/a"}
    cells |= {(5, "wear"): "broke", (6, "wear"): -999, (4, "wear"): 3500, (7, "purity"): 104}
    write(cells, force=5)
    lines = said(inputs=["speed", "feed", "depth"], physically_possible={"purity": [0, 100]}, group="lot")
    assert_told(
        lines,
        "row 1: there is no column 'depth'",
        "no column 'lot', which `group` names",
        "row 3, column 'speed': '1O0' is not a number. Nor can '1.2.3' in row 9 be read",
        "row 4, column 'feed': the cell is empty. A value is lacking in row 7 too",
        "row 5, column 'wear': 'broke' is not a number",
        "row 6, column 'wear': -999 looks like the code of a failed run",
        "row 4, column 'wear': 3500 is orders of magnitude",
        "row 7, column 'purity': it is 104, but only 0 to 100 is `physically_possible`",
        "column 'force': the response is 5 in every row",
    )


def test_so_are_the_faults_of_a_table_whose_cells_can_all_be_read():
    write({(4, "wear"): 3500, (7, "purity"): 104, (8, "purity"): 101, (5, "speed"): 99.5}, force=5)
    lines = said(physically_possible={"purity": [0, 100]}, whole={"speed": True})
    assert_told(
        lines, "row 4, .*3500", "row 7, .* See row 8 too", "row 5, .*`whole`", "'force': the response"
    )


def test_missing_columns_list_the_others_once():
    write({})
    lines = said(inputs=["sped", "feed", "X1", "X2"])
    assert_told(lines, "no column 'sped'. Did you mean 'speed'", "no column 'X1' or 'X2'. Known: speed")


def test_readings_are_judged_by_their_response_and_one_of_them_may_be_constant():
    write({(3, "speed"): "", (4, "wear"): 900}, force=4)
    keys = {"responses": ["y"], "replicates": {"y": ["wear", "force"]}, "physically_possible": {"y": [0, 8]}}
    assert_told(
        said(**keys), "row 3, column 'speed'", "row 4, column 'wear': it is 900", r'`confirmed: {"y": \[900'
    )


def test_the_message_stays_short_and_gives_its_advice_once():
    columns = {f"x{k}": [1, *[""] * 19] for k in range(30)}
    write({}, **columns)
    lines = said(inputs=[*columns])
    assert len(lines) == 14 and lines[-1] == "- and 18 more." and max(map(len, lines)) < 250
    assert "".join(lines).count("missing: drop") == 1


def test_init_settles_what_it_can_and_tells_the_rest_in_its_own_options(capsys):
    write({(3, "speed"): "1O0", (4, "feed"): "", (6, "wear"): 3500})
    assert main(["init", "runs.csv", "-r", "wear", "--ignore", "purity", "force"])
    told = capsys.readouterr().err
    assert (
        "row 3" in told
        and "row 6" in told
        and "add --confirm" in told
        and "under --input" in told
        and "row 4" not in told
    )
    assert "in the study" not in told and not Path("config.yaml").exists()
