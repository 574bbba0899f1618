"""Small decks are solved by CalculiX, and what it writes in two ways must be read alike."""

import re
import subprocess

import numpy as np
import pytest
import yaml

from solver_outputs import MAX, MIN, sample
from tundish.config.keys.solver import Response
from tundish.errors import TundishError
from tundish.runs.solver.offers import describe
from tundish.runs.solver.responses import read_file
from tundish.runs.solver.signs import sign_of_failure

pytestmark = pytest.mark.slow  # they need CalculiX

BAR = sample("decks/bar.inp")
PULLED = "*STEP\n*STATIC\n*CLOAD\nTIP,1,10.\n{}\n*END STEP\n"
BOTH = "*NODE FILE\nU,PU\n*NODE PRINT,NSET=TIP\nU\n*END STEP\n"


@pytest.fixture
def solve(tmp_path):
    def read(ending, quantity, **rest):
        response = Response(file=f"job.{ending}", quantity=quantity, **rest)
        return read_file(tmp_path / response.file, {"y": response})["y"]

    def solve(deck):
        (tmp_path / "job.inp").write_text(deck)
        with (tmp_path / "solve.log").open("w") as log:
            subprocess.run(["ccx", "job"], cwd=tmp_path, stdout=log, check=True)
        return read

    return solve


@pytest.mark.parametrize("card", ["COUPLED", "UNCOUPLED"])
def test_a_mistyped_parameter_fails_the_run(solve, tmp_path, card):
    deck = (
        f"{BAR}*INITIAL CONDITIONS,TYPE=TEMPERATURE\nNALL,0.\n"
        f"*STEP\n*{card} TEMPERATURE-DISPLACEMENT,STEADY\n"
        "1.,1.\n*BOUNDARY\nFIX,11,11,100.\n*NODE PRINT,NSET=TIP\nNT\n*END STEP\n"
    )
    solve(deck)
    assert sign_of_failure(tmp_path).endswith('parameter not recognized: STEADY"')
    assert solve(deck.replace("STEADY", "STEADY STATE"))("dat", "temperatures") == 100
    assert sign_of_failure(tmp_path) is None


def test_parameters_that_leave_the_model_alone_do_not(solve, tmp_path):
    cards = "*CONTROLS,ANALYSIS=DISCONTINUOUS\n*NODE PRINT,NSET=TIP,SUMMARY=NO\nU\n*NODE FILE,LAST MODE=1\nU"
    solve("*HEADING,SPARSE\nBar\n" + BAR + PULLED.format(cards).replace("*STEP", "*STEP,NAME=PULL"))
    assert (tmp_path / "solve.log").read_text().count("not recognized") == 5
    assert sign_of_failure(tmp_path) is None


@pytest.mark.parametrize(
    ("cards", "request_", "sign"),
    [
        ("*NSET,NSET=A\n17,200\n", "", "value 200 in set A > nk"),
        ("*ELSET,ELSET=A\n1,40\n", "", "value 40 in set A > ne"),
        ("", "*NODE PRINT,NSET=TIP,GLOBL=YES\nU\n", "GLOBL=YES"),
        ("", "*EL PRINT,ELSET=EAL\nS\n", "EAL does not exist"),
        ("", "*NODE PRINT,NSET=TOP\nU\n", "TOP does not exist"),
        ("", "*EL FILE,POSITION=AVERAGED AT NODES\nS\n", None),
        ("*PREPRINT,ECHO=NO\n*NSET,NSET=A,INTERNAL,GENERATE\n17,200,1\n", "*OUTPUT,FIELD\n", None),
    ],
)
def test_only_warnings_that_change_a_value_fail_the_run(solve, tmp_path, cards, request_, sign):
    solve(BAR + cards + PULLED.format(f"{request_}*NODE FILE\nU"))
    found = sign_of_failure(tmp_path)
    assert sign in found if sign else found is None


