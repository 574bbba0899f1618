"""`tundish verify` with no file, and the record that it reads."""

import shutil

import pandas as pd
import pytest

from tundish.cli.main import main
from tundish.common.files import file_digest, write_text
from tundish.kernels.jit import CPU_FEATURES
from tundish.workflow.archive import default_run
from tundish.workflow.archive.default_run import RECORD, other_packages, recorded_digests, recorded_studies
from tundish.workflow.job import checksum_files
from workflows import run_tundish

# Between them they take the simulators, the designs, the trainers, a calibration and a fit.
QUICK = {
    "ladle": ["anova.csv", "work/round1_runs.csv"],
    "pellet": ["calibration.csv", "comparison_table4_rows/scores.csv"],
}


def test_the_recorded_tables_have_the_recorded_checksums():
    assert recorded_studies() == [*QUICK]
    for study in QUICK:
        names = [str(file.relative_to(RECORD / study)) for file in (RECORD / study).rglob("*.csv")]
        assert "validation.csv" in names
        assert all(file_digest(RECORD / study / name) == recorded_digests(study)[name] for name in names)


@pytest.mark.slow
@pytest.mark.skipif(
    "+avx2" not in CPU_FEATURES or bool(other_packages()), reason="needs AVX2 and the same packages"
)
def test_the_code_still_gives_the_recorded_bytes(tmp_path):
    """If not, see CONTRIBUTING.md on writing the record again."""
    run_tundish(tmp_path, "run", *(f"results/{study}/{name}" for study in QUICK for name in QUICK[study]))
    for study in QUICK:
        folder = tmp_path / "results" / study
        made = {str(file.relative_to(folder)): file_digest(file) for file in folder.rglob("*.csv")}
        assert len(made) > 4 and made == {name: recorded_digests(study)[name] for name in made}


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    """Of a run that has the pellet's headline tables and one more file, after a job has changed one."""
    folder = shutil.copytree(RECORD / "pellet", tmp_path / "results/pellet")
    (folder / "other.csv").write_text("rmse\n1.0\n")
    digests = {str(file.relative_to(folder)): file_digest(file) for file in folder.rglob("*.csv")}
    monkeypatch.setattr(default_run, "recorded_digests", lambda *_: digests)
    monkeypatch.chdir(tmp_path)

    def verify(name="", factor=1.0, by_a_job=True):
        if name:
            table = pd.read_csv(file := folder / name)
            table.assign(rmse=table["rmse"] * factor).to_csv(file, index=False)
            for _, record in checksum_files([str(file)] * by_a_job, folder / "logs"):
                write_text(record, file_digest(file))
        return main(["verify"]), "".join(capsys.readouterr())

    return verify


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ((), 0, "pellet: identical. 8 of 8"),
        (("validation.csv", 1 + 1e-7), 0, "pellet: the same within rounding. 7 of 8"),
        (("other.csv", 1 + 1e-7), 0, "pellet: the same within rounding. 7 of 8"),
        (("validation.csv", 0.9), 1, "validation.csv: in line 2, rmse"),
        (("other.csv", 0.9, False), 1, "other.csv: it was edited"),
    ],
)
def test_the_three_verdicts(said, change, code, words):
    status, text = said(*change)
    assert status == code and words in text


def test_an_unfinished_run_and_an_empty_folder_are_told_apart(said, tmp_path):
    (tmp_path / "results/pellet/optimum.csv").unlink()
    assert said()[0] == 1 and "optimum.csv: it is missing" in said()[1]
    shutil.rmtree(tmp_path / "results")
    assert said()[0] == 1 and "Give an archive" in said()[1]
