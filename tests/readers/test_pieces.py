"""A table read in pieces is the table read whole."""

import os
import threading

import numpy as np
import pytest

from tundish.errors import TundishError
from tundish.readers import table_pieces, table_text
from tundish.readers.table import read_table
from tundish.readers.table_pieces import read_in_pieces

WANTED = ["speed", "feed", "tool"]
HEADER = "id,speed [m/min],feed,tool"


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(table_pieces, "PIECE_CELLS", 4 * 20)
    monkeypatch.setattr(table_text, "_BLOCK", 1000)


def runs():
    return [f"r{k},{100 + k},{0.25 + k % 7},{'ab'[k % 2]}" for k in range(300)]


def contents(read):
    try:
        tables = read()
        numbers = [
            value
            for table in tables
            for value in zip(table.numbers("speed"), table.numbers("feed"), strict=True)
        ]
        return numbers, [
            row
            for table in tables
            for row in zip(table.rows, table.text("tool"), *table.columns, strict=True)
        ]
    except TundishError as error:
        return str(error)


def both_ways(path):
    whole = contents(lambda: [read_table(path, WANTED, keep="complete")])
    assert contents(lambda: list(read_in_pieces(path, WANTED))) == whole
    return whole


@pytest.mark.parametrize(
    "odd",
    [
        [],
        ["# a remark"],
        ["#r9,100,0.5,a"],
        [""],
        [",,,"],
        ["---,---,---,---"],
        [HEADER],
        ["'=r,100,.5,a"],
        ['"r, again","1,200.5",+2E-1,a'],
        ["r,１００,0.5,a"],
        [",100,0.5,a"],
        ["r,100,,a"],
        ["r,100,fast,a"],
        ["r,100,0.5,a,7"],
        ["Second day"],
        ["", "Levels", "name,low,high,unit", "speed,100,400,m/min"],
        ["", "More runs", HEADER],
    ],
)
def test_wherever_an_odd_row_falls(odd, tmp_path):
    path = tmp_path / "new.csv"
    for at in (*range(217, 244), 298, 300):
        path.write_text("\n".join([HEADER, *runs()[:at], *odd, *runs()[at:]]), encoding="utf-8")
        whole = both_ways(path)
    assert isinstance(whole, str) or len(whole[0]) >= 300


def test_a_decimal_comma_holds_in_later_pieces_that_show_none(tmp_path):
    feeds = ["1"] * 230 + ["0,5"] + ["1.200"] * 40 + ["1,200"] * 40
    (tmp_path / "new.csv").write_text("\n".join(["id;speed;feed;tool", *(f"r;9;{feed};a" for feed in feeds)]))
    assert [feed for _, feed in both_ways(tmp_path / "new.csv")[0]][230::40] == [0.5, 1200, 1.2]


def test_points_that_turn_out_to_group_thousands_are_refused(tmp_path):
    feeds = ["1.200"] * 300 + ["1.200,5"]
    (tmp_path / "new.csv").write_text("\n".join(["id;speed;feed;tool", *(f"r;9;{feed};a" for feed in feeds)]))
    with pytest.raises(TundishError, match="Set --decimal"):
        list(read_in_pieces(tmp_path / "new.csv", WANTED))
    assert next(read_in_pieces(tmp_path / "new.csv", WANTED, decimal=",")).numbers("feed")[0] == 1200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_may_show_only_in_the_last_row(encoding, tmp_path):
    (tmp_path / "new.csv").write_text("\r\n".join([HEADER, *runs(), "r,1,1,Fräser"]), encoding, newline="")
    assert both_ways(tmp_path / "new.csv")[1][-1][1] == "Fräser"


def test_a_pipe_is_read_from_its_start(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["\n".join([HEADER, *runs()])], daemon=True).start()
    speeds = np.concatenate([table.numbers("speed") for table in read_in_pieces(pipe, WANTED)])
    assert speeds.tolist() == list(range(100, 400))