@pytest.mark.parametrize(("kind", "elements"), [("B31", "1,1,2\n2,2,3"), ("B32", "1,1,2,3")])
def test_section_forces_give_no_equivalent_stress(solve, kind, elements):
    deck = (
        f"*NODE\n1,0,0,0\n2,50,0,0\n3,100,0,0\n*ELEMENT,TYPE={kind},ELSET=EALL\n{elements}\n"
        "*MATERIAL,NAME=M\n*ELASTIC\n210000.,.3\n*BEAM SECTION,ELSET=EALL,MATERIAL=M,SECTION=RECT\n10,10\n"
        "0,0,1\n*BOUNDARY\n1,1,6\n*STEP\n*STATIC\n*CLOAD\n3,1,100.\n"
        "*EL FILE,SECTION FORCES,OUTPUT=2D\nS\n*END STEP\n"
    )
    read = solve(deck)
    assert read("frd", "SZZ", node=3) == pytest.approx(100, rel=0.1)
    with pytest.raises(TundishError, match="not known in beams"):
        read("frd", "mises", **MAX)
    assert solve(deck.replace(",SECTION FORCES,OUTPUT=2D", ""))("frd", "mises", **MAX) == pytest.approx(
        1, rel=0.3
    )


def test_steps_are_not_renumbered_without_the_status_file(solve, tmp_path):
    read = solve(BAR + PULLED.format("") + f"*STEP\n*FREQUENCY\n2\n{BOTH}" * 2)
    assert read("dat", "frequency", step=3, mode=1) == pytest.approx(read("frd", "frequency", step=3, mode=1))
    (tmp_path / "job.sta").unlink()
    if "S T E P" not in (tmp_path / "job.dat").read_text():
        with pytest.raises(TundishError, match="prints no step numbers"):
            read("dat", "frequency", step=2, mode=1)


def test_a_complex_frequency_step_has_modes(solve):
    read = solve(
        f"{BAR}*STEP,NLGEOM\n*STATIC\n*DLOAD\nEALL,CENTRIF,1e6,0,2,1.5,1,0,0\n*END STEP\n"
        "*STEP,PERTURBATION\n*FREQUENCY,STORAGE=YES\n4\n*END STEP\n"
        f"*STEP,PERTURBATION\n*COMPLEX FREQUENCY,CORIOLIS\n4\n{BOTH}"
    )
    with pytest.raises(TundishError, match="only in mode shapes"):
        read("frd", "D2", **MAX)
    assert read("frd", "frequency", mode=2) == pytest.approx(read("dat", "frequency", step=3, mode=2))
    assert read("frd", "MAG2", mode=1, node=17) == pytest.approx(read("dat", "vy", mode=1, node=17), rel=1e-5)


@pytest.mark.parametrize("name", ["45", "45DEG", "22.5", "1E5", "INF", "PLY"])
def test_an_orientation_may_have_any_name(solve, name):
    turned = f"*ORIENTATION,NAME={name}\n1.,1.,0.,-1.,1.,0.\n*SOLID SECTION,ORIENTATION={name},"
    read = solve(BAR.replace("*SOLID SECTION,", turned) + PULLED.format("*EL PRINT,ELSET=EALL\nS"))
    assert read("dat", "max_principal", **MAX) == pytest.approx(40 / 12, rel=1e-6)
    assert read("dat", "sxx", element=4, **MAX) == pytest.approx(20 / 12, rel=0.02)


def test_local_and_global_rows_are_kept_apart(solve):
    turned = "*TRANSFORM,NSET=TIP\n0.,1.,0.,-1.,0.,0.\n"
    read = solve(BAR + turned + PULLED.format("*NODE PRINT,NSET=NALL\nU\n*NODE FILE\nU"))
    with pytest.raises(
        TundishError, match=r"local axes in NALL\.local, and along global ones in NALL\.global"
    ):
        read("dat", "vx", place="NALL", **MAX)
    along_y = pytest.approx(read("frd", "D2", **MAX), rel=1e-5)
    assert read("dat", "vx", place="NALL.local", **MAX) == read("dat", "vx", node=17) == along_y
    assert read("dat", "vx", place="NALL.global", **MAX) == pytest.approx(
        read("frd", "D1", node=13), rel=1e-5
    )
    assert read("dat", "magnitude", **MAX) == pytest.approx(read("frd", "magnitude", **MAX), rel=1e-5)


