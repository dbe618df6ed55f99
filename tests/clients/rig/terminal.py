"""An interactive client under tmux."""

import re

from tests.clients.rig.steps import Say, new_id
from tests.clients.rig.waiting import wait_for

LAST_WORDS = "Finished"


class Terminal:
    def __init__(self, client, arguments):
        self.client = client
        self.server = new_id("tmux")
        # No CLEW=on here: clew must see for itself that a person is present.
        env = client.env | {"TERM": "xterm-256color", "CLEW": ""}
        # Under a shell, as in a person's terminal. It stays, so that a failed start can still be read.
        command = ["sh", "-c", '"$@"; sleep 3600', "sh", client.program, *arguments]
        self.tmux("new-session", "-d", "-x", "160", "-y", "100", *command, cwd=client.repo, env=env)
        self.wait_to_show(client.ready)

    def tmux(self, *arguments, **options):
        socket = f"{self.client.home.env['TMPDIR']}/{self.server}"
        return self.client.home.run("tmux", "-u", "-S", socket, *arguments, **options).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def wait_to_show(self, text):
        wait_for(lambda: text in self.screen(), lambda: f"no {text!r} in\n{self.screen()}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        """Paste a line, and press Enter once it shows: in a burst of keys, Enter is taken for text."""
        shown = self.screen().count(line)
        self.tmux("set-buffer", "--", line, ";", "paste-buffer", "-p")
        wait_for(lambda: self.screen().count(line) > shown, lambda: f"no {line!r} in\n{self.screen()}")
        self.press("Enter")

    def ask(self, prompt, *steps):
        """A whole turn. The script must not end in words of its own: the last ones tell that it is over."""
        last_words = new_id(LAST_WORDS)
        turn = self.client.script(prompt, [*steps, Say(last_words)])
        self.enter(prompt)
        self.wait_to_show(last_words)
        wait_for(lambda: "to interrupt" not in self.screen(), self.screen)
        return turn

    def clear(self):
        self.enter("/clear")
        wait_for(lambda: not re.search(f"/clear|{LAST_WORDS}", self.screen()), self.screen)
        self.wait_to_show(self.client.ready)
