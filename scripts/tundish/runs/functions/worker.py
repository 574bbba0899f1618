"""The process in which a user's function runs. Whatever the function does to it, the job goes on."""

import contextlib
import faulthandler
import inspect
import math
import os
import pickle
import reprlib
import signal
import sys
import traceback
from collections.abc import Callable
from decimal import Decimal
from importlib.util import module_from_spec, spec_from_file_location
from multiprocessing.connection import Connection
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from tundish.errors import TundishError, nearest_hint
from tundish.runs.solver.watch import watch

# With a text for whatever is neither a number nor a row or a table of them.
Returned = dict[str, float | np.ndarray | str]


def _cause(error: BaseException, file: Path) -> str:
    """Its traceback goes to the job's log."""
    traceback.print_exception(error)
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if Path(f.filename) == file]
    where = f" ({file.name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {str(error)[:300]}{where}"


def imported(file: Path, name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(file.parent))
    # Under its own name where that is free, so that the processes which it spawns can import it too.
    spec = spec_from_file_location(f"users_{file.stem}" if file.stem in sys.modules else file.stem, file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise TundishError(f"{file.name} cannot be imported: {_cause(error, file)}") from None
    if not callable(function := getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise TundishError(f"{file.name} has no function {name!r}. {nearest_hint(name, known)}")
    return function


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """Without annotations and defaults, which may be of the user's own classes."""
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else None) for p in given]
    return inspect.Signature(bare)


def _shown(value: Any) -> str:
    return " ".join(reprlib.repr(value).split())


def _numbers(value: Any) -> float | np.ndarray | str:
    with contextlib.suppress(Exception):
        if isinstance(value, (float, Real, Decimal)):  # noqa: UP038, since the first is much quicker
            return float(value) if math.isfinite(value) else repr(float(value))
        parts = value if isinstance(value, list | tuple) else [value]
        if any(map(np.ma.is_masked, parts)):
            return "a masked value"
        row = np.squeeze(np.asarray(value))
        if row.dtype.kind in "fiub" and row.ndim <= 2 and row.size and np.isfinite(row).all():
            return row.astype(float) if row.ndim else float(row)
    return _shown(value)


def as_returned(returned: Any) -> Returned | str:
    if not hasattr(returned, "items"):
        return f"it returned {_shown(returned)}, and not {{response: number}}"
    return {str(name): _numbers(value) for name, value in returned.items()}


def _call(function: Callable[..., Any], arguments: bytes, file: Path) -> Returned | str:
    """What it returned, or why it failed."""
    try:
        returned = function(**pickle.loads(arguments))
    except BaseException as error:
        print(f"With {pickle.loads(arguments)}:", file=sys.stderr)
        return _cause(error, file)
    return as_returned(returned)


def serve(job: Connection, notes: str, file: Path, name: str, folder: str) -> None:
    project, process = Path.cwd(), os.getpid()
    os.chdir(folder)
    faulthandler.register(signal.SIGTERM, chain=True)  # so that a hang shows its line
    watch(notes, project)
    try:
        function = imported(file, name)
    except TundishError as error:
        return job.send(str(error))
    job.send(_signature(function))
    home = Path.cwd()
    with contextlib.suppress(EOFError):
        while True:
            for arguments in job.recv():
                os.chdir(home)
                outcome = _call(function, arguments, file)
                if os.getpid() != process:  # a child that the function forked must not answer too
                    os._exit(0)
                job.send(outcome)
    return None


if __name__ == "__main__":
    channel, notes_file, source, function_name, working_folder = sys.argv[1:]
    sys.argv = [source]
    os.set_inheritable(int(channel), False)
    serve(Connection(int(channel)), notes_file, Path(source), function_name, working_folder)
