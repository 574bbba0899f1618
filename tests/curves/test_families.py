"""Families of curves as laboratories save them, through `init` and into the dataset."""

import shutil
from itertools import zip_longest
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

from tundish.cli.main import main
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.run_names import values_in
from tundish.data.worksheet.names import pattern_of
from tundish.errors import TundishError
from tundish.validation.structure.units import find_units
from workflows import run_tundish

SAVED = Path(__file__).parent / "saved"
TEMPS, TIME = [40, 55, 70, 85, 100], np.array([0, 1, 2.5, 4, 7, 10])
ASKED = ("-r", "Force", "--along", "Time")


def force(temp, repeat=0):
    return (3 + repeat / 4 + 900 * -np.expm1(-TIME * temp / 400)).round(2)


def points(temp, repeat=0):
    return [*map(list, zip(TIME.tolist(), force(temp, repeat).tolist(), strict=True))]


def write(name, rows, separator=","):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    Path(name).write_text(text.replace(".", ",") if separator == ";" else text, "utf-8")
    return str(name)


def workbook(name, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(name)
    return name


def beside(blocks, gap=1):
    width = max(len(row) for block in blocks for row in block) + gap
    rows = zip_longest(*blocks, fillvalue=[])
    return [[cell for own in row for cell in [*own, *[""] * width][:width]] for row in rows]


def study_of(**keys):
    return load_config({"studies": {"s": keys}}).studies["s"]


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    """The dataset of the config that it writes. `init.keys` and `init.said` hold the rest."""
    monkeypatch.chdir(tmp_path)

    def init(*words):
        Path("config.yaml").unlink(missing_ok=True)
        code, said = main(["init", *map(str, words)]), capsys.readouterr()
        init.said = said.out
        if code:
            raise TundishError(said.err)
        (init.keys,) = yaml.safe_load(Path("config.yaml").read_text("utf-8"))["studies"].values()
        return build_dataset(study_of(**init.keys))

    return init


def assert_as_made(data, repeats=1):
    assert len(data.inputs) == 1
    found = sorted((x, t.values.tolist()) for (x,), t in zip(data.x, data.curves[0].traces, strict=True))
    assert found == [(temp, force(temp, k).tolist()) for temp in TEMPS for k in range(repeats)]
    assert all(trace.at.tolist() == TIME.tolist() for trace in data.curves[0].traces)


def assert_curves(data, frames, along, response):
    wanted = [frame[[along, response]].to_numpy().T.tolist() for frame in frames]
    assert np.array(data.curves[0].traces).tolist() == wanted


@pytest.mark.parametrize("columns", [["f", "modulus", "T", "Set"], ["f", "modulus", "T"]])
def test_a_logged_condition_is_each_sweeps_mean(init, columns):
    table = pd.read_csv(SAVED / "logged_condition.csv")
    table[columns].to_csv("sweeps.csv", index=False)
    data = init("sweeps.csv", "-r", "modulus", "--along", "f")
    assert data.input_names == ["T"]
    assert data.x[:, 0] == pytest.approx(table.groupby("Set")["T"].mean().to_numpy(), abs=1e-7)
    assert_curves(data, [own for _, own in table.groupby("Set")], "f", "modulus")
    assert all(repr(name) in init.said for name in columns)


@pytest.mark.parametrize("words", [(), ("--group", "file")])
def test_a_column_of_names_tells_replicates_apart_and_they_are_held_out_together_once(init, words):
    data = init(SAVED / "specimen_column.csv", "-r", "stress", "--along", "strain", *words)
    table = pd.read_csv(SAVED / "specimen_column.csv")
    assert data.input_names == ["temp", "rate"] and data.runs == list(table["file"].unique())
    assert_curves(data, [own for _, own in table.groupby("file", sort=False)], "strain", "stress")
    schemes = find_units(data, study_of(**init.keys)).schemes
    assert list(schemes) == ["row"] and schemes["row"].tolist() == np.repeat(range(6), 2).tolist()


def test_a_counter_of_points_is_no_input(init):
    data = init(SAVED / "point_counter.csv", "-r", "flux", "--along", "pressure")
    table = pd.read_csv(SAVED / "point_counter.csv")
    assert data.input_names == ["flow"] and "Left out 'index'" in init.said
    assert "10 curves of 7 points" in init.said
    assert_curves(data, [own for _, own in table.groupby("run")], "pressure", "flux")


def test_a_column_for_each_curve(init):
    data = init(SAVED / "column_per_curve.csv", "-r", "MR", "--along", "time")
    table = pd.read_csv(SAVED / "column_per_curve.csv")
    assert data.x.tolist() == [[40], [50], [60], [70], [80]]
    assert_curves(data, [table.assign(MR=table[name]) for name in table.columns[1:]], "time", "MR")


def test_curves_side_by_side(init):
    data = init(SAVED / "curves_side_by_side.csv", "-r", "Mass", "--along", "Time")
    table = pd.read_csv(SAVED / "curves_side_by_side.csv", skiprows=2, header=None)
    assert data.x.tolist() == [[50], [60], [70], [80]]
    assert (data.inputs[0].title, data.curves[0].variable.title) == ("Oven (C)", "Mass (g)")
    assert_curves(data, [table.assign(t=table[k], m=table[k + 1]) for k in (0, 3, 6, 9)], "t", "m")


def test_specimens_stacked_under_their_results(init):
    shutil.copy(SAVED / "instron_stacked.csv", "batch.csv")
    table = pd.read_csv("batch.csv", skiprows=11, header=None).apply(pd.to_numeric, errors="coerce")
    table = table.dropna(subset=3).reset_index()
    frames = [own for _, own in table.groupby(table.index // 20)]
    data = init("batch.csv", *ASKED)
    assert_curves(data, frames, 1, 3)
    assert data.runs == list("1234") and data.input_names == ["number"] and "only numbers" in init.said
    assert all(f"Left out {name!r}" in init.said for name in ("Maximum Force", "Rate 1", "Displacement"))
    write("cure.csv", [["Specimen", "Cure"], [2, 90], [1, 60], [4, 180], [3, 120]])
    data = init("cure.csv", "batch.csv", *ASKED)
    assert data.input_names == ["Cure"] and data.x[:, 0].tolist() == [60, 90, 120, 180]


HEAD = ["Time (s)", "Force (N)"]
NAMES = ["kiwi", "fig", "plum", "pear", "lime"]


@pytest.mark.parametrize("form", ["{}", "{}.csv", "raw/{}.csv", r"C:\lab\raw\{}.CSV", "{}.is_tens"])
def test_a_file_for_each_specimen_with_a_table_of_conditions(init, form):
    files = [write(f"raw/{name}.csv", [HEAD, *points(t)]) for name, t in zip(NAMES, TEMPS, strict=True)]
    rows = [[t, form.format(name)] for name, t in zip(NAMES, TEMPS, strict=True)]
    table = write("conditions.csv", [["Temp (°C)", "File"], *rows[::-1]])
    for given in ([*files[:2], table, *files[2:]], [table, "raw/*.csv"], [table])[: 3 - ("is_" in form)]:
        data = init(*given, *ASKED)
        assert_as_made(data)
        assert data.inputs[0].title == "Temp (°C)" and sorted(data.runs) == sorted(NAMES)
        assert sorted(study_of(**init.keys).table_files) == sorted([table, *files])


def stack(title):
    return [row for t in TEMPS for row in [*title(t), HEAD, *points(t), []]]


def columns(head, *between):
    return [head, *between, *np.column_stack([TIME, *map(force, TEMPS)]).tolist()]


def long():
    return [[t, *row] for t in TEMPS for row in points(t)]


def described(names):
    return [["Specimen", "Temp"], *zip(names, TEMPS, strict=True)]


LAYOUTS = {
    "file names": lambda: [write(f"cure_{t}C.csv", [HEAD, *points(t)]) for t in TEMPS],
    "folders": lambda: [write(f"T{t}/data.csv", [HEAD, *points(t)]) for t in TEMPS],
    "titles in files": lambda: [
        write(f"{n}.csv", [[f"Oven at {t} C"], HEAD, *points(t)]) for n, t in zip(NAMES, TEMPS, strict=True)
    ],
    "settings in files": lambda: [
        write(
            f"test{k + 1}.csv", [["Operator:", "Ann"], ["Temp:", t, "°C"], [], HEAD, *points(t)], ";,"[k % 2]
        )
        for k, t in enumerate(TEMPS)
    ],
    "numbered files": lambda: [
        write("list.csv", described(range(1, 6))),
        *(write(f"Specimen_RawData_{k + 1}.csv", [HEAD, *points(t)]) for k, t in enumerate(TEMPS)),
    ],
    "sheet names": lambda: [workbook("all.xlsx", {f"{t} °C": [HEAD, *points(t)] for t in TEMPS})],
    "sheets and conditions": lambda: [
        workbook(
            "all.xlsx",
            {"Notes": [["Ask Ann"]], "Plan": described(NAMES)}
            | {name: [HEAD, *points(t)] for name, t in zip(NAMES, TEMPS, strict=True)},
        )
    ],
    "stacked titles": lambda: [write("all.csv", [["Creep tests"], *stack(lambda t: [[f"Oven at {t} C"]])])],
    "stacked comments": lambda: [write("all.txt", stack(lambda t: [[f"# T = {t} K"]]), "\t")],
    "stacked settings": lambda: [write("all.csv", stack(lambda t: [["Specimen", f"x{t**2}"], ["Temp", t]]))],
    "side by side": lambda: [write("all.csv", beside([[[f"{t} C"], HEAD, *points(t)] for t in TEMPS], 0))],
    "side by side with settings": lambda: [
        workbook("all.xlsx", {"a": beside([[["Temp", t], [], HEAD, *points(t)] for t in TEMPS])})
    ],
    "labelled pairs": lambda: [
        write("all.csv", beside([[[f"Time_{t}", f"Force_{t}"], *points(t)] for t in TEMPS], 0))
    ],
    "a grid of blocks": lambda: [
        write(
            "all.csv",
            [r for ts in (TEMPS[:3], TEMPS[3:]) for r in beside([[[f"T{t}"], HEAD, *points(t)] for t in ts])],
        )
    ],
    "titles under one header": lambda: [
        write("all.csv", [HEAD, *(row for t in TEMPS for row in [[f"T = {t} C", ""], *points(t)])])
    ],
    "pages of a log": lambda: [
        write(
            "all.csv",
            [
                r
                for k, row in enumerate(long())
                for r in [[f"# page {k // 8}"], ["T", *HEAD], row][2 * bool(k % 8) :]
            ],
        )
    ],
    "shuffled, with a counter of points": lambda: [
        write(
            "all.csv",
            [["T", *HEAD, "n"], *([*long()[k], k % 6] for k in np.random.default_rng(0).permutation(30))],
        )
    ],
    "an instrument's results in each file": lambda: [
        write(
            f"S_{k + 1}.csv",
            [
                ["", "Break force", "Rate", "Width"],
                ["", "(N)", "(mm/min)", "(mm)"],
                [k + 1, 7 * t % 50, t, 10 + k % 3 / 50],
                [],
                HEAD,
                *points(t),
            ],
        )
        for k, t in enumerate(TEMPS)
    ],
    "settings on another sheet": lambda: [
        workbook(f"{n}.xlsx", {"Info": [["Operator", "Ann"], ["Speed", t]], "Data": [HEAD, *points(t)]})
        for n, t in zip(NAMES, TEMPS, strict=True)
    ],
    "conditions with a time and a result": lambda: [
        write(
            "list.csv",
            [["File", "T", *HEAD], *([n, t, *points(t)[-1]] for n, t in zip(NAMES, TEMPS, strict=True))],
        ),
        *(write(f"{n}.csv", [HEAD, *points(t)]) for n, t in zip(NAMES, TEMPS, strict=True)),
    ],
    "columns of mere names": lambda: [
        write("all.csv", columns(["Time", *NAMES])),
        write("list.csv", described(NAMES)),
    ],
    "whole headers in the conditions": lambda: [
        write("all.csv", columns(["Time", *(heads := [f"Force_{n}" for n in ("RT", 55, 70, 85, 100)])])),
        write("list.csv", described(heads)),
    ],
    "bare columns": lambda: [write("all.csv", columns(["Time", *(f"{t} °C" for t in TEMPS)]))],
    "labels in brackets": lambda: [write("all.csv", columns(["Time", *(f"Force ({t} C)" for t in TEMPS)]))],
    "labels first": lambda: [write("all.csv", columns(["Time", *(f"{t}C Force [N]" for t in TEMPS)]))],
    "labels under units": lambda: [
        write("all.csv", columns(["Time", *["Force"] * 5], ["s", *"NNNNN"], ["", *(f"{t} C" for t in TEMPS)]))
    ],
    "one name over labels": lambda: [write("all.csv", columns(["Time", "Force", *[""] * 4], ["", *TEMPS]))],
    "named columns": lambda: [
        write("all.csv", columns(["Time", *(f"Force {name}" for name in NAMES)])),
        write("list.csv", described(NAMES)),
    ],
    "a column of names": lambda: [
        write("all.csv", [["Sample", *HEAD], *([f"oven{t}", *row] for t in TEMPS for row in points(t))])
    ],
    "a column of names and conditions": lambda: [
        write(
            "all.csv",
            [["ID", *HEAD], *([n, *r] for n, t in zip(NAMES, TEMPS, strict=True) for r in points(t))],
        ),
        write("list.csv", described(NAMES)),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_curves(init, layout):
    assert_as_made(init(*LAYOUTS[layout](), *ASKED))


@pytest.mark.parametrize("form", ["T{}_{}", "{}C-rep{}", "oven {} specimen {}", "{}K_tensile{}", "{1}_T{0}"])
def test_replicates_in_file_names_are_no_input_and_are_held_out_together(init, form):
    files = [write(f"{form.format(t, k + 1)}.csv", [HEAD, *points(t, k)]) for t in TEMPS for k in range(3)]
    assert_as_made(data := init(*files, *ASKED), repeats=3)
    units = find_units(data, study_of(**init.keys)).schemes["row"]
    assert all(len(set(units[data.x[:, 0] == t])) == 1 for t in TEMPS)


@pytest.mark.parametrize("seed", range(6))
def test_jitter_of_any_resolution_gives_whole_sweeps_and_a_replicate_its_twins_setting(init, seed):
    random, temps = np.random.default_rng(seed), [*TEMPS, 70]
    logged = [(t + random.normal(0, 0.06, len(TIME))).round(1 + seed % 3) for t in temps]
    logged[2][:2] = logged[5][:2] = 69.9, 70.1
    rows = [
        [*row, own] for k, t in enumerate(temps) for row, own in zip(points(t, k), logged[k], strict=True)
    ]
    data = init(write("log.csv", [[*HEAD, "T"], *rows]), *ASKED)
    assert [trace.values.tolist() for trace in data.curves[0].traces] == [
        force(t, k).tolist() for k, t in enumerate(temps)
    ]
    assert data.x[:, 0] == pytest.approx(temps, abs=0.15) and data.x[2, 0] == data.x[5, 0]
    assert data.x[0, 0] == pytest.approx(logged[0].mean())


@pytest.mark.parametrize("station", [lambda k, at: at + 11 * k, lambda k, at: 10 - at if k % 2 else at])
def test_a_logged_conditions_jumps_part_the_curves_of_an_axis_that_never_starts_again(init, station):
    logged = np.random.default_rng(1).normal(np.c_[TEMPS], 0.1, (5, len(TIME))).round(2)
    rows = [
        [logged[k, i], station(k, at), f] for k, t in enumerate(TEMPS) for i, (at, f) in enumerate(points(t))
    ]
    data = init(write("log.csv", [["T", *HEAD], *rows]), *ASKED)
    assert data.x[:, 0] == pytest.approx(logged.mean(axis=1))
    assert [sorted(own.values) for own in data.curves[0].traces] == [force(t).tolist() for t in TEMPS]


def test_a_set_value_is_preferred_to_its_log_and_a_second_signal_is_no_input(init):
    noise = np.random.default_rng(0).normal(0, 0.1, len(TIME)).round(2)
    rows = [
        [t, t + e, 50 * t + 30 * at, at, f]
        for t in TEMPS
        for (at, f), e in zip(points(t), noise, strict=True)
    ]
    data = init(write("log.csv", [["Oven", "Probe", "Stiffness", *HEAD], *rows]), *ASKED)
    assert_as_made(data)
    assert "logged value of 'Oven'" in init.said and "Left out 'Stiffness'" in init.said


def test_a_number_among_the_conditions_can_be_a_response_and_a_curves_peak_is_no_input(init):
    temps = [*TEMPS, 47, 62, 77]
    files = [write(f"s{k}.csv", [HEAD, *points(t)]) for k, t in enumerate(temps)]
    rows = [[f"s{k}", t, round(force(t).max()), t % 9] for k, t in enumerate(temps)]
    data = init(
        *files, write("list.csv", [["file", "T", "Fm", "pores"], *rows]), "-r", "Force", "pores", *ASKED[2:]
    )
    assert data.input_names == ["T"] and data.response("pores").tolist() == [t % 9 for t in temps]


@pytest.mark.parametrize("form", ["{}", "{}-{}"])
def test_a_material_among_the_names_of_samples_is_an_input(init, form):
    rows = [
        [form.format(material, k + 1), t, *row]
        for extra, material in enumerate(["PP", "PE"])
        for k, t in enumerate(TEMPS)
        for row in points(t, 40 * extra)
    ]
    data = init(write("all.csv", [["Sample", "T", *HEAD], *rows]), *ASKED)
    assert sorted(data.level_counts) == [0, 2] and len(np.unique(data.x, axis=0)) == 10


def test_measured_sizes_do_not_set_replicates_apart(init):
    runs = [(f"s{t}{k}", t, k) for t in TEMPS for k in range(2)]
    files = [write(f"{name}.csv", [HEAD, *points(t, k)]) for name, t, k in runs]
    rows = [[name, t, 9.9 + 7 * i % 10 / 50] for i, (name, t, _) in enumerate(runs)]
    assert_as_made(init(*files, write("list.csv", [["File", "T", "Width"], *rows]), *ASKED), repeats=2)


def test_a_setting_above_a_curve_has_its_files_decimal_mark(init):
    for t in TEMPS:
        Path(f"{t}.csv").write_text(
            f"Speed;{t}.000\n\n" + Path(write("body", [HEAD, *points(t)], ";")).read_text()
        )
    data = init(*(f"{t}.csv" for t in TEMPS), *ASKED)
    assert data.input_names == ["Speed"] and data.x[:, 0].tolist() == [1000 * t for t in TEMPS]


def test_a_clock_and_a_flat_second_signal_are_no_logged_conditions(init):
    noise = np.random.default_rng(0).normal(0, 3e-4, 30)
    rows = [
        [3600 * (k // 6 * 2 % 5) + k, *row, round(1 / row[0] + noise[k], 5)] for k, row in enumerate(long())
    ]
    assert_as_made(init(write("log.csv", [["elapsed", "T", *HEAD, "tan d"], *sorted(rows)]), *ASKED))


@pytest.mark.parametrize("layout", ["stacked", "side by side", "files"])
def test_one_title_or_row_of_conditions_holds_for_its_replicates(init, layout):
    blocks = [
        [[f"Oven {t} C" * (not k), ""], [f"rep {k + 1}"], HEAD, *points(t, k)] for t in TEMPS for k in (0, 1)
    ]
    files = [write("all.csv", beside(blocks) if layout == "side by side" else [r for b in blocks for r in b])]
    if layout == "files":
        pairs = zip(NAMES, TEMPS, strict=True)
        files = [write(f"{n}_{k + 1}.csv", [HEAD, *points(t, k)]) for n, t in pairs for k in (0, 1)]
        files.append(write("list.csv", described(NAMES)))
    assert_as_made(init(*files, *ASKED), repeats=2)


def test_curves_side_by_side_at_different_heights_are_refused(init):
    blocks = [[*[[]] * (t == 55), [f"{t} C"], HEAD, *points(t)] for t in TEMPS]
    with pytest.raises(TundishError, match="headers in rows 2 and 3"):
        init(write("all.csv", beside(blocks)), *ASKED)


def test_of_two_columns_that_could_name_the_files_the_order_of_tests_is_not_taken(init):
    files = [write(f"{k + 1}.csv", [HEAD, *points(t)]) for k, t in enumerate(TEMPS)]
    rows = [*zip([3, 1, 2, 5, 4], range(1, 6), TEMPS, strict=True)]
    assert_as_made(init(*files, write("list.csv", [["Order", "Specimen", "T"], *rows]), *ASKED))
    with pytest.raises(TundishError, match="either 'Order' or 'No' could name the curves"):
        init(*files, write("list.csv", [["Order", "No", "T"], *rows]), *ASKED)


@pytest.mark.parametrize("layout", list(LAYOUTS)[::4])
def test_a_plain_long_table_can_say_all_that_a_layout_does(init, layout):
    data = init(*LAYOUTS[layout](), *ASKED)
    runs = zip(data.runs, data.x[:, 0], data.curves[0].traces, strict=True)
    rows = [[run, x, *point] for run, x, trace in runs for point in zip(*trace, strict=True)]
    table = write("plain.csv", [["run", *data.input_names, *HEAD], *rows])
    again = build_dataset(study_of(table=table, inputs=data.input_names, responses=["Force"], along="Time"))
    assert_as_made(again)
    assert again.runs == data.runs and again.x.tolist() == data.x.tolist()


def test_a_first_block_with_a_misspelt_header_is_not_passed_over(init):
    rows = [
        row for t in TEMPS for row in [[f"Oven at {t} C", ""], ["Disp", *HEAD], *([1, *p] for p in points(t))]
    ]
    rows[1] = ["Disp", "Tme (s)", "Force (N)"]
    with pytest.raises(TundishError, match="row 2: this header lacks the 'Time"):
        init(write("all.csv", rows), *ASKED)


def test_a_later_block_of_another_quantity_is_not_read_under_the_first_header(init):
    heads = {t: ["Time", "Strain" if t == 70 else "Force"] for t in TEMPS}
    rows = [row for t in TEMPS for row in [[f"Oven at {t} C", ""], heads[t], *points(t)]]
    with pytest.raises(TundishError, match="row 18: this header is not that of row 10"):
        init(write("all.csv", rows), *ASKED)


def changed(name, rows):
    files = [write(f"{n}.csv", [HEAD, *points(t)]) for n, t in zip(NAMES, TEMPS, strict=True)]
    return sorted({*files, write("list.csv", described(NAMES)), write(name, rows)})


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        (
            "fig.csv",
            [["Time (s)", "Force (kN)"], *points(55)],
            "Force is in kN in fig.csv.* in N in kiwi.csv",
        ),
        ("fig.csv", [["Time (s)", "Load (N)"], *points(55)], "fig.csv has neither the columns"),
        ("fig.csv", [HEAD, *points(55), [11, "broke"], [12, 3]], "fig.csv, row 8, column 'Force'"),
        ("list.csv", described(NAMES)[:-1], "no row names 'lime'"),
        ("list.csv", [*described(NAMES), ["fig", 56]], "rows 3 and 7 each name 'fig'"),
        ("list.csv", [*described(NAMES)[:-1], ["lime", "1O0"]], "list.csv, row 6, column 'Temp'"),
    ],
)
def test_a_fault_is_named_in_its_own_file(init, name, rows, cause):
    with pytest.raises(TundishError, match=cause):
        init(*changed(name, rows), *ASKED)


def test_a_row_of_conditions_without_a_curve_is_mentioned(init):
    assert_as_made(init(*changed("list.csv", [*described(NAMES), ["date", 115]]), *ASKED))
    assert "no curve was found for row 7" in init.said


def test_one_table_on_two_sheets_is_not_taken_for_replicates(init):
    sheets = {
        name: [["T", *HEAD], *([t, *row] for t in TEMPS for row in points(t, k))]
        for k, name in enumerate(["Sheet1", "Sheet2"])
    }
    with pytest.raises(TundishError, match="'Sheet1' and 'Sheet2' have the same runs"):
        init(workbook("all.xlsx", sheets), *ASKED)
    assert_as_made(init("all.xlsx", *ASKED, "--sheet", "Sheet1"))
    assert_as_made(init("all.xlsx", *ASKED, "--names", "{}"), repeats=2)


def test_an_input_that_moves_through_a_named_curve_is_refused(init):
    rows = [[f"s{t}", t + 9 * at, at, f] for t in TEMPS for at, f in points(t)]
    with pytest.raises(TundishError, match="column 'T': it moves between 40 and 130"):
        init(write("log.csv", [["Specimen", "T", *HEAD], *rows]), *ASKED, "--input", "T")


@pytest.mark.parametrize(
    ("row", "cell", "cause"), [(6, "", "row 8.*cell is empty"), (8, 56, "row 10: Force has no")]
)
def test_one_odd_cell_of_a_setting_is_neither_jitter_nor_the_run_above(init, row, cell, cause):
    rows = long()
    rows[row][0] = cell
    table = write("log.csv", [["T", *HEAD], *rows])
    with pytest.raises(TundishError, match=cause):
        build_dataset(study_of(table=table, inputs=["T"], responses=["Force"], along="Time"))


@pytest.mark.slow
def test_a_change_to_a_specimens_file_or_a_new_file_reruns_the_study(init, tmp_path):
    for t in TEMPS:
        write(f"raw/T{t}.csv", [HEAD, *points(t)])
    init("raw/*.csv", *ASKED)
    for temp, repeat in ((40, 0), (70, 8), (115, 0)):
        write(f"raw/T{temp}.csv", [HEAD, *points(temp, repeat)])
        run_tundish(tmp_path, "run", "results/Force/dataset.csv")
        data = Dataset.load("results/Force/work/dataset.npz")
        assert (
            data.curves[0].traces[data.runs.index(f"T{temp}")].values.tolist() == force(temp, repeat).tolist()
        )


def test_a_long_stack_is_cut_at_every_header(init):
    at = np.arange(1111.0)
    rows = [row for t in TEMPS for row in [[f"Oven at {t} C"], HEAD, *np.c_[at, at * t].tolist()]]
    data = init(write("all.csv", rows), *ASKED)
    assert [trace.values.tolist() for trace in data.curves[0].traces] == [(at * t).tolist() for t in TEMPS]


@pytest.mark.parametrize(
    ("names", "values"),
    [
        (["T-20", "T0", "T20"], [["-20", "0", "20"]]),
        (["T-20", "T-40", "T-60"], [["20", "40", "60"]]),
        (["at -20 C", "at -40 C"], [["-20", "-40"]]),
        (["c850_0p1a", "c950_10b"], [["850", "950"], ["0.1", "10"], ["a", "b"]]),
        (["r1e-3", "r0,5"], [["1e-3", "0.5"]]),
        (["mild steel 50", "brass 60"], [["mild steel", "brass"], ["50", "60"]]),
        (["316L_50", "Ti_60"], [["316L", "Ti"], ["50", "60"]]),
        (["sr001", "sr01", "sr1"], []),
        (["hold 30 s", "hold 2 min"], []),
        (["20240105_T50", "20240106_T60"], [["50", "60"]]),
    ],
)
def test_what_names_are_taken_to_hold(names, values):
    assert list(values_in(pattern_of([names], []).text, names, "").values()) == values


def test_columns_at_several_conditions_are_no_repeated_readings(init):
    with pytest.raises(TundishError, match="If they hold curves, say what those run along"):
        init(SAVED / "column_per_curve.csv", "-r", "MR")


def saved_as(names):
    return [write(f"{name}.csv", [HEAD, *points(t)]) for name, t in zip(names, TEMPS, strict=True)]


def listed_as(cells, column="Specimen"):
    rows = [*zip([3, 1, 2, 5, 4], map(cells.format, range(1, 6)), TEMPS, strict=True)]
    return write("list.csv", [["No.", column, "T"], *sorted(rows)])


@pytest.mark.parametrize(
    ("files", "cells", "column"),
    [("S0{}", "S{}", "ID"), ("Specimen_{}", "#{}", "Specimen"), ("Test 1.{}", "1.{}", "Sample")],
)
def test_curves_are_joined_by_their_names_and_not_by_a_counter(init, files, cells, column):
    assert_as_made(init(*saved_as(map(files.format, range(1, 6))), listed_as(cells, column), *ASKED))
    assert f"under {column!r}: {files.format(1)} is {cells.format(1)} in row 4" in init.said


@pytest.mark.parametrize("column", ["Specimen", "Bezeichnung"])
def test_a_counter_is_not_taken_where_names_of_another_form_disagree(init, column):
    with pytest.raises(TundishError, match=f"either 'No.' or '{column}'"):
        init(*saved_as(f"S{k}" for k in range(1, 6)), listed_as("Bar {}", column), *ASKED)


def test_words_that_recur_are_no_rival_to_a_counter(init):
    rows = zip(range(1, 6), ["M2", "M1", "M2", "M3", "M4"], TEMPS, strict=True)
    files = [*saved_as(f"S{k}" for k in range(1, 6)), write("list.csv", [["No", "Mould", "T"], *rows])]
    assert_as_made(init(*files, *ASKED, "--ignore", "Mould"))


def test_a_word_that_marks_one_point_names_no_branch(init):
    rows = [[t, "run" if at else "start", at, y] for t in TEMPS for at, y in points(t)]
    assert_as_made(init(write("all.csv", [["T", "event", "Time", "Force"], *rows]), *ASKED))


def test_a_misspelt_name_does_not_hand_the_join_to_a_counter(init):
    with pytest.raises(TundishError, match=r"either 'No\.' or 'Specimen'"):
        init(*saved_as(["S1", "S2", "S3", "S4", "Z5"]), listed_as("S{}"), *ASKED)


@pytest.mark.parametrize(
    ("ends", "cause"),
    [
        (["500Hz", "1kHz"], "differ in"),
        (["05mm", "1mm"], "differ in"),
        (["30s", "1h"], "30s"),
        (["sr01", "sr1"], "in doubt"),
        (["0_5mm", "1_5mm"], "one number or two"),
    ],
)
def test_a_quantity_in_the_names_is_never_dropped(init, ends, cause):
    files = [write(f"{t}C_{end}.csv", [HEAD, *points(t, k)]) for t in TEMPS for k, end in enumerate(ends)]
    with pytest.raises(TundishError, match=cause):
        init(*files, *ASKED)
    assert_as_made(init(*files, *ASKED, "--names", "{T}C_{}"), repeats=2)
    assert ("Check the names" in init.said) == (cause == "differ in")


@pytest.mark.parametrize("ends", [["", " (2)"], ["_1A", "_1B"]])
def test_replicates_may_be_named_as_copies_or_by_letters(init, ends):
    files = [write(f"{t}C{end}.csv", [HEAD, *points(t, k)]) for t in TEMPS for k, end in enumerate(ends)]
    assert_as_made(init(*files, *ASKED), repeats=2)


def test_a_hyphen_that_may_be_a_minus_is_mentioned(init):
    files = saved_as(f"T-{t}" for t in TEMPS)
    assert_as_made(init(*files, *ASKED))
    assert "it is 40, 55, 70, 85 and 100" in init.said and '--names "T{T}"' in init.said
    assert sorted(-init(*files, *ASKED, "--names", "T{T}").x[:, 0]) == TEMPS


def test_grades_in_names_may_be_numbers_or_not(init):
    data = init(*saved_as(["304-1", "304-2", "304-3", "316L-1", "316L-2"]), *ASKED)
    assert [sorted(own.levels) for own in data.inputs] == [["304", "316L"]]


def test_a_unit_does_not_name_the_next_number():
    assert pattern_of([["850 °C 0.1 /s", "950 °C 10 /s"]], []).text == "{condition} °C {condition 2} /s"


def test_a_summary_under_each_block_is_left_out(init):
    rows = [
        row for t in TEMPS for row in [[f"Oven at {t} C"], HEAD, *points(t), ["Mean", force(t).mean()], []]
    ]
    assert_as_made(init(write("all.csv", rows), *ASKED))
    assert "row 9 (Mean)" in init.said


def test_a_value_at_a_station_is_no_input(init):
    rows = [["File", "T", "Force at 2.5"], *([f"S{t}", t, force(t)[2]] for t in TEMPS)]
    assert_as_made(init(*saved_as(f"S{t}" for t in TEMPS), write("list.csv", rows), *ASKED))
    assert "it is the value at 2.5 of Force" in init.said


def test_a_count_of_the_readings_at_each_station_is_no_input(init):
    rows = [[f"H{t}", t, k, at, y] for t in TEMPS for at, y in points(t) for k in (1, 2, 3)]
    assert_as_made(init(write("all.csv", [["Sample", "T", "Indent", "Time", "Force"], *rows]), *ASKED))


def test_a_count_of_repeats_is_not_spoken_of_as_a_run_column(init):
    rows = [[t, k + 1, *point] for t in TEMPS for k in (0, 1) for point in points(t, k)]
    assert_as_made(init(write("all.csv", [["T", "Rep", "Time", "Force"], *rows]), *ASKED), repeats=2)
    assert "`run`" not in init.said


def test_words_that_name_the_branches_of_a_loop_are_an_input(init):
    branches = {"up": 1, "down": -1}
    rows = [[t, way, *p] for t in TEMPS for way, step in branches.items() for p in points(t, step)[::step]]
    init(write("all.csv", [["T", "way", "x", "Force"], *rows]), "-r", "Force", "--along", "x")
    assert init.keys["inputs"] == ["T", "way"]
