"""Imports point one way, the core names no paper, and the light commands stay light."""

import ast
import re
import subprocess
import sys

import pytest

from tundish.locations import LIBRARY, STEPS, WORKFLOW
from tundish.plugins import shipped_papers

# Each may import only from those on earlier lines.
LAYERS = [
    "errors limits locations locks messages wording seeds grouping spans in_memory",
    "files expressions ordering plugins kernels",
    "traces",
    "features",
    "dataset trainers readers",
    "study plots",
    "designs models",
    "solver validation export",
    "simulators structure",
    "ingest analysis classical pipeline",
    "search inference",
    "reports worksheet",
    "reproduction",
    "config papers",
    "archive api",
    "cli",
]
RANK = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}
MODULES = sorted(path for path in LIBRARY.rglob("*.py") if path.parent != LIBRARY or path.stem[0] != "_")


def package_of(path):
    return path.relative_to(LIBRARY).parts[0].removesuffix(".py")


def test_imports_point_one_way():
    imports = {
        (package_of(path), node.module.split(".")[1])
        for path in MODULES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tundish.")
    }
    assert ("models", "trainers") in imports
    assert not {(user, used) for user, used in imports if user != used and RANK[used] >= RANK[user]}


def test_the_core_names_no_paper():
    core = [path for path in MODULES if package_of(path) != "papers"]
    core += [WORKFLOW / "Snakefile", *STEPS.glob("*.py"), *(WORKFLOW / "rules").rglob("*.smk")]
    assert shipped_papers() == ["ladle", "pellet"] and len(core) > 200
    assert not [
        path for path in core if re.search("|".join(shipped_papers()), path.read_text(), re.IGNORECASE)
    ]


def without(modules, code):
    blocked = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))\n"
    return subprocess.run(
        [sys.executable, "-c", blocked + code], cwd=WORKFLOW, capture_output=True, text=True
    )


def test_the_config_is_checked_without_numba():
    code = "from tundish.config.studies import *; from tundish.config.file import *\n"
    done = without(["numba", "pandas"], code + "load_config(read_config('config.yaml'))")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "from tundish.cli.main import main; main(['--version'])",
        "from tundish.cli.main import main; m = 'tests/models/format1/'\n"
        "sys.exit(main(['predict', m + 'model.json', m + 'predicted.csv']))",
        "import tundish; tundish.load('tests/models/format1/model.json'); tundish.NetworkRegressor()",
        "import signal, os; del signal.SIGKILL, os.killpg, os.fork\n"
        "import tundish.api.fitted, tundish.api.report, tundish.reports.page; tundish.Regressor()",
    ],
)
def test_what_runs_on_windows_imports_no_unix_module(code):
    trains = "Regressor" in code  # a stored model needs no numba
    done = without(
        ["fcntl", "resource", "pwd", "grp", "termios", "snakemake", *["numba"] * (not trains)], code
    )
    assert done.returncode == 0, done.stderr


def test_run_on_windows_says_to_use_wsl():
    done = without([], "from tundish.cli.main import main; sys.platform = 'win32'; sys.exit(main(['run']))")
    assert done.returncode == 1 and "WSL" in done.stderr


def test_the_python_names_of_the_released_manual_still_work():
    from tundish.config.schema import defaults
    from tundish.papers.ladle.simulator import Layer, layers, mesh
    from tundish.plots.style import PRINTED, panels
    from tundish.readers.table import read_table
    from tundish.reproduction.claims import (
        FROM_PRINT,
        SIMULATED,
        Claims,
        all_near,
        at_most,
        near,
        same,
        tally,
    )
    from tundish.reproduction.folder import PaperFolder
    from tundish.reproduction.paper import Paper, Part
    from tundish.simulators import pellet
    from tundish.simulators.calibration import calibrate

    runs = {"c_o": [1.0, 1.0], "size_mm": [25, 25], "temperature_c": [1250, 1250], "time_min": [5, 10]}
    early, late = pellet.simulate(runs, defaults("pellet"))["dom"]
    assert 0 < early < late < 1 and PRINTED and FROM_PRINT != SIMULATED and Claims
    names = Layer, layers, mesh.graded, panels, read_table, all_near, at_most, near, same, tally, calibrate
    assert all(map(callable, (*names, PaperFolder, Paper, Part)))
