"""Every form in which people save a table gives the same numbers, or a message that names the cause."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tundish.common.files import write_csv
from tundish.errors import TundishError
from tundish.readers.table import read_table

HEADER = ["speed", "feed", "grade", "stress"]
ROWS = [
    ["1200", "0.15", "mild steel", "-12.5"],
    ["1500", "0.2", "Größe", "1340.25"],
    ["900", "0.125", "mild steel", "1.5e-3"],
]


def lines(separator=",", header=HEADER, rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in [header, *rows])


def aligned(header=HEADER, rows=ROWS):
    return "".join("".join(f"{cell:>16}" for cell in row) + "\n" for row in [header, *rows])


@pytest.fixture
def saved(tmp_path):
    def save(content, name="runs.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "runs.xlsx")
        return tmp_path / "runs.xlsx"

    return save


def assert_clean(table):
    assert table.numbers("speed").tolist() == [1200, 1500, 900]
    assert table.numbers("feed").tolist() == [0.15, 0.2, 0.125]
    assert table.text("grade") == ["mild steel", "Größe", "mild steel"]
    assert table.numbers("stress").tolist() == [-12.5, 1340.25, 0.0015]


TITLES = "Turning trials, lathe 2; March 2024\nRuns,3\n\n"
UNITS = ["rpm", "mm/rev", "", "MPa"]
FORMS = {
    "clean": lines(),
    "semicolons": lines(";"),
    "decimal commas": lines(";").replace(".", ","),
    "quoted decimal commas": lines('","').replace(".", ",").replace("\n", '"\n"').join('""')[:-2],
    "tabs": lines("\t"),
    "tabs and decimal commas": lines("\t").replace(".", ","),
    "spaces after commas": lines(", "),
    "bom": lines().encode("utf-8-sig"),
    "utf-16": lines("\t").encode("utf-16"),
    "windows-1252": lines().encode("cp1252"),
    "crlf": lines().replace("\n", "\r\n"),
    "cr": lines().replace("\n", "\r"),
    "sep line": "sep=;\n" + lines(";"),
    "titles": TITLES + lines(),
    "titles over semicolons": TITLES + lines(";").replace(".", ","),
    "empty rows and columns": ",,,,,\n" + "".join(f",{line},\n\n" for line in lines().splitlines()),
    "units row": lines(rows=[UNITS, *ROWS]),
    "units row of dashes": lines(rows=[["-"] * 4, *ROWS]),
    "units in the header": lines(header=["speed [rpm]", "feed (mm/rev)", "grade", "stress(MPa)"]),
    "other order": lines(header=HEADER[::-1], rows=[row[::-1] for row in ROWS]),
    "remarks left off": lines(header=[*HEADER, "note"], rows=[[*ROWS[0], "new; worn"], *ROWS[1:]]),
    "semicolons in every remark": lines(header=[*HEADER, "note"], rows=[[*row, "a; b"] for row in ROWS]),
    "index column": lines(header=["", *HEADER], rows=[[str(i), *row] for i, row in enumerate(ROWS)]),
    "thousands": lines(";").replace("1340.25", "1,340.25").replace("1200", "1 200"),
    "no-break space": lines().replace("mild steel", "mild\u00a0steel", 1),
    "full width": lines(header=["speed（rpm）", *HEADER[1:]]).replace("-12.5", "－１２．５"),
    "aligned": aligned(),
    "aligned with titles and a rule": TITLES + aligned(rows=[["-" * 9] * 4, *ROWS]),
    "aligned with units": aligned(rows=[UNITS, *ROWS]),
    "aligned with decimal commas": aligned().replace(".", ","),
    "single spaces": "# " + lines(" ").replace("mild steel", '"mild steel"'),
}


@pytest.mark.parametrize("columns", [HEADER, None], ids=["by names", "by shape"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(saved, form, columns):
    assert_clean(read_table(saved(FORMS[form]), columns))


@pytest.mark.parametrize("form", ["units row", "units in the header", "aligned with units"])
def test_units_are_kept(saved, form):
    assert read_table(saved(FORMS[form]), HEADER).units == {"speed": "rpm", "feed": "mm/rev", "stress": "MPa"}


def test_header_is_matched_loosely_and_kept_as_written(saved):
    table = read_table(saved(lines(header=[" SPEED ", "Feed [mm]", "Grade", "stress"])), HEADER)
    assert_clean(table)
    assert table.header == ["SPEED", "Feed [mm]", "Grade", "stress"]


def test_an_exact_match_wins(saved):
    table = read_table(saved("Tt,TT,S (max),S (min)\n1,2,3,4\n"), ["TT", "Tt", "S (min)"])
    assert [table.numbers(name)[0] for name in ("TT", "Tt", "S (min)")] == [2, 1, 4]
    assert "S (min)" not in table.units


@pytest.mark.parametrize(
    ("cell", "value"),
    [("−0.44", -0.44), ("148.810E-12", 148.81e-12), ("1.5D+03", 1500), ("0.", 0), ("+.5", 0.5)],
)
def test_spellings_of_numbers(saved, cell, value):
    assert read_table(saved(f"a,b\n{cell},1\n"), ["a"]).numbers("a")[0] == value


def test_a_comma_is_read_only_where_something_tells_its_meaning(saved):
    with pytest.raises(TundishError, match=r"row 2, column 'a'.*decimals or thousands"):
        read_table(saved("a;b;v\n1,236;4;v1.2\n"), ["a"]).numbers("a")
    assert read_table(saved("a;b\n1,236;4\n"), ["a"], decimal=",").numbers("a")[0] == 1.236
    assert read_table(saved("a;b\n1,236;4,5\n"), ["a"]).numbers("a")[0] == 1.236
    assert read_table(saved("a;b\n1,236;4.5\n"), ["a"]).numbers("a")[0] == 1236
    assert read_table(saved("a;b\n1.236;4,5\n"), ["a"]).numbers("a")[0] == 1236


@pytest.mark.parametrize("cell", ["", "n/a", "#DIV/0!", "inf", "-Infinity", "NaN", "1e999"])
def test_gaps(saved, cell):
    table = read_table(saved(f"Title\n\na,b\n1,2\n3,{cell}\n"), ["a", "b"])
    with pytest.raises(TundishError, match=r"runs\.csv, row 5, column 'b'"):
        table.numbers("b")
    np.testing.assert_array_equal(table.numbers("b", gaps=True), [2, np.nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,bb\n1,2\n", r"row 1: there is no column 'b'\. Did you mean 'bb'"),
        ("a,b,b\n1,2,3\n", "'b' is named twice, in columns 2 .* and 3"),
        ("a,b\n1,2\n1,5,3\n", "row 3: there are 3 cells"),
        ("a,b,c\n1,2,3\n1,3\n", "row 3: there are 2 cells"),
        ("a,b\n1,1_0\n", "row 2, column 'b': '1_0' is not a number"),
        ("a,b\n1,5 mm\n", "Move the unit"),
        ("a;b\n1;2.5\n1;2,5\n", "row 3, column 'b': '2,5' does not fit the table's decimal point"),
        ("a,b\nn/a,n/a\n1,2\n", "row 2, column 'b'"),
        ("a,b\nfailed,failed\n1,2\n", "row 2, column 'b'"),
        ('a,b,c\n1,2,"x\n3,4,y\n5,6,z\n', "row 2: a quotation mark"),
        ("a,b\n", "no rows of data"),
        ("", "is empty"),
        ("1,2\n3,4\n", "no row of column names"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "is not text"),
    ],
)
def test_messages(saved, content, message):
    with pytest.raises(TundishError, match=message):
        read_table(saved(content), ["a", "b"]).numbers("b")


def test_files_that_cannot_be_opened(saved, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as handle:
        handle.truncate(201_000_000)
    for path, message in [
        (tmp_path / "absent.csv", "No such file"),
        (tmp_path / "huge.csv", "limit is 200 MB"),
        (saved(b"PK", "cut.xlsx"), "not a readable xlsx"),
        (saved(b"old", "old.xls"), "Save the table as xlsx"),
    ]:
        with pytest.raises(TundishError, match=message):
            read_table(path, ["a"])


@pytest.mark.parametrize(
    ("content", "name"), [("x\n1,5\n2\n", "x"), ("Wall thickness (mm)\n1.5\n2\n", "Wall thickness")]
)
def test_one_column(saved, content, name):
    assert read_table(saved(content), [name]).numbers(name).tolist() == [1.5, 2]


def test_one_row_of_text_is_not_taken_for_units(saved):
    assert read_table(saved("tool,grade\nA,m\n"), ["tool", "grade"]).text("grade") == ["m"]


def test_a_blank_in_aligned_text_stays_in_its_column(saved):
    table = read_table(saved(aligned(["a", "b", "c"], [["1", "2", "3"], ["4", "", "6"], ["7", "8", "9"]])))
    assert table.columns == [["1", "4", "7"], ["2", "", "8"], ["3", "6", "9"]]


def test_kinds(saved):
    table = read_table(saved("n,typo,grade,size,none\n1,1,316L,5 mm,\n,2,304,6 mm,\n3,3x,S355,7 mm,\n"))
    assert [table.kind(name) for name in table.names] == ["numeric", "mixed", "text", "mixed", "empty"]


def test_levels_are_matched_as_text_or_by_value(saved):
    table = read_table(saved("code,x\n2.0,1\n0.50,1\nNone,1\n"), ["code"])
    assert table.positions("code", ["None", "0.5", "2"]).tolist() == [2, 1, 0]
    with pytest.raises(TundishError, match="row 4, column 'code': 'None' is not a known level"):
        table.positions("code", ["0.5", "2"])


def test_our_own_files_read_back_exactly(tmp_path):
    texts = ["=1+1", "a b; $(x)", "-x", 'say "hi", twice', "'=quoted", "two\nlines"]
    numbers = np.random.default_rng(0).normal(size=6) * 10.0 ** np.arange(-9, 9, 3)
    write_csv(tmp_path / "own.csv", pd.DataFrame({"@name": texts, "y": numbers}))
    table = read_table(tmp_path / "own.csv", ["@name", "y"])
    assert table.text("@name") == texts
    assert table.numbers("y").tolist() == numbers.tolist()


def test_workbook_with_titles_and_numbers_as_text(workbook):
    rows = [
        [1200, "0,15", "mild steel", -12.5],
        [1500, 0.2, "Größe", 1340.25],
        ["900", 0.125, "mild steel", 0.0015],
    ]
    path = workbook(notes=[["Read me"]], data=[["Trials", 2024], [], HEADER, UNITS, *rows])
    for columns in (HEADER, None):
        table = read_table(path, columns)
        assert_clean(table)
        assert table.rows == [5, 6, 7]


def test_a_stored_number_says_nothing_about_a_comma_in_text(workbook):
    with pytest.raises(TundishError, match=r"sheet 'data', row 3.*decimals or thousands"):
        read_table(workbook(data=[["a"], [0.5], ["1,236"]]), ["a"]).numbers("a")


def test_a_sheet_is_never_guessed(workbook):
    path = workbook(old=[["a"], [1]], new=[["a"], [2]])
    with pytest.raises(TundishError, match="'old', 'new'. Name one with `sheet`"):
        read_table(path, ["a"])
    with pytest.raises(TundishError, match="Did you mean 'new'"):
        read_table(path, ["a"], sheet="New")
    assert read_table(path, ["a"], sheet="new").numbers("a").tolist() == [2]


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_in_random_forms(saved, seed):
    rng = np.random.default_rng(seed)
    words = ["Dicke", "Température", "µ", "Größe", "x1", "T °C", "wall thickness", "Öl", "año", "A", "m²"]
    names = [str(name) for name in rng.choice(words, rng.integers(2, 7), replace=False)]
    values = rng.normal(size=(rng.integers(1, 30), len(names))) * 10.0 ** rng.integers(-3, 5, len(names))
    separator = rng.choice([",", ";", "\t", "   "])
    mark = "." if separator == "," else rng.choice([".", ","])
    text = lines(
        separator, names, [[repr(value).replace(".", mark) for value in row] for row in values.tolist()]
    )
    text = rng.choice(["", TITLES]) + text
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    table = read_table(saved(text.replace("\n", rng.choice(["\n", "\r\n"])).encode(encoding)), names)
    assert np.column_stack([table.numbers(name) for name in names]).tolist() == values.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_damaged_text_gives_a_table_or_a_message(saved, seed):
    rng = np.random.default_rng(seed)
    forms = [form for form in FORMS.values() if isinstance(form, str)]
    refused = 0
    for _ in range(40):
        letters = list(forms[rng.integers(len(forms))])
        for place in rng.integers(len(letters), size=2):
            letters[place] = rng.choice(["", '"', ",", ";", "\n", " ", "\t", "(", "e", "."])
        try:
            table = read_table(saved("".join(letters)), [HEADER, None][rng.integers(2)])
            for name in table.names:
                column = table.text(name) if table.kind(name) == "text" else table.numbers(name)
                assert len(column) == len(table)
        except TundishError:
            refused += 1
    assert 0 < refused < 40
