import numpy as np
import pandas as pd
import pytest

from tundish.common.files import csv_text, read_csv, write_csv
from tundish.common.wording import number
from tundish.report.columns import as_typed
from tundish.report.exhibits import Exhibits
from tundish.report.formats import from_markdown, markdown, shown
from tundish.report.journal.latex import latex


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0054321, "0.00543"),
        (12345.6, "12346"),
        (99.96, "100"),
        (-0.0, "0"),
        (1.5e-7, "1.5e-07"),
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


def column_of(values, name="x", **how):
    return shown(pd.DataFrame({name: values}), {}, **how).column(0)


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([22.5, -20.4512, 3.14159], ["22.50", "−20.45", "3.14"]),
        ([1000.0, 1250.0, np.nan], ["1000", "1250", ""]),
        ([0.056, 0.12, -0.0], ["0.056", "0.120", "0.000"]),
        ([18.0001], ["18.00"]),
        ([10 - 1e-12, 10.123456], ["10.00", "10.12"]),
        ([512345.6, 412345.6, 0.0123], ["512346", "412346", "0.012"]),
        ([-1.23456e-7, 1e-5, 2.5e11], ["−1.235×10⁻⁷", "1.000×10⁻⁵", "2.500×10¹¹"]),
        (
            ["-5 to -3", "AISI-304", "2024-01-05", "1e3", "- 5"],
            ["−5 to −3", "AISI-304", "2024-01-05", "1e3", "- 5"],
        ),
    ],
)
def test_a_column_has_like_decimals_and_hides_no_small_number(values, cells):
    assert column_of(values) == cells


def test_every_printed_number_is_its_value_rounded():
    random = np.random.default_rng(0)
    for spread in (0.3, 2, 8) * 30:
        values = random.normal(size=8) * 10 ** random.normal(random.uniform(-6, 10), spread, 8)
        for digits, tolerance in ((4, 0.05), (7, 5e-7)):
            read = [float(as_typed(cell)) for cell in column_of(values, digits={"x": digits})]
            assert read == pytest.approx(values, rel=tolerance, abs=0)


def test_each_response_has_the_decimals_of_its_own_unit():
    frame = pd.DataFrame({"response": [*"aabb"], "mean": [1234.56, 2345.67, 0.123456, 0.234567]})
    assert shown(frame, {}).column(1) == ["1235", "2346", "0.1235", "0.2346"]


def test_only_a_p_value_is_printed_as_one():
    values = [1e-13, 0.00099, 0.001, 0.04449, np.nan]
    assert column_of(values, "p", p_values=["p"]) == ["<0.001", "<0.001", "0.001", "0.044", ""]
    assert column_of([0.0005], "p") == ["0.0005"]  # a pressure


def test_a_number_among_runs_far_from_zero_tells_them_apart_and_no_other_grows():
    spans = [(2e6, 2e6 + 0.5), (5e9, 5e9 + 30)]
    assert column_of([2e6 + 0.12345], spans=spans) == ["2000000.123"]
    assert column_of([5e9 + 12.345], spans=spans) == ["5000000012.3"]
    assert column_of([1e6 + 0.12345], spans=spans) == ["1.000×10⁶"]


def test_markdown_reads_back_as_the_table_it_was_made_from():
    frame = pd.DataFrame({"a | b": ["x | y", "\\", "", "| \\| *"], "": [1.5, np.nan, -2, 3]})
    assert from_markdown(markdown(table := shown(frame, {}), "A_b | c")) == (table, "A_b | c")


def test_wording_is_for_readers_and_the_csv_keeps_the_code(tmp_path):
    frame = pd.DataFrame({"model": ["gp", "linear"]})
    Exhibits(tmp_path, tmp_path).table("t", frame, "", wording={"model": {"gp": "Gaussian process"}})
    assert from_markdown((tmp_path / "t.md").read_text())[0].column(0) == ["Gaussian process", "linear"]
    assert (tmp_path / "t.csv").read_text() == "model\ngp\nlinear\n"
