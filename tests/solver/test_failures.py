"""Runs that count as failed with no `success` key, and decks that are refused before any solve."""

import shutil
from pathlib import Path

import pytest

from tundish.errors import TundishError
from tundish.runs.solver.attempt import Attempt
from tundish.runs.solver.collection import outcomes_of
from tundish.runs.solver.signs import sign_of_failure

DECKS = Path(__file__).with_name("decks")
CCX = "CalculiX Version 2.23\n{}\n Job finished\n"
OUTSIDE = CCX.format(" *WARNING reading *NSET/ELSET: value      200\n      in set TIP > {}")
STATUS = " Abaqus/Standard 2023   DATE 05-Jan-2026\n SUMMARY OF JOB INFORMATION:\n   1     1   1\n{}"


def ignored(where, parameter, card):
    return CCX.format(
        f" *WARNING {where} parameter not recognized:\n          {parameter}\n"
        f" *WARNING reading *{card}. Card image:\n          *{card},{parameter}\n"
    )


def solved(project):
    (run,) = project.runs()
    Attempt(project.checked(), run, 1).make()
    return outcomes_of(project.checked(), [run])[0]


@pytest.mark.parametrize(
    ("files", "quoted"),
    [
        ({"solve.log": CCX.format(" *ERROR: increment size smaller than minimum")}, "smaller than minimum"),
        ({"slurm-7.out": "CalculiX Version 2.20\n increment 3\n"}, "slurm-7.out lacks 'Job finished'"),
        (
            {"a.log": CCX.format(" *WARNING reading *STEP: parameter not recognized:\n     NLGOEM")},
            "recognized: NLGOEM",
        ),
        ({"a.log": ignored("reading *VISCO:\n         ", "CETL=1", "VISCO")}, "recognized: CETL=1"),
        ({"a.log": ignored("in physicalconstants:", "ABSZERO=1", "PHYSICAL CONSTANTS")}, "ABSZERO=1"),
        ({"a.log": ignored("in modaldynamics:", "DIRCT", "MODAL DYNAMIC").replace("\n", "\r\n")}, "DIRCT"),
        ({"a.log": ignored("reading *PRE-TENSION SECTION:", "NOD=1", "X").replace("recog", "rec")}, "NOD=1"),
        ({"a.log": CCX.format(" *WARNING reading *RIGID BODY: node set TIPN  \n  does not exist")}, "TIPN"),
        ({"a.log": ignored("in modaldynamics:", "SUMMARY=NO", "NODE PRINT")}, None),
        ({"a.log": ignored("in modaldynamics:", "SUMMARY=NO", "NODE PRINT").replace("\n", "\r\n")}, None),
        ({"a.log": ignored("reading *NODE/EL/CONTACT FILE:\n    ", "FIELD", "NODE FILE/OUTPUT")}, None),
        ({"a.log": ignored("in modaldynamics:", "GLOBL=YES", "NODE PRINT")}, "GLOBL=YES"),
        ({"a.log": ignored("reading *NSET/ELSET:", "INTERNAL", "NSET")}, None),
        ({"a.log": OUTSIDE.format("nk")}, "value 200 in set TIP > nk"),
        ({"a.log": OUTSIDE.format("ne;"), "job.inp": "*SUBMODEL,GLOBAL ELSET=TIP2\n"}, "TIP > ne"),
        ({"a.log": OUTSIDE.format("ne;"), "job.inp": "*Submodel, global elset=Tip, type=node\n"}, None),
        ({"a.log": ignored("in headings:", "X", "HEADING")}, None),
        ({"a.log": ignored("in restarts:", "X", "RESTART")}, None),
        ({"a.log": ignored("in controlss:", "ANALYSIS=DISCONTINUOUS", "CONTROLS")}, None),
        (
            {"a.log": CCX.format(" *WARNING reading *STATIC: unknown solver;\n the default solver is used")},
            None,
        ),
        ({"job.frd": "    1C\n    1UPGM   CalculiX\n -3\n"}, "job.frd lacks its last line"),
        ({"job.sta": STATUS.format(" THE ANALYSIS HAS NOT BEEN COMPLETED\r\n")}, "HAS NOT BEEN COMPLETED"),
        ({"job.sta": STATUS.format("")}, "did not complete: job.sta"),
        ({"job.dat": "1\n\n   Abaqus 2023\n ***ERROR: Unknown keyword CLAOD\n"}, "Unknown keyword CLAOD"),
        ({"job.msg": " ***ERROR: TOO MANY ATTEMPTS MADE FOR THIS INCREMENT\n"}, "TOO MANY ATTEMPTS"),
        ({"solve.log": "Abaqus/Analysis exited with errors\n"}, "exited with errors"),
        ({"job.lck": "", "job.odb": ""}, "still running"),
        ({"solve.log": CCX.format(" *WARNING reading *STEP: parameter not recognized:\n  NAME=A")}, None),
        ({"solve.log": CCX.format(" *WARNING reading *NODE PRINT: parameter not recognized:\n  X")}, ": X"),
        ({"job.sta": STATUS.format(" THE ANALYSIS HAS COMPLETED SUCCESSFULLY\n")}, None),
        ({"job.msg": "     0  ERROR MESSAGES\n ***WARNING: distorted\n", "notes.txt": "*ERROR"}, None),
    ],
)
def test_a_solvers_own_sign_of_failure_is_quoted(tmp_path, files, quoted):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    sign = sign_of_failure(tmp_path, given=["notes.txt"])
    assert quoted in sign if quoted else sign is None


