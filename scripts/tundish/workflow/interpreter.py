"""Making sure that jobs run the same Python and the same library as the Snakefile."""

import os
import shlex
import sys
from pathlib import Path

from tundish.common.locations import LIBRARY, STEPS, WORKFLOW


def make_interpreter_callable() -> None:
    """Snakemake puts its path into commands unquoted. Where that would fail, have it found by name."""
    if shlex.quote(sys.executable) != sys.executable:
        interpreter = Path(sys.executable)
        os.environ["PATH"] = f"{interpreter.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        sys.executable = interpreter.name


def share_library() -> None:
    """A checkout's library must win over any other Tundish that is installed."""
    if LIBRARY.parent == WORKFLOW / "scripts":
        paths = [str(LIBRARY.parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def ignore_dates_of_steps() -> None:
    """Snakemake reruns a job whose script is newer than its output, as all are after an install.

    Each rule's parameters follow the content of its code instead.
    """
    from snakemake import jobs

    date_of = jobs.get_script_mtime
    jobs.get_script_mtime = lambda path: 0.0 if Path(path).resolve().parent == STEPS else date_of(path)
