"""Whole studies, through the workflow, before and after the changes that users make."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from tundish.common.files import read_csv, read_json
from workflows import ROOT, run_tundish

HERE = Path(__file__).parent
PLAN = "results/bracket/work/design_plan.json"

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path, monkeypatch):
    def copied(folder):
        monkeypatch.chdir(shutil.copytree(folder, tmp_path / "my study"))

    return copied


def run(*words, succeeds=True):
    return run_tundish(Path.cwd(), "run", *words, succeeds=succeeds).stderr


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def stored():
    return sorted(Path("store").glob("[rv]*/**/tundish-run.json"))


def test_aborted_runs_are_failed_runs(study):
    study(HERE / "studies" / "aborted")
    printed = run("results/wall/dataset.csv", succeeds=False)
    assert "5 done, 7 failed" in printed
    assert '"*ERROR in nonlingeo: max. # of increments reached"' in printed


def test_a_widened_range_loses_and_spends_nothing_unasked(study):
    study(HERE / "studies" / "widened")
    target = "results/wall/dataset.csv"
    assert "12 solves to come" in run(target, "--dry-run")
    run(target)
    before, runs = read_csv(target), stored()
    edit("config.yaml", "[5, 60]", "[5, 80]")
    shutil.rmtree("results")
    assert "11 finished run(s) would leave" in run(target, "--dry-run")
    for _ in range(2):
        printed = run(target, succeeds=False)
        assert "would take 11 finished run(s) out" in printed
    assert stored() == runs

    edit("config.yaml", "    solver:", f"    {re.search('extra_runs: .*', printed)[0]}\n    solver:")
    assert "11 solves to come, and 12 in the store" in run(target)
    assert set(before["T"]) < set(read_csv(target)["T"])
    assert len(stored()) == len(read_csv(target)) == 23

    edit("config.yaml", "studies:", "seed: 2\nstudies:")
    assert "  seed: 1" in run(target, succeeds=False)
    edit("config.yaml", "runs: 12", "runs: 12, seed: 1")
    assert "solves to come" not in run(target)

    edit("config.yaml", "[5, 80]", "[5, 70]")
    Path(re.search(r"delete (\S+csv)", run(target, succeeds=False))[1]).unlink()
    assert "11 solves to come" in run(target)


def test_a_corrected_command_solves_the_pilot(study):
    study(HERE / "studies" / "widened")
    edit("config.yaml", "ccx {job}", "ccx {deck}")
    assert "cannot open file job.inp.inp" in run("wall_pilot", succeeds=False)
    edit("config.yaml", "ccx {deck}", "ccx {job}")
    assert re.search(r"T = \d", run("wall_pilot"))


def test_an_edited_script_never_mixes_two_models(study):
    study(HERE / "studies" / "edited_script")
    run(target := "results/fn/dataset.csv")
    edit("sim.py", '(values["a"] ** 2 + values["b"])', '(1000 * (values["a"] ** 2 + values["b"]))')
    edit("config.yaml", "    solver:", "    design: {copies: 2}\n    solver:")
    assert "9 are solved again, because sim.py changed" in run(target)
    data = read_csv(target)
    assert len(data) == 18
    assert list(data["y"]) == pytest.approx(list(1000 * (data["a"] ** 2 + data["b"])))

    edit("config.yaml", "python {project}", "python -O {project}")
    edit("config.yaml", "copies: 2", "copies: 3")
    assert "same_model_as" in run(target, succeeds=False)
    assert len(stored()) == 27


@pytest.mark.parametrize(
    ("file", "old", "new"), [("in.json", "{{ b }}", "{{ c }}"), ("config.yaml", "python", "python -O")]
)
def test_a_call_that_stopped_stops_again_and_leaves_no_old_dataset_looking_current(study, file, old, new):
    study(HERE / "studies" / "edited_script")
    run(target := "results/fn/dataset.csv")
    edit(file, old, new)
    for _ in range(2):
        run(target, succeeds=False)
    edit(file, new, old)
    run(target)
    assert "up to date" in run(target)
    assert len(stored()) == 9


def test_a_store_and_a_table_of_the_first_release_open_with_no_solve(study):
    """Release 0.1.0 wrote these files. Change the code to suit them, never the other way round."""
    study(HERE / "format1")
    runs, targets = stored(), [f"results/{name}/dataset.csv" for name in ("solved", "by_hand")]
    run(*targets)
    for data in map(read_csv, targets):
        assert list(data["y"]) == pytest.approx(list(data["a"] ** 2 + data["b"]), rel=1e-5)
    assert (stored(), len(list(Path("store/extracts").iterdir()))) == (runs, 9)

    edit("sim.sh", "+ $2", "- $2")
    assert "9 are solved again" in run(targets[0])


def test_results_by_hand_are_not_joined_to_a_design_that_was_planned_anew(study):
    study(HERE / "format1")
    edit("config.yaml", "studies:", "seed: 2\nstudies:")
    target = "results/by_hand/dataset.csv"
    run("results/by_hand/design.csv", "--force")
    assert "the design has changed since it was handed out" in run(target, succeeds=False)
    shutil.rmtree("results")
    assert "handed_out/by_hand/design-1.csv" in run(target, succeeds=False)
    edit("config.yaml", "runs: 10", "runs: 10, seed: 1")
    run(target)
    data = read_csv(target)
    assert list(data["y"]) == pytest.approx(list(data["a"] ** 2 + data["b"]), rel=1e-5)


def test_of_two_designs_that_were_handed_out_the_user_says_which_was_run(study):
    study(HERE / "format1")
    shutil.rmtree("results")
    Path("measured.csv").rename("later.csv")
    run("results/by_hand/design.csv")
    edit("config.yaml", "studies:", "seed: 2\nstudies:")
    assert "Waiting for measured.csv" in run(target := "results/by_hand/dataset.csv", succeeds=False)
    Path("later.csv").rename("measured.csv")
    printed = run(target, succeeds=False)
    assert "  seed: 1" in printed
    Path(re.search(r"delete (\S+csv)", printed)[1]).unlink()
    run(target)


def test_the_bracket_example_gives_its_five_responses(study):
    study(ROOT / "examples" / "bracket")
    assert "extract" not in yaml.safe_load(Path("config.yaml").read_text())["studies"]["bracket"]["solver"]
    edit("config.yaml", "runs: 16", "runs: 12")
    edit("config.yaml", "budget: 36", "budget: 12")
    run(target := "results/bracket/dataset.csv")
    materials = {"STEEL": (210e3, 7.85e-9), "ALU": (70e3, 2.7e-9), "TI": (114e3, 4.43e-9)}
    arm = np.linspace(400, 0, 801)[:-1] - 0.25  # from each slice of 0.5 mm to the tip
    for row, planned in zip(read_csv(target).itertuples(), read_json(PLAN), strict=True):
        modulus, density = materials[row.material]
        height = np.repeat(np.linspace(row.h, row.h * row.taper, 8), 100)
        assert row.mass == pytest.approx(1000 * density * row.t * height.mean() * 400, rel=1e-5)
        # Against beam theory. CalculiX makes beams into solids, which the clamp and the joints stiffen.
        assert row.tip == pytest.approx(np.sum(500 * arm**2 / (modulus * row.t * height**3 / 12)), rel=0.15)
        # Its integration points lie inside the section, at 1/√3 of the half height.
        assert 3**-0.5 < row.stress / (6000 * arm / (row.t * height**2)).max() < 1
        printed = Path("store/runs", planned["key"], "job.dat").read_text()
        assert row.frequency == float(re.search(r"CYCLES.*\s+1 +\S+ +\S+ +(\S+)", printed)[1])
        assert row.buckling == float(re.search(r"FACTOR\s+1 +(\S+)", printed)[1])
