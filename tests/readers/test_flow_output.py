"""OpenFOAM's and Fluent's files, typed in the layouts of several versions."""

import numpy as np
import pytest
import yaml

from solver_outputs import MAX, SAVED_AS
from tundish.config.keys.solver import Response
from tundish.errors import TundishError
from tundish.runs.solver.offers import describe
from tundish.runs.solver.responses import read_file


def history(header, row):
    """At the times 1, 2 and 3. The row's `{0}` is the time."""
    return header + "".join(f"{time:<14}\t{row.format(time)}\n" for time in (1, 2, 3))


CENTRE = "# Forces\n# CofR        : (0 0 0)\n"
POINTS = "# Probe 0 (0.1 0 0)\n# Probe 1 (0.2 0 0)\n"
REPORT = '"t-rfile"\n("Time Step" "t" "flow-time")\n1 300 0.1\n2 310 0.2\n3 999 0.3\n'
ZONES = (
    "Forces (n)   Coefficients\nZone   Pressure Viscous Total   Pressure Viscous Total\n{}-----  -----\n{}"
)
FILES = {
    "typed": "# Time \tMax force (N)\n1\t2\n2\t3\n",
    "cases": "# Time \tpatch\tQ [W]\tq [W/m^2]\n1\twall\t50\t5\n1\tWall\t70\t7\n",
    "motion": "# Time\tcentre\n1\t(1 2 3)\n2\t(4 5 6)\n",
    "joined": "# Time \tp\n1\t5\n2\t999\n# Time \tp\n2\t6\n3\t999\n4\t999\n3\t8\n3\t7\n",
    "restarted": REPORT + "2 311 0.2\n3 320 0.3\n",
    "reordered": REPORT + '"t-rfile"\n("Time Step" "flow-time" "t")\n3 0.3 320\n4 0.4 315\n',
    "wings": "Forces\n"
    + ZONES.format("wing" + " (1 2 3)" * 6 + "\n", "Net" + " (4 5 6)" * 6 + "\n")
    + "".join(
        f"\nForces - Direction Vector ({along})\n"
        + ZONES.format(f"wing 1 2 {total} 4 5 6\n", "Net 1 2 3 4 5 6\n")
        for along, total in [("1 0 0", 12), ("0 1 0", 80)]
    ),
    "forces": history(
        f"{CENTRE}# Time        forces(pressure viscous)\tmoments(pressure viscous)\n",
        "(({0}.25 4 0) (1.5 0.02 0)) ((0 0 {0}.5) (0 0 0.01))",
    ),
    "porous": history(
        f"{CENTRE}# Time        forces(pressure viscous porous) moment(pressure viscous porous)\n",
        "(({0} 4 0) (1 0 0) (0.5 0 0)) ((0 0 7) (0 0 1) (0 0 0))",
    ),
    "early": history(
        "# Time\tforces(pressure, viscous) moment(pressure, viscous)\n",
        "((({0} 4 0) (1 0 0)) ((0 0 7) (0 0 1)))",
    ),
    "force": history(
        f"{CENTRE}#\n# Time        \t(total_x total_y total_z)\t(pressure_x pressure_y pressure_z)\n",
        "({0} 4 0)\t(2.5 1 0)",
    ),
    "flat": history(f"{CENTRE}#\n# Time        \ttotal_x total_y total_z\n", "{0} 4 0"),
    "coefficients": history(
        f"# liftDir     : (0 0 1)\n{CENTRE}# Time        \tCm            \tCd            \tCl(f)\n",
        "0.1\t0.{0}\t0.5",
    ),
    "T": history(f"{POINTS}# Time        0             1\n", "300  33{0}"),
    "U": history(f"{POINTS}#       Probe   0   1\n#        Time\n", "(1 2 3)   ({0} 4 12)"),
    "p": history("#   x   0.1   0.2\n#   y   0   0\n#   z   0   0\n#   Time\n", "5   {0}"),
    "R": history("# Probe 0 (0 0 0)\n# Time\n", "(1 2 {0} 4 5 6)"),
    "outside": history("# Probe 0 (0 0 0)\n# Probe 1 (9 0 0)  # Not Found\n# Time\n", "{0}  -1e+300"),
    "surface": history(
        "# Region type : patch outlet\n# Faces  : 20\n# Time\tareaAverage(U)\tareaAverage(alpha.water)\n",
        "({0} 4 0)\t0.{0}",
    ),
    "walls": "# Time        \tpatch\tmin [W/m^2]\tQ [W]\n"
    "1\thot\t5\t50\n1\tcold\t-6\t-40\n2\thot\t7\t70\n2\tcold\t-8\t-60\n",
    "extremes": "# Time        \tfield\tmax\tlocation(max)\n1\tmag(U)\t5\t(1 2 3)\n1\tp\t9\t(4 5 6)\n",
    "residuals": "# Time        \tsolver\tp\n0\tGAMG\tN/A\n1\tGAMG\t1e-2\n2\tGAMG\t1e-3\n",
    "report": '"outlet-rfile"\n"Time Step" "outlet etc.."\n("Time Step" "outlet" "flow-time")\n'
    "0 300.0000 0\n1 317.6959 0.8\n2 376.0170 1.6\n",
    "steady": '"drag-rfile"\n"Iteration" "drag"\n("Iteration" "drag")\n1 3.5\n2 2.5\n',
    "xy": '(title "Static Temperature")\n(labels "Position" "Static Temperature")\n\n'
    '((xy/key/label "axis")\n0.2\t320\n0\t300\n0.1\t310\n)\n\n((xy/key/label "wall")\n0\t400\n0.2\t450\n)\n',
    "integrals": "".join(
        f'{"":25}"Surface Integral Report"\n\n{kind:>32}\n{field:>32}{unit:>21}\n{"-" * 32} {"-" * 20}\n'
        f"{'inlet':>32}{300:21}\n{'outlet':>32}{value:21}\n{'-' * 16:>32} {'-' * 20}\n{'Net':>32}{338:21}\n"
        for kind, field, unit, value in [
            ("Area-Weighted Average", "Static Temperature", "[K]", 370.5),
            ("", "Mass Flow Rate", "(kg/s)", -2.5),
            ("Area-Weighted Average", "Static Temperature", "[K]", 376.5),
        ]
    ),
}
VALUES = [
    ("typed", "Max force", {}, 3),
    ("cases", "Q", {"place": "wall"}, 50),
    ("cases", "q", {"place": "Wall"}, 7),
    ("motion", "centre_y", {}, 5),
    ("joined", "p", MAX, 8),
    ("restarted", "t", MAX, 320),
    ("restarted", "t", {"time": 0.2}, 311),
    ("reordered", "t", MAX, 320),
    ("wings", "Forces Total_y", {"place": "Net"}, 5),
    ("wings", "Forces Total (1 0 0)", {"place": "wing"}, 12),
    ("forces", "force_pressure_x", {}, 3.25),
    ("forces", "force_total_x", {"time": 1.5}, 3.25),
    ("forces", "moment_viscous_z", {}, 0.01),
    ("porous", "force_total_x", {}, 4.5),
    ("porous", "force_pressure.magnitude", {}, 5),
    ("early", "moment_total_z", {}, 8),
    ("force", "pressure_x", {}, 2.5),
    ("force", "total.magnitude", {}, 5),
    ("flat", "total.magnitude", {}, 5),
    ("coefficients", "Cd", {}, 0.3),
    ("coefficients", "Cl(f)", {}, 0.5),
    ("T", "probe 1", {}, 333),
    ("U", "probe1_y", {}, 4),
    ("U", "probe1.magnitude", {}, 13),
    ("p", "probe1", {}, 3),
    ("R", "probe0_xz", {}, 3),
    ("outside", "probe0", {}, 3),
    ("surface", "areaAverage(U)_x", {}, 3),
    ("surface", "areaAverage(alpha.water)", {}, 0.3),
    ("walls", "Q", {"place": "hot"}, 70),
    ("extremes", "max", {"place": "mag(U)"}, 5),
    ("extremes", "location(max)_y", {"place": "p"}, 5),
    ("residuals", "p", MAX, 0.01),
    ("report", "outlet", {}, 376.017),
    ("report", "outlet", {"time": 0.8}, 317.6959),
    ("report", "Time Step", {}, 2),
    ("steady", "drag", {}, 2.5),
    ("xy", "Static Temperature", {"place": "axis", **MAX}, 320),
    ("integrals", "Area-Weighted Average Static Temperature", {"place": "outlet"}, 376.5),
    ("integrals", "Mass Flow Rate", {"place": "outlet"}, -2.5),
]


