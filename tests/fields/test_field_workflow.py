"""The tong arm by gmsh and CalculiX, and a function's field, from the config to the page."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import tundish
from browsers import DESKTOP, chromium, firefox
from field_problems import PLATE, moved_plate
from parts import remeshed_arm
from workflows import ROOT, run_tundish, write_config

pytestmark = pytest.mark.slow
FEW_FOLDS = {"leave_one_out_up_to": 0, "folds": 3}


@pytest.mark.skipif(not shutil.which("ccx"), reason="needs CalculiX")
def test_the_tong_arm_finds_an_arm_that_holds(tmp_path):
    """As it ships, but for one round of the search, three folds and two numbers."""
    folder = shutil.copytree(
        ROOT / "examples/tong_arm", tmp_path / "arm", ignore=shutil.ignore_patterns("results", "store")
    )
    study = yaml.safe_load((folder / "config.yaml").read_text())["studies"]["arm"]
    study |= {
        "validation": FEW_FOLDS,
        "responses": ["S", "max(S)", "mass"],
        "labels": {},
        "units": {"S": "MPa"},
    }
    study["optimise"] |= {"budget": 24, "limits": {"use": {"max": 0.6}}}
    write_config(folder, {"arm": study})
    run_tundish(folder, "run", "--cores", "2")
    best = pd.read_csv(folder / "results/arm/optimum.csv").iloc[0]
    strength = {"S235": 235, "S355": 355, "S690": 690, "AL6082": 250}[best["grade"]]
    mesh, values = remeshed_arm(**best[["t", "H", "hole", "xh"]].astype(float))
    assert (
        values.max() == pytest.approx(best["max(S)_simulated"], rel=0.02) and values.max() < 0.61 * strength
    )
    setting = {"t": 18, "H": 140, "hole": 0.65, "xh": 210}
    field = tundish.load(folder / "results/arm/model.json").field("S", setting | {"grade": "S355"})
    mesh, values = remeshed_arm(**setting)
    peak = field.loc[field["S_pred"].idxmax()]
    assert peak["S_pred"] == pytest.approx(values.max(), rel=0.1)
    assert [peak["x"], abs(peak["y"])] == pytest.approx(np.abs(mesh.nodes[values.argmax()]), abs=6)


@pytest.fixture(scope="module")
def plate():
    factors = {name: {"range": list(ends)} for name, ends in PLATE.items()}
    return {
        "factors": factors,
        "design": {"method": "latin_hypercube", "runs": 12},
        "responses": ["S"],
        "validation": FEW_FOLDS,
    }


@pytest.mark.parametrize("browser", [chromium, pytest.param(firefox, marks=pytest.mark.exhaustive)])
def test_the_panel_redraws_the_field(plate, browser, tmp_path):
    fitted = tundish.fit(**plate, simulator={"function": moved_plate, "over": "points"})
    fitted.report(page := tmp_path / "report.html")
    assert {"held_out_1_s", "sobol_over_1_s", "hot_spots_1_s"} <= fitted.figures.keys()
    setting = {"load": 70, "radius": 1.4, "centre": -1, "ratio": 0}
    peak = fitted.field("S", setting)["S_pred"].max()
    with browser(DESKTOP, tmp_path) as tab:
        tab.open(page.as_uri())
        for k, value in enumerate(setting.values()):
            tab.fill(f"#input{k}", str(value))
        tab.until(f"Math.abs(document.querySelector('canvas').dataset.high / {peak} - 1) < 1e-4")
        row = tab.js(
            "((c) => [...c.getContext('2d').getImageData(0, c.height / 2, c.width, 1).data])"
            "(document.querySelector('canvas'))"
        )
    edges = np.flatnonzero(np.diff(np.array(row[3::4]) > 0))
    assert -5 + 10 * (edges - edges[0]) / np.ptp(edges) == pytest.approx([-5, -2.4, 0.4, 5], abs=0.1)


@pytest.mark.exhaustive
def test_a_functions_fields_are_stored_archived_and_the_same_from_python(plate, tmp_path):
    source = f"import sys\nsys.path.append({str(ROOT / 'tests')!r})\nfrom field_problems import moved_plate\n"
    (tmp_path / "model.py").write_text(source)
    write_config(
        tmp_path, {"study": plate | {"simulator": {"function": "model.py:moved_plate", "over": "points"}}}
    )
    run_tundish(tmp_path, "run")
    fitted = tundish.fit(**plate, simulator={"function": moved_plate, "over": "points"})
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "results/study/validation.csv"), fitted.validation)
    assert max(path.stat().st_size for path in tmp_path.glob("store/functions/*/*.jsonl")) < 10_000
    run_tundish(tmp_path, "archive", "study")
    run_tundish(tmp_path, "verify", "study.tundish.zip")
