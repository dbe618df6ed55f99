import pytest

from tests.agents import Claude, Codex


@pytest.fixture(params=[Claude, Codex], ids=["claude", "codex"])
def agent(request):
    return request.param


@pytest.fixture
def claude(terminal, repo):
    """A conversation whose start hook has fired."""
    conversation = Claude(terminal(), repo)
    conversation.start()
    return conversation