def test_a_shells_missing_node_is_explained_and_the_advice_works(solve):
    deck = (
        "*NODE\n1,0,0,0\n2,10,0,0\n3,10,10,0\n4,0,10,0\n*ELEMENT,TYPE=S4,ELSET=EALL\n1,1,2,3,4\n"
        "*MATERIAL,NAME=M\n*ELASTIC\n210000.,.3\n*SHELL SECTION,ELSET=EALL,MATERIAL=M\n1.\n"
        "*BOUNDARY\n1,1,6\n4,1,6\n*STEP\n*STATIC\n*CLOAD\n2,3,1.\n*NODE FILE\nU\n*END STEP\n"
    )
    read = solve(deck)
    expanded = read("frd", "D3", **MAX)
    for key in ("node", "place"):
        with pytest.raises(TundishError, match=r"no node.* 2\. CalculiX turns shells.*OUTPUT=2D"):
            read("frd", "D3", **{key: 2})
    assert solve(deck.replace("FILE", "FILE,OUTPUT=2D"))("frd", "D3", node=2) == pytest.approx(expanded)


def test_amplitudes_and_phases_give_the_peak_over_the_cycle(solve, tmp_path):
    read = solve(
        f"{BAR}*STEP\n*FREQUENCY,STORAGE=YES\n4\n*END STEP\n*STEP\n*MODAL DAMPING\n1,4,.05\n"
        f"*STEADY STATE DYNAMICS\n1600.,2000.,2,1.\n*CLOAD\nTIP,2,1.\nTIP,3,1.\n{BOTH}"
    )
    rows = re.findall(r"^ +(?:17|18|19|20) (.*E.*)", (tmp_path / "job.dat").read_text(), re.MULTILINE)
    real, imaginary = np.loadtxt(rows).reshape(-1, 2, 4, 3).swapaxes(0, 1)
    angles = np.linspace(0, np.pi, 2001)
    peak = max(np.linalg.norm(real * np.cos(a) - imaginary * np.sin(a), axis=-1).max() for a in angles)
    assert read("frd", "PDISP.magnitude", **MAX) == pytest.approx(peak, rel=1e-5)


@pytest.mark.parametrize("ending", ["dat", "frd"])
def test_modes_count_within_their_nodal_diameter(solve, tmp_path, ending):
    read = solve(sample("decks/cyclic.inp"))
    printed = re.search(r"^ +2 +3 +\S+ +\S+ +(\S+) +\S+$", (tmp_path / "job.dat").read_text(), re.MULTILINE)
    assert read(ending, "frequency", nodal_diameter=2, mode=3) == pytest.approx(float(printed[1]))
    assert read(ending, "frequency", **MIN) == read(ending, "frequency", nodal_diameter=0, mode=1)
    along_z = {"dat": "vz", "frd": "D3"}
    for quantity, rest in (("frequency", {}), (along_z[ending], MAX)):
        with pytest.raises(TundishError, match=r"diameters 0, 1, 2 .*`nodal_diameter`"):
            read(ending, quantity, mode=1, **rest)
    sizes = [read(e, name, nodal_diameter=1, mode=1, node=2) for e, name in along_z.items()]
    assert sizes[0] == pytest.approx(sizes[1], rel=1e-5)
    offered = yaml.safe_load("\n".join(describe(tmp_path / f"job.{ending}")))["responses"]
    assert offered["frequency_nd2_3"]["nodal_diameter"] == 2
