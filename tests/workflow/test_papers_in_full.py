"""Both studies at full size, from an installed wheel in an empty folder, and what they must reach."""

import numpy as np
import pandas as pd
import pytest
from moocore import hypervolume

from workflows import install_tundish, run_tundish

pytestmark = pytest.mark.exhaustive
LADLE = ["compressive_stress", "end_temperature", "tensile_stress"]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return install_tundish(tmp_path_factory.mktemp("install"))


@pytest.fixture(scope="module")
def results(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("both studies")
    run_tundish(folder, "run", installed=command)
    assert "up to date" in run_tundish(folder, "run", installed=command).stderr
    made = set(folder.glob("results/*/[!w]*/**/*")) | set(folder.glob("results/*/*"))
    run_tundish(folder, "run", "--force", "results/ladle/report.html", installed=command)
    assert all(path.exists() for path in made), "a result that is still wanted was taken for a stale one"
    return folder / "results"


def test_the_record_of_the_default_run_is_current(results, command):
    assert run_tundish(results.parent, "verify", installed=command).stdout.count(": identical.") == 2


def test_every_exhibit_and_claim_is_there(results):
    for study, tables, figures in (("ladle", 7, 5), ("pellet", 6, 13)):
        names = [f"table{n + 1}.{suffix}" for n in range(tables) for suffix in ("csv", "md", "tex")]
        names += [f"figure{n + 1}.{suffix}" for n in range(figures) for suffix in ("png", "pdf")]
        assert set(names) <= {path.name for path in (results / study / "paper").iterdir()}
        claims = pd.read_csv(results / study / "paper" / "claims.csv")
        assert len(claims) >= 15 and claims.query("verdict == 'differs'")["note"].notna().all()
        assert len(pd.read_csv(results / study / "paper" / "table_choices.csv")) >= 6


@pytest.mark.parametrize("study", ["ladle", "pellet"])
def test_its_archive_verifies_in_an_empty_folder(results, command, tmp_path, study):
    run_tundish(results.parent, "archive", study, installed=command)
    said = run_tundish(tmp_path, "verify", results.parent / f"{study}.tundish.zip", installed=command).stdout
    assert "is verified: identical" in said


def test_the_ladle_surrogate_is_accurate(results):
    scores = (
        pd.read_csv(results / "ladle/validation.csv").query("model == 'recommended'").set_index("response")
    )
    assert (scores.loc[LADLE, "mre"] <= [0.010, 0.012, 0.022]).all()


def test_the_proposed_linings_hold_up_in_the_simulator(results):
    optimum, design = (
        pd.read_csv(results / "ladle/optimum.csv"),
        pd.read_csv(results / "ladle/dataset.csv")[LADLE][:160].to_numpy(),
    )
    predicted, simulated = (
        optimum[[f"{name}_{end}" for name in LADLE]].to_numpy() for end in ("pred", "simulated")
    )
    assert len(optimum) <= 30 and (np.median(np.abs(predicted / simulated - 1), axis=0) < 0.05).all()
    assert set(optimum["run"]) <= set(pd.read_csv(results / "ladle/search.csv")["run"])
    assert hypervolume(simulated, ref=design.max(axis=0)) > hypervolume(design, ref=design.max(axis=0))


def test_the_pellet_models_are_accurate(results):
    assert pd.read_csv(results / "pellet/comparison_table4_rows/scores.csv")["rmse"].median() <= 0.007
    rmse = pd.read_csv(results / "pellet/validation.csv").set_index(["model", "scheme"])["rmse"]
    assert (
        max(rmse["physics", "group"], rmse["recommended", "group"]) <= 0.05
        and rmse["recommended", "row"] <= 0.01
    )