@pytest.mark.slow
def test_a_card_that_calculix_does_not_understand_fails_the_run(project):
    Path("deck.inp").write_text("** {{ a }}\n" + (DECKS / "bad_keyword.inp").read_text())
    project.solver.update(
        solve="ccx {job}", success=[], responses={"y": {"file": "job.dat", "quantity": "vy"}}
    )
    outcome = solved(project)
    assert outcome.state == "failed"
    assert "*CLAOD" in outcome.note
    assert "`success`" in outcome.note


@pytest.mark.parametrize("start", ["sleep 3 &", "setsid sleep 3 & sleep 0.2"])
def test_a_solver_that_is_still_running_is_never_finished(project, start):
    project.solver["solve"] += f"; {start}"
    assert "still running" in solved(project).note
    project.solver["success"] = [{"file": "out.csv"}]
    assert outcomes_of(project.checked(), project.runs())[0].state == "failed"


def test_a_run_without_a_responses_file_is_not_stored_and_a_typo_costs_no_solve(project):
    project.solver["responses"]["heat"]["file"] = "output.csv"
    assert "`solve` did not write output.csv" in solved(project).note
    assert not Path("store/runs").exists()
    project.solver["responses"]["heat"]["file"] = "o*.csv"
    assert solved(project).values == {"heat": 11}
    assert len(project.calls("start")) == 1


def test_the_command_gets_its_memory(project):
    project.solver.update(solve="printf 'heat\\n%s\\n' {memory_mb} > out.csv", success=[], memory_mb=1234)
    assert solved(project).values == {"heat": 1234}


@pytest.mark.parametrize("broken", ["{{ b }", "{ b }}", "{{ b", "{{b:.3e} }", "{ { b } }", "{b}", "b }}"])
def test_a_broken_placeholder_is_refused(project, broken):
    Path("deck.inp").write_text(f"*STEP\n{{{{ a }}}}\n1, {broken}, {{{{ a }}}}\n{{{{ b }}}}\n")
    with pytest.raises(TundishError, match=r"deck.inp, line 3: .* is a broken placeholder"):
        project.runs()


def test_other_languages_keep_their_braces(project):
    text = '{"x": {"a": {{ a }}}, "y": {"b": {{ b }}}} ${b} f"{a}"\n'
    Path("deck.inp").write_text(text)
    filled = Path(project.runs()[0].sources["job.inp"]).read_text()
    assert filled == '{"x": {"a": 1}, "y": {"b": 10}} ${b} f"{a}"\n'


def test_a_number_too_wide_for_its_field_is_refused(project):
    deck = (DECKS / "wide_number.inp").read_text()
    Path("deck.inp").write_text(deck.replace("2.100000000000000e+11", "{{ a:.15e }}"))
    with pytest.raises(TundishError, match=r"line 37: 2.100000000000000e\+11 is too wide.*a:.12e"):
        project.runs({"a": 2.1e11, "b": 1})
    Path("deck.inp").write_text("*STEP\n{{ a:.25f }}\n** {{ a:.25e }}\n")
    assert project.runs({"a": 2.5, "b": 1})  # only zeros are cut off

    shutil.copy(DECKS / "wide_number.inp", "mesh.inp")
    project.solver["solve"] = "ccx_2.23 {job}"
    with pytest.raises(TundishError, match=r"mesh.inp, line 37: .* too wide"):
        project.runs()
