import os
import re
import shutil

import pytest

from tests.agents import Claude
from tests.scratch import OUTER_ENV, Home

HUB = {
    name: value
    for name, value in OUTER_ENV.items()
    if re.search(r"(?i)^HF_HUB_|^SSL_|CA_BUNDLE$|_PROXY$", name)
}


@pytest.fixture
def talk(home, repo, terminal):
    """Makes a conversation of alternating requests and replies, and has the journal read it."""
    shell = terminal()

    def make(*turns, cwd=repo, agent=Claude, **options):
        conversation = agent(shell, cwd, **options)
        for number, words in enumerate(turns):
            (conversation.say if number % 2 else conversation.ask)(words)
        home.clew("ingest")
        return conversation

    return make


@pytest.fixture
def search(home, repo):
    def rows(query, *options, cwd=repo):
        return home.json("search", *options, *(["--", query] if query is not None else []), cwd=cwd)

    return rows


@pytest.fixture
def found(search):
    """The conversations' ids and the files' names, in order."""
    return lambda *args, **options: [
        row["conversation"] or os.path.basename(row["file"]) for row in search(*args, **options)
    ]


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    """A home in which `clew index` has fetched the real model."""
    home = Home(tmp_path_factory.mktemp("model") / "home")
    said = home.json("index", env={"HF_HUB_OFFLINE": "0"} | HUB)["search"]
    if "could not be fetched" in said and not OUTER_ENV.get("CI"):
        pytest.skip("the model's hub cannot be reached")
    assert "by keyword and by meaning" in said
    return home


@pytest.fixture
def model(home, fetched):
    shutil.copytree(fetched.path / ".cache/clew/models", home.path / ".cache/clew/models")
