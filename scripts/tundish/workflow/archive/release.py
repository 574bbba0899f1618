"""Which release wrote an archive, and how to install it. A manifest's text is not trusted."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from tundish import __version__
from tundish.common.locations import LIBRARY, STEPS, WORKFLOW

# The only names that a command may hold: what releases depend on, and the compiler behind numba.
PACKAGES = (
    *("charset-normalizer", "filelock", "jinja2", "llvmlite", "matplotlib", "meshlane", "moocore", "numba"),
    *(
        "numpy",
        "openpyxl",
        "orjson",
        "pandas",
        "pydantic",
        "pydoe",
        "python-docx",
        "pyyaml",
        "scikit-learn",
        "scipy",
    ),
    *("snakemake", "snakemake-executor-plugin-slurm", "statsmodels", "threadpoolctl", "tqdm"),
)
COMMITS = {"0.2.0.dev0": "8e2f5aa"}  # releases that have no tag
_VERSION = re.compile(r"[0-9]{1,8}(\.[0-9]{1,8}){0,3}((a|b|rc|\.post|\.dev)[0-9]{1,8}){0,3}")


def code_digest() -> str:
    """Many commits share a version. This tells them apart, and is the same in a checkout and its wheel."""
    files = {*LIBRARY.rglob("*.py"), *STEPS.glob("*.py"), *(WORKFLOW / "rules").rglob("*.smk")}
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def _version(given: Any) -> str:
    return given if isinstance(given, str) and _VERSION.fullmatch(given) else ""


def is_this_release(manifest: Mapping[str, Any]) -> bool:
    return manifest.get("tundish", __version__) == __version__


def is_this_code(manifest: Mapping[str, Any]) -> bool:
    return is_this_release(manifest) and manifest.get("code") == code_digest()


def release_name(manifest: Mapping[str, Any]) -> str:
    version = _version(manifest.get("tundish"))
    commit = f" (commit {COMMITS[version]})" if version in COMMITS else ""
    return f"Tundish {version}{commit}" if version else "an unknown release of Tundish"


def pins(manifest: Mapping[str, Any]) -> dict[str, str]:
    given = {re.sub("[-_.]+", "-", name).lower(): own for name, own in manifest["packages"].items()}
    return {name: version for name in PACKAGES if (version := _version(given.get(name)))}


def install_advice(manifest: Mapping[str, Any]) -> str:
    """Tundish comes from the checkout. On PyPI, that name could be anyone's."""
    python = ".".join(_version(manifest.get("python")).split(".")[:2])
    wanted = "".join(f" {name}=={version}" for name, version in pins(manifest).items())
    return (
        f"To rebuild it as it was made, go to a checkout of {release_name(manifest)}, start a new environment"
        f"{f' of Python {python}' if python else ''}, and type:\n  python -m pip install .{wanted}"
    )
