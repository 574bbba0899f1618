"""Curves from solvers' output. The reader of single numbers is the oracle for each point."""

import numpy as np
import pandas as pd
import pytest

from solver_outputs import SAMPLES
from tundish.config.keys.solver import Response
from tundish.errors import TundishError
from tundish.runs.solver.responses import read_file


def read(path, quantity, **rest):
    return read_file(SAMPLES / path, {"y": Response(file="any", quantity=quantity, **rest)})["y"]


@pytest.mark.parametrize(
    ("file", "quantity", "along", "rest"),
    [
        ("ccx-2.23/harmonic.dat", "displacements.magnitude", "frequency", {"reduction": "max"}),
        (
            "ccx-2.23/modes_then_transient.dat",
            "displacements.magnitude",
            "time",
            {"reduction": "max", "scale": -2},
        ),
        ("curves.rpt", "NT11 PI: LADLE-1 N: 7", "distance", {}),
    ],
)
def test_each_point_is_the_value_at_its_time(file, quantity, along, rest):
    trace = read(file, quantity, along=along, **rest)
    later = np.append(np.diff(trace.at) > 1e-6 * np.ptp(trace.at), True)
    assert later.sum() > 1
    assert trace.values[later] == pytest.approx(
        [read(file, quantity, time=at, **rest) for at in trace.at[later]]
    )


def test_a_profile_takes_its_places_from_the_mesh():
    file = "ccx-2.23/frd.frd"
    by_node = read(file, "DISP.magnitude", along="node")
    assert by_node.values == pytest.approx(
        [read(file, "DISP.magnitude", node=int(node)) for node in by_node.at]
    )
    mesh = [
        line for line in (SAMPLES / file).read_text().split("    3C")[0].splitlines() if line[:3] == " -1"
    ]
    x = {int(line[3:13]): float(line[13:25]) for line in mesh}
    by_x = read(file, "DISP.magnitude", along="x", reduction="max")
    assert by_x.at.tolist() == sorted(set(x.values()))
    assert by_x.values.tolist() == [
        max(v for node, v in zip(*by_node, strict=True) if x[node] == at) for at in by_x.at
    ]


@pytest.mark.parametrize(
    ("text", "rest", "expected"),
    [
        ("Time [s],T\n0,1\n1,2\n1,2\n3,5\n", {"along": "time"}, [[0, 1, 3], [1, 2, 5]]),
        ("frequency,T\n9,1\n8,2\n7,4\n", {"along": "frequency"}, [[9, 8, 7], [1, 2, 4]]),
        ("node,x,T\n1,0.2,5\n2,0,7\n3,0.1,6\n", {"along": "x"}, [[0, 0.1, 0.2], [7, 6, 5]]),
        ("time,node,x,T\n1,1,0,2\n1,2,1,4\n3,1,0,4\n3,2,1,8\n", {"along": "x", "time": 2}, [[0, 1], [3, 6]]),
        (
            "time,node,x,T\n1,1,0,2\n1,2,1,4\n3,1,0,4\n3,2,1,8\n",
            {"along": "time", "node": 2},
            [[1, 3], [4, 8]],
        ),
        (
            "time,node,T\n1,1,2\n1,2,4\n3,1,4\n3,2,8\n",
            {"along": "time", "reduction": "min"},
            [[1, 3], [2, 4]],
        ),
        ("time,node,T\n1,1,2\n1,2,4\n3,1,4\n3,2,8\n", {"along": "time"}, "several values in a frame"),
        ("time,T\n0,1\n1,2\n0,2\n1,5\n", {"along": "time"}, "clock starts again after 1"),
        ("u,T\n0,1\n2,2\n1,0\n", {"along": "u"}, "u turns back after 2"),
        ("time,T\n1,1\n", {"along": "time"}, "only one point"),
        ("a,T\n0,1\n1,2\n", {"along": "time"}, "no quantity 'time'"),
    ],
)
def test_a_plain_table(tmp_path, text, rest, expected):
    (path := tmp_path / "out.csv").write_text(text)
    if isinstance(expected, str):
        with pytest.raises(TundishError, match=expected):
            read(path, "T", **rest)
    else:
        assert np.array(read(path, "T", **rest)).tolist() == expected


def test_steps_with_their_own_clocks_follow_one_another():
    from tundish.runs.output.blocks import Block, Step
    from tundish.runs.solver.curves import curve_in

    def blocks(*frames):
        return [
            Block({"T": np.array([10.0 * k])}, step=Step(number, number), frame=k, time=time)
            for k, (number, time) in enumerate(frames)
        ]

    response = Response(file="any", quantity="T", along="time")
    assert curve_in(blocks((1, 2), (1, 5), (2, 1), (2, 4), (3, 7)), response).at.tolist() == [2, 5, 6, 9, 16]
    with pytest.raises(TundishError, match="Choose one with `step`"):
        curve_in(blocks((1, 2), (1, 5), (3, 1)), response)


