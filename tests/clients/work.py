"""Unfinished work for a scripted agent to do, and the facts that its successor needs."""

import pytest

claude_and_codex = pytest.mark.parametrize("bare_client", ["claude", "codex"], indirect=True)


class Work:
    """One request, one edit and one failing check, sharing no fact with work on another `topic`."""

    def __init__(self, home, repo, topic):
        self.topic = topic
        self.request = f"Round the {topic} to whole cents"
        self.file = f"src/{topic}.py"
        self.command = f"sh checks/{topic}.sh"
        self.error = f"AssertionError: {topic} came to 19.999, not 20.00"
        self.facts = {self.request, self.file, self.command, self.error}
        home.write(repo / self.file, "DIGITS = 3\n")
        home.write(
            repo / f"checks/{topic}.sh", f"echo 'collected 4 items'\necho '{self.error}' >&2\nexit 1\n"
        )
        home.git(repo, "add", ".")
        home.git(repo, "commit", "-qm", "Add a module and its check")

    def steps(self, client):
        return [client.edit(self.file, "DIGITS = 3", "DIGITS = 2"), client.shell(self.command)]

    def do(self, client, **options):
        return client.run(self.request, *self.steps(client), **options)

    def found_in(self, text):
        return {fact for fact in self.facts if fact in text}
