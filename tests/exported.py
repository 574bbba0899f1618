"""Runs a model's exports. Each takes pairs of a model and a frame of its inputs and stations, in order.

For each pair it gives the columns that `predict` adds, as a matrix.
"""

import ctypes
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pytest
from openpyxl import load_workbook
from openpyxl.formula.translate import Translator
from openpyxl.worksheet.formula import ArrayFormula

from tundish.model.export.sources import javascript_source, matlab_source, python_source
from tundish.model.frames import input_matrix
from tundish.report import page


def in_python(cases):
    found = []
    for model, asked in cases:
        exec(python_source(model), export := {"__name__": "export"})
        found.append(
            np.array([[*export["predict"](row).values()] for row in asked.to_dict("records")], float)
        )
    return found


def _cell(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else repr(value)


def in_octave(cases):
    """A row alone must give what it gives among others."""
    with TemporaryDirectory() as name:
        folder, script = Path(name), ""
        for k, (model, asked) in enumerate(cases):
            (folder / str(k)).mkdir()
            (folder / f"{k}/surrogate.m").write_text(matlab_source(model))
            cells = "\n".join(", ".join(map(_cell, row)) for row in asked.itertuples(index=False))
            script += (
                f"cd {k}; clear surrogate; x = {{{cells}}};\n[p, l, h, e] = surrogate(x);\n"
                "assert(abs(surrogate(x(1, :)) - p(1, :)) < 1e-7);\n"
                "dlmwrite('out.csv', [reshape([p; l; h], rows(p), []), e], 'precision', 17); cd ..\n"
            )
        (folder / "check.m").write_text(script)
        subprocess.run(["octave-cli", "--norc", "check.m"], cwd=folder, check=True)
        return [np.loadtxt(folder / f"{k}/out.csv", delimiter=",") for k in range(len(cases))]


def in_the_page(cases):
    from playwright.sync_api import sync_playwright

    interface, found = Path(page.__file__).with_name("model.js").read_text(), []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        for model, asked in cases:
            script = f"""(rows) => {{ {javascript_source(model)} {interface}
                return rows.map((row) => predict(model, row)).map(({{ responses, extrapolating }}) =>
                    [...responses.flatMap((r) => [r.value, r.low, r.high]), extrapolating]); }}"""
            rows = input_matrix(asked, [*model.inputs, *model.alongs]).tolist()
            found.append(np.array(tab.evaluate(script, rows), float))
    return found


def _coded(model, asked):
    return np.ascontiguousarray(input_matrix(asked, [*model.inputs, *model.alongs]))


def compiled(model, path):
    model.export(path)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(
        ["cc", *strict, "-shared", "-fPIC", path, "-o", path.with_suffix(".so"), "-lm"], check=True
    )
    return ctypes.CDLL(str(path.with_suffix(".so")))


def call_c(function, model, row):
    """The flag, and the predictions, lows and highs."""
    results = np.zeros((3, len(model.responses) + len(model.curves)))
    row = np.array(row, float)
    return function(*(ctypes.c_void_p(own.ctypes.data) for own in (row, *results))), results


def in_c(cases):
    found = []
    with TemporaryDirectory() as folder:
        for k, (model, asked) in enumerate(cases):
            predict = compiled(model, Path(folder, f"m{k}.c"))[f"m{k}_predict"]
            calls = (call_c(predict, model, row) for row in _coded(model, asked))
            found.append(np.array([[*results.T.ravel(), flag] for flag, results in calls]))
    return found


def in_fmpy(cases):
    """One setting at each step of a co-simulation."""
    from fmpy import extract, instantiate_fmu, read_model_description
    from fmpy.validation import validate_fmu

    found = []
    for model, asked in cases:
        with TemporaryDirectory() as folder:
            model.export(path := f"{folder}/surrogate.fmu")
            assert validate_fmu(path) == []
            description, rows = read_model_description(path), []
            unit = instantiate_fmu(extract(path, f"{folder}/unit"), description, "CoSimulation")
            *numbers, flag = (
                each.valueReference for each in description.modelVariables if each.causality == "output"
            )
            unit.setupExperiment(), unit.enterInitializationMode(), unit.exitInitializationMode()
            for step, row in enumerate(asked.itertuples(index=False)):
                for variable, value in zip(description.modelVariables, row, strict=False):
                    if variable.type == "Real":
                        unit.setReal([variable.valueReference], [value])
                    else:
                        items = {item.name: int(item.value) for item in variable.declaredType.items}
                        unit.setInteger([variable.valueReference], [items[str(value)]])
                unit.doStep(step, 1)
                rows.append([*unit.getReal(numbers), *unit.getBoolean([flag])])
            unit.terminate(), unit.freeInstance()
        found.append(np.array(rows, float))
    return found


def type_into(path, rows):
    """As a user would, who copies the last row down when there are too few."""
    sheet = (book := load_workbook(path))["Predict"]
    last = sheet.max_row
    for number, row in enumerate(rows, 3):
        for cell in sheet[last] if number > last else ():
            own, to = cell.value, f"{cell.column_letter}{number}"
            if isinstance(own, ArrayFormula):
                moved = Translator(own.text, cell.coordinate).translate_formula(to)
                sheet[to] = ArrayFormula(re.sub(r"\d+", str(number), own.ref), moved)
            elif cell.data_type == "f":
                sheet[to] = Translator(own, cell.coordinate).translate_formula(to)
        for column, value in enumerate(row, 1):
            sheet.cell(number, column).value = value
            sheet.cell(number, column).data_type = "s" if isinstance(value, str) else "n"
    book.save(path)


def recalculated(paths):
    """The workbooks as LibreOffice works them out."""
    folder = paths[0].parent / "recalculated"
    profile = Path(gettempdir(), f"tundish-office-{os.getpid()}")
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", folder, *paths], check=True, capture_output=True)
    return [load_workbook(folder / path.name, data_only=True) for path in paths]


def in_libreoffice(cases):
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{k}.xlsx") for k in range(len(cases))]
        for path, (model, asked) in zip(paths, cases, strict=True):
            model.export(path)
            type_into(path, asked.itertuples(index=False))
        found = []
        for book, (_, asked) in zip(recalculated(paths), cases, strict=True):
            heading, _, *rows = book["Predict"].values
            results = slice(asked.shape[1], heading.index("extrapolating") + 1)
            found.append(np.array([row[results] for row in rows[: len(asked)]], float))
        return found


OUTSIDE = in_octave, in_the_page, in_c, in_fmpy, in_libreoffice
EXPORTS = [in_python, *(pytest.param(each, marks=pytest.mark.slow) for each in OUTSIDE)]
