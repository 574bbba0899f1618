"""Running the real workflow in a scratch folder."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[1]


def write_config(folder, studies, **top_level):
    (folder / "config.yaml").write_text(yaml.safe_dump({**top_level, "studies": studies}, sort_keys=False))


def write_table_study(folder, x, y, top_level=None, **more):
    """runs.csv with x1, x2, ... and y, and a study `mine` on it."""
    inputs = [f"x{k + 1}" for k in range(x.shape[1])]
    header = ",".join([*inputs, "y"])
    np.savetxt(folder / "runs.csv", np.column_stack([x, y]), delimiter=",", header=header, comments="")
    study = {"table": "runs.csv", "inputs": inputs, "responses": ["y"], **more}
    write_config(folder, {"mine": study}, **(top_level or {}))


def write_small_study(folder, **top_level):
    """One that goes through every rule for a table, in seconds."""
    x = np.random.default_rng(0).uniform(1, 2, (12, 2))
    write_table_study(
        folder,
        x,
        x[:, 0] ** 2 / x[:, 1],
        top_level,
        network={"hidden": 2, "options": {"epochs": 30}},
        sweep={"hidden": [1, 2], "repeats": 2},
        validation={"leave_one_out_up_to": 0, "folds": 3},
        optimise={"objectives": {"x1": "minimise"}, "limits": {"y": {"min": 1.5}}},
    )


def copy_workflow(target):
    """A checkout that a test may edit."""
    for name in ("envs", "profiles", "resources", "rules", "scripts"):
        shutil.copytree(ROOT / name, target / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, target)
    return target


def install_tundish(scratch, source="wheel"):
    """The command of a new environment, with a space in its path, with Tundish from a wheel or git."""
    environment = scratch / "my tools" / "venv"
    if source == "wheel":
        subprocess.run(["uv", "build", "--wheel", "--out-dir", scratch, ROOT], check=True)
    package = next(scratch.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run(["uv", "venv", "--python", sys.executable, environment], check=True)
    subprocess.run(
        ["uv", "pip", "install", "--compile-bytecode", "--python", environment, package], check=True
    )
    return environment / "bin" / "tundish"


def run_tundish(folder, *words, succeeds=True, env=None, installed=None):
    command = [installed] if installed else [sys.executable, "-m", "tundish"]
    done = subprocess.run([*command, *words], cwd=folder, env=env, text=True, capture_output=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done


def edited_archive(source, target, name):
    """With the last number in one file's second line changed, and its checksum put right again."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        files = {each: old.read(each) for each in old.namelist()}
        lines = files[name].split(b"\n")
        number = list(re.finditer(rb"\d+\.\d+", lines[1]))[-1]
        lines[1] = lines[1][: number.start()] + b"%.6f" % (1.02 * float(number[0])) + lines[1][number.end() :]
        files[name], manifest = b"\n".join(lines), json.loads(files["manifest.json"])
        manifest["sha256"][name] = hashlib.sha256(files[name]).hexdigest()
        for each, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(each, content)


def csv_results(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("results/**/*.csv")}


def snakemake_command(*arguments, cores=1, root=ROOT):
    snakefile = ["--snakefile", str(root / "Snakefile"), "--configfile", "config.yaml"]
    return [sys.executable, "-m", "snakemake", *snakefile, "--cores", str(cores), *arguments]


def snakemake(folder, *arguments, cores=1, root=ROOT, succeeds=True, env=None):
    """Run the workflow on folder/config.yaml and return all that it printed."""
    done = subprocess.run(
        snakemake_command(*arguments, cores=cores, root=root),
        cwd=folder,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout
