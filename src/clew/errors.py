"""The failures that users are meant to see. Each message names the cause and, where there is one, the fix."""


class ClewError(Exception):
    exit_code = 1


class UsageError(ClewError):
    exit_code = 2


class DecisionNeeded(ClewError):
    """The operator must choose; the message is the question."""

    exit_code = 3
