"""`init` on worksheets as people keep them."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydoe import get_orthogonal_array
from scipy.stats import f_oneway, qmc

from designs_of_experiments import DESIGNS
from experiments import L9, WORKSHEETS, analysis_of, grid, initialised, study_of
from tundish.cli.main import main
from tundish.data.ingest.build import build_dataset
from tundish.errors import TundishError

WELD, CURE, WEB = ["Current", "Voltage", "Speed"], ["Cure", "Dwell"], ["web", "height"]


def dataset(**keys):
    return build_dataset(study_of(**keys))


@pytest.fixture
def init(tmp_path):
    def run(frame, *words):
        pd.DataFrame(frame).to_csv(tmp_path / "runs.csv", index=False)
        return initialised(tmp_path, tmp_path / "runs.csv", *words)

    return run


@pytest.mark.parametrize(
    ("file", "asked", "inputs", "rows"),
    [
        ("rotatable_ccd.csv", "Peel", CURE, 13),
        ("blocked_ccd.csv", "Peel", CURE, 13),
        ("minitab_worksheet.csv", "Peel", CURE, 13),
        ("coded_and_actual.csv", "Peel", CURE, 13),
        ("reordered_serial.csv", "Peel", CURE, 13),
        ("design_expert_paste.txt", "Peel", ["A:Cure", "B:Dwell"], 13),
        ("mixture.csv", "Modulus", ["Resin", "Filler", "Fibre"], 12),
        ("two_meshes.csv", "T", ["k", "film", "mesh"], 29),
        ("sn_column.csv", "Depth", WELD, 9),
        ("replicate_columns.csv", "Depth", WELD, 27),
        ("replicate_columns.csv", "Mean depth", WELD, 27),
        ("replicate_columns.csv", "Depth2", WELD, 27),
        ("serial_number.csv", "Depth", WELD, 27),
        ("five_level_text.csv", "Strength", ["Pattern", "Infill"], 9),
        ("ordered_factor.csv", "Hardness", ["Passes", "Feed"], 10),
        ("stats_rows.csv", "Depth", WELD, 9),
        ("commented_row.csv", "drop", ["gap", "speed"], 8),
        ("average_row.csv", "Depth", WELD, 9),
        ("level_means_below.csv", "Depth", WELD, 9),
        ("table_below.xlsx", "Depth", WELD, 9),
        ("failure_code.dat", "drop", ["gap", "speed"], 9),
        ("merged_header.xlsx", "Depth", WELD, 27),
        ("merged_header_single.xlsx", "Depth", WELD, 9),
        ("side_table.xlsx", "Depth", ["Current", "Voltage", "Gas"], 9),
        ("merged_cells_down.xlsx", "Depth", WELD, 9),
        ("workbench.csv", "Peak stress", WEB, 9),
        ("workbench_log.csv", "Mass", WEB, 9),
        ("comment_between_rows.csv", "P3", WEB, 9),
        ("comsol.csv", "Temperature", ["gap", "V0"], 9),
        ("comsol.txt", "Peak temperature", ["gap", "V0"], 9),
        ("row_names.csv", "Depth", WELD, 9),
    ],
)
def test_worksheets(tmp_path, capsys, file, asked, inputs, rows):
    keys = initialised(tmp_path, WORKSHEETS / file, asked)
    assert keys["inputs"] == inputs and dataset(**keys).y.shape == (rows, 1) and "design" not in keys
    said = capsys.readouterr().out
    assert all(f"Input {name!r}: " in said for name in inputs)


def test_readings_keep_their_runs_settings_and_unit(tmp_path):
    data = dataset(**initialised(tmp_path, WORKSHEETS / "merged_header.xlsx", "R1", "R2", "R3"))
    assert data.responses[0].title == "Depth (mm)"
    assert data.frame().iloc[7].tolist() == ["3_2", 90, 24, 5, 1.8, "2"]


@pytest.mark.parametrize(("encoding", "first"), [("gbk", "电流"), ("cp1251", "Ток"), ("shift_jis", "電流")])
def test_other_encodings_take_a_key_which_the_message_names(tmp_path, encoding, first):
    table = WORKSHEETS / f"{encoding}.csv"
    keys = initialised(tmp_path, table, "Depth", "--encoding", encoding)
    assert dataset(**keys).input_names[0] == first and len(keys["inputs"]) == 3
    with pytest.raises(TundishError, match="`encoding`"):
        dataset(**keys | {"encoding": None})


def test_failure_codes_are_named_until_they_are_declared():
    keys = {"table": str(WORKSHEETS / "failure_code.dat"), "inputs": ["gap", "speed"], "responses": ["drop"]}
    with pytest.raises(TundishError, match=r"rows 4, 9 and 12, column 'drop'.*`failure_codes: \[-1\]`"):
        dataset(**keys)
    assert dataset(**keys, failure_codes=[-1]).y.min() == 3
    assert dataset(**keys, confirmed={"drop": [-1]}).y.min() == -1


@pytest.mark.parametrize(
    ("file", "extra", "response"),
    [
        ("sn_column.csv", "S/N ratio", {}),
        ("replicate_columns.csv", "SNRA1", {"Depth": ["Depth1", "Depth2", "Depth3"]}),
        ("replicate_columns.csv", "Mean depth", {"Depth": ["Depth1", "Depth2", "Depth3"]}),
    ],
)
def test_run_stops_on_the_response_in_another_form(file, extra, response):
    keys = {
        "table": str(WORKSHEETS / file),
        "inputs": [*WELD, extra],
        "responses": ["Depth"],
        "replicates": response,
    }
    with pytest.raises(TundishError, match=f"'{extra}': this input is the response 'Depth' in another form"):
        dataset(**keys)
    assert extra in dataset(**keys, confirmed={extra: "input"}).input_names


@pytest.mark.parametrize("form", [np.log10, np.reciprocal, lambda y: 1.8 * y + 32, lambda y: 1 / (1 + y / 9)])
def test_a_form_is_found_under_any_name_in_scattered_rows(init, tmp_path, form):
    a, b, c = np.random.default_rng(0).uniform(1, 2, (3, 30))
    y = a**2 * b + c
    assert init({"q": form(y), "a": a, "b": b, "c": c, "y": y}, "y")["inputs"] == ["a", "b", "c"]
    with pytest.raises(TundishError, match="another form"):
        dataset(table=str(tmp_path / "runs.csv"), inputs=list("abcq"), responses=["y"])


def test_tiny_numbers_and_a_greek_name_are_no_sign_of_a_result(init):
    eta, gap, k = np.random.default_rng(0).uniform(1, 2, (3, 30))
    frame = {"eta": eta, "gap": 1e-6 * gap, "wear rate": 1e-9 * k, "wear": 1e-7 * (eta + gap + k)}
    assert init(frame, "wear")["inputs"] == ["eta", "gap", "wear rate"]


def test_a_response_may_follow_one_true_input_exactly(init):
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 30))
    assert init({"a": a, "b": b, "y": 7.85 * a}, "y")["inputs"] == ["a", "b"]


ARRAYS = {
    name: np.asarray(get_orthogonal_array(name), float)[:, :k]
    for name, k in [
        ("L8(2^7)", 4),
        ("L12(2^11)", 7),
        ("L16(4^5)", 3),
        ("L18(2^1 3^7)", 6),
        ("L25(5^6)", 4),
        ("L27(3^13)", 5),
    ]
}


@pytest.mark.parametrize("lost", [0, 1])
@pytest.mark.parametrize("design", [*ARRAYS, *DESIGNS])
def test_factors_are_found_among_columns_with_telling_values_and_no_telling_names(init, design, lost):
    coded = ARRAYS[design] if design in ARRAYS else DESIGNS[design][0]
    coded, random = coded[lost * (len(coded) > 9) :], np.random.default_rng(0)
    rows, count = coded.shape
    factors = {f"f{'abcdefg'[k]}": (40 + 7 * k + 5 * coded[:, k]).round(2) for k in range(count)}
    y, other = (
        (30 + coded @ random.uniform(1, 2, count) + random.normal(0, 0.2, rows)).round(2) for _ in "yo"
    )
    junk = {"zeile": np.arange(rows) + 1, "folge": random.permutation(rows) + 1, "u": coded[:, 0]}
    junk |= {"v": other, "w": (20 * np.log10(y)).round(3), "q": (y / factors["fb"]).round(4)}
    columns = factors | junk | {"y": y}
    frame = pd.DataFrame({name: columns[name] for name in random.permutation(list(columns))})
    assert sorted(init(frame, "y")["inputs"]) == list(factors)


@pytest.mark.parametrize("seed", range(8))
def test_true_inputs_of_tables_that_are_no_design_are_all_kept(init, seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([16, 24, 48]))
    switches = np.tile(grid(2, 2), (rows // 4, 1))
    conditions = np.repeat(random.uniform(1, 9, (4, 3)).round(1), rows // 4, axis=0)
    for x in (
        np.hstack([switches * 3 + 2, qmc.LatinHypercube(2, rng=random).random(rows)]),
        random.choice([2.0, 3.5, 7], (rows, 5)),
        np.column_stack([conditions, np.tile(np.arange(rows // 4) * 5.0, 4)]),
        np.vstack([np.full((1, 4), 5.0), *(5 + step * np.eye(4) for step in (-2, -1, 3))]),
    ):
        frame = pd.DataFrame(x, columns=list("pqrsu"[: x.shape[1]]))
        y = (x / x.std(axis=0)).sum(axis=1) + random.normal(0, 0.05, len(x))
        assert init(frame.assign(y=y), "y")["inputs"] == list(frame)


def test_a_solvers_other_results_are_no_inputs(init):
    t, h, load = qmc.LatinHypercube(3, rng=0).random(30).T + 1
    frame = {
        "t": t,
        "h": h,
        "load": load,
        "mass": 7.8 * t * h,
        "stress": load / t / h**2,
        "tip": load / t / h**3,
    }
    assert init(frame, "stress")["inputs"] == ["t", "h", "load"]


def test_gaps_in_the_results_do_not_hide_the_design(init):
    y, wear = np.random.default_rng(0).uniform(2, 3, (2, 18))
    y[:3], wear[4:10] = np.nan, np.nan
    frame = pd.DataFrame(10 * ARRAYS["L18(2^1 3^7)"][:, 1:4] + 90, columns=WELD).assign(wear=wear, y=y)
    assert init(frame, "y")["inputs"] == WELD


def test_a_mistyped_level_is_named_and_its_factor_kept(init, capsys):
    frame = pd.DataFrame(10 * L9[:, :3] + 90, columns=WELD).assign(
        y=np.random.default_rng(0).uniform(2, 3, 9)
    )
    frame.loc[4, "Speed"] = 101
    assert init(frame, "y")["inputs"] == WELD and "balanced but for row 6" in capsys.readouterr().out


def test_numbered_columns_of_different_places_are_no_readings(init):
    level = 300 + L9[:, :2] @ [20, 7]
    frame = {"p": L9[:, 0] * 4 + 3, "q": L9[:, 1] * 2 + 5, "T1": level, "T2": 0.8 * level + L9[:, 2]}
    keys = init(frame, "T1", "T2")
    assert keys["responses"] == ["T1", "T2"] and "replicates" not in keys


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("Ra", ["Ra", "Ra.1", "Ra.2"]),
        ("Ra", ["Ra (1)", "Ra (2)", "Ra (3)"]),
        ("Ra", ["Ra_a", "Ra_b", "Ra_c"]),
        ("Ra", ["Ra N1", "Ra N2", "Ra N3"]),
        ("Messung", ["1. Messung", "2. Messung", "3. Messung"]),
    ],
)
def test_names_of_readings(init, asked, names):
    readings = 2 + L9[:, :1] + np.random.default_rng(0).normal(0, 0.05, (9, 3))
    frame = pd.DataFrame(np.hstack([10 * L9[:, :3] + 90, readings]), columns=WELD + names)
    keys = init(frame.assign(Total=readings.sum(axis=1)), asked)
    assert keys["inputs"] == WELD and keys["replicates"] == {asked: names}
    assert init(frame, names[0], "--ignore", names[2])["replicates"] == {asked: names[:2]}


def test_one_factor_with_readings_has_a_one_way_anova(init):
    readings = np.random.default_rng(0).normal(15, 2, (5, 4)).round(1)
    frame = (
        pd.DataFrame(readings).add_prefix("Obs ").assign(cotton=range(15, 40, 5), Total=readings.sum(axis=1))
    )
    assert analysis_of(init(frame, "Obs")).anova["f"][0] == pytest.approx(f_oneway(*readings).statistic)


def test_a_grade_that_averages_other_columns_has_no_readings(init):
    first, second = 0.5 + L9[:, 0] / 5 + np.random.default_rng(0).normal(0, 0.02, (2, 9))
    frame = pd.DataFrame(10 * L9[:, :3] + 90, columns=WELD).assign(
        p=first, q=second, GRG=(first + second) / 2
    )
    assert "replicates" not in init(frame, "GRG")


def test_an_arrays_spare_columns_and_a_counter_of_specimens_are_no_factors(init):
    array = np.tile(np.asarray(get_orthogonal_array("L8(2^7)"))[:, :5] + 1, (2, 1))
    frame = pd.DataFrame(array, columns=["A", "B", "AxB", "C", "空列"]).assign(Specimen=np.repeat([1, 2], 8))
    assert init(frame.assign(y=np.random.default_rng(0).uniform(2, 3, 16)), "y")["inputs"] == list("ABC")


def test_sliding_levels_are_a_factor(init):
    x = grid(3, 3, 2)
    frame = {"steel": np.array(list("pqr"))[x[:, 0].astype(int)], "speed": 100 * 2 ** x[:, 0] + 15 * x[:, 1]}
    frame |= {
        "feed": x[:, 2] / 10 + 0.1,
        "y": 2 + x @ [1, 0.1, 0.5] + np.random.default_rng(0).normal(0, 0.1, 18),
    }
    assert init(frame, "y")["inputs"] == ["steel", "speed", "feed"]


@pytest.mark.parametrize(
    ("design", "rows", "added"),
    [
        ("Box-Behnken, 3 factors", lambda z: np.vstack([z, [0.3, -0.6, 0.8]]), ["16"]),
        ("3^2", lambda z: np.vstack([z, [2, -1], [2, 0]]) * [2 / 3, 1] - [1 / 3, 0], []),
        ("3^2", lambda z: np.vstack([z, *[[0.5, 1]] * 3]), ["10", "11", "12"]),
        ("rotatable composite, 3 factors", lambda z: np.delete(z, [2, 9], axis=0), []),
    ],
)
def test_a_confirmation_run_or_lost_runs_do_not_hide_the_design(init, design, rows, added):
    z, random = rows(DESIGNS[design][0]), np.random.default_rng(0)
    frame = pd.DataFrame(50 + 10 * z, columns=WELD[: z.shape[1]])
    keys = init(
        frame.assign(size=random.uniform(2, 3, len(z)), y=9 + z.sum(axis=1) + random.random(len(z))), "y"
    )
    experiment = analysis_of(keys).experiment
    assert keys["inputs"] == list(frame) and experiment.added == added
    assert {axis.coded_by for axis in experiment.axes} == {(40, 60)}


def test_a_response_without_readings_counts_once(init):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(10 * L9[:, :3] + 90, columns=WELD).assign(rate=random.uniform(2, 3, 9))
    for k in "123":
        frame[f"Ra trial {k}"] = 2 + L9[:, 0] + random.normal(0, 0.1, 9)
    keys = init(frame, "rate", "Ra", "--goal", "larger", "smaller")
    assert keys["signal_to_noise"] == {"rate": "larger", "Ra": "smaller"}
    assert analysis_of(keys).anova["df"].iloc[-1] == 8
    assert analysis_of(keys | {"responses": ["Ra", "rate"]}).anova["df"].iloc[-1] == 26


def test_no_config_is_written_that_would_be_rejected(init, tmp_path, monkeypatch, capsys):
    frame = pd.DataFrame(np.tile(grid(3, 2), (2, 1)) * 4 + 3, columns=["p", "q"]).assign(
        y=np.linspace(2, 3, 12)
    )
    assert "missing" not in init(frame.assign(y=frame["y"].mask(frame.index == 3)), "y")
    assert init(frame.assign(q=frame["q"].mask(frame.index == 3)), "y")["missing"] == "drop"
    assert init(frame.assign(q=[304, "316L"] * 6), "y")["categorical"] == ["q"]
    slipped = frame.assign(y=frame["y"].mask(frame.index == 3, 2500))
    assert init(slipped, "y", "--confirm")["confirmed"] == {"y": [2500]}
    typed = frame.drop(columns="y").assign(y1=frame["y"], y2=frame["y"], y3=[*frame["y"][1:], "ca. 3"])
    merged = frame.assign(p=frame["p"].where(frame.index % 2 == 0))
    monkeypatch.chdir(tmp_path)
    for faulty in (slipped, frame.assign(y=[*frame["y"][1:], "2.S"]), frame[:5], typed, merged):
        faulty.to_csv("faulty.csv", index=False)
        assert main(["init", "faulty.csv", "-r", "y"]) == 1 and not Path("config.yaml").exists()
    assert "add --confirm" in capsys.readouterr().err


def test_the_goal_is_asked_for_at_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    os.write(ours, b"s\n")
    command = [sys.executable, "-m", "tundish", "init", WORKSHEETS / "sn_column.csv", "-r", "Depth"]
    subprocess.run(command, cwd=tmp_path, stdin=theirs, stdout=theirs, check=True, timeout=60)
    assert "\n    signal_to_noise: {Depth: smaller}" in (tmp_path / "config.yaml").read_text()


@pytest.mark.parametrize("written", ["2026-10-{:02}", "{:02}.10.2026"])
def test_dates_are_neither_blocks_nor_an_input_where_the_settings_are_no_design(init, written):
    random, rows = np.random.default_rng(0), np.arange(36)
    frame = {
        "Date": [written.format(1 + row // 3) for row in rows],
        "melt": random.uniform(215, 275, 36).round(),
    }
    frame |= {"operator": np.array(["JM", "AK"])[rows // 18], "resin": np.array(["PA", "PP", "PC"])[rows % 3]}
    keys = init(frame | {"y": frame["melt"] / 100 + random.normal(0, 0.01, 36)}, "y")
    assert "blocks" not in keys and keys["inputs"] == ["melt", "operator", "resin"]
