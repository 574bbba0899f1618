"""Local jobs are forked from one process, which has imported their code once for all of them.

Each is still a process of its own, in Snakemake's process group, with Snakemake's output.
"""

import ast
import atexit
import gc
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from typing import Any

from tundish.common.cpu import choose_kernels
from tundish.common.locations import STEPS

# As Snakemake sets them for a job.
_THREADS = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
_TEMPORARY = ("TMPDIR", "TMP", "TEMPDIR", "TEMP")
_ASKING = threading.Lock()


@cache
def _server() -> Connection:
    ours, theirs = Pipe()
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            env=os.environ | dict.fromkeys(_THREADS, "1"),
        )
    atexit.register(server.wait)
    atexit.register(ours.close)
    return ours


def _forked(step: Path, script: str, environment: dict[str, str]) -> int:
    """The job's exit code."""
    ours, theirs = Pipe()
    with ours:
        with _ASKING, theirs:
            _server().send((step, script, environment))
            send_handle(_server(), theirs.fileno(), 0)
        return ours.recv()


def fork_local_jobs() -> None:
    """Those in an environment of their own, and a parent workflow's scripts, are left to Snakemake."""
    from snakemake.script import PythonScript

    execute = PythonScript.execute_script

    def execute_forked(job: Any, script: str, edit: bool = False) -> None:
        step = Path(job.path.get_path_or_uri(secret_free=True)).resolve()
        apart = job.conda_env or job.container_img or job.env_modules or job.shadow_dir or job.bench_record
        if apart or step.parent != STEPS:
            return execute(job, script, edit)
        environment = os.environ | dict.fromkeys(_THREADS, str(job.threads))
        if folder := job.resources.get("tmpdir"):
            environment |= dict.fromkeys(_TEMPORARY, folder)
        if code := _forked(step, script, environment):
            raise subprocess.CalledProcessError(code, step)
        return None

    if sys.platform == "linux":  # macOS's libraries do not survive a fork
        PythonScript.execute_script = execute_forked


@cache
def _import_for(step: Path) -> None:
    gc.disable()
    imports = [node for node in ast.parse(step.read_bytes()).body if isinstance(node, ast.ImportFrom)]
    with suppress(Exception):  # the job meets the same fault, and reports it
        exec(compile(ast.Module([*imports], []), step, "exec"), {})
        import snakemake.iocontainers
        import snakemake.logging  # noqa: F401

        import tundish.config.keys  # noqa: F401

        if jit := sys.modules.get("tundish.kernels.jit"):
            jit.load_compiler()
    gc.freeze()  # or the first collection in each job would copy every page
    gc.enable()


def _serve(requests: Connection) -> tuple[str, dict[str, str]]:
    """It returns only in a job, with that job's script and environment."""
    interrupts: list[Any] = []
    signal.signal(signal.SIGINT, lambda *caught: interrupts.append(caught))  # it stays, to report their ends
    running: dict[Any, tuple[int, Connection]] = {}  # by a pipe that closes when the job ends
    while True:
        for ready in wait([requests, *running]):
            if ready is not requests:
                job, reply = running.pop(ready)
                with reply:
                    reply.send(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]))
                continue
            (step, script, environment), reply = requests.recv(), Connection(recv_handle(requests))
            _import_for(step)
            ended, alive = os.pipe()
            if not (job := os.fork()):
                signal.signal(signal.SIGINT, signal.default_int_handler)
                if interrupts:
                    sys.exit(130)
                return script, environment
            os.close(alive)
            running[Connection(ended)] = job, reply


def _leave_early(succeeded: threading.Event) -> None:
    """After all other exit handlers. Taking the modules apart would cost a small job more than its work."""
    if succeeded.is_set():
        sys.stdout.flush()
        os._exit(0)


if __name__ == "__main__":
    atexit.register(_leave_early, succeeded := threading.Event())
    try:
        own_script, own_environment = _serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):  # Snakemake has ended
        os._exit(0)
    os.environ.clear()
    os.environ.update(own_environment)
    choose_kernels()
    tempfile.tempdir = None
    runpy.run_path(own_script, run_name="__main__")
    succeeded.set()
