"""Timing a run of the workflow, and reading what its jobs say they used."""

import re
import resource
import subprocess
import sys
import time
from typing import NamedTuple

from tundish.common.cpu import users_environment

USED = re.compile(r"Used [\d.]+ s to start and ([\d.]+) s to work \(CPU\), (\d+) MB")
COMPILED = re.compile(r"Compiled or loaded \S+ in ([\d.]+) s")


class Usage(NamedTuple):
    wall: float
    cpu: float
    work: float  # CPU inside the steps, without compiling or loading kernels
    compiling: float
    megabytes: dict  # the most that a job of each rule held


def environment_of(cache=None, checkout=None):
    chosen = {"TUNDISH_CACHE": cache, "PYTHONPATH": checkout and checkout / "scripts"}
    return users_environment() | {name: str(path) for name, path in chosen.items() if path}


def cpu_seconds(folder, command, environment=None):
    """Of the command and all that it starts."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def timed_run(folder, cores, cache=None, checkout=None):
    start, command = time.monotonic(), [sys.executable, "-m", "tundish", "run", "--cores", str(cores)]
    cpu = cpu_seconds(folder, command, environment_of(cache, checkout))
    wall, work, compiling, megabytes = time.monotonic() - start, 0.0, 0.0, {}
    for log in folder.glob("results/*/logs/*.log"):
        text, rule = log.read_text(), log.name.split(".")[0]
        seconds, memory = USED.search(text).groups()
        work, compiling = work + float(seconds), compiling + sum(map(float, COMPILED.findall(text)))
        megabytes[rule] = max(megabytes.get(rule, 0), int(memory))
    return Usage(wall, cpu, work - compiling, compiling, megabytes)
