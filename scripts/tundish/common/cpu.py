"""The same arithmetic on every x86-64 CPU that has AVX2.

numpy and OpenBLAS choose their kernels by CPU as they load, and those for AVX-512 round differently.
"""

import os
import platform
import sys
from pathlib import Path

AVX2_KERNELS = {
    "OPENBLAS_CORETYPE": "Haswell",
    "MKL_CBWR": "COMPATIBLE",  # the one setting that Intel's BLAS honours on AMD's CPUs too
    # numpy 2.4 renamed them, and each version ignores the names that it lacks.
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL "
    "AVX512_SPR",
}
_CHOSEN = "TUNDISH_CHOSE"  # the variables that were set here, and not by the user


def _has_avx2() -> bool:
    if platform.machine() != "x86_64" or sys.platform != "linux":
        return False
    with Path("/proc/cpuinfo").open() as lines:
        return {"avx2", "fma"} <= set(next((line for line in lines if line.startswith("flags")), "").split())


def gives_the_usual_bytes() -> bool:
    """Whether the processes that are started from here round as the promise of identical results assumes."""
    return _has_avx2() and all(os.environ.get(name) == value for name, value in AVX2_KERNELS.items())


def users_environment() -> dict[str, str]:
    """As it was before `choose_kernels`, for the user's own programs."""
    ours = {_CHOSEN, *os.environ.get(_CHOSEN, "").split()}
    return {name: value for name, value in os.environ.items() if name not in ours}


def choose_kernels() -> None:
    """For this process, unless it has loaded numpy, and for those that it starts. A user's choice stands."""
    own = users_environment()
    for name in os.environ.keys() - own.keys():  # a cluster's job inherits them from another machine
        del os.environ[name]
    if _has_avx2():
        taken = {*own, *["NPY_DISABLE_CPU_FEATURES"] * ("NPY_ENABLE_CPU_FEATURES" in own)}  # numpy takes one
        chosen = {name: value for name, value in AVX2_KERNELS.items() if name not in taken}
        os.environ.update(chosen | {_CHOSEN: " ".join(chosen)})
