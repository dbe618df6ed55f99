import os

import pytest
from hypothesis import HealthCheck, settings

from tests.agents import Terminal
from tests.scratch import REAL_FILES, Home

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test, in process or not, sees a scratch home and none of the machine's variables."""
    home = Home(tmp_path / "home")
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.path)
    return home


@pytest.fixture
def repo(home):
    return home.repo("shop", remote="git@example.com:acme/shop.git")


@pytest.fixture
def terminal(home):
    """Opens terminals, each a process for agents' stand-ins to run in, and ends them with the test."""
    opened = []

    def open_one(*arguments, home=home):
        opened.append(Terminal(home, arguments))
        return opened[-1]

    yield open_one
    for each in opened:
        if each.process.returncode is None:
            each.kill()


@pytest.fixture(scope="session")
def real_files(tmp_path_factory):
    """The public transcripts and vaults, where the folder of shared data lies beside the checkout."""
    import tarfile

    if not REAL_FILES.exists():
        pytest.skip("the real files are not here")
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(REAL_FILES) as archive:
        archive.extractall(folder, filter="data")
    return folder
