import shlex

import pytest

from tests.agents import Claude


@pytest.fixture
def run(home, repo):
    """Runs command lines in the repository, and returns what the last one printed."""

    def run_lines(*lines, cwd=repo, code=0):
        for line in lines:
            done = home.clew(*shlex.split(line), cwd=cwd, code=code)
        return done.stderr if code else done.stdout

    return run_lines


@pytest.fixture
def data(home, repo):
    return lambda line, cwd=repo: home.json(*shlex.split(line), cwd=cwd)


@pytest.fixture
def claude(terminal, repo):
    conversation = Claude(terminal(), repo)
    conversation.start()
    return conversation
