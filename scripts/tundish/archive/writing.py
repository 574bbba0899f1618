"""Gathering a finished study into an archive."""

import hashlib
import json
import platform
import zipfile
from collections.abc import Iterator, Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import yaml

from tundish import __version__
from tundish.archive import ARCHIVED, CONFIG, FORMAT, INPUTS, MANIFEST
from tundish.config.studies import Config
from tundish.errors import TundishError
from tundish.locations import PAPERS
from tundish.pipeline.job import checksum_files, is_as_written
from tundish.plugins import paper_folder
from tundish.simulators.finding import function_file
from tundish.solver.plan import files_under
from tundish.solver.project_files import files_behind
from tundish.study import Study

# Of work/: what a solver or a search gave, which nothing else could make again.
RECORDED = ("*_results.csv", "*_curves.npz", "*_runs.csv", "dataset.npz")
_PATH_KEYS = {
    "table",
    "extra_runs",
    "measured",
    "paper",
    "name",
    "function",
    "template",
    "script",
    "script_needs",
    "files",
    "extract_needs",
}


def _users_paths(study: Study) -> Iterator[Path]:
    measured = study.calibrate.measured if study.calibrate else None
    yield from map(Path, filter(None, [study.table, *study.extra_runs, measured]))
    models = [model for model in (study.simulator, study.physics) if model]
    yield from map(paper_folder, filter(None, [study.paper, *(model.name for model in models)]))
    for model in (model for model in models if model.function):
        yield from map(Path, files_behind([function_file(model)], Path(model.store)))
    if (solver := study.solver) and not solver.folders:
        yield from map(Path, [solver.writer, *solver.script_needs, *solver.files, *solver.extract_needs])


def _place(path: Path) -> str:
    """In the archive. One from outside the project keeps only its name and a mark of its folder."""
    if (whole := path.resolve()).is_relative_to(Path.cwd()) and whole != Path.cwd():
        return f"{INPUTS}/{whole.relative_to(Path.cwd()).as_posix()}"
    return f"{INPUTS}/{hashlib.sha256(bytes(whole.parent)).hexdigest()[:8]}/{whole.name}"


def _relocated(value: Any, places: Mapping[Path, str], key: str = "") -> Any:
    if isinstance(value, Mapping):
        unused = "store" if key in ("simulator", "physics", "solver") else None
        return {name: _relocated(item, places, name) for name, item in value.items() if name != unused}
    if isinstance(value, list):
        return [_relocated(item, places, key) for item in value]
    if not isinstance(value, str) or key not in _PATH_KEYS:
        return value
    path, colon, function = value.rpartition(":") if key == "function" else (value, "", "")
    return places.get(Path(path).expanduser().resolve(), path) + colon + function


def _results(studies: list[Study]) -> Iterator[Path]:
    """The workflow's own files, and none that the user keeps among them."""
    for study in studies:
        folder = Path("results", study.name)
        yield from (file for pattern in RECORDED for file in sorted((folder / "work").glob(pattern)))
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


def write_archive(path: Path, name: str, given: Mapping[str, Any], config: Config) -> None:
    studies = [config.studies[name], *(s for s in config.derived.values() if s.name.startswith(f"{name}/"))]
    paths = {
        p.resolve(): _place(p)
        for study in studies
        for p in _users_paths(study)
        if p.exists() and not p.resolve().is_relative_to(PAPERS)
    }
    files = {f"{ARCHIVED}/{file.relative_to('results').as_posix()}": file for file in _results(studies)}
    for source, place in paths.items():
        inside = files_under(source) if source.is_dir() else {}
        files |= {
            f"{place}/{own}": file
            for own, file in inside.items()
            if not {"results", "store", "__pycache__"} & {*Path(own).parts}
        }
        files |= {place: source} if source.is_file() else {}
    settings = {"seed": studies[0].seed, "studies": {name: _relocated(given["studies"][name], paths)}}
    sums, partial = {}, path.with_name(f".{path.name}.partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        for place in (CONFIG, *files):
            text = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True) if place == CONFIG else ""
            content = text.encode() or files[place].read_bytes()
            archive.writestr(zipfile.ZipInfo(place), content, zipfile.ZIP_DEFLATED)
            sums[place] = hashlib.sha256(content).hexdigest()
        manifest = {
            "format": FORMAT,
            "study": name,
            "tundish": __version__,
            "python": platform.python_version(),
            "platform": f"{platform.system()} {platform.machine()}",
            "packages": dict(sorted((each.name, each.version) for each in distributions())),
            "sha256": sums,
        }
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1, ensure_ascii=False))
    partial.replace(path)
