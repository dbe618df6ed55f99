"""What all drivers share. A driver fills in the first two groups of methods; tests call the last two."""

import json
import os
from abc import ABC, abstractmethod
from pathlib import Path

from tests.clients.rig.steps import Hang
from tests.clients.rig.terminal import Terminal
from tests.clients.rig.waiting import wait_for
from tests.scratch import OUTER_ENV

INSTALLED = OUTER_ENV.get("CLEW_TEST_CLIENTS") and Path(OUTER_ENV["CLEW_TEST_CLIENTS"]).resolve()


class Client(ABC):
    name: str  # its folder in scripts/install-clients
    harness: str  # what clew calls it
    program: str
    history_glob: str  # the files under the home that hold its conversations
    ready: str  # what the screen shows once the interactive client takes input
    has_mcp = True

    def __init__(self, home, model, repo):
        self.home, self.model, self.repo = home, model, repo
        programs = INSTALLED / self.name / "node_modules/.bin"
        assert (programs / self.program).exists(), f"{self.name} is missing: run scripts/install-clients"
        # `clew setup` looks on the home's PATH; the client's own puts its version, and its Node, first.
        home.env["PATH"] += f"{os.pathsep}{programs}"
        path = os.pathsep.join([str(programs), home.env["PATH"], str(INSTALLED / "bin")])
        self.env = {"PATH": path, "CLEW": "on"} | self.configure()

    # How the client is run.

    @abstractmethod
    def configure(self):
        """Write the settings that point it at the model, and return the variables it needs."""

    @abstractmethod
    def arguments(self, prompt, resume, fork):
        """Of a headless run; `resume` and `fork` are None or a conversation from `latest`."""

    @abstractmethod
    def latest(self):
        """The conversation that was written to last."""

    @abstractmethod
    def compact(self, conversation, prompt):
        """Compact and send `prompt`. Returns a turn whose last request follows both."""

    def is_agent(self, request):
        """Whether the agent itself is asking, and not the client for a title or a summary."""
        return bool(request.body.get("tools"))

    def after_setup(self):  # noqa: B027
        """What `clew setup` tells the person to do by hand."""

    # Steps for a script. Each is a Call or a list of them; paths are relative to the repository.

    @abstractmethod
    def shell(self, command): ...

    @abstractmethod
    def edit(self, path, old, new): ...

    @abstractmethod
    def write(self, path, content): ...

    @abstractmethod
    def mcp(self, tool, /, **arguments): ...

    # Running it.

    def setup(self):
        self.home.clew("setup", "--yes", cwd=self.repo)
        self.after_setup()

    def run(self, prompt, *steps, **options):
        """A headless run to its end. Options are those of `start`."""
        program, turn = self.start(prompt, *steps, **options)
        wait_for(lambda: program.poll() is not None, lambda: program.output)
        assert program.returncode == 0, program.output
        assert turn.played, f"{len(turn.requests)} of {len(turn.steps)} steps were played\n{program.output}"
        return turn

    def crash(self, prompt, *steps, once_written, **options):
        """A run that dies by kill -9 after `steps`, in mid-turn, once its transcript holds the given text."""
        program, turn = self.start(prompt, *steps, Hang(), **options)
        wait_for(lambda: turn.played or program.poll() is not None, lambda: program.output)
        assert program.poll() is None, program.output
        self.wait_until_written(once_written)
        program.crash()
        return turn

    def start(self, prompt, *steps, resume=None, fork=None, cwd=None, env=None):
        """A headless run in the background: its process and its turn."""
        turn = self.script(prompt, steps)
        return self.launch(*self.arguments(prompt, resume, fork), cwd=cwd, env=env), turn

    def launch(self, *arguments, cwd=None, env=None):
        return self.home.start(self.program, *arguments, cwd=cwd or self.repo, env=self.env | (env or {}))

    def terminal(self, *arguments):
        return Terminal(self, arguments)

    def script(self, prompt, steps):
        return self.model.script(steps, lambda request: self.is_agent(request) and prompt in request.text)

    # Its files.

    def history(self):
        """Oldest first."""
        return sorted(self.home.path.glob(self.history_glob), key=lambda path: path.stat().st_mtime_ns)

    def wait_until_written(self, text):
        wait_for(
            lambda: any(text.encode() in path.read_bytes() for path in self.history()),
            lambda: f"{text!r} is not in {self.history()}",
        )

    def write_json(self, name, value):
        self.home.write(name, json.dumps(value, indent=2) + "\n")
