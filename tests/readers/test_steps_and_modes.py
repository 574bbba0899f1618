"""Files with several steps, kinds of analysis and parts, and what `tundish inspect` makes of them."""

import shutil

import numpy as np
import pytest
import yaml

from solver_outputs import LAST_MAX, MAX, SAMPLES, SAVED_AS, STEP_CASES, sample
from tundish.cli.main import main
from tundish.config.keys.solver import Response
from tundish.config.studies import load_config
from tundish.errors import TundishError
from tundish.runs.output.blocks import Block, StepKind
from tundish.runs.solver.reduction import reduce_blocks
from tundish.runs.solver.responses import read_file


@pytest.fixture
def with_status(tmp_path):
    shutil.copy(SAMPLES / "ccx-2.20" / "five_steps.sta", tmp_path)


@pytest.mark.usefixtures("with_status")
@pytest.mark.parametrize(("name", "quantity", "rest", "expected"), STEP_CASES)
def test_the_value_is_that_of_the_step_and_place_that_is_meant(read, name, quantity, rest, expected):
    for saved in SAVED_AS.values():
        if saved is not SAVED_AS["D exponents"] or not name.endswith(".frd"):
            value = read(name, saved(sample(name)), quantity, **rest)
            assert value == pytest.approx(expected, rel=3e-6 if ".frd" in name else 5e-7, abs=0)


@pytest.mark.parametrize(
    ("name", "quantity", "rest", "expected"), [c for c in STEP_CASES if "five" not in c[0]]
)
def test_the_format_is_told_by_content(read, name, quantity, rest, expected):
    assert read("results.out", sample(name), quantity, **rest) == pytest.approx(expected, rel=5e-7, abs=0)


@pytest.mark.parametrize(
    ("name", "quantity", "rest", "message"),
    [
        ("abaqus/element_nodal.rpt", "S11", {"place": 2, **MAX}, "both a node and an element.*`node: 2`"),
        ("abaqus/two_instances.rpt", "U2", {"place": 2, **MAX}, "each of ARM-1, PIN-1.*`part`"),
        ("abaqus/stale_odb.rpt", "U2", MAX, "several ODBs, first_try.odb and bracket.odb"),
        ("abaqus/probe.rpt", "U2", {}, "Abaqus probe report"),
        ("abaqus/xy_summary_only.rpt", "TipForce", {}, "XY report holds only a summary"),
        ("abaqus/field_report.csv", "S-Mises", {}, "3 values in the last frame"),
        ("abaqus/static_then_modes.rpt", "U2", {"step": "Modes", **MAX}, "only in mode shapes.*`mode`"),
        ("abaqus/static_then_modes.rpt", "U2", {"step": 3}, r"step 1 'Push' \(increments\); step 2 'Modes'"),
        ("abaqus/field_report.txt", "U2", {"time": 2, **MAX}, "no results at time 2"),
        ("abaqus/no_value.rpt", "U.magnitude", MAX, "all three components"),
        ("ccx-2.23/five_steps.dat", "vy", {}, r"needs a `step`.*step 5 \(harmonic response\)"),
        ("ccx-2.23/five_steps.dat", "vy", {"mode": 1}, r"needs a `step`.*step 3.*step 4"),
        ("ccx-2.23/modes_only.dat", "frequency", {}, "2 values, from 428.2.*`mode`"),
        ("ccx-2.23/modes_only.dat", "frequency", {"mode": 3}, "no mode 3"),
        ("ccx-2.23/harmonic.dat", "vy", {"time": 200}, "nearest are 100 and 300"),
        ("ccx-2.23/static.dat", "vy", {"element": 20}, "not given by element"),
        ("ccx-2.20/five_steps.dat", "vy", {"step": 1}, "prints no step numbers"),  # with no .sta beside it
    ],
)
def test_a_response_that_could_mean_two_things_is_refused_with_the_key(read, name, quantity, rest, message):
    with pytest.raises(TundishError, match=message):
        read(name, sample(name), quantity, **rest)


def heading(title, time, *rows):
    return f"\n {title} and time  {time:.7E}\n\n" + "".join(f"{row}\n" for row in rows)


def test_total_time_runs_across_steps_and_step_time_does_not(read):
    text = "".join(
        f"   S T E P   {step}\n" + heading("temperatures for set A", time, f" 1 {value:E}")
        for step, time, value in [(1, 10, 100), (2, 30, 200), (2, 40, 150)]
    )
    assert read("job.dat", text, "temperatures", time=15) == pytest.approx(125)
    report = sample("abaqus/field_report.txt")
    report += report.replace("Push", "Release").replace("7.25", "2.25")
    with pytest.raises(TundishError, match=r"more than once.*'Push'.*'Release'.*`step`"):
        read("job.rpt", report, "U2", node=2, time=1)
    assert read("job.rpt", report, "U2", node=2, time=1, step="release") == 2.25


