"""Which process is which, and whether it still runs."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

# What may stand between a harness and its hook.
_GO_BETWEENS = {"sh", "bash", "dash", "zsh", "fish", "ksh", "ash", "busybox", "env", "timeout", "uv", "uvx"}


class Process(NamedTuple):
    pid: int
    started: str  # with the pid, this names one process: pids are reused
    parent: int
    name: str


def find(pid: int) -> Process | None:
    """The process, unless it has ended."""
    if sys.platform != "linux":
        fields = _ps(pid, "state=,ppid=,lstart=,comm=").split(None, 7)
        if not fields or fields[0].startswith("Z"):
            return None
        return Process(pid, " ".join(fields[2:7]), int(fields[1]), os.path.basename(fields[7]))
    name, _, rest = _proc(pid, "stat").partition("(")[2].rpartition(")")
    fields = rest.split()
    if not fields or fields[0] in "ZX":
        return None
    return Process(pid, fields[19], int(fields[1]), name)


def is_running(pid: int, started: str) -> bool:
    process = find(pid) if pid else None
    return process is not None and process.started == started


def ancestors() -> Iterator[Process]:
    pid = os.getppid()
    while pid and (process := find(pid)):
        yield process
        pid = process.parent


def caller() -> Process | None:
    """The program that ran this one, looking through shells."""
    return next((process for process in ancestors() if process.name not in _GO_BETWEENS), None)


def arguments(pid: int) -> list[str]:
    return _proc(pid, "cmdline").split("\0") if sys.platform == "linux" else _ps(pid, "args=").split()


def _proc(pid: int, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _ps(pid: int, columns: str) -> str:
    import subprocess

    # A fixed locale and zone, so that every caller sees one spelling of the start time.
    command, env = ("/bin/ps", "-o", columns, "-p", str(pid)), {"LC_ALL": "C", "TZ": "UTC"}
    return os.fsdecode(subprocess.run(command, capture_output=True, env=env).stdout).strip()
