"""An archive's inputs: the files that the study read, and a config that leads to them alone."""

import hashlib
import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import openpyxl

from tundish.common.locations import LIBRARY, WORKFLOW
from tundish.common.plugins import paper_folder
from tundish.common.wording import listed
from tundish.config.keys import Study
from tundish.config.keys.paths import Kind, in_command, is_absolute, portable, with_absolute_paths, with_paths
from tundish.config.keys.solver import Solver
from tundish.runs.functions.finding import function_file
from tundish.runs.functions.function_runs import FunctionRuns
from tundish.runs.solver.plan import deck_sources, declared_files, files_under
from tundish.runs.solver.project_files import is_script, trail_of, with_imports
from tundish.runs.solver.project_tree import is_workflows, name_of
from tundish.runs.solver.reads import Reads, declared_reads, script_ledger
from tundish.runs.solver.store import Store
from tundish.runs.solver.watch import is_users
from tundish.workflow.archive import INPUTS, tables


class Entry(NamedTuple):
    content: bytes
    remark: str = ""


def _watched(study: Study) -> Iterator[Reads]:
    for model in (study.simulator, study.physics):
        if model and model.function:
            runs = FunctionRuns(model)
            yield from runs.ledger.current(runs.setting)
    if study.solver and study.solver.script:
        yield from script_ledger(study.name).current()


def _papers_files(folder: Path, study: Study) -> Iterator[Path]:
    """Not the config or the study's own tables, where they lie in the paper's folder too."""
    measured = [study.calibrate.measured] if study.calibrate else []
    others = set(map(name_of, [*study.table_files, *study.extra_runs, *measured]))
    for file in files_under(folder).values():
        is_ours = file.name.endswith(("config.yaml", ".tundish.zip")) or any(map(is_workflows, file.parents))
        yield from [file] * (not is_ours and name_of(file) not in others)


def _files_read(study: Study) -> Iterator[Path | str]:
    yield from (name for reads in _watched(study) for name in reads.certain)
    yield from (factor.table for factor in study.factors.values() if factor.table)
    models = [model for model in (study.simulator, study.physics) if model]
    for model in (model for model in models if model.function):
        yield function_file(model)
        yield from declared_reads(model.reads)
    for name in filter(None, [study.paper, *(model.name for model in models)]):
        yield from _papers_files(paper_folder(name), study)
    if (solver := study.solver) and not solver.folders:
        laid_out = [*deck_sources(solver), *declared_files(solver.extract_needs).values()]
        yield from laid_out
        yield from filter(None, [*declared_reads(solver.reads), solver.environment])
        written = _outputs(solver)
        decks = [file for file in laid_out if not is_script(file)]  # a script may only mention a path
        for command in (solver.solve, solver.extract):
            files = trail_of(solver, command, decks).files
            named = [Path(name) for name, file in files.items() if file.is_named and name not in written]
            yield from with_imports(named)


def _outputs(solver: Solver) -> set[str]:
    """What a solver's command names in order to write it."""
    store = Store(solver.store)
    folders = [*store.root.glob("runs/*"), *store.root.glob("extracts/*")]
    return {name for folder in folders for name, then in store.made_from(folder)[0].files.items() if not then}


def _text_of(file: Path) -> str | None:
    return None if b"\0" in (content := file.read_bytes())[:8192] else os.fsdecode(content)


def _without_hidden_sheets(file: Path) -> Entry:
    """Of a workbook that the user's code reads. Formulas may lead to those, so their values replace them."""
    with suppress(BadZipFile, KeyError):
        book = openpyxl.load_workbook(file, data_only=True)
        if hidden := [sheet for sheet in book if sheet.sheet_state != "visible"]:
            for sheet in hidden:
                book.remove(sheet)
            book.save(content := io.BytesIO())
            sheets = listed("sheet", [sheet.title for sheet in hidden])
            return Entry(content.getvalue(), f"without the hidden {sheets}")
    return Entry(file.read_bytes(), "with all its sheets and columns, since your own code reads it")


def _mark(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]


def _whole(path: Path | str) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


