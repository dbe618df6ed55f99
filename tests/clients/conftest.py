import importlib
import pkgutil
from contextlib import closing

import pytest

from tests.clients import drivers
from tests.clients.rig.client import INSTALLED, Client
from tests.clients.rig.model import Model
from tests.clients.rig.sealed import SealedHome

DRIVERS = {
    driver.name: driver
    for module in pkgutil.iter_modules(drivers.__path__, f"{drivers.__name__}.")
    for driver in vars(importlib.import_module(module.name)).values()
    if isinstance(driver, type) and issubclass(driver, Client) and hasattr(driver, "name")
}


@pytest.fixture
def home(home, request):
    assert request.node.get_closest_marker("clients"), "add `pytestmark = pytest.mark.clients`"
    if not INSTALLED:
        pytest.skip("CLEW_TEST_CLIENTS is not set: see scripts/install-clients")
    with closing(SealedHome(home)) as sealed:
        yield sealed


@pytest.fixture
def model(home):
    with closing(Model(home.listener)) as model:
        yield model


@pytest.fixture
def connect(home, model, repo):
    """Configure a client by name. Its `setup()` then installs clew into every client connected so far."""
    return lambda name: DRIVERS[name](home, model, repo)


@pytest.fixture(params=DRIVERS)
def bare_client(request, connect):
    """Each client in turn, without clew."""
    return connect(request.param)


@pytest.fixture
def client(bare_client):
    """Each client in turn, with clew set up."""
    bare_client.setup()
    return bare_client


@pytest.fixture(params=[name for name in DRIVERS if name != "claude"])
def other_client(request, connect):
    """Each client but Claude Code in turn, without clew."""
    return connect(request.param)
