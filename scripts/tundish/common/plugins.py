"""A paper is one folder of Python and data, found by its name among those that ship, or by its path."""

import hashlib
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from tundish.common.locations import PAPERS
from tundish.errors import ConfigError, TundishError, nearest_hint

NO_OUTSIDE_CODE = "TUNDISH_NO_OUTSIDE_CODE"  # set while an archive is verified


def refuse_if_untrusted(code: Path) -> None:
    if os.environ.get(NO_OUTSIDE_CODE):
        raise TundishError(f"The study needs its own code, {code.name}. If you trust that, add --allow-code.")


def shipped_papers() -> list[str]:
    return sorted(path.parent.name for path in PAPERS.glob("*/paper.py"))


def paper_folder(name: str, path: str = "") -> Path:
    """`path` is the place in the config that names it."""
    if name in shipped_papers():
        return PAPERS / name
    if not (folder := Path(name).expanduser()).is_dir():
        hint = nearest_hint(name, shipped_papers())
        raise ConfigError(path, f"{name!r} is neither a folder nor a paper that ships with Tundish. {hint}")
    return folder.resolve()


def module_file(folder: Path, module: str) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{module}.py", folder / module / "__init__.py")), None)


def module_in(folder: Path, module: str) -> ModuleType:
    """A folder outside the library becomes a package too, so that its modules can import each other."""
    if folder.parent == PAPERS:
        return import_module(f"tundish.papers.{folder.name}.{module}")
    refuse_if_untrusted(folder)
    package = f"paper_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    if package not in sys.modules:
        sys.dont_write_bytecode = True  # Python would miss an edit that comes within the same second
        start = folder / "__init__.py"
        spec = spec_from_file_location(package, start) if start.is_file() else ModuleSpec(package, None)
        assert spec
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = module_from_spec(spec)
        if start.is_file() and spec.loader:
            spec.loader.exec_module(sys.modules[package])
    return import_module(f"{package}.{module}")