def test_shapes_without_banners_are_no_increments(read):
    text = sample("ccx-2.20/static_then_modes.dat")
    early = "".join(line for line in text.splitlines(keepends=True) if "N U M B E R" not in line)
    assert read("job.dat", early, "mises", **MAX) == pytest.approx(4.849048e6)
    assert read("job.dat", early, "vy", mode=2) == read("job.dat", text, "vy", mode=2)


def test_a_step_at_the_time_of_the_last_mode_is_not_taken_for_it(read):
    later = heading("displacements (vx,vy,vz) for set PROBE", 2, " 20 0.0E+00 7.0E-05 0.0E+00")
    assert read("job.dat", sample("ccx-2.20/static_then_modes.dat") + later, "vy") == 7e-5


def test_contact_that_has_opened_has_no_pressure(read):
    opened = heading("contact stress (slave node,press,tang1,tang2) for all contact elements", 2)
    text = sample("ccx-2.23/contact.dat") + opened
    assert read("job.dat", text, "press", **LAST_MAX) == read("job.dat", text, "press", node=7) == 0


def test_a_block_that_cannot_be_read_matters_only_if_it_is_asked_for(read):
    text = heading("novelties (a,b) for set X", 1, " 1 2.0E+00 3.0E+00", " 1 of two") + sample("wedge.dat")
    assert read("job.dat", text, "temperatures", place=7) == 250
    with pytest.raises(TundishError, match="line 5"):
        read("job.dat", text, "novelties.a")


def test_a_harmonic_file_cut_before_an_imaginary_part_is_refused(read):
    text = sample("ccx-2.23/harmonic.dat")
    with pytest.raises(TundishError, match="cut short"):
        read("job.dat", text[: text.rindex(" displacements")], "vy", **MAX)


@pytest.mark.parametrize(
    ("quantity", "names", "measure"),
    [
        ("magnitude", ["U.U1", "U.U2", "U.U3"], lambda u: np.sqrt((u**2).sum(axis=1))),
        (
            "mises",
            [f"S.S{ij}" for ij in (11, 22, 33, 12, 13, 23)],
            lambda s: np.sqrt(
                ((s[:, :3] - s[:, [1, 2, 0]]) ** 2).sum(axis=1) / 2 + 3 * (s[:, 3:] ** 2).sum(axis=1)
            ),
        ),
    ],
)
def test_a_harmonic_measure_is_its_peak_over_the_cycle(quantity, names, measure):
    random, phases = np.random.default_rng(0), np.exp(1j * np.linspace(0, np.pi, 20_001))[:, None]
    for _ in range(10):
        values = random.normal(size=len(names)) + 1j * random.normal(size=len(names))
        block = Block(dict(zip(names, values[:, None], strict=True)), kind=StepKind.HARMONIC)
        peak = reduce_blocks([block], Response(file="x", quantity=quantity))
        assert peak == pytest.approx(measure((values * phases).real).max(), rel=1e-7)


def test_rows_that_a_text_column_tells_apart_are_places(read):
    by_time = "time,wall,heat\n1,hot,90\n1,cold,5\n2,hot,30\n2,cold,10\n"
    by_wall = "time,wall,heat\n1,hot,90\n2,hot,30\n1,cold,5\n2,cold,10\n"
    for table in (by_time, by_wall, "wall,heat\nhot,30\ncold,10\n"):
        assert read("out.csv", table, "heat", place="hot") == read("out.csv", table, "heat", **LAST_MAX) == 30
        with pytest.raises(TundishError, match="2 values in the last frame"):
            read("out.csv", table, "heat")
    np.testing.assert_equal(read("out.csv", by_time, "heat", place="cold", along="time").values, [5, 10])
    for history in (
        "time,stage,heat\n0,up,1\n1,up,2\n2,up,9\n0,down,8\n1,down,7\n",
        "state,heat\nrunning,1\nrunning,9\ndone,7\n",
        "clock,heat\n10:01,1\n10:02,9\n10:03,7\n",
    ):
        assert (read("out.csv", history, "heat"), read("out.csv", history, "heat", **MAX)) == (7, 9)


