"""What the drivers and the tests of Gemini CLI, Copilot CLI, OpenCode and pi share."""

import time

import pytest

from tests.clients.rig.client import Client
from tests.clients.rig.model import ASIDE
from tests.clients.rig.terminal import Terminal

ALL = ("gemini", "copilot", "opencode1", "opencode2", "pi0", "pi1")


def only(*names):
    return pytest.mark.parametrize("bare_client", names, indirect=True)


class Summarising(Client):
    """A client whose requests after a compaction hold the summary, and the prompt only if clew put it there."""

    interactive_arguments = ()
    clear_command = "/clear"
    ready_after_clear = ""

    def script(self, prompt, steps):
        def claims(request):
            is_continued = turn.requests and ASIDE.text in request.text
            return self.is_agent(request) and (prompt in request.text or is_continued)

        turn = self.model.script(steps, claims)
        return turn

    def terminal(self, *arguments):
        return UnhurriedTerminal(self, (*self.interactive_arguments, *arguments))


class UnhurriedTerminal(Terminal):
    def press(self, *keys):
        # These clients take a key that comes hard on the heels of a paste for a part of it.
        time.sleep(0.8)
        super().press(*keys)

    def clear(self):
        super().clear()
        self.wait_to_show(self.client.ready_after_clear)

    def enter(self, line):
        super().enter(self.client.clear_command if line == "/clear" else line)