@pytest.mark.parametrize(("name", "quantity", "rest", "expected"), VALUES)
def test_values_are_read_however_the_file_was_saved(read, name, quantity, rest, expected):
    for saved in SAVED_AS.values():
        assert read(name, saved(FILES[name]), quantity, **rest) == pytest.approx(expected, rel=1e-12)


def test_curves_run_along_time_or_a_position(read):
    for name, quantity, rest, expected in [
        ("T", "probe1", {"along": "time"}, [[1, 2, 3], [331, 332, 333]]),
        ("report", "outlet", {"along": "time"}, [[0, 0.8, 1.6], [300, 317.6959, 376.017]]),
        (
            "xy",
            "Static Temperature",
            {"along": "Position", "place": "axis"},
            [[0, 0.1, 0.2], [300, 310, 320]],
        ),
    ]:
        np.testing.assert_allclose(read(name, FILES[name], quantity, **rest), expected)


@pytest.mark.parametrize(
    ("text", "quantity", "message"),
    [
        (REPORT + '("Time Step" "u")\n4 1\n', "t", "missing after a restart"),
        (FILES["joined"] + "# Time \tT\n4\t1\n", "p", "not those of the rows above"),
        (FILES["wings"], "Forces Total", "no quantity"),
        ("# Time \tCd\tCD\n1\t2\t3\n", "cd", "could be any of: Cd, CD"),
        (FILES["outside"], "probe1", "outside the mesh"),
        (FILES["walls"], "Q", "2 values in the last frame.*`place`"),
        (FILES["xy"], "Static Temperature", "5 values"),
        (FILES["forces"].replace(" viscous)", " viscous porous)"), "force_pressure_x", "do not match"),
        (FILES["forces"][:-5], "force_pressure_x", "cut short"),
        (FILES["T"][:-6], "probe0", "cut short"),
        (FILES["T"].replace("333", "nan"), "probe1", "not a finite number"),
        (FILES["T"].replace("332", "3x2"), "probe1", "'3x2' is not a number"),
        (FILES["xy"][:-4], "Static Temperature", "cut short"),
        (FILES["integrals"][:-2], "Mass Flow Rate", "cut short"),
        (POINTS + "# Time\n", "probe0", "no results"),
    ],
)
def test_what_has_no_one_value_is_refused(read, text, quantity, message):
    with pytest.raises(TundishError, match=message):
        read("out", text, quantity)