def test_the_last_row_of_a_plain_field_is_not_its_last_frame(read):
    table = "time,node,heat\n1,1,90\n1,2,5\n2,1,30\n2,2,10\n"
    assert read("out.csv", table, "heat", **LAST_MAX) == 30
    assert read("out.csv", table, "heat", node=1, time=1.5) == 60
    with pytest.raises(TundishError, match="2 values in the last frame"):
        read("out.csv", table, "heat")
    assert read("out.dat", "X  heat\n1  4\n2  6\n", "heat") == 6


@pytest.mark.parametrize("name", [*sorted({case[0] for case in STEP_CASES}), "curves.rpt", "shell.rpt"])
def test_what_inspect_lists_can_be_pasted_and_gives_the_value_beside_it(name, capsys):
    assert main(["inspect", str(SAMPLES / name)]) == 0
    printed = capsys.readouterr().out
    study = {"factors": {"a": {"range": [0, 1]}}, "solver": {"template": "a.inp", **yaml.safe_load(printed)}}
    responses = load_config({"studies": {"s": study}}).studies["s"].solver.responses
    shown = [float(line.rpartition("#")[2]) for line in printed.splitlines()[2:] if line[2] != "#"]
    assert list(read_file(SAMPLES / name, responses).values()) == pytest.approx(shown, rel=1e-6)


def harmonic_report(form, *values, in_frame=False):
    mark = f"Complex: {form}" if form else ""
    names, marks, row = (
        "".join(f"{cell:>16}" for cell in cells)
        for cells in (["Node Label", "U.U1", "U.U2", "U.U3"], ["", *["@Loc 1"] * 3], [7, *values])
    )
    return (
        f"{'*' * 80}\nField Output Report, written Mon Jan  5 10:00:00 2026\n\nSource 1\n---------\n\n"
        "   ODB: job.odb\n   Step: Shake\n   Frame: Increment      1: Frequency =    50.00"
        + (f"  {mark}\n" if in_frame else f"\n   {mark}\n")
        + "\nLoc 1 : Nodal values from source 1\n\nField Output reported at nodes for part: ARM-1\n\n"
        f"{names}\n{marks}\n{'-' * 64}\n{row}\n\n"
    )


@pytest.mark.parametrize("in_frame", [False, True])
def test_a_harmonic_report_gives_amplitudes_or_a_message(read, in_frame):
    real, imaginary, magnitude, unmarked = (
        harmonic_report(*row, in_frame=in_frame)
        for row in [("Real", 3, 0, 0), ("Imaginary", -4, 0, 0), ("Magnitude", 5, 1, 0), ("", 3, -1, 0)]
    )
    for text in (magnitude, real + imaginary, magnitude + real, harmonic_report("", 5, 1, 0)):
        assert read("job.rpt", text, "U1", time=50) == 5
    assert read("job.rpt", imaginary + real, "U.magnitude") == pytest.approx(5)
    for text, quantity, message in [
        (real, "U1", "`Complex: Real`, and so holds no amplitudes.*Magnitude"),
        (unmarked, "U1", "has negative values"),
        (harmonic_report("", 3, 0, 0) + harmonic_report("", 4, 0, 0), "U1", "reported twice"),
        (magnitude, "U.magnitude", "needs the phases"),
    ]:
        with pytest.raises(TundishError, match=message):
            read("job.rpt", text, quantity)


def test_printed_amplitudes_keep_their_phases(read):
    text = (
        " INCREMENT NUMBER 1 AT FREQUENCY (CYCLES/TIME) = 30.0\n"
        " THE FOLLOWING TABLE IS PRINTED FOR ALL NODES\n\n  NODE FOOT-  PU1  PU2  PU3  POR\n  NOTE\n\n"
        "  7  3.0  4.0  0.0  6.0\n  7  SSD  0.0  90.0  0.0  8.0\n"
    )
    found = [read("job.dat", text, name) for name in ("PU2", "PU.magnitude", "POR")]
    assert found == pytest.approx([4, 4, 10])  # the node goes round an ellipse
    assert read("job.dat", text + text.replace("30.0", "40.0"), "POR", time=30) == 10  # with no footer


def test_eigenvalues_in_other_columns_are_refused(read):
    text = (
        " E I G E N V A L U E    O U T P U T\n MODE NO  DIAMETER  EIGENVALUE  FREQUENCY  GENERALIZED MASS\n"
        "  1  2  2.5E+05  500.0  79.577  1.0\n"
    )
    with pytest.raises(TundishError, match="not the usual columns"):
        read("job.dat", text, "frequency", mode=1)
