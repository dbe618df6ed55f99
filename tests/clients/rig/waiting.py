import time

PATIENCE = 120


def wait_for(condition, explain):
    """The first true value of `condition()`. If none comes, fail with what `explain()` says."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up after {PATIENCE} s: {explain()}"
        time.sleep(0.1)
    return value
