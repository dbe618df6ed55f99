import pytest

from tests.vault import sample


@pytest.fixture
def shop(home):
    """The default vault, holding the sample notes."""
    return sample.write(home.vault, sample.notes())
