"""A scratch home whose programs see only each other and a loopback network."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.scratch import Home

UNSHARE = ["unshare", "--map-current-user", "--keep-caps", "--net", "--pid", "--mount-proc", "--kill-child"]


class SealedHome(Home):
    """`run`, `clew` and `git` go through the same namespaces as the clients, so process ids agree."""

    def __init__(self, home):
        vars(self).update(vars(home))
        # Short, because clients and tmux put Unix sockets there.
        self.temporary = tempfile.TemporaryDirectory(prefix="clew-")
        self.env = home.env | {"TMPDIR": self.temporary.name, "SHELL": "/bin/bash", "TERM": "dumb"}
        self.lifeline, theirs = socket.socketpair()
        with theirs:
            self.unshare = subprocess.Popen(
                [*UNSHARE, sys.executable, "-I", Path(__file__).with_name("first_process.py")],
                stdin=theirs,
                env=self.env | {"PATH": self.env["PATH"] + ":/usr/sbin:/sbin"},
            )
        _, descriptors, _, _ = socket.recv_fds(self.lifeline, 16, 1)
        assert descriptors, "the client tests need Linux user namespaces, util-linux and iproute2"
        self.listener = socket.socket(fileno=descriptors[0])
        (self.first_process,) = children(self.unshare.pid)
        self.started = []

    def inside(self, argv, cwd):
        enter = ["nsenter", f"--target={self.first_process}", "--user", "--net", "--pid", "--mount"]
        return [*enter, "--preserve-credentials", "env", f"--chdir={cwd or self.path}", *map(str, argv)]

    def run(self, *argv, cwd=None, **options):
        return super().run(*self.inside(argv, cwd), **options)

    def start(self, *argv, cwd=None, env=None):
        log = Path(self.temporary.name, f"output-{len(self.started)}")
        self.started.append(Program(self.inside(argv, cwd), self.env | (env or {}), log))
        return self.started[-1]

    def close(self):
        self.lifeline.close()
        self.unshare.wait()
        for program in self.started:
            program.wait()
        self.temporary.cleanup()


class Program(subprocess.Popen):
    """A program in the background. Its output goes to a file: a daemon would hold a pipe open."""

    def __init__(self, argv, env, log):
        self.log = log
        with log.open("wb") as output:
            super().__init__(argv, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def crash(self):
        """kill -9 of the client, its launchers and all that it started."""
        for pid in descendants(self.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.wait()


def children(pid):
    listed = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True)
    return [int(child) for child in listed.stdout.split()]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]