@pytest.mark.parametrize("sequel", ["2.5/force.dat", "0/force_0.dat"])
def test_the_first_part_of_a_restarted_history_is_refused(tmp_path, sequel):
    first, second = (tmp_path / "postProcessing" / "forces" / name for name in ("0/force.dat", sequel))
    for path in (first, second):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(FILES["force"])
    wanted = {"y": Response(file="force.dat", quantity="total_x")}
    assert read_file(second, wanted) == {"y": 3}
    with pytest.raises(TundishError, match=f"goes on in {sequel}"):
        read_file(first, wanted)


@pytest.mark.parametrize("name", FILES)
def test_what_inspect_lists_gives_the_value_beside_it(tmp_path, name):
    (path := tmp_path / name).write_text(FILES[name])
    lines = list(describe(path))
    responses = {key: Response(**keys) for key, keys in yaml.safe_load("\n".join(lines))["responses"].items()}
    shown = [float(line.rpartition("#")[2]) for line in lines[2:] if line[2] != "#"]
    assert list(read_file(path, responses).values()) == pytest.approx(shown, rel=1e-6)


@pytest.mark.filterwarnings("error")
def test_damaged_files_give_a_number_or_a_message(read):
    random, refused = np.random.default_rng(0), 0
    for _ in range(1000):
        name, quantity, rest, _ = VALUES[random.integers(len(VALUES))]
        letters = list(FILES[name])
        for place in random.integers(len(letters), size=3):
            letters[place] = random.choice(["", "(", ")", "\n", " ", "#", '"', "x", " 1 ", "()"])
        try:
            assert np.isfinite(read(name, "".join(letters), quantity, **rest))
        except TundishError:
            refused += 1
    assert 200 < refused < 950
