"""Tables of curves as people save them, and the numbers that are read off a curve."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from functions import plain_study
from tundish.config.studies import load_config
from tundish.data.features import Feature, features_in
from tundish.data.ingest.build import build_dataset
from tundish.data.ingest.curves import refuse_odd_values
from tundish.data.traces import Trace, trace_of
from tundish.errors import TundishError
from workflows import run_tundish

K = np.array([1.5, 2.25, 3.5, 4.75, 5.5, 6.25, 7.5, 8.75, 9.5])
TIME = np.array([0, 2.5, 10, 20, 40])
VALUES = (20 + 100 * -np.expm1(-np.outer(K, TIME) / 80)).round(3)


def long_form():
    return pd.DataFrame({"k": K.repeat(len(TIME)), "time": np.tile(TIME, len(K)), "T": VALUES.ravel()})


def wide_form(header):
    return pd.DataFrame(
        {"k": K} | {header.format(at): column for at, column in zip(TIME, VALUES.T, strict=True)}
    )


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(table, name="runs.csv", text={}, **keys):  # noqa: B006
        if isinstance(table, pd.DataFrame):
            table.to_csv(name, index=False, **text)
        study = {"table": name, "inputs": ["k"], "responses": ["T"], "along": "time", **keys}
        return build_dataset(load_config({"studies": {"s": study}}).studies["s"])

    return read


def assert_as_given(data):
    order = np.argsort(data.x[:, 0])
    assert data.x[order, 0].tolist() == K.tolist()
    assert np.array(data.curves[0].traces)[order].tolist() == [
        [TIME.tolist(), row] for row in VALUES.tolist()
    ]


@pytest.mark.parametrize(
    "changed",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.sort_values(["time", "k"]),
        lambda table: table[::-1],
        lambda table: table.assign(k=table["k"].where(table["time"] == 0)),
        lambda table: table.assign(run=np.arange(len(table))),
        lambda table: table.assign(run=np.repeat(list("abcdefghi"), 5)),
        lambda table: table.rename(columns={"time": "Time [s]", "T": "T (°C)"}),
        lambda table: pd.concat([table, table[table["time"] == 10]]).sort_values(["k", "time"]),
    ],
)
def test_a_long_table_gives_the_same_curves_however_it_is_laid_out(read, changed):
    assert_as_given(read(changed(long_form())))


@pytest.mark.parametrize(
    "header",
    [
        "T_{:g}",
        "T{:g}",
        "T-{:g}",
        "T({:g} s)",
        "T ({:g} s)",
        "T@{:g}s [°C]",
        "T at time={:g}",
        "{:g}",
        "t={:g}",
        "{:g} s",
    ],
)
def test_a_column_for_each_station(read, header):
    data = read(wide_form(header))
    assert_as_given(data)
    assert (data.curves[0].along.unit, data.curves[0].variable.unit) == (
        "s" * ("s" in header),
        "°C" * ("°" in header),
    )


def test_decimal_commas_and_a_heading_over_the_stations(read):
    german = {"sep": ";", "decimal": ","}
    assert_as_given(read(long_form(), text=german))
    assert_as_given(read(wide_form("T_{:g}").rename(columns={"T_2.5": "T_2,5"}), text=german))
    book = openpyxl.Workbook()
    for row in (["k", "T"], [None, *TIME], *np.column_stack([K, VALUES]).tolist()):
        book.active.append(row)
    book.active.merge_cells("B1:F1")
    book.save("runs.xlsx")
    assert_as_given(read(None, "runs.xlsx"))
    pd.read_excel("runs.xlsx", header=None).to_csv("runs.csv", header=False, index=False)
    assert_as_given(read(None))


def test_no_run_is_continued_past_its_end(read):
    table = wide_form("T_{:g}")
    table.loc[0, ["T_20", "T_40"]] = np.nan
    data = read(table)
    assert data.curves[0].traces[0].at.tolist() == [0, 2.5, 10]
    with pytest.raises(TundishError, match=r"row 2: the curve ends too soon to tell T\(15\)"):
        read(table, responses=["T", "T(15)"])
    assert len(read(table, responses=["T", "T(15)"], missing="drop").runs) == 8


def test_a_response_that_no_run_changes_is_one_number(read):
    table = long_form()
    for mass in (2 * table["k"], (2 * table["k"]).where(table["time"] == 0)):
        data = read(table.assign(mass=mass), responses=["T", "mass", "max(T)"], inputs=["k", "time"])
        assert (
            data.response_names == ["mass", "max(T)"]
            and data.y.tolist() == np.c_[2 * K, VALUES[:, -1]].tolist()
        )


def test_repeated_runs_are_separate_curves(read):
    table = long_form()
    data = read(pd.concat([table, table[:5].assign(T=lambda rows: rows["T"] + 1)]))
    assert data.x[:2, 0].tolist() == [1.5, 1.5]
    assert data.curves[0].traces[1].values == pytest.approx(VALUES[0] + 1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (long_form().assign(k=np.linspace(1, 2, 45)), "hardly two rows have the same inputs"),
        (
            long_form().rename(columns={"time": "tme"}),
            "neither the columns 'time' and 'T'|Did you mean 'tme'",
        ),
        (long_form().replace({VALUES[3, 2]: -999}), "-999 at time = 10 looks like the code"),
        (long_form().replace({VALUES[3, 2]: 64775}), "orders of magnitude"),
        (long_form().assign(time=lambda rows: rows["time"].mask(rows.index == 7)), "row 9.*no time"),
        (pd.concat([long_form()[:5].assign(time=TIME + 1), long_form()]), "row 7: time starts again"),
        (wide_form("T_{:g} s").rename(columns={"T_40 s": "T_1 min"}), "are in min and s"),
        (wide_form("T_{:g}").rename(columns={"T_40": "T_20.0"}), "2 columns for time = 20"),
        (long_form().assign(T=np.tile(VALUES[0], 9)), "the same curve in every run"),
        (long_form()[:15], "3 complete runs"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(read, table, cause):
    with pytest.raises(TundishError, match=cause):
        read(table)


@pytest.mark.parametrize("table", [long_form().assign(flux=VALUES.ravel() / 7), wide_form("T_{:g}")])
def test_init_writes_a_config_for_curves(tmp_path, table):
    table.to_csv(tmp_path / "runs.csv", index=False)
    said = run_tundish(tmp_path, "init", "runs.csv", "--response", "T", "--along", "time").stdout
    assert "9 runs; inputs k; responses T" in said and "along: time" in (tmp_path / "config.yaml").read_text()


def test_a_jump_keeps_both_of_its_values():
    trace = trace_of(np.array([0, 1, 1, 1, 2, 2.0]), np.array([0, 5, 7, 9, 3, 3.0]))
    assert trace.values.tolist() == [0, 5, 9, 3] and np.interp([0.5, 1], *trace) == pytest.approx([2.5, 9])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("max(T)", 10),
        ("min( `T` )", 0),
        ("last(T)", 4),
        ("mean(T)", 6.5),
        ("argmax(T)", 1),
        ("T(2.5)", 7),
        ("T(5)", np.nan),
        ("when(T >= 2.5)", 0.25),
        ("when(T <= 3)", 0),
        ("when(T > 1.1e1)", 4),
    ],
)
def test_features(text, value):
    ((part, feature),) = features_in(f"2 * {text} + max(TT, 1)", ["T"])
    assert part == text
    assert feature.of(Trace(np.array([0, 1, 4.0]), np.array([0, 10, 4.0])), 4) == pytest.approx(
        value, nan_ok=True
    )


def test_a_run_that_stops_early_does_not_say_when_it_would_have_reached_a_value():
    assert np.isnan(Feature("T", ">", 11).of(Trace(np.array([0, 1.0]), np.array([0, 10.0])), 4))


def test_a_curve_may_start_at_zero_but_for_noise():
    at, study = np.arange(30.0), plain_study(1)
    values = np.linspace(1, 3, 30)
    refuse_odd_values(study, "runs.csv", "row", [2], "y", [Trace(at, np.where(at == 0, 1e-4, values))])
    with pytest.raises(TundishError, match="orders of magnitude"):
        refuse_odd_values(study, "runs.csv", "row", [2], "y", [Trace(at, np.where(at == 9, 1e-4, values))])