class Inputs:
    def __init__(self, given: Mapping[str, Any], studies: list[Study]) -> None:
        """`studies` are the one of these settings, and those of its open choices."""
        read = {_whole(file) for study in studies for file in _files_read(study)}
        shipped = (LIBRARY, WORKFLOW / "envs")
        read = {file for file in read if file.is_file() and not any(map(file.is_relative_to, shipped))}
        self.files = sorted(file for file in read if not file.name.startswith("."))  # such as .env
        # Outside the project, what lies in a folder that is named, or below a script, stays together.
        self.roots = {file.parent: file.parent for file in self.files if file.suffix == ".py"}
        with_paths(given, self._note_root)
        for script in filter(is_script, self.files):
            with_absolute_paths(_text_of(script) or "", lambda path: self._note_root("file", path))
        self.entries = {self.place(file): self._entry(file) for file in self.files}
        guessed = {_whole(name) for study in studies for reads in _watched(study) for name in reads.guessed}
        self.left_out = sorted(
            portable("file", str(file)) for file in (guessed | read).difference(self.files)
        )
        self.settings = self._relocated(given, studies)

    def _note_root(self, kind: Kind, text: str) -> str:
        if kind in ("file", "read", "property") and text and "\0" not in text and os.path.isdir(_whole(text)):  # noqa: PTH112
            self.roots[_whole(text)] = _whole(text).parent
        return text

    def place(self, path: Path | str) -> str:
        """In the archive. One from outside the project keeps only its name and a mark of its folder."""
        whole = _whole(path)
        for inside in (each for each in (whole, whole.resolve()) if each.is_relative_to(Path.cwd())):
            return Path(INPUTS, inside.relative_to(Path.cwd())).as_posix()
        tops = (top for folder, top in self.roots.items() if whole.is_relative_to(folder))
        root = min(tops, key=lambda top: len(top.parts), default=whole.parent)
        return Path(INPUTS, _mark(root), whole.relative_to(root)).as_posix()

    def _relative(self, path: str) -> str:
        """For a path in a script or a deck: to its copy, or else its bare name."""
        whole = _whole(path)
        if not is_users(whole, Path.cwd()):
            return path
        if not Path(*whole.parts[:2]).is_dir() and whole.parts[1] != "Users":
            return path
        if whole.is_relative_to(Path.cwd()) or any(file.is_relative_to(whole) for file in self.files):
            return os.path.relpath(self.place(whole), INPUTS) + "/" * path.endswith("/")
        return whole.name

    def _entry(self, file: Path) -> Entry:
        if file.suffix.lower() in (".xlsx", ".xlsm"):
            return _without_hidden_sheets(file)
        if (text := _text_of(file)) is None:
            return Entry(file.read_bytes())
        changed = text
        for whole in (*(str(file) for file in self.files), str(Path.cwd())):  # these may hold spaces
            if whole != "/" and whole in changed:
                alone = rf"(?<![\w./-]){re.escape(whole)}(?![\w.-])"
                changed = re.sub(alone, lambda found: self._relative(found[0]), changed)
        changed = with_absolute_paths(changed, self._relative)
        return Entry(os.fsencode(changed), "with its absolute paths made relative" * (changed != text))

    def _add(self, copy: tables.Copy) -> str:
        entry = Entry(copy.text.encode(), f"the columns {', '.join(copy.columns)}")
        places = (f"{INPUTS}/{Path(copy.source).stem}{f'-{k}' * (k > 1)}.csv" for k in count(1))
        return next(place for place in places if self.entries.setdefault(place, entry) == entry)

    def _tables(self, study: Study) -> dict[str, Any]:
        """The keys that lead to the copies."""
        copies = (tables.copy_of_extra_runs(study, path) for path in study.extra_runs)
        keys: dict[str, Any] = {"extra_runs": [*map(self._add, copies)]}
        if study.table and not Path(study.table).is_relative_to(LIBRARY):
            keys["table"] = self._add(tables.copy_of_table(study))
        return keys

    def _moved(self, kind: Kind, text: str, folder: str) -> str:
        if kind == "command":
            command = in_command(text, self._in_command)
            return re.sub(rf"(?<!\$)\{{project\}}(?!/{INPUTS}/)", f"{{project}}/{INPUTS}", command)
        if kind == "store":
            return "store"
        if kind != "property":
            return self.place(text)
        if is_absolute(text) or text.startswith("../"):
            return os.path.relpath(self.place(Path(folder, Path(text).expanduser())), self.place(folder))
        return text

    def _in_command(self, path: str) -> str:
        return f"{{project}}/{self.place(path)}" if self.place(path) in self.entries else Path(path).name

    def _relocated(self, given: Mapping[str, Any], studies: list[Study]) -> dict[str, Any]:
        study, *derived = studies
        folder = next((model.folder for model in (study.physics, study.simulator) if model), ".")
        settings = with_paths(given, lambda kind, text: self._moved(kind, text, folder))
        choices = (settings.get("open_choices") or {}).get("choices") or {}
        alternatives = [keys for alternatives in choices.values() for keys in alternatives.values()]
        for keys in (settings, *alternatives):
            for key in tables.LAYOUT_KEYS:
                keys.pop(key, None)
        own = self._tables(study)
        settings |= {key: value for key, value in own.items() if value}
        for other in derived:
            keys = alternatives[int(other.name.rpartition("choice")[2]) - 1]
            keys |= {
                key: value
                for key, value in self._tables(other).items()
                if value != own.get(key) or key in keys or not keys
            }
        if study.calibrate:
            calibrate = {
                key: value for key, value in settings["calibrate"].items() if key not in tables.LAYOUT_KEYS
            }
            settings["calibrate"] = calibrate | {"measured": self._add(tables.copy_of_measurement(study))}
        for key in ("simulator", "physics"):
            if (model := getattr(study, key)) and model.function:
                settings[key]["folder"] = home = self.place(model.folder)
                if not any(place.startswith(f"{home}/") for place in self.entries):
                    self.entries[f"{home}/.keep"] = Entry(b"")
        return settings
