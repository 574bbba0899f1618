import numpy as np
import pandas as pd
import pytest

from tundish.common.files import csv_text, read_csv, write_csv
from tundish.common.wording import number
from tundish.report.formats import markdown, shown
from tundish.report.journal.latex import latex


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0054321, "0.00543"),
        (12345.6, "12346"),
        (99.96, "100"),
        (-0.0, "0"),
        (1.5e-7, "1.50e-07"),
        (np.nan, ""),
    ],
)
def test_numbers_keep_their_size(value, text):
    assert number(value) == text


def test_users_text_stays_text():
    frame = pd.DataFrame({"=name": ["@SUM(A1)", "a|b $x$", "\\input{x}", "-1.5"], "mre": [0.1234, 0, 0, -1]})
    assert csv_text(frame).splitlines()[:2] + csv_text(frame).splitlines()[-1:] == [
        "'=name,mre",
        "'@SUM(A1),0.1234",
        "-1.5,-1.0",
    ]
    table = shown(frame, {}, ["mre"])
    assert "| @SUM(A1) | 12.3 |" in markdown(table, "") and r"| a\|b \$x\$ |" in markdown(table, "")
    assert r"\textbackslash{}input\{x\}" in latex(table, "")


def test_our_tables_read_back_exactly(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "run": ["007", "NA", "=1", "'=1", "1e3"] * 200,
            "+value": random.normal(size=1000) * 10.0 ** random.integers(-200, 200, 1000),
            "flag": random.random(1000) < 0.5,
        }
    )
    write_csv(tmp_path / "table.csv", frame)
    assert read_csv(tmp_path / "table.csv").to_dict("list") == frame.to_dict("list")
