from contextlib import closing

import pytest

from tests.agents import Claude
from tests.bridge import postgres
from tests.bridge.helpers import join
from tests.scratch import OUTER_ENV


@pytest.fixture(scope="session")
def server():
    if not postgres.programs():
        assert not OUTER_ENV.get("CI"), "install PostgreSQL's server"
        pytest.skip("PostgreSQL's server is not installed")
    with closing(postgres.Server()) as running:
        yield running


@pytest.fixture
def team(home, server):
    """The URL of a new database, which the home's vault uses."""
    return join(home, server.new_database())


@pytest.fixture(params=["sqlite", "postgresql"])
def either_store(request):
    if request.param == "postgresql":
        request.getfixturevalue("team")
    return request.param


@pytest.fixture
def agent(terminal, repo):
    """Starts agents, each in a terminal of its own. `brief` is what one was told."""

    def start(request="", kind=Claude, cwd=repo, process=None):
        started = kind(process or terminal(), cwd)
        started.brief = started.start()
        if request:
            started.ask(request)
        return started

    return start
