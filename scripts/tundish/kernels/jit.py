"""numba's decorator with the project's flags, and a cache that cannot serve the wrong code.

numba notices an edit to the decorated function's file only, and does not tell CPUs apart by folder.
So each package gets a folder named after its sources, the kernels' sources, the versions and the CPU.
"""

import hashlib
import inspect
import logging
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba as typed_numba
from numba.core.codegen import get_host_cpu_features
from numba.core.registry import cpu_target

from tundish.common.locks import locked
from tundish.kernels.cache import cache_root

numba: Any = typed_numba  # its annotations lack the settings and compiler flags that are used here

KERNELS = Path(__file__).parent
CPU_FEATURES: str = (
    get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)
# No fast-math: every sum keeps its written order, and NaN and infinity keep their meaning.
FLAGS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# The kernels' loops are short and already wide. Unrolled, they run slower and take longer to compile.
llvmlite.binding.set_option("tundish", "-unroll-runtime=false")


@cache
def cache_folder(package: Path) -> Path:
    digest = hashlib.sha256(
        repr((sys.version, numba.__version__, numba.config.CPU_NAME, CPU_FEATURES)).encode()
    )
    for source in sorted({*package.glob("*.py"), *KERNELS.glob("*.py")}):
        digest.update(source.read_bytes())
    return cache_root() / f"{package.name}-{digest.hexdigest()[:16]}"


def jit(signature: Any = None) -> Any:
    """`@jit("signature")` marks an entry point: compiled at once and cached. `@jit` marks a helper.

    Helpers are compiled into their callers. Each entry point has a folder for its one signature, so jobs
    that fill a cold cache at the same time cannot swap entries.
    """
    if inspect.isfunction(signature):
        return numba.njit(**FLAGS)(signature)

    def compile_now(function: Callable[..., Any]) -> Any:
        variant = hashlib.sha256(f"{function.__module__}.{function.__name__}{signature}".encode())
        folder = cache_folder(Path(inspect.getfile(function)).parent) / variant.hexdigest()[:12]
        users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        start = time.process_time()
        try:
            with locked(folder / "lock"):  # one job compiles while the others wait
                return numba.njit(signature, cache=True, **FLAGS)(function)
        finally:
            numba.config.CACHE_DIR = users_choice
            seconds = time.process_time() - start
            logging.getLogger(__name__).info("Compiled or loaded %s in %.2f s", function.__module__, seconds)

    return compile_now


def load_compiler() -> None:
    """What numba otherwise does before it loads its first kernel."""
    cpu_target.target_context.refresh()


def in_place(function: Callable[..., Any]) -> Any:
    """A helper that allocates nothing, and so is spared reference counting."""
    return numba.njit(no_cpython_wrapper=True, _nrt=False, **FLAGS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """The same, but always merged into its caller, so that its vectors stay in registers."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **FLAGS)(function)


_ENTRY_POINTS: dict[tuple[Any, ...], Any] = {}


def call_compiled(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run a plain function as an entry point, so that a job compiles only the precisions that it calls.

    The first argument is an array, and its type settles those of the others.
    """
    key = function, arguments[0].dtype
    if key not in _ENTRY_POINTS:
        _ENTRY_POINTS[key] = jit(tuple(map(numba.typeof, arguments)))(function)
    return _ENTRY_POINTS[key](*arguments)
