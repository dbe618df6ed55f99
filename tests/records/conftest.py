import pytest

from tests.agents import Claude


@pytest.fixture
def claude(terminal, repo):
    conversation = Claude(terminal(), repo)
    conversation.start()
    return conversation


@pytest.fixture
def start(terminal, repo):
    """The brief of a fresh conversation."""
    return lambda folder=repo, **options: Claude(terminal(), folder, **options).start()


@pytest.fixture
def put(home, repo):
    """Write a record as a person or chamnan's agent would."""
    return lambda name, content: home.write(repo / ".chamnan/sessions" / name, content)
