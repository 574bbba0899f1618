"""Unpacking an archive from anyone. Nothing lands outside its own folders, and nothing in it is run."""

import errno
import json
import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import yaml

from tundish.common.files import file_digest
from tundish.common.plugins import shipped_papers
from tundish.config.file import read_config
from tundish.config.keys.paths import Kind, with_paths
from tundish.errors import TundishError
from tundish.workflow.archive import ARCHIVED, CONFIG, FORMAT, INPUTS, MANIFEST


class Opened(NamedTuple):
    manifest: dict[str, Any]
    edited: list[str]  # files that are not as they were archived, or are absent, or were added


def _is_inside(name: str, *folders: str) -> bool:
    parts = PurePosixPath(name).parts
    return len(parts) > 1 and parts[0] in folders and ".." not in parts and "\\" not in name


def unpack(path: Path, folder: Path) -> Opened:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise TundishError(
                    f"{path} is from a newer Tundish, {manifest['tundish']}. Upgrade to verify it."
                )
            names = [name for name in archive.namelist() if name != MANIFEST and not name.endswith("/")]
            for name in names:
                if name != CONFIG and not _is_inside(name, INPUTS, ARCHIVED):
                    raise TundishError(f"{path} holds {name!r}, which has no place in a Tundish archive.")
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(folder).free:
                raise TundishError(f"{path} does not fit in {folder} once it is unpacked.")
            if not re.fullmatch(r"[^./\\][^/\\]*", manifest["study"]):
                raise TundishError(f"{path} names its study {manifest['study']!r}, which is no study's name.")
            archive.extractall(folder, names)
            sums, _ = dict(manifest["sha256"]), manifest["packages"].items()
    except TundishError:
        raise
    except Exception as error:  # damage shows as whatever the place that it hit can raise
        if isinstance(error, OSError) and (error.errno == errno.ENOSPC or error.filename == str(path)):
            raise
        cause = " ".join(str(error).split())[:200] or "it ends too soon"
        raise TundishError(f"{path} is damaged, or is not a Tundish archive: {cause}") from None
    edited = [
        name
        for name in sorted({*sums, *names})
        if name not in names or sums.get(name) != file_digest(folder / name)
    ]
    return Opened(manifest, edited)


def _refuse_outside(kind: Kind, path: str) -> str:
    if kind in ("file", "read", "store") and path not in (INPUTS, "store") and not _is_inside(path, INPUTS):
        raise TundishError(f"The archive's {CONFIG} names {path}, which lies outside the archive.")
    return path


def prepare(folder: Path, study: str, allow_code: bool, release: object = None) -> list[str]:
    """Turn its config into one that takes the solver's results as recorded. Returns what that leaves out."""
    config = read_config(folder / CONFIG)
    settings = config.get("studies", {}).get(study) if isinstance(config.get("studies"), dict) else None
    if not isinstance(settings, dict):
        raise TundishError(f"The archive's {CONFIG} has no study {study!r}.")
    if isinstance(solver := settings.get("solver"), dict):
        solver.pop("environment", None)  # no solver runs, and earlier releases left the file out
    if settings.get("factors") and isinstance(design := settings.get("design") or {}, dict):
        settings["design"] = {"keep_limits": False} | design  # as earlier releases planned. Later ones say so
    if release == "0.2.0.dev0":
        settings["window"] = {"runs": 0}  # it recorded none
    with_paths(settings, _refuse_outside)
    skipped = []
    if not allow_code and settings.get("paper") not in (None, *shipped_papers()):
        del settings["paper"]
        skipped = ["paper/", "report.html", "tables.docx"]
    rebuilt = {"seed": config.get("seed", 1), "recorded": ARCHIVED, "studies": {study: settings}}
    (folder / CONFIG).write_text(
        yaml.safe_dump(rebuilt, sort_keys=False, allow_unicode=True), encoding="utf-8"
    )
    return skipped
