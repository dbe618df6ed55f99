"""A handover through nothing but the repository."""

import pytest

from tests.records.samples import BLOCKER, REMAINING, commit
from tests.scratch import Home

pytestmark = pytest.mark.clients


@pytest.fixture
def repo(home, tmp_path):
    """A fresh clone of a repository in which somebody else, with another home, left a record."""
    author = Home(tmp_path / "author")
    origin = author.repo("shop")
    author.clew(
        "record", "--title", "Cart totals", "--remaining", REMAINING, "--blockers", BLOCKER, cwd=origin
    )
    commit(author, origin)
    author.git(author.path, "clone", "-q", "--no-local", origin, home.path / "clone")
    return home.path / "clone"


def test_a_fresh_clone_with_an_empty_home_gets_the_record_in_its_first_brief(client):
    recalled = client.run("What is there to do?").requests[0].recalled
    assert "Cart totals" in recalled and REMAINING in recalled and BLOCKER in recalled
