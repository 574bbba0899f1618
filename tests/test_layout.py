"""Imports point one way, the core names no paper, and the light commands stay light."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pytest

from tundish.common.locations import LIBRARY, STEPS, WORKFLOW
from tundish.common.plugins import shipped_papers

# Each may import only from those on earlier lines. A module belongs to the longest name that fits it.
LAYERS = [
    "errors",
    "common",
    "kernels runs meshes",
    "data fitting.trainers readers",
    "config.keys plots runs.output",
    "doe model",
    "fitting",
    "runs.solver validation",
    "simulators",
    "runs.functions validation.structure explain",
    "data.ingest doe.classical optimise workflow",
    "optimise.search calibration campaign",
    "optimise.window",
    "report data.worksheet",
    "reproduction",
    "config papers",
    "workflow.archive api",
    "cli",
]
RANK = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}
MODULES = sorted(path for path in LIBRARY.rglob("*.py") if path.parent != LIBRARY or path.stem[0] != "_")


def layer_of(parts):
    return next(name for k in (2, 1) if (name := ".".join(parts[:k])) in RANK)


def package_of(path):
    return layer_of(path.relative_to(LIBRARY).with_suffix("").parts)


def test_imports_point_one_way():
    """A kind of response names what fits it, inside the methods that a stored model never calls."""
    imports = {
        (package_of(path), layer_of([*node.module.split(".")[1:], node.names[0].name]))
        for path in MODULES
        for tree in [ast.parse(path.read_text())]
        for node in (tree.body if path.parent.name == "kinds" else ast.walk(tree))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tundish.")
    }
    assert ("fitting", "fitting.trainers") in imports
    assert not {(user, used) for user, used in imports if user != used and RANK[used] >= RANK[user]}


def test_a_name_is_one_class():
    names = Counter(
        name for path in MODULES for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text())
    )
    assert len(names) > 200 and {name for name, count in names.items() if count > 1} == set()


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
        "import tundish.api.fitted, tundish.api.report, tundish.report.page; tundish.Regressor()",
        "from tundish.cli import init, inspect, run, schema",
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
