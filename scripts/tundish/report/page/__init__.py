"""report.html: one page with everything inside it."""

import base64
import platform
import re
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tundish import __version__
from tundish.common.locations import BUILT_IN, PAPERS, WORKFLOW
from tundish.config.keys import Study, StudySettings
from tundish.config.keys.paths import Kind, portable, with_paths
from tundish.model.export.sources import javascript_source
from tundish.model.surrogate import Surrogate
from tundish.report.formats import Shown
from tundish.report.journal.layout import parts_of
from tundish.report.journal.word import WORD_FILE, NamedTable, word
from tundish.report.page.field_data import field_data
from tundish.report.sections import OVERVIEW, PANEL, PAPER_FIGURES, PAPER_TABLES, SECTIONS

MEDIA = {
    "png": "image/png",
    "pdf": "application/pdf",
    "csv": "text/csv",
    "md": "text/markdown",
    "tex": "text/x-tex",
}
PRINTED_WIDTH = 450  # points: A4 within its margins, less a seventh for a browser whose font is wide
PACKAGES = ("snakemake", "numpy", "scipy", "pandas", "numba", "scikit-learn", "matplotlib")


def _in_paper_order(entry: Mapping[str, Any]) -> tuple[int, str]:
    """Numbered exhibits by their number, then the others."""
    digits = re.search(r"\d+$", entry.get("name", ""))
    return (int(digits[0]), "") if digits else (1000 if "name" in entry else 0, entry.get("name", ""))


def _sections(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those below the first screen."""
    found = []
    for section in SECTIONS[1:]:
        own = [entry for entry in entries if entry["section"] == section.title]
        if section.title in (PAPER_FIGURES, PAPER_TABLES):
            own.sort(key=_in_paper_order)
        if own or section.title == PANEL:
            found.append(section._asdict() | {"id": section.title.lower().replace(" ", "-"), "entries": own})
    return found


def _tables(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        entry for section in _sections(entries) for entry in section["entries"] if entry["kind"] == "table"
    ]


def word_file(entries: list[dict[str, Any]]) -> bytes:
    """Every table, in the page's order."""
    return word([NamedTable.of(entry) for entry in _tables(entries)])


def word_address(content: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


def _portable(kind: Kind, path: str) -> str:
    is_shipped = kind == "file" and Path(path).parent in (WORKFLOW / "envs", *PAPERS.iterdir())
    return BUILT_IN + Path(path).name if is_shipped else portable(kind, path)


def _config_text(study: Study) -> str:
    """With its defaults filled in, and ready to be run again."""
    given = study.model_dump(include=set(StudySettings.model_fields), by_alias=True, exclude_none=True)
    given |= {key: value for key, value in study.written.items() if key in given}
    given |= {"table": study.table_files} if study.further_tables else {}
    stated = with_paths({key: value for key, value in given.items() if value}, _portable)
    if not study.factors:
        del stated["design"]
    # These act otherwise when they are written out than when they are left unset.
    if study.keeps_gaps and study.missing == "stop":
        del stated["missing"]
    for part, key in (("propose", "runs"), ("simulator", "minutes")):
        if part in stated and key not in getattr(study, part).model_fields_set:
            stated[part] = {name: value for name, value in stated[part].items() if name != key}
    config = {"seed": study.seed, "studies": {study.name: stated}}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def render(
    study: Study,
    entries: list[dict[str, Any]],
    model: Surrogate,
    digests: Mapping[str, str],
    citation: str = "",
    doi: str = "",
    read: Callable[[Path], bytes] = Path.read_bytes,
    for_word: bytes = b"",
) -> str:
    """`digests` are those of the files that the study was made from, and `read` gives an exhibit's file.

    `for_word` is the `word_file`, if it has been made already.
    """

    def embedded(stem: str, suffix: str) -> str:
        return f"data:{MEDIA[suffix]};base64,{base64.b64encode(read(Path(f'{stem}.{suffix}'))).decode()}"

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    versions = {"Tundish": __version__, "Python": platform.python_version()}
    versions |= {package: version(package) for package in PACKAGES}
    return templates.get_template("report.html").render(
        title=study.title or study.name,
        sections=_sections(entries),
        panel=PANEL,
        model=model,
        arithmetic=javascript_source(model),
        fields=field_data(model) if model.fields else None,
        overview=[entry for entry in entries if entry["section"] == OVERVIEW],
        settings=[entry for entry in entries if entry["kind"] == "settings"],
        paper={"citation": citation, "doi": doi},
        embedded=embedded,
        word={"name": WORD_FILE, "address": word_address(for_word or word_file(entries))},
        first_table=next(iter(_tables(entries)), None),
        paddings=lambda entry: Shown.of(entry).paddings(),
        printed_parts=lambda entry: parts_of(Shown.of(entry), PRINTED_WIDTH, rearranged=False),
        seed=study.seed,
        versions=versions,
        hashes={_portable("file", path): digest for path, digest in digests.items()},
        config=_config_text(study),
    )
