"""Another release's archive is checked against itself, and the way to rebuild it is given."""

import hashlib
import json
import re
import shutil
import tomllib
import zipfile

import pytest

from tundish import __version__
from tundish.cli.main import main
from tundish.common.files import read_csv, write_csv
from tundish.model.storage import load
from tundish.workflow.archive import release
from tundish.workflow.archive.probes import PROBES, probe_table
from tundish.workflow.archive.stored import FAILS, HOLDS, UNCHECKED, stored_checks
from workflows import ROOT

RELEASED = ROOT / "tests/released"
ARCHIVE = RELEASED / "open_choices.tundish.zip"


def rewritten(target, edit, checksums=True):
    with zipfile.ZipFile(ARCHIVE) as old, zipfile.ZipFile(target, "w") as new:
        files = {name: old.read(name) for name in old.namelist()}
        edit(files, manifest := json.loads(files.pop("manifest.json")))
        if checksums:
            manifest["sha256"] = {name: hashlib.sha256(own).hexdigest() for name, own in files.items()}
        for name, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, content)
    return str(target)


def outcomes(folder):
    return [each.outcome for each in stored_checks(folder)]


def test_the_last_releases_archive_holds_but_is_not_called_verified(capsys):
    assert main(["verify", str(ARCHIVE)]) == 3
    said = capsys.readouterr().out
    assert said.count(": holds") == 4 and "Not checked:" in said and "is verified" not in said
    assert "Tundish 0.2.0.dev0 (commit 8e2f5aa)" in said and "Python 3.11" in said
    (command,) = (line.split() for line in said.splitlines() if "pip install" in line)
    assert command[:5] == ["python", "-m", "pip", "install", "."] and "numpy==2.4.6" in command
    assert "tundish" not in " ".join(command).lower() and "playwright==1.66.1" not in command


@pytest.mark.parametrize(
    ("file", "checksums", "said"),
    [("summary.txt", False, "checksums: FAILS"), ("optimum.csv", True, "stored: FAILS")],
)
def test_an_edit_to_it_is_caught(tmp_path, capsys, file, checksums, said):
    def edit(files, _):
        files[name] = re.sub(rb"4\.09|expect", b"3.5", files[name := f"archived/s/{file}"])

    assert main(["verify", rewritten(tmp_path / "a.zip", edit, checksums)]) == 1
    assert said in capsys.readouterr().out


@pytest.mark.parametrize("study", ["../../etc", "/etc", "..", ""])
def test_its_study_lies_inside_it(tmp_path, capsys, study):
    assert main(["verify", rewritten(tmp_path / "a.zip", lambda _, own: own.update(study=study))]) == 1
    assert "no study's name" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "column", "failing"),
    [
        ("optimum.csv", "y_pred", [0]),
        ("optimum.csv", "y_low", [0]),
        ("validation.csv", "rmse", [1]),
        ("validation.csv", "r2", [1]),
        ("validation.csv", "coverage", [1]),
        ("validation_predictions.csv", "predicted", [1]),
        ("validation_predictions.csv", "actual", [1, 2]),
        ("dataset.csv", "y", [2]),
    ],
)
def test_stored_results_must_agree_with_each_other(tmp_path, file, column, failing):
    folder = shutil.copytree(RELEASED / "results", tmp_path / "results")
    assert outcomes(folder) == [HOLDS] * 3
    table = read_csv(folder / file)
    write_csv(folder / file, table.assign(**{column: table[column] * 0.95}))
    assert outcomes(folder) == [FAILS if k in failing else HOLDS for k in range(3)]


def test_a_model_without_stored_predictions_is_said_to_be_unchecked(tmp_path):
    folder = shutil.copytree(RELEASED / "results", tmp_path / "results")
    (folder / "optimum.csv").unlink()
    assert outcomes(folder)[0] == UNCHECKED
    (folder / "model.json").unlink()
    assert outcomes(folder)[0] == FAILS


@pytest.mark.parametrize("model", ["results", "models/basis"])
def test_todays_archives_keep_predictions_for_later_releases(tmp_path, model):
    shutil.copy(RELEASED / model / "model.json", tmp_path)
    write_csv(tmp_path / PROBES, table := probe_table(load(tmp_path / "model.json")))
    assert outcomes(tmp_path)[0] == HOLDS and 0 < table["extrapolating"].mean() < 1
    column = table.filter(like="_pred").columns[0]
    write_csv(tmp_path / PROBES, table.assign(**{column: table[column] + 0.2 * table[column].std()}))
    assert outcomes(tmp_path)[0] == FAILS


@pytest.mark.parametrize(
    "text", ["1.0; touch x", "1.0\n", "1.0 --index-url=x", "$(id)", "1.0 evil", "١.٠", "1.*", None, ["1.0"]]
)
def test_a_manifest_puts_nothing_of_its_own_in_the_command(text):
    packages = {"numpy": text, "SciPy": "1.17.1", "evil": "1.0", "tundish": "0.1", "--pre pandas": "1"}
    advice = release.install_advice({"tundish": text, "python": text, "packages": packages})
    assert advice.splitlines()[1:] == ["  python -m pip install . scipy==1.17.1"]
    assert "an unknown release of Tundish, start a new environment, and type:" in advice


def test_every_dependency_can_be_pinned():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {re.match(r"[\w-]+", each)[0] for each in wanted} <= set(release.PACKAGES)


def test_commits_that_share_a_version_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "LIBRARY", tmp_path)
    (tmp_path / "a.py").write_text("x = 1")
    manifest = {"tundish": __version__, "code": release.code_digest()}
    assert release.is_this_code(manifest)
    (tmp_path / "a.py").write_text("x = 2")
    assert release.is_this_release(manifest) and not release.is_this_code(manifest)
