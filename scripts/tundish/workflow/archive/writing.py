"""Gathering a finished study into an archive."""

import hashlib
import json
import platform
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import yaml

from tundish import __version__
from tundish.common.files import csv_text
from tundish.common.wording import counted, series
from tundish.config.keys import Study
from tundish.config.studies import Config
from tundish.errors import TundishError
from tundish.model.storage import load
from tundish.optimise.search.schedule import rounds_made
from tundish.runs.solver.plan import files_under
from tundish.workflow.archive import ARCHIVED, CONFIG, FORMAT, MANIFEST
from tundish.workflow.archive.inputs import Inputs
from tundish.workflow.archive.probes import PROBES, probe_table
from tundish.workflow.archive.release import code_digest
from tundish.workflow.job import checksum_files, is_as_written


def _recorded(study: Study) -> Iterator[Path]:
    """Of work/: what a solver or a search gave, which nothing else could make again."""
    batches = ["design"] * (not study.table) + [*rounds_made(study)]
    batches += ["check"] * study.checks_proposals + ["confirm"] * study.confirms_calibration
    batches += ["window"] * bool(study.window_runs)
    names = [f"{batch}_{part}" for batch in batches for part in ("runs.csv", "results.csv", "curves.npz")]
    names += ["dataset.npz", *["calibration_notes.json"] * bool(study.calibrate)]
    yield from filter(Path.is_file, (Path("results", study.name, "work", name) for name in names))


def _results(studies: list[Study]) -> Iterator[Path]:
    """The workflow's own files, and none that the user keeps among them."""
    for study in studies:
        yield from _recorded(study)
    yield from (Path("results", study.name, "design.csv") for study in studies[1:] if study.factors)
    folder = Path("results", studies[0].name)
    for name, file in files_under(folder).items():
        if name.partition("/")[0] in ("work", "logs", "decks") or file.name.startswith("."):
            continue
        if is_as_written(file, folder):
            yield file
        elif any(record.exists() for _, record in checksum_files([str(file)], folder / "logs")):
            raise TundishError(
                f"{file} is not as the workflow wrote it. Move it away, and run the study again."
            )


def _contents(name: str, inputs: Inputs, results: list[Path]) -> Iterator[str]:
    yield f"{CONFIG}: the study {name} alone"
    for place, entry in sorted(inputs.entries.items()):
        yield place + f": {entry.remark}" * bool(entry.remark)
    parts = [file.relative_to(Path("results", name)).parts for file in results]
    folders = Counter(own[0] for own in parts if len(own) > 1)
    listed = [own[0] for own in parts if len(own) == 1]
    listed += [f"{counted(count, 'file')} in {folder}/" for folder, count in folders.items()]
    yield f"{ARCHIVED}/{name}/: {series(listed, len(listed))}"
    yield f"{MANIFEST}: checksums, and the versions of the installed packages"
    if inputs.left_out:
        yield f"Left out, since they are hidden or no run was seen to read them: {series(inputs.left_out)}."


def write_archive(path: Path, name: str, given: Mapping[str, Any], config: Config) -> list[str]:
    """Returns what it holds, in lines for the user."""
    studies = [config.studies[name], *(s for s in config.derived.values() if s.name.startswith(f"{name}/"))]
    inputs, results = Inputs(given["studies"][name], studies), list(_results(studies))
    own = dict(inputs.settings)
    if any(study.design_limits.limits for study in studies):  # an archive that does not say so kept none
        own["design"] = {"keep_limits": True} | (own.get("design") or {})
    settings = {"seed": studies[0].seed, "studies": {name: own}}
    files = {CONFIG: yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode()}
    files |= {place: entry.content for place, entry in inputs.entries.items()}
    files |= {f"{ARCHIVED}/{file.relative_to('results').as_posix()}": file.read_bytes() for file in results}
    probes = probe_table(load(Path("results", name, "model.json")))
    files[f"{ARCHIVED}/{name}/{PROBES}"] = csv_text(probes).encode()
    manifest = {
        "format": FORMAT,
        "study": name,
        "tundish": __version__,
        "code": code_digest(),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": dict(sorted((each.name, each.version) for each in distributions())),
        "sha256": {place: hashlib.sha256(content).hexdigest() for place, content in files.items()},
    }
    files[MANIFEST] = json.dumps(manifest, indent=1, ensure_ascii=False).encode()
    partial = path.with_name(f".{path.name}.partial")
    with zipfile.ZipFile(partial, "w") as archive:
        for place, content in files.items():
            archive.writestr(zipfile.ZipInfo(place), content, zipfile.ZIP_DEFLATED)
    partial.replace(path)
    return list(_contents(name, inputs, results))
