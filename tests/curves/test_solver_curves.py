"""Curves from solvers' output. The reader of single numbers is the oracle for each point."""

import numpy as np
import pytest

from solver_outputs import SAMPLES
from tundish.errors import TundishError
from tundish.solver.responses import read_file
from tundish.study.solver import Response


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
        ("frequency,T\n9,1\n8,2\n7,4\n", {"along": "frequency"}, [[7, 8, 9], [4, 2, 1]]),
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
    from tundish.readers.blocks import Block, Step
    from tundish.solver.curves import curve_in

    def blocks(*frames):
        return [
            Block({"T": np.array([10.0 * k])}, step=Step(number, number), frame=k, time=time)
            for k, (number, time) in enumerate(frames)
        ]

    response = Response(file="any", quantity="T", along="time")
    assert curve_in(blocks((1, 2), (1, 5), (2, 1), (2, 4), (3, 7)), response).at.tolist() == [2, 5, 6, 9, 16]
    with pytest.raises(TundishError, match="Choose one with `step`"):
        curve_in(blocks((1, 2), (1, 5), (3, 1)), response)
