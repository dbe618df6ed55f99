import itertools

import pytest

from tests.scratch import Home
from tests.stash.machines import Key, Machine


@pytest.fixture
def key(tmp_path):
    return Key(tmp_path / "key.txt")


@pytest.fixture
def keyless(home, terminal, tmp_path):
    """The first machine, whose clone has a remote that works."""
    home.git(tmp_path, "init", "-q", "--bare", "origin.git")
    machine = Machine(home, home.repo("shop", remote=tmp_path / "origin.git"), terminal)
    machine.commit({"cart.py": "def total():\n    return 0\n"})
    machine.git("push", "-qu", "origin", "main")
    return machine


@pytest.fixture
def desk(keyless, key):
    keyless.stash("key", "--file", key.path)
    return keyless


@pytest.fixture
def stashed(desk):
    """The first machine, once it has stashed fix-cart and pushed that."""
    desk.worker().clew("stash", "push", "fix-cart")
    desk.git("push", "-q")
    return desk


@pytest.fixture
def clone(terminal, tmp_path, key):
    """Makes another machine: an empty home with a fresh clone, which is told where the key is."""
    numbers = itertools.count()

    def make(*options, key=key):
        home = Home(tmp_path / f"machine-{next(numbers)}")
        home.git(home.path, "clone", "-q", *options, f"file://{tmp_path}/origin.git", "shop")
        machine = Machine(home, home.path / "shop", terminal)
        if key:
            machine.stash("key", "--file", key.path)
        return machine

    return make
