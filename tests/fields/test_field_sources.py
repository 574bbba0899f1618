"""Every source of fields gives the same dataset, or says what is wrong."""

import shutil
from pathlib import Path

import meshlane
import numpy as np
import pandas as pd
import pytest

import tundish
from field_problems import PLATE, moved_plate, plate_mesh, uniform, write_vtu
from parts import remeshed_bracket
from tundish.cli.main import main
from tundish.config.keys.solver import Response
from tundish.config.studies import load_config
from tundish.data.dataset import Dataset
from tundish.data.ingest.build import build_dataset
from tundish.errors import TundishError
from tundish.meshes.outline import Outline
from tundish.runs.solver.responses import read_file

RUNS = pd.DataFrame(uniform(PLATE, 8, 3).round(3), columns=[*PLATE])
RESULTS = [moved_plate(*row) for row in RUNS.to_numpy()]
FACTORS = {name: {"range": list(ends)} for name, ends in PLATE.items()}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dataset(**keys):
    keys = {"table": "runs.csv", "inputs": [*PLATE], "responses": ["S", "area", "max(S)"]} | keys
    return build_dataset(load_config({"studies": {"mine": keys}}).studies["mine"])


def points_of(result):
    return pd.DataFrame(result["points"], columns=["x", "y"]).assign(S=result["S"])


def write_files(write, ending):
    for k, result in enumerate(RESULTS):
        write(f"{k}.{ending}", result)
    areas = [result["area"] for result in RESULTS]
    RUNS.assign(file=[f"{k}.{ending}" for k in RUNS.index], area=areas).to_csv("runs.csv", index=False)


def as_vtu(path, result):
    write_vtu(path, result["points"], {"quad": result["cells"]}, S=result["S"])


def long_table():
    return pd.concat(
        points_of(own).assign(**run, area=own["area"])
        for own, (_, run) in zip(RESULTS, RUNS.iterrows(), strict=True)
    )


def assert_is_the_plate(data):
    (field,) = data.fields
    assert data.x == pytest.approx(RUNS.to_numpy()) and data.response_names == ["area", "max(S)"]
    assert data.y == pytest.approx(np.array([(own["area"], own["S"].max()) for own in RESULTS]))
    for k, result in enumerate(RESULTS):
        assert field.by_run[k] == pytest.approx(result["S"], rel=1e-6)
        assert field.mesh_of(k).nodes == pytest.approx(result["points"], abs=1e-6)


@pytest.mark.parametrize(
    ("write", "ending"),
    [
        (as_vtu, "vtu"),
        (lambda path, own: points_of(own).to_csv(path, index=False, sep=";", decimal=","), "csv"),
        (
            lambda path, own: (
                points_of(own).set_axis(["Points:0", "Points:1", "S"], axis=1).to_csv(path, index=False)
            ),
            "csv",
        ),
    ],
)
def test_a_table_of_files(write, ending):
    write_files(write, ending)
    assert_is_the_plate(data := dataset(over="file"))
    data.save("data.npz")
    assert_is_the_plate(Dataset.load("data.npz"))


def test_one_table_of_all_points_in_which_the_runs_take_turns():
    long_table().sort_index(kind="stable").to_csv("runs.csv", index=False)
    assert_is_the_plate(dataset(over=["x", "y"]))


def test_solved_folders():
    write_files(lambda path, own: (Path(path).mkdir(), as_vtu(f"{path}/out.vtu", own)), "run")
    solver = {"folders": "file", "responses": {"S": {"file": "out.vtu", "quantity": "S", "over": "mesh"}}}
    assert dataset(solver=solver, responses=["S", "max(S)"]).fields[0].by_run[3] == pytest.approx(
        RESULTS[3]["S"]
    )


def test_the_same_points_in_another_order_need_no_mapping():
    frame = points_of(RESULTS[0])
    rows = [frame.assign(S=frame["S"] * k, load=k).sample(frac=1, random_state=k) for k in range(1, 7)]
    pd.concat(rows).to_csv("runs.csv", index=False)
    (field,) = dataset(over=["x", "y"], inputs=["load"], responses=["S"]).fields
    assert not (field.samples or field.moves) and field.by_run[5] == pytest.approx(6 * field.by_run[0])


def test_a_vtu_files_vectors_tensors_and_cell_values():
    points, cells = plate_mesh(1, 0)
    shear = np.tile([0, 0, 0, 0, 10.0, 0], (len(points), 1))
    write_vtu("a.vtu", points, {"quad": cells}, U=np.c_[points, 0 * points[:, 0]], S=shear)
    write_vtu("b.vtu", points, {"quad": cells}, on_cells=True, p=points[cells].mean(axis=1)[:, 0])

    def read(file, quantity):
        return read_file(Path(file), {"f": Response(file=file, quantity=quantity, over="mesh")})["f"]()

    assert read("a.vtu", "U.magnitude").values == pytest.approx(np.hypot(*points.T))
    assert read("a.vtu", "S.mises").values == pytest.approx(10 * np.sqrt(3))
    mesh, values = read("b.vtu", "p")
    assert mesh.on_cells and values == pytest.approx(mesh.sites[:, 0])
    assert (
        read_file(Path("b.vtu"), {"p": Response(file="b.vtu", quantity="p", reduction="max")})["p"]
        == values.max()
    )


def test_a_frame_is_the_last_or_at_a_time_or_an_envelope():
    frame = points_of(RESULTS[0])
    pd.concat(frame.assign(time=t, S=frame["S"] * k) for t, k in ((1, 1), (2, 5), (3, 2))).to_csv(
        "a.csv", index=False
    )
    for keys, factor in (({}, 2), ({"time": 1.5}, 3), ({"reduction": "max"}, 5), ({"scale": -1}, -2)):
        found = read_file(Path("a.csv"), {"S": Response(file="a.csv", quantity="S", over="mesh", **keys)})[
            "S"
        ]()
        assert found.values == pytest.approx(factor * frame["S"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ccx"), reason="needs CalculiX")
def test_an_frd_file_has_the_solids_volume_and_outline():
    from tundish.meshes.cells import cell_sizes

    mesh, _ = remeshed_bracket(t=10, fillet=8, reach=80, bore=6, width=40)
    volume = 40 * (1300 + 64 - 16 * np.pi) - 360 * np.pi
    assert cell_sizes(mesh.nodes, mesh.cells).sum() == pytest.approx(volume, rel=0.005)
    assert Outline(mesh).topology == (3, 1, 1, 0)


def test_a_change_of_topology_names_the_runs():
    write_files(as_vtu, "vtu")
    result = RESULTS[6]
    write_vtu("6.vtu", result["points"], {"quad": np.delete(result["cells"], 200, axis=0)}, S=result["S"])
    with pytest.raises(TundishError, match="topology .* 1 hole; in run 7, a surface of 1 piece with 2 holes"):
        dataset(over="file")


def test_too_large_a_mesh_is_refused_by_the_top_of_its_file():
    Path("a.vtu").write_text('<VTKFile><UnstructuredGrid><Piece NumberOfPoints="9000000">')
    with pytest.raises(TundishError, match="9,000,000 nodes, and a field takes at most 2,000,000"):
        read_file(Path("a.vtu"), {"S": Response(file="a.vtu", quantity="S", over="mesh")})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"responses": ["S", "argmax(S)"]}, "such as max.S., argmax_x.S."),
        ({"responses": ["max(abs(S))"]}, "is not known"),
        ({"responses": ["S(1", "2)"]}, "cut off at a comma"),
        ({"responses": ["argmax_z(S)"]}, "does not suit S, whose points have x, y"),
        ({"responses": ["S(0 0)"]}, "lies outside the part"),
        ({"responses": ["T"]}, "no quantity 'T'"),
        ({"responses": ["max(area)"]}, "area is one number in each run"),
    ],
)
def test_slips_are_named(keys, message):
    write_files(as_vtu, "vtu")
    with pytest.raises(TundishError, match=message):
        dataset(over="file", **keys)


def test_repeated_runs_without_names_are_not_taken_for_one():
    pd.concat([long_table()] * 2).to_csv("runs.csv", index=False)
    with pytest.raises(TundishError, match="each place comes several times.*column `run`"):
        dataset(over=["x", "y"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: {"S": own["S"][1:]}, "479 values of S for 480 points"),
        (lambda own: {"points": own["points"].T}, "2 × 480 values of points, and not n × 2"),
        (lambda own: {"cells": own["cells"] + 1}, "number the points from 0 to 479"),
    ],
)
def test_a_functions_slips_are_named(change, message):
    def simulate(**run):
        return (own := moved_plate(**run)) | change(own)

    with pytest.raises(TundishError, match=message):
        tundish.fit(factors=FACTORS, simulator={"function": simulate, "over": "points"}, responses=["S"])


def test_predict_writes_what_python_gives_and_overwrites_nothing(capfd):
    design = {"method": "latin_hypercube", "runs": 8}
    fitted = tundish.fit(
        factors=FACTORS, design=design, simulator={"function": moved_plate, "over": "points"}, responses=["S"]
    )
    fitted.save()
    RUNS[:2].to_csv("new.csv", index=False)
    assert main(["predict", "model.json", "new.csv"]) == 1 and "--fields" in capfd.readouterr().err
    assert main(words := ["predict", "model.json", "new.csv", "--fields", "out"]) == 0
    grid, expected = meshlane.read("out/S_0002.vtu"), fitted.field("S", RUNS.iloc[1])
    np.testing.assert_array_equal(grid.cells_dict["quad"], RESULTS[0]["cells"])
    assert grid.points[:, :2] == pytest.approx(expected[["x", "y"]].to_numpy())
    assert grid.point_data["S_high"] == pytest.approx(expected["S_high"])
    assert main(words) == 1 and "already holds" in capfd.readouterr().err


def test_a_run_in_another_unit_is_named():
    write_files(as_vtu, "vtu")
    as_vtu("2.vtu", RESULTS[2] | {"S": 1e6 * RESULTS[2]["S"]})
    with pytest.raises(TundishError, match="row 4: the largest value of S .* Check its unit"):
        dataset(over="file")
