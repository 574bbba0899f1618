"""Running the user's command so that none of its processes outlives the job."""

import os
import re
import shlex
import signal
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tundish.common.cpu import users_environment

GRACE_SECONDS = 20  # for a solver to return its licence once it is asked to stop

# The guard leads the solver's process group. Its input closes when the job dies, even by SIGKILL.
_GUARD = "trap '' TERM HUP INT; echo; read -r _ || kill -KILL 0"
_LOAD = 'type module >/dev/null 2>&1 || . "${MODULESHOME:?the module command is not set up}/init/bash"'


def shell_text(command: str, fields: Mapping[str, str], modules: Sequence[str]) -> str:
    """Only `fields` are filled in. Other braces are the shell's own, and no factor ever gets here."""
    filled = re.sub(
        r"(?<!\$)\{(\w+)\}", lambda m: shlex.quote(fields[m[1]]) if m[1] in fields else m[0], command
    )
    loads = [_LOAD, f"module load {shlex.join(modules)} || exit"] if modules else []
    return "\n".join([*loads, "set -e -o pipefail", filled])


def signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _has_detached(mark: str, folder: Path) -> bool:
    """Whether a process has left the command's group, as with `setsid`, and still works in the folder."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_there = (process / "cwd").readlink().is_relative_to(folder)
            if is_there and mark.encode() in (process / "environ").read_bytes():
                return True
    return False


def guard_of_group() -> subprocess.Popen[bytes]:
    """The leader of a new process group. It kills the group once its input is closed."""
    guard = subprocess.Popen(
        ["bash", "-c", _GUARD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
    )
    assert guard.stdout is not None
    guard.stdout.readline()  # its trap is set
    return guard


def run_guarded(text: str, log: Path, threads: int, seconds: float) -> str | None:
    """Run shell `text` in the log's folder. Returns what went wrong, in words that follow its name."""
    mark = uuid.uuid4().hex
    with log.open("wb") as output, guard_of_group() as guard:
        command = subprocess.Popen(
            ["bash", "-c", text],
            cwd=log.parent,
            env={**users_environment(), "OMP_NUM_THREADS": str(threads), "TUNDISH_ATTEMPT": mark},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=guard.pid,
        )
        try:
            code = command.wait(seconds)
        except BaseException as interruption:
            signal_group(guard.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                command.wait(GRACE_SECONDS)
            signal_group(guard.pid, signal.SIGKILL)
            command.wait()
            if isinstance(interruption, subprocess.TimeoutExpired):
                return "passed its time limit (`minutes`) and was stopped"
            raise
        guard.communicate(b"\n")
        left_processes = signal_group(guard.pid, signal.SIGKILL)
    if code:
        return f"was killed by signal {-code}" if code < 0 else f"ended with exit code {code}"
    if left_processes or _has_detached(mark, log.parent.resolve()):
        return "returned while its solver was still running, which must stay in the foreground"
    return None
