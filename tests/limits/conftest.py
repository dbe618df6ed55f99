import pytest

from tests.scratch import CLEW

MEMORY_KIB = 600 << 10
CPU_SECONDS = 10


@pytest.fixture
def capped(home):
    """Runs clew under RLIMIT_AS and RLIMIT_CPU. Passing either kills it, or ends it in a traceback."""
    caps = f'ulimit -v {MEMORY_KIB} && ulimit -t {CPU_SECONDS} && exec "$@"'
    return lambda *args, **options: home.run("sh", "-c", caps, "sh", CLEW, *args, **options)
