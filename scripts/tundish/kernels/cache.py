"""Where compiled kernels are kept. Asking needs no numba."""

import os
import tempfile
from functools import cache
from pathlib import Path


@cache
def cache_root() -> Path:
    """$TUNDISH_CACHE, else the user's cache folder, else (if that is read-only) a private temporary one."""
    home_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("TUNDISH_CACHE") or home_cache / "tundish")
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        if not hasattr(os, "getuid"):
            return Path(tempfile.mkdtemp(prefix="tundish-cache-"))
        root = Path(tempfile.gettempdir()) / f"tundish-cache-{os.getuid()}"
        root.mkdir(mode=0o700, exist_ok=True)
        if root.is_symlink() or root.stat().st_uid != os.getuid():  # the cache holds code that gets run
            root = Path(tempfile.mkdtemp(prefix="tundish-cache-"))
    return root
