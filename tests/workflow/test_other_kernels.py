"""Every example and both papers, built with one set of kernels and verified with another."""

import os
import platform
import shutil

import pytest
import yaml
from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__

from workflows import ROOT, run_tundish, write_config

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(platform.machine() != "x86_64" or not __cpu_features__["AVX2"], reason="needs AVX2"),
]
HASWELL = {"OPENBLAS_CORETYPE": "Haswell"}
SANDYBRIDGE = {
    "OPENBLAS_CORETYPE": "Sandybridge",
    "NPY_DISABLE_CPU_FEATURES": ",".join(__cpu_dispatch__),
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
}
TABLES = {
    "turning": ["runs.csv", "--response", "roughness"],
    "welding": ["weld.csv", "--response", "Depth", "--goal", "larger"],
}
STUDIES = {path.parent.name for path in (ROOT / "examples").glob("*/config.yaml")}
EXAMPLES = sorted({*STUDIES, *TABLES} - {"abaqus"})  # it needs a licence
KNOWN = {"tong_arm": pytest.mark.xfail(reason="rounding chooses between two peaks of a field's likelihood")}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=KNOWN.get(name, ())) for name in (*EXAMPLES, "ladle", "pellet")]
)
def test_its_archive_verifies_under_sandybridge_kernels(tmp_path, name):
    folder = tmp_path / name
    if name in EXAMPLES:
        shutil.copytree(ROOT / "examples" / name, folder, ignore=shutil.ignore_patterns("results", "store"))
    else:
        folder.mkdir()
        write_config(folder, {name: yaml.safe_load((ROOT / "config.yaml").read_text())["studies"][name]})
    if name in TABLES:
        run_tundish(folder, "init", *TABLES[name])
    if "ccx" in (folder / "config.yaml").read_text() and not shutil.which("ccx"):
        pytest.skip("needs CalculiX")
    run_tundish(folder, "run", env=os.environ | HASWELL)
    (study,) = (path.name for path in (folder / "results").iterdir())
    run_tundish(folder, "archive", study, "-o", "../a.zip", env=os.environ | HASWELL)
    said = run_tundish(tmp_path, "verify", "a.zip", "--allow-code", env=os.environ | SANDYBRIDGE).stdout
    assert "is verified: the same within rounding" in said  # not identical, or the kernels did not change