def field(x, y):
    """Largest at the edges and least along the middle, with a narrow valley at x = 4."""
    return (2 + np.sin(x) - 0.8 * np.exp(-(((x - 4) / 0.4) ** 2))) * (1 + y**2)


def nodes_of(kind):
    """Of a strip 10 by 2."""
    random = np.random.default_rng(0)
    u, y = (part.ravel() for part in np.meshgrid(np.linspace(0, 1, 121), np.linspace(-1, 1, 17)))
    inner = (u > 0) & (u < 1)
    if kind == "slanted":
        u = u + inner * y / 500
    elif kind != "structured":
        loose = inner & ((u > 0.8) | (kind != "in part"))
        u = u + loose * random.uniform(-0.4, 0.4, len(u)) / 120
        y = y + loose * (abs(y) < 1) * random.uniform(-0.04, 0.04, len(u))
    x = 10 * (u**1.5 if kind == "graded" else u)
    layers = np.linspace(0, 0.05, 30 if kind == "swept" else 1)
    x, y, z = np.tile(x, len(layers)), np.tile(y, len(layers)), layers.repeat(len(x))
    table = pd.DataFrame({"x": x, "y": y, "z": z, "S": field(x, y)}).sample(frac=1, random_state=0)
    return table.assign(node=np.arange(len(table)) + 1)


@pytest.mark.parametrize("kind", ["unstructured", "graded", "slanted", "in part", "swept"])
def test_a_profile_across_a_mesh_is_its_envelope(tmp_path, kind):
    (nodes := nodes_of(kind)).to_csv(path := tmp_path / "out.csv", index=False)
    x = np.linspace(0, 10, 500)
    for reduction, y in (("max", 1), ("min", 0)):
        trace = read(path, "S", along="x", reduction=reduction)
        # Straight edges of up to 0.2 miss the valley's floor by h² f'' / 8.
        assert np.interp(x, *trace) == pytest.approx(field(x, y), abs=0.2**2 * 20 / 8)
        assert getattr(trace.values, reduction)() == pytest.approx(nodes["S"].agg(reduction))


def test_a_structured_mesh_and_a_line_keep_their_nodes_values(tmp_path):
    nodes = nodes_of("structured")
    line = nodes.query("y == 1").assign(S=lambda rows: np.random.default_rng(0).random(len(rows)))
    for table in (nodes, nodes.drop(columns="node"), nodes.drop(columns=["y", "z"]), line):
        table.to_csv(path := tmp_path / "out.csv", index=False)
        expected = table.groupby("x")["S"].max().reset_index().to_numpy().T
        assert np.array(read(path, "S", along="x", reduction="max")) == pytest.approx(expected, rel=1e-12)


def test_graded_bricks_with_midside_nodes_keep_their_nodes_values(tmp_path):
    i, j, k = np.array([p for p in np.ndindex(31, 9, 9) if sum(n % 2 for n in p) < 2]).T
    x, y = np.interp(i / 2, np.arange(16), 10 * np.linspace(0, 1, 16) ** 2), j / 4 - 1
    nodes = pd.DataFrame({"node": np.arange(len(i)) + 1, "x": x, "y": y, "z": k / 4, "S": field(x, y)})
    nodes.to_csv(path := tmp_path / "out.csv", index=False)
    trace = read(path, "S", along="x", reduction="max")
    assert trace.values == pytest.approx(nodes.groupby("x")["S"].max().to_numpy(), rel=1e-12)


def test_a_sawtooth_is_refused_where_no_envelope_can_be_taken(tmp_path):
    nodes = nodes_of("unstructured").query("0 < x < 10")
    nodes.to_csv(path := tmp_path / "out.csv", index=False)
    with pytest.raises(TundishError, match="several values"):
        read(path, "S", along="x")
    nodes.drop(columns=["y", "z"]).to_csv(path, index=False)
    with pytest.raises(TundishError, match="Write the other coordinates too"):
        read(path, "S", along="x", reduction="max")


def test_a_dat_file_takes_its_places_from_the_frd_beside_it(tmp_path):
    frd = SAMPLES / "ccx-2.23/frd.frd"
    rows = [
        f"{node:10.0f} {value:13.6E}" for node, value in zip(*read(frd, "DISP.D2", along="node"), strict=True)
    ]
    (tmp_path / "job.dat").write_text(
        "\n temperatures for set ALL and time  0.1000000E+01\n\n" + "\n".join(rows) + "\n"
    )
    (tmp_path / "job.frd").write_bytes(frd.read_bytes())
    found = read(tmp_path / "job.dat", "temperatures", along="x", reduction="max")
    assert np.array(found) == pytest.approx(np.array(read(frd, "DISP.D2", along="x", reduction="max")))
