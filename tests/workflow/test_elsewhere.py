"""The same studies on a cluster, in conda environments, for another CPU, and from an installed package."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from tundish.kernels.jit import CPU_FEATURES
from workflows import (
    ROOT,
    csv_results,
    install_tundish,
    run_tundish,
    snakemake,
    write_config,
    write_small_study,
)

pytestmark = pytest.mark.exhaustive


def small_wedge_study(folder):
    """The CalculiX example, on three factors and nine runs, with a partition and a licence."""
    shutil.copytree(ROOT / "examples" / "calculix", folder)
    study = yaml.safe_load((folder / "config.yaml").read_text())["studies"]["wedge"]
    fixed = [name for name in study["factors"] if name not in "ADG"]
    study["solver"]["expressions"] = {
        name: str(sum(study["factors"].pop(name)["range"]) / 2) for name in fixed
    }
    study["solver"] |= {"partition": "solver", "licences": {"available": 2, "per_run": 1, "slurm": "ccx"}}
    study |= {"design": {"array": "L9"}, "units": {}, "validation": {"leave_one_out_up_to": 0, "folds": 2}}
    write_config(
        folder, {"wedge": study | {"sweep": {"hidden": [2]}, "network": {"options": {"epochs": 20}}}}
    )
    return folder


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start the private SLURM")
def test_slurm_gives_the_same_bytes_as_a_local_run(tmp_path):
    local, cluster = small_wedge_study(tmp_path / "local"), small_wedge_study(tmp_path / "cluster")
    run_tundish(local, "run")
    script = """
        timeout -k 10 1200 "$0" -m tundish run --profile slurm --slurm-status-command squeue \
            --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2
        squeue --states all --noheader --format "%P %W %T" > jobs.txt
    """
    subprocess.run(
        [ROOT / "tests/cluster/with_slurm.sh", "bash", "-ec", script, sys.executable], cwd=cluster, check=True
    )
    jobs = (cluster / "jobs.txt").read_text().splitlines()
    assert jobs.count("solver ccx:1 COMPLETED") == 9 and "main (null) COMPLETED" in jobs
    assert csv_results(cluster) == csv_results(local) and len(csv_results(local)) > 20
    logs = list(cluster.glob("results/wedge/logs/[tvfe]*.log"))
    assert len(logs) > 5 and all(" 1 thread(s)" in log.read_text() for log in logs), logs


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_the_pinned_conda_environments_run_a_study(tmp_path):
    folder = small_wedge_study(tmp_path / "study")
    snakemake(folder, "wedge", "--sdm", "conda", cores=2)
    pinned = yaml.safe_load((ROOT / "envs" / "tundish.yaml").read_text())["dependencies"]
    page = (folder / "results/wedge/report.html").read_text()
    pins = [pin.replace("=", " ") for pin in pinned if str(pin).startswith(("numba=", "pandas="))]
    assert [pin in page for pin in pins] == [True] * 2
    assert ["Version 2.23" in log.read_text() for log in folder.glob("store/**/solve.log")] == [True] * 9


@pytest.mark.skipif("+avx2" not in CPU_FEATURES, reason="this CPU cannot run code for haswell")
def test_the_ladle_sweep_is_the_same_when_compiled_for_haswell(tmp_path):
    ladle = yaml.safe_load((ROOT / "config.yaml").read_text())["studies"]["ladle"]
    ladle["sweep"]["repeats"] = 1
    folders = tmp_path / "native", tmp_path / "haswell"
    haswell = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    for folder, cpu in zip(folders, ({}, haswell), strict=True):
        folder.mkdir()
        write_config(folder, {"ladle": ladle})
        snakemake(folder, "results/ladle/sweep/scores.csv", cores=2, env=os.environ | cpu)
    assert len(pd.read_csv(folders[0] / "results/ladle/sweep/predictions.csv")) == 3 * 20 * 128
    assert csv_results(folders[0]) == csv_results(folders[1])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_in_a_folder_with_a_space(tmp_path, source):
    folder, command = tmp_path / "my runs", install_tundish(tmp_path, source)
    folder.mkdir()

    def installed(*words):
        return run_tundish(folder, *words, installed=command).stdout

    installed("run", "results/ladle/anova.csv", "results/pellet/paper/table1.csv")
    assert len(pd.read_csv(folder / "results/ladle/design.csv")) == 160
    assert len(pd.read_csv(folder / "results/pellet/dataset.csv")) == 123
    write_small_study(folder)
    (folder / "config.yaml").unlink()
    installed("init", "runs.csv", "--response", "y")
    assert "expect an error of" in installed("run")
    assert len(installed("predict", "results/runs/model.json", "runs.csv").splitlines()) == 13
