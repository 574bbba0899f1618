"""The workbook, the C file and the FMU as their users meet them, and the study's own network."""

import ctypes
import subprocess
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import tundish
from awkward import awkward_model, awkward_queries
from exported import call_c, compiled, in_c, in_fmpy, in_libreoffice, in_python, recalculated, type_into
from tundish.cli.main import main
from tundish.model.storage import save
from tundish.model.terms import leashed_mean

NAMES = ["=SUM(A1:A9)", "a */ b ??/", "time", "温度\\"]
LEVELS = ("*", "@x\"y'", "01")


def renamed():
    model = awkward_model()
    inputs = [replace(each, name=name) for each, name in zip(model.inputs, NAMES, strict=True)]
    inputs[2] = replace(inputs[2], levels=LEVELS, label="+1 & <b>\x07")
    inputs[1] = replace(inputs[1], unit="µm/°C")
    return replace(model, inputs=inputs, study="-- */ $name")


@cache
def with_a_curve():
    def cooling(size, h):
        at = np.linspace(0, 100, 30)
        return {"t": at, "T": 20 + 500 * np.exp(-at * h / size / 50), "mass": size**3}

    factors = {"size": {"range": [1, 2]}, "h": {"range": [1, 3]}}
    design = {"method": "latin_hypercube", "runs": 12}
    simulator = {"function": cooling, "along": "t"}
    return tundish.fit(factors=factors, design=design, simulator=simulator, responses=["mass", "T"]).model


@pytest.mark.slow
@pytest.mark.parametrize("export", [in_c, in_fmpy, in_libreoffice])
def test_awkward_names_and_levels_change_no_number(export):
    model, asked = renamed(), awkward_queries().set_axis(NAMES, axis=1)
    asked["time"] = asked["time"].map(dict(zip(awkward_model().inputs[2].levels, LEVELS, strict=True)))
    asked = pd.concat([asked] * 3, ignore_index=True)  # more rows than a workbook has ready
    expected = model.predict(asked).iloc[:, 4:].to_numpy(float)
    assert len(asked) > 100 and 0 < expected[:, -1].mean() < 1
    assert export([(model, asked)])[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("export", [in_python, pytest.param(in_libreoffice, marks=pytest.mark.slow)])
def test_levels_are_told_apart_by_case_and_found_by_value(export):
    inputs, cases = list(awkward_model().inputs), []
    for levels, typed in ((("m", "M", "l"), ["M", "m", "l"]), (("10", "FALSE", "2.5"), [2.5, 10.0, "false"])):
        model = replace(awkward_model(), inputs=[*inputs[:2], replace(inputs[2], levels=levels), inputs[3]])
        cases.append((model, awkward_queries()[:3].assign(grade=typed)))
    for found, (model, asked), order in zip(export(cases), cases, ([1, 0, 2], [2, 0, 1]), strict=True):
        expected = model.predict(asked.assign(grade=np.array(model.inputs[2].levels)[order]))
        assert found == pytest.approx(expected.iloc[:, 4:].to_numpy(float))


def test_rounding_does_not_choose_between_two_members_of_equal_weight():
    members = np.array([[1.0, 5.0]])
    assert (
        len(
            {leashed_mean(members, np.array([0.5 + e, 0.5 - e]), 0.1).round(9)[0] for e in (-1e-16, 0, 1e-16)}
        )
        == 1
    )


def test_a_workbook_holds_names_as_text_and_no_macro(tmp_path):
    renamed().export(path := tmp_path / "m.xlsx")
    book = load_workbook(path)
    assert [(cell.value, cell.data_type) for cell in book["Predict"][1][:4]] == [
        (name, "s") for name in NAMES
    ]
    for sheet in ("About", "Constants"):
        cells = [cell for row in book[sheet] for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
    assert {*LEVELS} <= {cell.value for cell in cells}
    assert "µm/°C" in book["Predict"]["B2"].value and "1 to 16" in book["Predict"]["A2"].value
    assert not [name for name in zipfile.ZipFile(path).namelist() if "vba" in name.lower()]


@pytest.mark.slow
def test_a_workbook_shows_no_number_for_a_row_that_is_not_whole(tmp_path):
    paths = [tmp_path / f"{name}.xlsx" for name in ("typed", "curve", "untouched")]
    for model, path in zip((renamed(), with_a_curve(), with_a_curve()), paths, strict=True):
        model.export(path)
    rows = [(2, 1, " @X\"Y' ", 7), (2, None, "*", 7), (2, "1 mm", "*", 7), (2, 1, "zz", 7), (99, 1, "*", 7)]
    type_into(paths[0], rows)
    type_into(paths[1], [(1.5, 2, None), (1.5, 2, "soon")])
    typed, curve, untouched = books = [[*book["Predict"].values][2:] for book in recalculated(paths)]
    expected = renamed().predict(dict(zip(NAMES, (2, 1, LEVELS[1], 7), strict=True))).iloc[0, 4:]
    assert np.array(typed[0][4:11], float) == pytest.approx(expected.to_numpy(float))
    assert [row[11] for row in typed[1:4]] == [f"Fill in or correct {NAMES[k]}" for k in (1, 1, 2)]
    assert typed[4][10:12] == (True, "Outside the region of the runs")
    assert not any(cell for row in (*typed[1:4], typed[5]) for cell in row[4:11]) and not typed[5][11]
    assert curve[0][3] == pytest.approx(1.5**3, 0.01) and not any(curve[0][6:11])
    assert curve[1][10] == "Fill in or correct t"
    drawn = with_a_curve().predict(
        pd.DataFrame([row[:3] for row in untouched[:21]], columns=["size", "h", "t"])
    )
    assert [row[6] for row in untouched[:21]] == pytest.approx(drawn["T_pred"].tolist())
    assert np.ptp(drawn["t"]) == 100 and not drawn["extrapolating"].any()
    assert not [cell for book in books for row in book for cell in row if str(cell).startswith("#")]


@pytest.mark.slow
def test_the_c_file_tells_its_names_and_refuses_bad_input(tmp_path):
    library = compiled(model := renamed(), tmp_path / "2 my-model.c")
    name = "surrogate_2_my_model"
    assert [own.decode() for own in (ctypes.c_char_p * 4).in_dll(library, f"{name}_input_names")] == NAMES
    assert [*(ctypes.c_double * 4).in_dll(library, f"{name}_most")] == model.domain.high.tolist()
    assert [library[f"{name}_level"](2, own.encode()) for own in (*LEVELS, "x")] == [0, 1, 2, -1]
    for row in ([2, np.nan, 0, 7], [2, np.inf, 0, 7], [2, 1, 3, 7], [2, 1, 0.5, 7], [2, 1, -1, 7]):
        flag, results = call_c(library[f"{name}_predict"], model, row)
        assert flag == -1 and np.isnan(results).all()


@pytest.mark.slow
def test_two_c_files_link_into_one_program_and_a_curve_may_be_left_out(tmp_path):
    with_a_curve().export(tmp_path / "cooling.c")
    renamed().export(tmp_path / "main.c")
    (tmp_path / "use.c").write_text(
        "#include <math.h>\n#include <stdio.h>\n"
        "int cooling_predict(const double *, double *, double *, double *);\n"
        "int main(void) { double x[] = {1.5, 2, NAN}, y[2], low[2], high[2];\n"
        '  int flag = cooling_predict(x, y, low, high); printf("%d %g %g", flag, y[0], y[1]); }\n'
    )
    subprocess.run(["cc", "-std=c99", "use.c", "cooling.c", "main.c", "-lm"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], text=True).split()
    assert np.array(printed, float) == pytest.approx([0, 1.5**3, np.nan], 0.01, nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["CoSimulation", "ModelExchange"])
def test_an_fmu_follows_a_signal(tmp_path, kind):
    from fmpy import read_model_description, simulate_fmu

    with_a_curve().export(path := str(tmp_path / "cooling.fmu"))
    signal = np.array([(0, 0), (100, 200)], [("time", float), ("t", float)])
    found = simulate_fmu(
        path,
        fmi_type=kind,
        stop_time=100,
        output_interval=10,
        input=signal,
        start_values={"size": 1.5, "h": 2},
        output=["t", "T_pred", "extrapolating"],
    )
    expected = with_a_curve().predict(pd.DataFrame({"size": 1.5, "h": 2, "t": found["t"]}))
    assert np.ptp(found["t"]) >= 90 and found["T_pred"] == pytest.approx(expected["T_pred"].to_numpy())
    assert not found["extrapolating"][0] and found["extrapolating"][-1]
    size = read_model_description(path).modelVariables[0]
    assert [float(size.min), float(size.max)] == [with_a_curve().domain.low[0], with_a_curve().domain.high[0]]


@pytest.mark.slow
def test_an_fmu_keeps_names_and_units_and_needs_no_compiler(tmp_path, monkeypatch, capfd):
    from fmpy import read_model_description
    from fmpy.validation import validate_fmu

    monkeypatch.setenv("PATH", str(tmp_path))
    renamed().export(path := str(tmp_path / "m.fmu"))
    assert "sources alone" in capfd.readouterr().err and validate_fmu(path) == []
    inputs = read_model_description(path).modelVariables[:4]
    assert [each.name for each in inputs] == [*NAMES[:2], "time_input", NAMES[3]]
    assert inputs[1].unit == "µm/°C" and tuple(item.name for item in inputs[2].declaredType.items) == LEVELS


def test_the_command_writes_over_no_file_unasked_and_names_its_faults(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save("model.json", awkward_model())
    (mine := tmp_path / "model.py").write_text("mine")
    for file, cause in (
        ("model.py", "--force"),
        ("m.xls", ".xlsx, .c"),
        ("my model.m", "my_model.m"),
        ("locate.m", "locate_model.m"),
        ("end.m", "end_model"),
        ("math.py", "math_model"),
    ):
        assert main(["export", "model.json", "first.c", file]) == 1 and cause in capsys.readouterr().err
    assert mine.read_text() == "mine" and not (tmp_path / "first.c").exists()
    assert main(["export", "model.json", "model.py", "out/wear.m", "--force"]) == 0
    assert "from model import predict" in mine.read_text()
    assert "= wear(x)" in (tmp_path / "out/wear.m").read_text()


def test_the_table_of_weights_gives_the_network_by_hand(tmp_path):
    def runs(count, seed):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame({"bias": random.uniform(1, 9, count), "tool": random.choice(["x", "y"], count)})
        return frame.assign(
            Ra=np.sqrt(frame["bias"]) + (frame["tool"] == "y") + random.normal(0, 0.05, count)
        )

    keys = {"network": {"hidden": 2, "trainer": "trainbr"}, "validation": {"folds": 4}}
    fitted = tundish.fit(runs(40, 0), ["Ra"], **keys)
    table, new = fitted.table("network_weights.csv").set_index("row"), runs(400, 1)
    weights, nodes = table.filter(like="weight_"), ["hidden node 1", "hidden node 2"]
    assert [*weights] == ["weight_bias", "weight_tool[x]", "weight_tool[y]"]
    inputs = np.column_stack([new["bias"], new["tool"] == "x", new["tool"] == "y"])
    scaled = inputs * weights.loc["scale"].to_numpy() + weights.loc["offset"].to_numpy()
    hidden = np.tanh(scaled @ weights.loc[nodes].to_numpy().T + table["bias"][nodes].to_numpy())
    last = table["output_weight"]
    by_hand = (hidden @ last[nodes].to_numpy() + table["bias"]["output"]) * last["scale"] + last["offset"]
    found = fitted.network.predict(new)
    assert found["Ra_pred"].to_numpy() == pytest.approx(by_hand)
    assert 0.8 < new["Ra"].between(found["Ra_low"], found["Ra_high"]).mean() < 0.99
    fitted.network.export(tmp_path / "network.xlsx")
    fitted.export(tmp_path / "model.xlsx")
    listed = [*load_workbook(tmp_path / "network.xlsx")["Weights"].values]
    assert listed[3][2:] == pytest.approx([*table.iloc[0, 1:]])
    assert "Weights" not in load_workbook(tmp_path / "model.xlsx")
