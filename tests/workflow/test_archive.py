"""Archives: made, verified with no solver and no code of theirs, and caught when they are edited."""

import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from tundish.errors import TundishError
from tundish.workflow.archive.opening import prepare, unpack
from workflows import ROOT, edited_archive, install_tundish, run_tundish, write_config

MODEL = """
from pathlib import Path
Path({witness!r}).touch()

def simulate(a, b=2.0):
    return {{"y": (a - 1.3) ** 2 + b}}
"""
QUICK = {"validation": {"leave_one_out_up_to": 0, "folds": 2}}


def archive_of(path, files, **manifest):
    sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "manifest.json",
            json.dumps({"format": 1, "study": "s", "packages": {}, "sha256": sums} | manifest),
        )
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize(
    "name", ["numpy.py", "Snakefile", "inputs/../sitecustomize.py", "/inputs/a", "results/s/model.json"]
)
def test_a_file_that_could_be_run_or_taken_for_a_result_is_not_unpacked(tmp_path, name):
    (folder := tmp_path / "empty").mkdir()
    with pytest.raises(TundishError, match="has no place"):
        unpack(archive_of(tmp_path / "a.zip", {name: ""}), folder)
    assert not list(folder.iterdir())


def test_what_is_no_archive_of_this_release_is_named(tmp_path):
    (tmp_path / "text.zip").write_text("text")
    for path, cause in (
        (tmp_path / "text.zip", "is damaged"),
        (archive_of(tmp_path / "a.zip", {}, format=2, tundish="9"), "newer"),
    ):
        with pytest.raises(TundishError, match=cause):
            unpack(path, tmp_path)


def test_its_config_reads_nothing_outside_it(tmp_path):
    write_config(tmp_path, {"s": {"open_choices": {"choices": {"a": {"b": {"table": "../mine.csv"}}}}}})
    with pytest.raises(TundishError, match="lies outside"):
        prepare(tmp_path, "s", False)


@pytest.mark.exhaustive
def test_a_search_is_rebuilt_without_its_function(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "model.py").write_text(MODEL.format(witness=str(witness := tmp_path / "it ran")))
    study = {
        "factors": {"a": {"range": [0, 2]}},
        "design": {"method": "latin_hypercube", "runs": 8},
        "responses": ["y"],
        "simulator": {"function": "model.py:simulate"},
        "optimise": {"objectives": {"y": "minimise"}, "budget": 10},
    }
    write_config(folder, {"s": study | QUICK})
    assert "out of date" in run_tundish(folder, "archive", "s", succeeds=False).stderr
    run_tundish(folder, "run")
    (folder / "results/s/my notes.txt").write_text("private")
    run_tundish(folder, "archive", "s", "-o", "../s.zip")
    witness.unlink()
    assert "is verified" in run_tundish(tmp_path, "verify", "s.zip").stdout and not witness.exists()
    assert not any("notes.txt" in name for name in zipfile.ZipFile(tmp_path / "s.zip").namelist())


@pytest.mark.slow
@pytest.mark.parametrize("key", ["physics", "simulator"])
def test_code_that_a_study_cannot_do_without_is_not_run_unasked(tmp_path, key):
    code = MODEL.format(witness=str(tmp_path / "it ran"))
    study = {
        "physics": {
            "table": "inputs/t.csv",
            "inputs": ["a"],
            "physics": {"function": "inputs/model.py:simulate", "constants": {"b": [1, 3]}},
        },
        "simulator": {"factors": {"a": {"range": [0, 2]}}, "simulator": {"name": "inputs"}},
    }[key]
    files = {f"inputs/{name}.py": code for name in ("model", "simulator", "properties")}
    files["inputs/t.csv"] = "a,y\n" + "".join(
        f"{k / 5},{(k / 5 - 1.3) ** 2 + 2 + k % 2 / 50}\n" for k in range(10)
    )
    archive_of(
        tmp_path / "s.zip",
        files | {"config.yaml": json.dumps({"studies": {"s": study | {"responses": ["y"]}}})},
    )
    assert (
        "add --allow-code" in run_tundish(tmp_path, "verify", "s.zip", "--cores", "1", succeeds=False).stderr
    )
    assert not (tmp_path / "it ran").exists()


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("example", "edited", "differing"),
    [
        ("thermocouple", "calibration.csv", "calibration.csv"),
        ("calculix", "work/design_results.csv", "dataset.csv"),
    ],
)
def test_a_calculix_example_verifies_from_a_wheel_with_no_solver(tmp_path, example, edited, differing):
    folder, command = (
        shutil.copytree(ROOT / "examples" / example, tmp_path / example),
        install_tundish(tmp_path),
    )
    run_tundish(folder, "run", installed=command)
    (study,) = (path.name for path in (folder / "results").iterdir())
    run_tundish(folder, "archive", study, "-o", "../a.zip", installed=command)
    (empty := tmp_path / "empty").mkdir()
    (tmp_path / "bin").mkdir()
    for program in Path(shutil.which("bash")).parent.iterdir():
        if not program.name.startswith("ccx"):
            (tmp_path / "bin" / program.name).symlink_to(program)
    without_ccx = {"installed": command, "env": os.environ | {"PATH": str(tmp_path / "bin")}}
    assert "is verified" in run_tundish(empty, "verify", "../a.zip", **without_ccx).stdout
    edited_archive(tmp_path / "a.zip", tmp_path / "b.zip", f"archived/{study}/{edited}")
    said = run_tundish(empty, "verify", "../b.zip", succeeds=False, **without_ccx).stdout
    assert f"{differing}: differs (in line 2" in said and "NOT verified" in said and not list(empty.iterdir())
