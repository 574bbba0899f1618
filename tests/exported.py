"""Runs a model's exports. Each takes pairs of a model and a frame of its inputs and stations, in order.

For each pair it gives the columns that `predict` adds, as a matrix.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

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


EXPORTS = [in_python, *(pytest.param(each, marks=pytest.mark.slow) for each in (in_octave, in_the_page))]
